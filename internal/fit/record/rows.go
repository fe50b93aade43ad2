package record

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

const (
	rowsName = "rows"
	// mostCheckRows bounds the cost of diagnostics on a large table.
	mostCheckRows = 4096
	exampleRows   = 256
	// ManyRows is where training rows cease to be copied, and the most that the baseline sees. As a multiple of
	// mostCheckRows, that sample has the same check rows as the whole.
	ManyRows = 64 * mostCheckRows
)

// Rows are the training, validation and test rows, in that order, ready for the network.
type Rows struct {
	Counts plan.RowCounts `json:"counts"`
	all    Part
	// Examples are the encoded, unscaled features of some training rows, row-major, for feature effects.
	Examples []float64 `json:"-"`
	// TestLines has each test row's line in its file. Version 1 has none.
	TestLines []int32 `json:"-"`
}

// Part is a run of rows.
type Part struct {
	X      []float32 // the network's inputs, row-major
	Scaled []float32 // the target as the baseline takes it, or the class
	Y      []float64 // the target in its own units, or the class
	Weight []float64 // nil if every row counts once
	// Exposure is nil unless the model has one.
	Exposure []float64
}

// Arrays implements rundir.Record.
func (r *Rows) Arrays() envelope.Arrays {
	return envelope.Arrays{
		"x": &r.all.X, "scaled_y": &r.all.Scaled, "y": &r.all.Y, "weight": &r.all.Weight, "examples": &r.Examples,
		"exposure": &r.all.Exposure, "test_lines": &r.TestLines,
	}
}

// Training rows are what the networks are trained on.
func (r *Rows) Training() Part { return r.all.slice(0, r.Counts.Train) }

// Scoring rows guide the search, early stopping and selection: the validation rows or, if there
// are none, the training rows.
func (r *Rows) Scoring() Part {
	if r.Counts.Validation == 0 {
		return r.Training()
	}
	return r.all.slice(r.Counts.Train, r.Counts.Train+r.Counts.Validation)
}

// Sampled rows are those that the posterior is conditioned on.
func (r *Rows) Sampled(withValidation bool) Part {
	if !withValidation {
		return r.Training()
	}
	return r.all.slice(0, r.Counts.Train+r.Counts.Validation)
}

// Check rows are the scoring rows on which chains are diagnosed.
func (r *Rows) Check() Part { return r.Scoring().AtMost(mostCheckRows) }

// Test rows are only ever scored.
func (r *Rows) Test() Part { return r.all.slice(r.Counts.Train+r.Counts.Validation, r.all.Len()) }

// Len is the number of rows.
func (p Part) Len() int { return len(p.Y) }

// Width is the number of inputs of a row.
func (p Part) Width() int { return len(p.X) / max(p.Len(), 1) }

// Row is the inputs of one row.
func (p Part) Row(row int) []float32 { return p.X[row*p.Width():][:p.Width()] }

func (p Part) slice(from, to int) Part {
	part := Part{X: p.X[from*p.Width() : to*p.Width()], Scaled: p.Scaled[from:to], Y: p.Y[from:to]}
	if p.Weight != nil {
		part.Weight = p.Weight[from:to]
	}
	if p.Exposure != nil {
		part.Exposure = p.Exposure[from:to]
	}
	return part
}

// AtMost returns n evenly spread rows, or all if there are no more.
func (p Part) AtMost(n int) Part {
	if p.Len() <= n {
		return p
	}
	return p.pick(Spread(p.Len(), n))
}

func (p Part) pick(rows []int) Part {
	var part Part
	for _, row := range rows {
		one := p.slice(row, row+1)
		part = Part{
			append(part.X, one.X...), append(part.Scaled, one.Scaled...),
			append(part.Y, one.Y...), append(part.Weight, one.Weight...), append(part.Exposure, one.Exposure...),
		}
	}
	return part
}

// Pack lays the rows out for a network, whose likelihood makes its own columns of the target.
func (p Part) Pack(spec mlp.Spec) *mlp.Data {
	return mlp.NewData(p.Width(), mlp.Rows{X: p.X, Y: spec.Family().Observe(p.Y, p.Exposure), Weight: Convert[float32](p.Weight)})
}

// ForModel gives the rows as a model scores them.
func (p Part) ForModel() model.Rows {
	return model.Rows{X: p.X, Y: p.Y, Weight: p.Weight, Exposure: p.Exposure}
}

// Spread picks min(n, most) evenly spaced indices below n, ending at the last.
func Spread(n, most int) []int {
	picked := make([]int, min(n, most))
	for i := range picked {
		picked[i] = (i+1)*n/len(picked) - 1
	}
	return picked
}

// WeightOf is the weight of one row.
func (p Part) WeightOf(row int) float64 {
	if p.Weight == nil {
		return 1
	}
	return p.Weight[row]
}

// ExposureOf is the exposure of one row, or 0 if the model has none.
func (p Part) ExposureOf(row int) float64 {
	if p.Exposure == nil {
		return 0
	}
	return p.Exposure[row]
}

// Convert copies numbers to another type. It keeps nil as nil.
func Convert[To, From int | int32 | float32 | float64](values []From) (to []To) {
	for _, value := range values {
		to = append(to, To(value))
	}
	return to
}

// Typical returns at most n rows, spread evenly over the weight, so that rows which hardly count are hardly picked.
func (p Part) Typical(n int) Part {
	if p.Weight == nil {
		return p.AtMost(n)
	}
	reached := floats.CumSum(make([]float64, p.Len()), p.Weight)
	var rows []int
	for i := range min(n, p.Len()) {
		row, _ := slices.BinarySearch(reached, (float64(i)+0.5)/float64(min(n, p.Len()))*reached[len(reached)-1])
		rows = append(rows, row)
	}
	return p.pick(slices.Compact(rows))
}

// View gives the rows to a network without copying them.
func (p Part) View() mlp.View {
	return mlp.View{X: p.X, Y: p.Y, Weight: p.Weight, Exposure: p.Exposure}
}
