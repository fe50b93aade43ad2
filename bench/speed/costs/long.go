package main

import (
	"fmt"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// long is rows for a minibatch. It holds the network and the batch fixed, so that only the reach into memory grows.
func long() {
	const features, batch = 20, 1920
	counts := []int{10_000, 100_000, 1_000_000}
	spec := plan.UsualNetwork(counts[1], features)
	spec.Settings = spec.OrTarget(predictive.Target{Scale: 1, SD: 1})
	stream := random.New(0, "long")
	position, gradient := spec.InitWeights(stream), make([]float64, spec.Dim())
	var calls []func()
	for _, count := range counts {
		view := mlp.Rows{X: make([]float32, count*spec.Inputs), Outcomes: outcome.Outcomes{Y: make([]float64, count)}}
		for i := range view.X {
			if view.X[i] = stream.Float32(); i%spec.Inputs >= features {
				view.X[i] *= float32(spec.Curves[0] - 1)
			}
		}
		target, step := mlp.NewMinibatch(spec, view, batch, func() int { return 1 }), 0
		defer target.Close()
		calls = append(calls, func() {
			step++
			target.SelectBatch(0, step)
			target.LogDensity(position, gradient)
		})
	}
	seconds := compare(calls...)
	heading("A batch of 1,920 rows, one core, the default model for 100,000 rows of 20 numbers", "Rows in the table", "ns per row", "Against the first")
	for i, count := range counts {
		fmt.Printf("| %d | %.0f | %.2f |\n", count, 1e9*seconds[i]/batch, seconds[i]/seconds[0])
	}
}
