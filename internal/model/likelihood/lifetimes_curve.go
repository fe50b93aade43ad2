package likelihood

import (
	"math"

	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// survivalCurve is the curve of a lifetimeForm. It runs the form's own survival function, with the draws as rows.
type survivalCurve struct {
	form    lifetimeForm
	machine *formula.Machine[float32]
	weights []float64
}

func (f lifetimeForm) steps() predictive.Grid { return predictive.Grid{Step: f.Resolution} }

func (f lifetimeForm) newCurve(draws int) curve {
	inputs := formula.Inputs(0, 3*f.components+1)
	return &survivalCurve{form: f, machine: formula.Compile(len(inputs), f.survival(inputs, inputs[len(inputs)-1])).Fast(draws)}
}

func (c *survivalCurve) load(weights []float64, parameters [][]float32) {
	c.weights = weights
	for i, parameter := range parameters {
		copy(c.machine.Input(i), parameter)
	}
}

func (c *survivalCurve) above(logTime float64) float64 {
	defer kernel.FlushDenormals().Restore()
	c.machine.Fill(3*c.form.components, logTime)
	c.machine.Run(len(c.weights))
	return min(weightedSum(c.weights, c.machine.Result(0)), 1)
}

func (c *survivalCurve) endedBy(time float64) float64 {
	if time <= 0 {
		return 0
	}
	return 1 - c.above(math.Log(min(time, math.MaxFloat64))-c.form.Link.Centre)
}

func (c *survivalCurve) CDF(y float64) (below, atMost float64) {
	if !c.form.stepped() || y < 0 {
		atMost = c.endedBy(y)
		return atMost, atMost
	}
	start, _ := c.form.bracket(outcome.Of(y))
	end, _ := c.form.bracket(outcome.Outcome{Y: y, Censored: 1})
	if atMost = c.endedBy(end); start == end {
		return atMost, atMost
	}
	return min(c.endedBy(start), atMost), atMost
}

// Quantile bisects on a fixed lattice, so that a higher level never gets a lower time.
func (c *survivalCurve) Quantile(p float64) float64 {
	const precision = 1e-5
	low, high := -float64(farthestLogTime), float64(farthestLogTime)
	for high-low > precision*min(c.form.Link.Scale, 1) && high-low > 1e-9 {
		if middle := (low + high) / 2; 1-c.above(middle) >= p {
			high = middle
		} else {
			low = middle
		}
	}
	return c.form.recorded((low + high) / 2)
}

// CRPS is not defined: the integrated Brier score is its counterpart for times that may be cut short.
func (*survivalCurve) CRPS(float64) float64 { return math.NaN() }

// above is the chance that a lifetime, as it would be recorded, is longer than a time. A stepped time must be whole steps.
func (f lifetimeForm) above(parameters []expr, time expr) expr {
	if f.stepped() {
		time = time.Plus(f.ZeroTime)
	}
	return f.survival(parameters, time.Max(formula.Constant(1e-300)).Log().Plus(-f.Link.Centre))
}

// simplestLifetimes is the log-normal family, with heads that are a location and a scale on the scale of the Link.
func (s Settings) simplestLifetimes() predictive.Mixture {
	d := logNormal.build(s).(derived)
	inputs, mixture := formula.Inputs(0, 2), d.Predictive([]float64{1})
	mixture.Kind = locatedKind{mixture.Kind, formula.Compile(2, d.heads([]expr{inputs[0], inputs[1].Log()}, formula.Constant(0))...), d.Heads()}
	return mixture
}

type locatedKind struct {
	predictive.Kind
	program *formula.Program
	heads   int
}

func (k locatedKind) NewDistribution(m predictive.Mixture) predictive.Distribution {
	return &located{k.Kind.NewDistribution(m), k.program.Exact(1), make([]float32, k.heads)}
}

type located struct {
	predictive.Distribution
	machine *formula.Machine[float64]
	heads   []float32
}

func (l *located) Load(heads []float32, given outcome.Conditions) {
	l.machine.Fill(0, float64(heads[0]))
	l.machine.Fill(1, float64(heads[1]))
	l.machine.Run(1)
	for i := range l.heads {
		l.heads[i] = float32(l.machine.Result(i)[0])
	}
	l.Distribution.Load(l.heads, given)
}
