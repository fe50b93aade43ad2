package likelihood

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/base/random"
)

// A twin gives a log density in float64 by the textbook's formula. It shares no arithmetic with the family.
// exposure is relative to the usual one.
type twin func(s Settings, outputs []float64, exposure, y float64) float64

func bend(x, low, high, margin float64) float64 {
	held := min(max(x, low), high)
	return held + margin*math.Sin(math.Atan((x-held)/margin))
}

func twinMean(s Settings, output float64) float64 {
	return math.Exp(s.Link.Centre + bend(output*s.Link.Scale, s.Low*s.Link.Scale, s.High*s.Link.Scale, s.Margin))
}

func twinDispersion(s Settings, output float64) float64 {
	return math.Exp(bend(math.Log(s.Dispersion)+output, math.Log(1e-4), math.Log(20), 1))
}

func twinRounding(s Settings, mean float64) float64 {
	return s.Resolution * s.Resolution / (4*mean*mean + s.Resolution*s.Resolution)
}

func locationScaleTwin(s Settings, o []float64, _, y float64) float64 {
	t := s.Target
	mean, sd := t.Centre+t.Scale*o[0], max(t.Scale*min(max(math.Exp(o[1]), MinSigma), s.MaxNoise), s.Resolution/2)
	if s.DF > 0 {
		return distuv.StudentsT{Mu: mean, Sigma: sd, Nu: s.DF}.LogProb(y)
	}
	return distuv.Normal{Mu: mean, Sigma: sd}.LogProb(y)
}

func mixtureTwin(s Settings, o []float64, exposure, y float64) float64 {
	n, unit, logged := s.Components, s.Link.Scale, s.Link.Transform != ""
	narrowest, widest := math.Log(max(0.01, s.Resolution/2/unit))+0.2, math.Log((s.High-s.Low)/2)
	if logged {
		narrowest, widest = math.Log(0.01)+0.2, math.Log(min((s.High-s.Low)/4, cmp.Or(s.Widest, 2.5)/unit))
	}
	logScale := bend(o[1]-0.3, -6, max(widest, 0), 0.5)
	terms := append([]float64{0}, o[2+2*n:1+3*n]...)
	floats.AddConst(-floats.LogSumExp(terms), terms)
	for k, start := range floats.Span(make([]float64, n), -0.6, 0.6) {
		at := o[0] + math.Exp(logScale)*(o[2+k]+start)
		sd := unit * math.Exp(bend(logScale+o[2+n+k], narrowest, widest, 0.2))
		if mean := twinMean(s, at); logged {
			variance := sd*sd + twinRounding(s, mean)
			terms[k] += distuv.LogNormal{Mu: math.Log(mean*exposure) - variance/2, Sigma: math.Sqrt(variance)}.LogProb(y)
		} else {
			terms[k] += distuv.Normal{Mu: s.Link.Centre + unit*bend(at, s.Low, s.High, (s.High-s.Low)/2), Sigma: sd}.LogProb(y)
		}
	}
	return floats.LogSumExp(terms)
}

func ordinalTwin(s Settings, o []float64, _, y float64) float64 {
	var usual []float64
	share, middle := 0.0, 0
	for i, level := range s.Grades[:len(s.Grades)-1] {
		share += level.Share
		if usual = append(usual, math.Log(share/(1-share))); math.Abs(usual[i]) < math.Abs(usual[middle]) {
			middle = i
		}
	}
	cuts := make([]float64, len(usual))
	for i := 1; i < len(cuts); i++ {
		cuts[i] = cuts[i-1] + (usual[i]-usual[i-1])*math.Exp(bend(o[1+i], -4, 4, 1))
	}
	floats.AddConst(usual[middle]-cuts[middle], cuts)
	cuts = slices.Concat([]float64{math.Inf(-1)}, cuts, []float64{math.Inf(1)})
	at := slices.Index(valuesOf(s.Grades), y)
	side := math.Copysign(1, 1.8*o[0]-cuts[at]) // the nearer tail, which does not cancel against 1
	tail := func(cut float64) float64 {
		return 1 / (1 + math.Exp(side*(1.8*o[0]-cut)/math.Exp(bend(o[1], -4, 2, 0.5))))
	}
	return math.Log(math.Abs(tail(cuts[at+1]) - tail(cuts[at])))
}

var twins = map[Name]twin{
	Gaussian: locationScaleTwin, StudentT: locationScaleTwin, Mixture: mixtureTwin, Hurdle: mixtureTwin, Ordinal: ordinalTwin,
	Poisson: func(s Settings, o []float64, exposure, y float64) float64 {
		return distuv.Poisson{Lambda: exposure * twinMean(s, o[0])}.LogProb(y)
	},
	NegativeBinomial: func(s Settings, o []float64, exposure, y float64) float64 {
		mean, r := exposure*twinMean(s, o[0]), 1/twinDispersion(s, o[1])
		return logGamma(y+r) - logGamma(r) - logGamma(y+1) + r*math.Log(r/(r+mean)) + y*math.Log(mean/(r+mean))
	},
	Gamma: func(s Settings, o []float64, exposure, y float64) float64 {
		mean := exposure * twinMean(s, o[0])
		k := 1 / (twinDispersion(s, o[1]) + twinRounding(s, mean))
		return distuv.Gamma{Alpha: k, Beta: k / mean}.LogProb(y)
	},
	Categorical: func(_ Settings, o []float64, _, y float64) float64 { return o[int(y)] - floats.LogSumExp(o) },
}

// An example is a family with targets that suit it.
type example struct {
	Choice
	label   string
	targets Targets
}

func (e example) family() Family { return New(e.Name, e.Settings) }

// events is the number that a hurdle with an exposure expects.
func (e example) events(outputs []float64, exposure float64) float64 {
	return e.Rate * exposure / e.Exposure * math.Exp(bend(1.28*outputs[len(outputs)-1], -12, 6, 1))
}

// chances are those of the body, and then of each heap.
func (e example) chances(outputs []float64, exposure float64) []float64 {
	if e.Rate > 0 {
		events := e.events(outputs, exposure)
		return []float64{-math.Expm1(-events), math.Exp(-bend(events, 0, 12, 6))}
	}
	chances := []float64{1}
	for i, heap := range e.Heaps {
		logOdds := math.Log(heap.Share/(1-totalShare(e.Heaps))) + 1.8*outputs[len(outputs)-len(e.Heaps)+i]
		chances = append(chances, math.Exp(bend(logOdds, -12, 12, 1)))
	}
	return floats.ScaleTo(chances, 1/floats.Sum(chances), chances)
}

func (e example) bodyLogDensity(outputs []float64, exposure, y float64) float64 {
	relative := 1.0
	if e.Exposure > 0 {
		relative = exposure / e.Exposure
	}
	if e.Rate > 0 {
		relative = e.events(outputs, exposure) / e.chances(outputs, exposure)[0]
	}
	return math.Log(e.chances(outputs, exposure)[0]) + twins[e.Name](e.Settings, outputs, relative, y)
}

func (e example) logDensity(outputs []float64, exposure, y float64) float64 {
	at := slices.Index(valuesOf(e.Heaps), y)
	if at < 0 {
		return e.bodyLogDensity(outputs, exposure, y)
	}
	chance := e.chances(outputs, exposure)[1+at]
	if e.Grid.Step > 0 && (y > 0 || e.Link.Transform == "") {
		chance += e.Grid.Step * math.Exp(e.bodyLogDensity(outputs, exposure, y))
	}
	return math.Log(chance)
}

type sampler func(rng *rand.Rand) float64

func normal(rng *rand.Rand) float64     { return 50 + 4*rng.NormFloat64() }
func amounts(rng *rand.Rand) float64    { return 30 * math.Exp(rng.NormFloat64()) }
func smallShape(rng *rand.Rand) float64 { return distuv.Gamma{Alpha: 0.4, Beta: 1e-3, Src: rng}.Rand() }
func grades(rng *rand.Rand) float64     { return min(max(math.Round(6+rng.NormFloat64()), 3), 9) }
func capped(rng *rand.Rand) float64     { return min(amounts(rng), 120) }

func counts(mean float64) sampler {
	return func(rng *rand.Rand) float64 { return distuv.Poisson{Lambda: mean, Src: rng}.Rand() }
}

func visits(rng *rand.Rand) float64 { return counts(6 * rng.ExpFloat64())(rng) }

func spending(rng *rand.Rand) float64 { return float64(min(rng.IntN(4), 1)) * amounts(rng) }

func hours(rng *rand.Rand) float64 {
	if u := rng.Float64(); u < 0.7 {
		return 40 * math.Floor(u/0.35)
	}
	return math.Abs(33 + 10*rng.NormFloat64())
}

func whole(draw sampler) sampler {
	return func(rng *rand.Rand) float64 { return math.Round(draw(rng)) }
}

func sample(draw sampler, rows int, exposed bool) Targets {
	t, rng := Targets{Training: rows}, random.New(1, "targets")
	for range rows {
		if t.Y = append(t.Y, draw(rng)); exposed {
			t.Exposure = append(t.Exposure, 100+200*rng.Float64())
		}
	}
	return t
}

// examples has every family on the list, and each way in which one can be configured.
func examples(t testing.TB) (all []example) {
	for _, c := range []struct {
		name    Name
		label   string
		draw    sampler
		exposed bool
	}{
		{Gaussian, "plain", normal, false}, {Gaussian, "rounded", grades, false}, {Gaussian, "heaped", hours, false},
		{StudentT, "plain", normal, false}, {StudentT, "heaped and rounded", whole(hours), false},
		{Mixture, "plain", normal, false}, {Mixture, "capped", capped, false}, {Mixture, "heaped and rounded", whole(hours), false},
		{Gamma, "plain", amounts, false}, {Gamma, "small shape", smallShape, false}, {Gamma, "narrow", normal, false},
		{Gamma, "exposed", amounts, true}, {Gamma, "capped", capped, false},
		{Hurdle, "plain", spending, false}, {Hurdle, "exposed", spending, true}, {Hurdle, "rounded", visits, false},
		{Poisson, "rare", counts(0.2), false}, {Poisson, "exposed", counts(30), true}, {Poisson, "large", counts(2e4), false},
		{NegativeBinomial, "plain", visits, false}, {NegativeBinomial, "exposed", whole(amounts), true}, {NegativeBinomial, "large", counts(2e4), false},
		{Ordinal, "plain", grades, false},
		{Categorical, "plain", func(rng *rand.Rand) float64 { return float64(rng.IntN(3)) }, false},
	} {
		targets := sample(c.draw, 600, c.exposed)
		if c.name == Categorical {
			targets.Classes = 3
		}
		choice, err := Configure(c.name, targets, Request{})
		if err != nil {
			t.Fatal(c.name, c.label, err)
		}
		all = append(all, example{choice, string(c.name) + " " + c.label, targets})
	}
	for _, d := range families {
		if !d.lifetimes && !slices.ContainsFunc(all, func(e example) bool { return e.Name == d.name }) { // lifetimes_test.go has the others
			t.Fatalf("%s has no example", d.name)
		}
	}
	return all
}

func (t Targets) exposureOf(row int) float64 {
	if t.Exposure == nil {
		return 0
	}
	return t.Exposure[row]
}

// near is false for NaN.
func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }
