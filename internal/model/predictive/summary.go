package predictive

import (
	"math"
	"math/rand/v2"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
)

// LeastProbability is what an outcome is scored by when the model gives it less. It is also about as far as the CDFs are accurate.
const LeastProbability = 1e-8

// Undoing a logarithm makes a mean wild if it lies above this level of its own distribution,
// or this many of the training target's sds above the typical value.
const wildLevel, wildSDs = 0.95, 100

// Summary describes one row's predictive distribution. The other task's fields are not set.
type Summary struct {
	Mean, SD                 float64
	SDAleatoric, SDEpistemic float64
	Quantiles                []float64
	// WildMean says that undoing a transform has made the mean useless as a prediction.
	WildMean bool

	Probabilities              []float64
	Label                      int     // the most probable class
	Entropy, MutualInformation float64 // in nats

	// LogDensity is that of the observed target. Below and AtMost are the probabilities of a smaller value
	// and of one no larger, and PIT lies at random between them (Brockwell 2007).
	// A lifetime that was cut short stands for all the longer ones, and has their probability.
	// All are NaN with no target, and the last three are for classification too.
	LogDensity         float64
	Below, AtMost, PIT float64
}

// RandomizePIT sets PIT from the row alone, and from the number of identical rows that came before it.
func (s *Summary) RandomizePIT(repeat int) {
	s.PIT = s.Below
	if s.AtMost > s.Below {
		key := random.Key(math.Float64bits(s.Below), "pit", int(math.Float64bits(s.AtMost)), repeat)
		s.PIT += (s.AtMost - s.Below) * float64(key>>11) / (1 << 53)
	}
}

// ChanceOfPIT is the probability that the randomised PIT lies between two levels.
func (s *Summary) ChanceOfPIT(low, high float64) float64 {
	switch {
	case s.AtMost > s.Below:
		return max(min(s.AtMost, high)-max(s.Below, low), 0) / (s.AtMost - s.Below)
	case s.PIT >= low && s.PIT <= high:
		return 1
	}
	return 0
}

// Summarizer summarises one row at a time. It holds scratch space, so each goroutine needs its own.
type Summarizer struct {
	mixture Mixture
	levels  []float64
	row     Distribution
	curve   Curve // of row, on the grid if there is one
}

// NewSummarizer returns a Summarizer that finds the given quantiles, each strictly between 0 and 1.
func NewSummarizer(m Mixture, quantiles []float64) *Summarizer {
	s := &Summarizer{mixture: m, levels: quantiles, row: m.Kind.NewDistribution(m)}
	if s.curve = s.row; m.Grid.Step > 0 {
		s.curve = rounded{s.row, m}
	}
	return s
}

// SetQuantiles replaces the levels that the Summarizer was made with.
func (s *Summarizer) SetQuantiles(quantiles []float64) { s.levels = quantiles }

// Summarize fills out, reusing its slices. A target outside the domain of a transform counts as not observed.
func (s *Summarizer) Summarize(heads []float32, o outcome.Outcome, out *Summary) {
	y := o.Y
	out.LogDensity, out.Below, out.AtMost, out.PIT = math.NaN(), math.NaN(), math.NaN(), math.NaN()
	s.Load(heads, o.Conditions)
	if classes, ok := s.row.(*categorical); ok {
		if classes.describe(out); !s.mixture.Outside(y) {
			out.LogDensity = classes.LogDensity(y)
		}
		return
	}
	out.Mean, out.SDAleatoric, out.SDEpistemic = s.row.Moments()
	if out.SD = out.Mean; !math.IsNaN(out.Mean) {
		out.SD = saturate(math.Hypot(out.SDAleatoric, out.SDEpistemic))
	}
	out.WildMean = s.wild(out.Mean)
	out.Quantiles = out.Quantiles[:0]
	for _, p := range s.levels {
		out.Quantiles = append(out.Quantiles, s.curve.Quantile(p))
	}
	s.orderQuantiles(out.Quantiles)
	if finite(y) && s.mixture.Target.Check(y) == nil {
		if out.Below, out.AtMost = s.curve.CDF(y); o.Censored > 0 {
			out.LogDensity, out.Below, out.AtMost = math.Log(max(1-out.AtMost, LeastProbability)), out.AtMost, 1
		} else {
			out.LogDensity = s.row.LogDensity(y)
		}
		out.RandomizePIT(0)
	}
}

func (s *Summarizer) wild(mean float64) bool {
	t := s.mixture.Target
	if t.Transform == "" || math.IsNaN(mean) {
		return false
	}
	return mean > t.Restore(0)+wildSDs*t.SD || s.Above(mean) < 1-wildLevel
}

// orderQuantiles undoes a crossing, which the root finder's tolerance allows between levels that
// are very close.
func (s *Summarizer) orderQuantiles(q []float64) {
	for i := range q {
		for j := range i {
			if (s.levels[j] < s.levels[i]) != (q[j] < q[i]) {
				q[i], q[j] = q[j], q[i]
			}
		}
	}
}

// Load starts a row without summarising it. The methods below ask about the last row that was loaded or summarised.
func (s *Summarizer) Load(heads []float32, given outcome.Conditions) { s.row.Load(heads, given) }

// Above is P(y > value), noise included.
func (s *Summarizer) Above(value float64) float64 {
	_, atMost := s.curve.CDF(value)
	return 1 - atMost
}

// LogProbability is the log of P(low < y ≤ high), or of LeastProbability if that is more.
func (s *Summarizer) LogProbability(low, high float64) float64 {
	return math.Log(clamp(s.Above(low)-s.Above(high), LeastProbability, 1))
}

// DrawMean is as for a Distribution.
func (s *Summarizer) DrawMean(draw, output int) float64 { return s.row.DrawMean(draw, output) }

// LogDensity is as for a Distribution.
func (s *Summarizer) LogDensity(y float64) float64 { return s.row.LogDensity(y) }

// Simulate draws an outcome, noise included, from one draw's distribution.
func (s *Summarizer) Simulate(draw int, rng *rand.Rand) float64 {
	return s.mixture.nearest(s.row.Simulate(draw, rng))
}
