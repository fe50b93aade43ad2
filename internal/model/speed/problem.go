// Package speed times the gradient and the samplers on generated rows.
package speed

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// Problem is a network, its rows, and a point in its parameters.
type Problem struct {
	Spec     mlp.Spec
	Data     *mlp.Data
	Position []float64
}

// grades are targets that every regression can be fitted to.
var grades = []float64{1, 2, 3, 4, 5}

// grade makes a class of y or, with no classes, one of the grades.
func grade(y float64, classes int) float64 {
	if classes == 0 {
		return grades[int(grade(y, len(grades)))]
	}
	return math.Mod(math.Floor(math.Abs(y)*float64(classes)), float64(classes))
}

// Configure returns the settings with which a likelihood is timed. A classifier has three classes.
func Configure(name likelihood.Name) (likelihood.Settings, error) {
	y := slices.Repeat(grades, 200) // a mixture gets its components by the number of rows
	targets := likelihood.Targets{Outcomes: outcome.Outcomes{Y: y}, Training: len(y)}
	if !slices.Contains(likelihood.Names(), string(name)) {
		settings := likelihood.Settings{Classes: 3}
		return settings, likelihood.Validate(name, settings)
	}
	choice, err := likelihood.Configure(name, targets, likelihood.Request{Plain: true})
	return choice.Settings, err
}

// Generate makes normal inputs, their places on the curves, and a noisy nonlinear target, and puts the network at its start for training.
// For a likelihood from Configure, the target is cut into grades or classes.
func Generate(spec mlp.Spec, rows int) Problem {
	stream := random.New(0, "speed")
	table, targets := mlp.Table{X: make([]float32, rows*spec.Inputs)}, make([]float64, rows)
	for row := range rows {
		var y float64
		inputs, numbers := table.X[row*spec.Inputs:], spec.Inputs-len(spec.Curves)
		for j := range numbers {
			x := stream.NormFloat64()
			if inputs[j] = float32(x); j < len(spec.Curves) {
				inputs[numbers+j] = float32(distuv.UnitNormal.CDF(x) * float64(spec.Curves[j]-1))
			}
			y += math.Sin(2*x+float64(j)) / float64(j+1)
		}
		y += 0.3 * stream.NormFloat64()
		targets[row] = y
	}
	if spec.Classes > 0 || spec.Target.Scale > 0 {
		for row, y := range targets {
			targets[row] = grade(y, spec.Classes)
		}
	}
	spec.Settings = spec.OrTarget(predictive.Target{Scale: 1, SD: 1})
	table.Y = spec.Family().Observe(outcome.Outcomes{Y: targets})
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
