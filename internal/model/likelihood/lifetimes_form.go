package likelihood

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/formula"
)

// lifetimeForm is an accelerated failure time model whose scale is learned too: ln T = location + scale·noise.
// The parameters are each component's location, less the Link's centre, its scale, and the log of its weight.
// A row that was cut short at c adds ln S(c) in place of the log density.
type lifetimeForm struct {
	Settings
	noise      law
	components int
}

// The form's columns. Times in steps end after the first and by the second; others have only the first.
const (
	logTimeColumn = iota
	// survivedColumn is 1 if the row adds ln S at that time, and seenColumn if its event was seen.
	survivedColumn
	seenColumn
	logEndColumn
)

func (f lifetimeForm) stepped() bool { return f.Resolution > 0 }

func (f lifetimeForm) traits() traits {
	t := traits{outputs: []Output{{Name: "log_time"}, {Name: "log_scale", Shape: true}}, columns: logEndColumn, discrete: f.stepped()}
	for k := 2; k <= f.components; k++ {
		for _, role := range []string{"offset", "log_scale", "log_odds"} {
			t.outputs = append(t.outputs, Output{Name: fmt.Sprintf("%s_%d", role, k), Shape: true})
		}
	}
	if f.stepped() {
		t.columns++
	}
	return t
}

func (f lifetimeForm) parameters(outputs []expr, offset expr) []expr {
	location := f.logMean(outputs[0], offset)
	logScale := outputs[1].Bound(math.Log(f.Narrowest), math.Log(2.5), 0.3).Plus(math.Log(f.Link.Scale))
	scale := logScale.Exp()
	if f.components == 1 {
		return []expr{location, scale, formula.Constant(0)}
	}
	// The others start earlier and wider than the first, since equal components would never part.
	parameters, logOdds := []expr{location, scale, nil}, []expr{formula.Constant(0)}
	for k := 1; k < f.components; k++ {
		own := outputs[3*k-1:]
		shift := own[0].Plus(-componentSpread*float64(k)).Bound(-8, 8, 2)
		parameters = append(parameters, location.Add(scale.Mul(shift)), logScale.Add(own[1].Plus(0.3).Bound(-1.5, 1.5, 0.5)).Exp(), nil)
		logOdds = append(logOdds, own[2].Plus(-1).Bound(-8, 8, 2))
	}
	for k, logWeight := range logSoftmax(logOdds) {
		parameters[3*k+2] = logWeight
	}
	return parameters
}

func (lifetimeForm) possible(y float64) bool { return y >= 0 }

func (f lifetimeForm) observe(y float64, columns []float64) float64 {
	return f.observeRow(outcome.Of(y), columns)
}

func (f lifetimeForm) observeRow(o outcome.Outcome, columns []float64) float64 {
	columns[seenColumn] = 1 - o.Censored
	if f.stepped() {
		low, high := f.bracket(o)
		if columns[logEndColumn] = math.Log(high) - f.Link.Centre; low > 0 {
			columns[logTimeColumn], columns[survivedColumn] = math.Log(low)-f.Link.Centre, 1
		}
		return 0
	}
	logTime := math.Log(f.timeOf(o))
	if columns[logTimeColumn] = logTime - f.Link.Centre; o.Y > 0 {
		columns[survivedColumn] = o.Censored
	}
	return -logTime * columns[seenColumn]
}

// mixed is the log of the weighted sum of what each component gives the log of.
func (f lifetimeForm) mixed(parameters []expr, logOf func(standardize func(logTime expr) expr, scale expr) expr) expr {
	terms := make([]expr, f.components)
	for k := range terms {
		own := parameters[3*k:]
		terms[k] = logOf(func(logTime expr) expr { return logTime.Sub(own[0]).Div(own[1]) }, own[1])
		if f.components == 1 {
			return terms[0]
		}
		terms[k] = terms[k].Add(own[2])
	}
	return formula.LogSumExp(terms...)
}

func (f lifetimeForm) logDensity(parameters, columns []expr) expr {
	return f.mixed(parameters, func(standardize func(expr) expr, scale expr) expr {
		z := standardize(columns[logTimeColumn])
		if !f.stepped() {
			return f.noise.logSurvival(z).Mul(columns[survivedColumn]).Add(f.noise.logDensity(z).Sub(scale.Log()).Mul(columns[seenColumn]))
		}
		// A step whose chance would underflow is moved up, and charged for the way. A floor would be a plateau, on which chains get lost.
		end := standardize(columns[logEndColumn])
		held := end.Clamp(-1.3*f.noise.reach, maxScale)
		moved := held.Sub(end)
		survived := f.noise.logSurvival(z.Add(moved)).Mul(columns[survivedColumn])
		hazard := survived.Sub(f.noise.logSurvival(held)).Clamp(0, 30).Plus(1e-25)
		return survived.Add(hazard.LogChanceOfHazard().Sub(moved.Times(f.noise.leftSlope)).Mul(columns[seenColumn]))
	})
}

// survival takes the log of a time, less the Link's centre.
func (f lifetimeForm) survival(parameters []expr, logTime expr) expr {
	return f.mixed(parameters, func(standardize func(expr) expr, _ expr) expr { return f.noise.logSurvival(standardize(logTime)) }).Exp()
}

// The Gauss–Legendre rule on [0, 1] that moments uses.
var momentNodes, momentWeights = func() (at, weight [12]float64) {
	quad.Legendre{}.FixedLocations(at[:], weight[:], 0, 1)
	return at, weight
}()

// moments are those of the lifetime up to the longest follow-up: the restricted mean. The whole mean rests on
// a tail that no row has shown, and may be infinite. They are integrated in v, where the noise is eᵛ − e⁻ᵛ.
func (f lifetimeForm) moments(parameters []expr) (mean, variance expr) {
	shift := 0.0 // from the middle of a step to its recorded time
	if f.stepped() {
		shift = f.Resolution/2 - f.ZeroTime
	}
	end, one := f.FollowUp.Longest-shift, formula.Constant(1)
	toV := func(z expr) expr { return z.Add(z.Square().Plus(4).Sqrt()).Times(0.5).Log() }
	chances, times := []expr{formula.Constant(0)}, []expr{one} // in units of end
	for k := range f.components {
		location, scale, weight := parameters[3*k].Plus(f.Link.Centre-math.Log(end)), parameters[3*k+1], parameters[3*k+2].Exp()
		atEnd := location.Neg().Div(scale)
		outlasting, top := f.noise.logSurvival(atEnd).Exp().Mul(weight), atEnd.Clamp(-f.noise.reach, f.noise.top)
		from := toV(top.Min(formula.Constant(0)).Plus(-f.noise.reach))
		span := toV(top).Sub(from)
		var masses []expr
		for i, at := range momentNodes {
			up := from.Add(span.Times(at)).Exp()
			down := one.Div(up)
			z := up.Sub(down)
			masses = append(masses, f.noise.logDensity(z).Exp().Mul(up.Add(down)).Times(momentWeights[i]))
			times = append(times, location.Add(scale.Mul(z)).Clamp(max(math.Log(f.Resolution/2/end), -30), 0).Exp())
		}
		share := weight.Sub(outlasting).Max(formula.Constant(0)).Div(formula.Sum(masses...))
		chances[0] = chances[0].Add(outlasting)
		chances = append(chances, each(masses, share.Mul)...)
	}
	mean, variance = pooled(chances, times, nil)
	unit := end / f.Target.Scale
	// A row that is sure to outlast the follow-up keeps a little spread, by which the checks of the chains divide.
	return mean.Times(unit).Plus(shift / f.Target.Scale), variance.Add(mean.Times(1e-3).Square()).Times(unit * unit)
}

func (f lifetimeForm) simulate(parameters []float64, rng *rand.Rand) float64 {
	logWeights := make([]float64, f.components)
	for k := range logWeights {
		logWeights[k] = parameters[3*k+2]
	}
	own := parameters[3*choose(logWeights, rng):]
	return f.recorded(own[0] + own[1]*f.noise.quantile(max(rng.Float64(), 1e-18)))
}

// farthestLogTime, from the Link's centre, keeps a lifetime and its square finite.
const farthestLogTime = 80

// recorded is how a table would give the lifetime of some log, less the Link's centre.
func (f lifetimeForm) recorded(logTime float64) float64 {
	time := math.Exp(f.Link.Centre + min(max(logTime, -farthestLogTime), farthestLogTime))
	if !f.stepped() {
		return time
	}
	return f.steps().Nearest(math.Ceil(time/f.Resolution)*f.Resolution - f.ZeroTime)
}
