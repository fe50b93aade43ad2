package likelihood

import (
	"cmp"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

func (d derived) Predictive(weights []float64) predictive.Mixture {
	n := len(d.outputs)
	inputs := formula.Inputs(0, n+2)
	description := d.description(inputs[:n], inputs[n], inputs[n+1])
	k := compiled{family: d, describe: formula.Compile(n+2, description...)}
	k.density = compileDensity(d.form, len(description)-2, func(logp, constant expr) expr { return logp.Add(constant) })
	atZero := k.describe.Exact(1)
	atZero.Run(1)
	for i := range description {
		k.usual = append(k.usual, float32(atZero.Result(i)[0]))
	}
	return predictive.Mixture{Kind: k, Target: d.Target, Weights: weights, Grid: d.Grid, FollowUp: d.FollowUp}
}

// compiled is the predictive.Kind of a form.
type compiled struct {
	family            derived
	describe, density *formula.Program
	usual             []float32
}

func (k compiled) Possible(y float64) bool         { return k.family.form.possible(y) }
func (compiled) HasMoments(predictive.Target) bool { return true }

// Cell gives the first and last values all that lies beyond them, so that a density loses nothing by being cut into cells.
func (k compiled) Cell(y float64) (low, high float64, atom bool) {
	d := k.family
	low, high = math.Inf(-1), math.Inf(1)
	if at, found := findLevel(d.Grades, y); found {
		if at > 0 {
			low = d.Grades[at-1].Value/2 + y/2
		}
		if at+1 < len(d.Grades) {
			high = y/2 + d.Grades[at+1].Value/2
		}
		return low, high, true
	}
	at, heap := findLevel(d.Heaps, y)
	half := cmp.Or(d.Grid.Step, d.Resolution, finestCell*d.Target.Scale) / 2
	if least := heap && d.Floored && at == 0 || d.discrete && y == 0 && k.Possible(y); !least {
		low = y - half
	}
	if most := heap && d.Capped && at == len(d.Heaps)-1; !most {
		high = y + half
	}
	return low, high, heap || d.discrete
}

func (k compiled) NewDistribution(m predictive.Mixture) predictive.Distribution {
	d, draws, parameters := k.family, len(m.Weights), len(k.usual)-2
	p := &prediction{
		family: d, weights: m.Weights, usual: k.usual, curve: d.form.newCurve(draws), terms: make([]float64, draws),
		density:    newDensities(d.form, k.density.Fast(draws), parameters),
		farDensity: sync.OnceValue(func() densities[float64] { return newDensities(d.form, k.density.Exact(draws), parameters) }),
	}
	if d.Exposure > 0 {
		p.describe = k.describe.Fast(draws)
	}
	for range k.usual {
		p.description = append(p.description, make([]float32, draws))
	}
	p.means, p.variances, p.parameters = p.description[0], p.description[1], p.description[2:]
	return p
}

// prediction is the predictive.Distribution of a form. It runs the formulas with the draws as their rows.
type prediction struct {
	family   derived
	weights  []float64
	describe *formula.Machine[float32] // nil without an exposure
	// description has a column of draws for each of its values. usual holds those of outputs of zero.
	description, parameters [][]float32
	means, variances, usual []float32

	density    densities[float32]
	farDensity func() densities[float64]
	terms      []float64
	exponentials
	curve     curve
	tabulated bool // whether curve holds this row
	oneDraw   []float64
}

func (p *prediction) Load(heads []float32, given outcome.Conditions) {
	draws := len(p.weights)
	carried := func(i int) []float32 { return heads[(2+i)*draws:][:draws] }
	source := carried
	if p.describe != nil {
		defer kernel.FlushDenormals().Restore()
		for i := range p.family.outputs {
			copy(p.describe.Input(i), carried(i))
		}
		n := len(p.family.outputs)
		if p.describe.Fill(n+1, math.Log(p.family.relative(given.Exposure))); p.family.Open {
			copy(p.describe.Input(n), carried(n))
		}
		p.describe.Run(draws)
		source = p.describe.Result
	}
	for i, column := range p.description {
		copy(column, source(i))
	}
	for draw, mean := range p.means {
		// A network that has overflowed knows nothing of the row.
		if !(mean*mean+p.variances[draw] <= math.MaxFloat32) {
			for i, column := range p.description {
				column[draw] = p.usual[i]
			}
		}
	}
	p.tabulated = false
}

func (p *prediction) Moments() (mean, aleatoric, epistemic float64) {
	means, unit := p.means, p.family.Target.Scale
	mean = weightedSum(p.weights, means)
	for draw, weight := range p.weights {
		gap := float64(means[draw]) - mean
		epistemic += weight * gap * gap
	}
	return p.family.origin + unit*mean, unit * math.Sqrt(weightedSum(p.weights, p.variances)), unit * math.Sqrt(epistemic)
}

func weightedSum(weights []float64, values []float32) (sum float64) {
	for i, value := range values[:len(weights)] {
		sum += weights[i] * float64(value)
	}
	return sum
}

func (p *prediction) DrawMean(draw, _ int) float64 {
	return p.family.origin + p.family.Target.Scale*float64(p.means[draw])
}

func (p *prediction) Simulate(draw int, rng *rand.Rand) float64 {
	p.oneDraw = p.oneDraw[:0]
	for _, parameter := range p.parameters {
		p.oneDraw = append(p.oneDraw, float64(parameter[draw]))
	}
	return p.family.form.simulate(p.oneDraw, rng)
}

func (p *prediction) LogDensity(y float64) float64 {
	if p.family.hasRoom() && anyMoved(p.parameters) {
		below, atMost := p.CDF(y)
		return math.Log(max(atMost-below, predictive.LeastProbability))
	}
	if !p.family.form.possible(y) {
		return outsideScore + p.family.LogJacobian(y)
	}
	defer kernel.FlushDenormals().Restore()
	// On the network's scale, float32 holds the density of any but a far outlier.
	jacobian := p.family.LogJacobian(y)
	p.density.load(p.parameters)
	if sum := p.weigh(p.terms, p.weights, p.density.at(y, -jacobian, len(p.weights))); sum > 1e-20 && sum < 1e20 {
		return math.Log(sum) + jacobian
	}
	return p.farLogDensity(y)
}

func (p *prediction) farLogDensity(y float64) float64 {
	density := p.farDensity()
	density.load(p.parameters)
	logs := density.at(y, 0, len(p.weights))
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

func (d densities[T]) load(parameters [][]float32) {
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

// exponentials is scratch space for the kernel's vector routine.
type exponentials struct{ values []float32 }

// weigh sets out to weights times the exponentials of logs, and returns their sum.
func (e *exponentials) weigh(out, weights []float64, logs []float32) (sum float64) {
	e.values = append(e.values[:0], logs...)
	kernel.ExpInPlace(e.values)
	for i, value := range e.values {
		out[i] = weights[i] * float64(value)
		sum += out[i]
	}
	return sum
}
