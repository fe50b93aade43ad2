package likelihood

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/formula"
	"github.com/warmchain/warmchain/internal/kernel"
	"github.com/warmchain/warmchain/internal/predictive"
)

// largestOutput stands for the output of a network that has overflowed.
const largestOutput = 1e6

func (d derived) Predictive(weights []float64) predictive.Mixture {
	n := len(d.outputs)
	inputs := formula.Inputs(0, n+1)
	parameters := d.form.parameters(inputs[:n], inputs[n])
	mean, variance := d.form.moments(parameters)
	describe := formula.Compile(n+1, slices.Concat([]expr{mean, variance}, parameters)...)
	density := compileDensity(d.form, len(parameters), func(logp, constant expr) expr { return logp.Add(constant) })
	return predictive.Mixture{
		Target: d.Target, Weights: weights, Grid: d.Grid, Discrete: d.discrete, Possible: d.form.possible,
		NewDistribution: func() predictive.Distribution {
			draws := len(weights)
			p := &prediction{
				family: d, weights: weights, describe: describe.Exact(draws), curve: d.form.newCurve(draws),
				density: newDensities(d.form, density.Exact(draws), len(parameters)),
			}
			for i := range parameters {
				p.parameters = append(p.parameters, p.describe.Result(2+i))
			}
			return p
		},
	}
}

// prediction is the predictive.Distribution of a form. It runs the formulas with the draws as their rows.
type prediction struct {
	family     derived
	weights    []float64
	describe   *formula.Machine[float64] // gives each draw's mean, variance and parameters
	parameters [][]float64
	density    densities[float64]
	curve      curve
	tabulated  bool // whether curve holds this row
	oneDraw    []float64
}

func (p *prediction) Load(heads []float32, exposure float64) {
	draws, outputs := len(p.weights), len(p.family.outputs)
	for i := range outputs {
		input := p.describe.Input(i)
		for draw, output := range heads[(2+i)*draws:][:draws] {
			if input[draw] = float64(output); !(math.Abs(input[draw]) < largestOutput) {
				input[draw] = math.Copysign(largestOutput, input[draw])
			}
		}
	}
	p.describe.Fill(outputs, math.Log(p.family.relative(exposure)))
	p.describe.Run(draws)
	p.tabulated = false
}

func (p *prediction) Moments() (mean, aleatoric, epistemic float64) {
	means, unit := p.describe.Result(0), p.family.Target.Scale
	mean = floats.Dot(p.weights, means)
	for draw, weight := range p.weights {
		epistemic += weight * (means[draw] - mean) * (means[draw] - mean)
	}
	return p.family.origin + unit*mean, unit * math.Sqrt(floats.Dot(p.weights, p.describe.Result(1))), unit * math.Sqrt(epistemic)
}

func (p *prediction) DrawMean(draw int) float64 {
	return p.family.origin + p.family.Target.Scale*p.describe.Result(0)[draw]
}

func (p *prediction) Simulate(draw int, rng *rand.Rand) float64 {
	p.oneDraw = p.oneDraw[:0]
	for _, parameter := range p.parameters {
		p.oneDraw = append(p.oneDraw, parameter[draw])
	}
	return p.family.form.simulate(p.oneDraw, rng)
}

func (p *prediction) LogDensity(y float64) float64 {
	outside := outsideScore + p.family.LogJacobian(y)
	if !p.family.form.possible(y) {
		return outside
	}
	p.density.load(p.parameters)
	logs := p.density.at(y, 0, len(p.weights))
	top, sum := math.Inf(-1), 0.0
	for draw, weight := range p.weights {
		if weight > 0 {
			top = max(top, logs[draw])
		}
	}
	for draw, weight := range p.weights {
		sum += weight * math.Exp(min(logs[draw]-top, 0))
	}
	if math.IsNaN(sum) { // y is so far off that float64 has overflowed
		return -math.MaxFloat32
	}
	return top + math.Log(sum)
}

// shape tabulates the row when it is first needed.
func (p *prediction) shape() predictive.Curve {
	if !p.tabulated {
		p.curve.load(p.weights, p.parameters)
		p.tabulated = true
	}
	return p.curve
}

func (p *prediction) CDF(y float64) (below, atMost float64) { return p.shape().CDF(y) }
func (p *prediction) Quantile(level float64) float64        { return p.shape().Quantile(level) }
func (p *prediction) CRPS(y float64) float64                { return p.shape().CRPS(y) }

// compileDensity returns a program of the parameters, the form's columns, and the term that its logDensity leaves out.
func compileDensity(f form, parameters int, result func(logp, constant expr) expr) *formula.Program {
	last := parameters + f.traits().columns
	inputs := formula.Inputs(0, last+1)
	return formula.Compile(last+1, result(f.logDensity(inputs[:parameters], inputs[parameters:last]), inputs[last]))
}

// densities runs such a program for one value and all draws.
type densities[T float32 | float64] struct {
	form       form
	machine    *formula.Machine[T]
	parameters int
	columns    []float64
}

func newDensities[T float32 | float64](f form, machine *formula.Machine[T], parameters int) densities[T] {
	return densities[T]{f, machine, parameters, make([]float64, f.traits().columns)}
}

func (d densities[T]) load(parameters [][]float64) {
	for i, parameter := range parameters {
		input := d.machine.Input(i)
		for draw, value := range parameter {
			input[draw] = T(value)
		}
	}
}

// at adds offset to the log densities.
func (d densities[T]) at(y, offset float64, draws int) []T {
	clear(d.columns)
	d.machine.Fill(d.parameters+len(d.columns), d.form.observe(y, d.columns)+offset)
	for i, value := range d.columns {
		d.machine.Fill(d.parameters+i, value)
	}
	d.machine.Run(draws)
	return d.machine.Result(0)[:draws]
}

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

func (c *integrated) load(weights []float64, parameters [][]float64) {
	defer kernel.FlushDenormals().Restore()
	for draw, weight := range weights {
		c.weights[draw] = float32(weight)
	}
	for i, parameter := range parameters {
		copy(c.moments.Input(i), parameter)
	}
	c.moments.Run(len(weights))
	c.density.load(parameters)
	c.Build(c.moments.Result(0), c.moments.Result(1), c.unit)
}

// bells is the curve of any form whose parameters are the locations of some bells, then their
// scales and, if there are several, the logs of their weights.
type bells struct {
	*predictive.Bells
	count   int
	heads   []float32
	weights []float64
}

func newBells(df float64, scale predictive.Target, count, draws int) curve {
	return &bells{predictive.NewBells(df, scale), count, make([]float32, 2*count*draws), make([]float64, count*draws)}
}

func (c *bells) load(weights []float64, parameters [][]float64) {
	draws := len(weights)
	for i, parameter := range parameters[:2*c.count] {
		for draw, value := range parameter {
			c.heads[i*draws+draw] = float32(value)
		}
	}
	copy(c.weights, weights)
	for i, logWeights := range parameters[2*c.count:] {
		for draw, logWeight := range logWeights {
			c.weights[i*draws+draw] = weights[draw] * math.Exp(logWeight)
		}
	}
	c.Set(c.heads, c.weights)
}
