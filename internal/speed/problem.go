// Package speed times the gradient and the samplers on generated rows.
package speed

import (
	"math"

	"github.com/warmchain/warmchain/internal/mlp"
	"github.com/warmchain/warmchain/internal/random"
)

// Problem is a network, its rows, and a point in its parameters.
type Problem struct {
	Spec     mlp.Spec
	Data     *mlp.Data
	Position []float64
}

// Generate makes normal inputs and a noisy nonlinear target, and puts the network at its start for training.
func Generate(spec mlp.Spec, rows int) Problem {
	stream := random.New(0, "speed")
	table := mlp.Rows{X: make([]float32, rows*spec.Inputs), Y: make([]float32, rows)}
	for row := range rows {
		var y float64
		for j := range spec.Inputs {
			x := stream.NormFloat64()
			table.X[row*spec.Inputs+j] = float32(x)
			y += math.Sin(2*x+float64(j)) / float64(j+1)
		}
		y += 0.3 * stream.NormFloat64()
		if spec.Likelihood == mlp.Categorical {
			y = math.Mod(math.Floor(math.Abs(y)*float64(spec.Classes)), float64(spec.Classes))
		}
		table.Y[row] = float32(y)
	}
	return Problem{spec, mlp.NewData(spec.Inputs, table), spec.InitWeights(stream)}
}

// Epoch is a typical pass of training.
func Epoch(number int) mlp.Step {
	return mlp.Step{
		Batch: 256, RateFrom: 3e-3, RateTo: 3e-3, WeightDecay: 0.01, Clip: 1,
		Key: random.Key(0, "speed epoch", number),
	}
}

// Trained moves the position to a warm start, where a sampler behaves as it does in a run.
func (p Problem) Trained(epochs int) Problem {
	trainer := mlp.NewTrainer(p.Spec, p.Data, p.Position)
	for number := range epochs {
		trainer.Epoch(Epoch(number))
	}
	p.Position = make([]float64, p.Spec.Dim())
	for i := range p.Position {
		p.Position[i] = float64(trainer.Weights()[i])
	}
	return p
}
