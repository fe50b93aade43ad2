package problem

import (
	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

const (
	// mostCheckRows bounds the cost of diagnostics on a large table.
	mostCheckRows = 4096
	exampleRows   = 256
	// ManyRows is where training rows cease to be copied, and the most that the baseline sees. As a multiple of
	// mostCheckRows, that sample has the same check rows as the whole.
	ManyRows = 64 * mostCheckRows
)

// Split holds the training, validation and test rows, in that order, ready for the network.
type Split struct {
	Counts plan.RowCounts `json:"counts"`
	all    mlp.Rows
	// Examples are the encoded, unscaled features of some training rows, row-major, for feature effects.
	Examples []float64 `json:"-"`
	// TestLines has each test row's line in its file. Version 1 has none.
	TestLines []int32 `json:"-"`
}

// Arrays implements rundir.Record.
func (r *Split) Arrays() envelope.Arrays {
	arrays := envelope.Arrays{"x": &r.all.X, "examples": &r.Examples, "test_lines": &r.TestLines}
	for name, column := range r.all.Columns() {
		arrays[name] = column
	}
	return arrays
}

// Training rows are what the networks are trained on.
func (r *Split) Training() mlp.Rows { return r.all.Slice(0, r.Counts.Train) }

// Scoring rows guide the search, early stopping and selection: the validation rows or, if there
// are none, the training rows.
func (r *Split) Scoring() mlp.Rows {
	if r.Counts.Validation == 0 {
		return r.Training()
	}
	return r.all.Slice(r.Counts.Train, r.Counts.Train+r.Counts.Validation)
}

// Sampled rows are those that the chains see before any test row.
func (r *Split) Sampled(withValidation bool) mlp.Rows {
	if !withValidation {
		return r.Training()
	}
	return r.all.Slice(0, r.Counts.Train+r.Counts.Validation)
}

// Check rows are the scoring rows on which chains are diagnosed.
func (r *Split) Check() mlp.Rows { return r.Scoring().AtMost(mostCheckRows) }

// Test rows are scored by draws that have not seen them.
func (r *Split) Test() mlp.Rows { return r.all.Slice(r.Counts.Train+r.Counts.Validation, r.all.Len()) }
