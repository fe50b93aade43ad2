package problem

import (
	"context"
	"runtime/debug"
	"slices"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/model"
)

// NewSplit scales the rows of a split.
func NewSplit(data *dataset.Dataset, inputs scaling.Inputs, threads int) *Split {
	return scaleRows(data, inputs, threads, func(int) {})
}

// ConsumeSplit is NewSplit for the last reader of a table. It frees a long table's features as it goes, so that
// they and the network's inputs are never both in memory. The pages of the inputs cost nothing until they are written.
func ConsumeSplit(data *dataset.Dataset, inputs scaling.Inputs, threads int) *Split {
	if data.Train.Len() <= ManyRows {
		return NewSplit(data, inputs, threads)
	}
	debug.FreeOSMemory() // or the runtime may write zeros to all those pages at once
	return scaleRows(data, inputs, threads, func(row int) {
		data.Train.ReleaseBefore(row)
		debug.FreeOSMemory()
	})
}

// scaleRows does the training rows last, and now and then tells passed how many of them are done.
func scaleRows(data *dataset.Dataset, inputs scaling.Inputs, threads int, passed func(row int)) *Split {
	train, validation, test := data.Train, data.Validation, data.Test
	rows, width := &Split{Counts: plan.CountRows(data), TestLines: data.Test.Lines}, inputs.Width()
	all := &rows.all
	all.X = make([]float32, (train.Len()+validation.Len()+test.Len())*width)
	features := make([]float64, len(data.Schema.Features()))
	for _, row := range pick.Spread(train.Len(), exampleRows) {
		train.Features(row, features)
		rows.Examples = append(rows.Examples, features...)
	}
	scale := func(part *dataset.Part, first, from, to int) {
		_ = model.InBlocks(context.Background(), to-from, threads, func() func(start, end int) { // only a context can fail it
			features := slices.Clone(features)
			return func(start, end int) {
				for row := from + start; row < from+end; row++ {
					part.Features(row, features)
					inputs.Apply(features, all.X[(first+row)*width:][:width])
				}
			}
		})
	}
	scale(validation, train.Len(), 0, validation.Len())
	scale(test, train.Len()+validation.Len(), 0, test.Len())
	for from := 0; from < train.Len(); from += ManyRows {
		to := min(from+ManyRows, train.Len())
		scale(train, 0, from, to)
		passed(to - 1)
	}

	all.Outcomes = outcome.Concat(train.Outcomes, validation.Outcomes, test.Outcomes)
	return rows
}
