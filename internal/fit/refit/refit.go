// Package refit takes in a table that continues the one of an earlier run: it recognises that run's rows,
// keeps those that it was fitted to out of the test part, and lets its schema grow.
package refit

import (
	"context"

	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table"
)

// Table is read by the schema of an earlier run.
type Table struct {
	frame   *dataset.Frame
	earlier *dataset.Schema
	growth  Growth

	uses  []Use // by row
	tally Tally
}

// Read loads data and, unless it is nil, a file of test rows.
func Read(ctx context.Context, earlier *dataset.Schema, data, test *table.Reader, options dataset.Options, growth Growth) (*Table, error) {
	frame, err := earlier.Read(ctx, data, test, options)
	return &Table{frame: frame, earlier: earlier, growth: growth}, err
}

// Rows counts the usable rows, apart from those of a test file.
func (t *Table) Rows() int { return t.frame.Rows() }
