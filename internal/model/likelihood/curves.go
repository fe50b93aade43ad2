package likelihood

import (
	"math"

	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// integrated is the curve of any form for counts or positive amounts. It integrates the form's own
// density, on the kernel's vector routines.
type integrated struct {
	predictive.Panels
	unit    float64
	density densities[float32]
	moments *formula.Machine[float64]
	weights []float32
}

func newIntegrated(f form, unit float64, draws int) curve {
	t := f.traits()
	n := len(f.parameters(formula.Inputs(0, len(t.outputs)), formula.Constant(0)))
	mean, variance := f.moments(formula.Inputs(0, n))
	density := compileDensity(f, n, func(logp, constant expr) expr { return logp.Add(constant).Exp() })
	c := &integrated{
		unit: unit, density: newDensities(f, density.Fast(draws), n),
		moments: formula.Compile(n, mean, variance).Exact(draws), weights: make([]float32, draws),
	}
	c.Counts = t.discrete
	c.Density = func(y float64) float64 {
		offset := 0.0
		if !c.Counts {
			offset = math.Log(y)
		}
		if sum := kernel.Dot(c.weights, c.density.at(y, offset, draws)); sum < math.MaxFloat32 {
			return sum
		}
		return 0 // y is beyond float32
	}
	return c
}

func (c *integrated) load(weights []float64, parameters [][]float32) {
	defer kernel.FlushDenormals().Restore()
	for draw, weight := range weights {
		c.weights[draw] = float32(weight)
	}
	for i, parameter := range parameters {
		for draw, value := range parameter {
			c.moments.Input(i)[draw] = float64(value)
		}
	}
	c.moments.Run(len(weights))
	c.density.load(parameters)
	c.Build(c.moments.Result(0), c.moments.Result(1), c.unit)
}

// components is the curve of any form whose parameters are the locations of some components, then their
// scales and, if there are several, the logs of their weights.
type components struct {
	*predictive.NormalMixture
	count int
	// ofDraws has the draws' weights, and shares one component's part of them.
	ofDraws, shares []float32
}

func newNormalMixture(df float64, scale predictive.Target, count, draws int) curve {
	return &components{predictive.NewNormalMixture(df, scale), count, kernel.Aligned(kernel.Padded(draws)), kernel.Aligned(kernel.Padded(draws))}
}

func (c *components) load(weights []float64, parameters [][]float32) {
	draws := len(weights)
	locations, scales, all := c.Columns(c.count * draws)
	for i := range c.count {
		copy(locations[i*draws:], parameters[i])
		copy(scales[i*draws:], parameters[c.count+i])
	}
	for draw, weight := range weights {
		c.ofDraws[draw] = float32(weight)
	}
	copy(all, c.ofDraws[:draws])
	for i, logWeights := range parameters[2*c.count:] {
		copy(c.shares, logWeights)
		kernel.Exp.Apply(c.shares, c.shares, c.shares)
		kernel.Mul.Apply(c.shares, c.shares, c.ofDraws)
		copy(all[i*draws:], c.shares[:draws])
		clear(c.shares[draws:])
	}
	c.Refresh()
}
