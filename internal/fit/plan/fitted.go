package plan

import (
	"slices"

	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/scaling"
)

// fittedRows are the training rows and then the validation rows. The choice of inputs reads both, since the chains
// cannot undo it, and it should not hang on which rows the seed holds out.
type fittedRows struct{ *dataset.Dataset }

func (r fittedRows) Len() int { return r.Train.Len() + r.Validation.Len() }

func (r fittedRows) Features(row int, out []float64) {
	if row < r.Train.Len() {
		r.Train.Features(row, out)
	} else {
		r.Validation.Features(row-r.Train.Len(), out)
	}
}

func (r fittedRows) outcome() scaling.Outcome {
	return scaling.Outcome{
		Y: slices.Concat(r.Train.Completed(), r.Validation.Completed()), Weight: slices.Concat(r.Train.Weight, r.Validation.Weight), Classes: len(r.Schema.Classes),
	}
}
