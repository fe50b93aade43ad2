// Package predictive turns the outputs of many networks for one row into a predictive
// distribution: its moments, quantiles, density and scores, all in the target's units.
//
// A row's heads are laid out as heads[head*draws+draw]. For regression they are the mean and the
// scale on the network's scale; for classification, the log probability of each class. A number
// that is undefined is NaN, and any other is finite.
package predictive

import "math"

// Mixture describes how the draws' heads make up a predictive distribution.
type Mixture struct {
	Classes int       // 0 for regression
	DF      float64   // degrees of freedom of Student-t noise, above 2; 0 for Gaussian noise
	Target  Target    // unused for classification
	Weights []float64 // one for each draw, summing to 1
}

// EqualWeights returns the weights of n draws that count the same.
func EqualWeights(n int) []float64 {
	weights := make([]float64, n)
	for i := range weights {
		weights[i] = 1 / float64(n)
	}
	return weights
}

// HasMoments is false for Student-t noise on a log scale, whose mean and variance are infinite.
func (m Mixture) HasMoments() bool { return m.DF == 0 || m.Target.Transform == "" }

// NoiseVariance is the variance of the noise at scale 1.
func (m Mixture) NoiseVariance() float64 {
	if m.DF == 0 {
		return 1
	}
	return m.DF / (m.DF - 2)
}

// DrawMean is one draw's mean for a row, in target units, or its median if it has no mean.
func (m Mixture) DrawMean(heads []float32, draw int) float64 {
	mean, scale := locationAndScale(heads[draw], heads[len(m.Weights)+draw])
	if m.Target.Transform != "" && m.HasMoments() {
		mean += m.Target.Scale * scale * scale / 2
	}
	return m.Target.Restore(mean)
}

// DrawProbability is the probability that one draw gives to a class.
func (m Mixture) DrawProbability(heads []float32, draw, class int) float64 {
	return math.Exp(logProbability(heads[class*len(m.Weights)+draw]))
}

// Summary describes one row's predictive distribution. The other task's fields are not set.
type Summary struct {
	Mean, SD                 float64
	SDAleatoric, SDEpistemic float64
	Quantiles                []float64

	Probabilities              []float64
	Label                      int     // the most probable class
	Entropy, MutualInformation float64 // in nats

	// LogDensity is that of the observed target, and PIT the probability of a value below it.
	// Both are NaN with no target, and PIT is for classification too.
	LogDensity, PIT float64
}

// Summarizer summarises one row at a time. It holds scratch space, so each goroutine needs its own.
type Summarizer struct {
	mixture Mixture
	levels  []level
	row     components
	scratch []float64
}

// NewSummarizer returns a Summarizer that finds the given quantiles, each strictly between 0 and 1.
func NewSummarizer(m Mixture, quantiles []float64) *Summarizer {
	s := &Summarizer{mixture: m, scratch: make([]float64, len(m.Weights))}
	if m.Classes > 0 {
		return s
	}
	s.row.noise = newNoise(m.DF)
	for _, p := range quantiles {
		s.levels = append(s.levels, s.row.noise.level(p))
	}
	return s
}

// Summarize fills out, reusing its slices. y is the observed target in its own units, the index of
// the observed class, or NaN. A y that the model cannot produce counts as not observed.
func (s *Summarizer) Summarize(heads []float32, y float64, out *Summary) {
	out.LogDensity, out.PIT = math.NaN(), math.NaN()
	if s.mixture.Classes > 0 {
		s.classify(heads, y, out)
		return
	}
	target := s.mixture.Target
	s.row.load(heads, s.mixture.Weights)
	s.moments(out)
	out.Quantiles = out.Quantiles[:0]
	for _, l := range s.levels {
		out.Quantiles = append(out.Quantiles, target.Restore(s.row.quantile(l)))
	}
	s.orderQuantiles(out.Quantiles)
	if finite(y) && target.Check(y) == nil {
		z := clamp(target.Standardize(y), -farthest, farthest)
		out.LogDensity = s.row.logDensity(z) + target.LogJacobian(y)
		out.PIT = clamp(s.row.at(z).cdf, 0, 1)
	}
}

// orderQuantiles undoes a crossing, which the root finder's tolerance allows between levels that
// are very close.
func (s *Summarizer) orderQuantiles(q []float64) {
	for i := range q {
		for j := range i {
			if (s.levels[j].p < s.levels[i].p) != (q[j] < q[i]) {
				q[i], q[j] = q[j], q[i]
			}
		}
	}
}

func (s *Summarizer) moments(out *Summary) {
	m := s.mixture
	switch {
	case !m.HasMoments():
		out.Mean, out.SD, out.SDAleatoric, out.SDEpistemic = math.NaN(), math.NaN(), math.NaN(), math.NaN()
		return
	case m.Target.Transform == "":
		out.Mean = m.Target.Restore(s.row.mean)
		out.SDAleatoric = saturate(m.Target.Scale * math.Sqrt(s.row.meanSquareScale*m.NoiseVariance()))
		out.SDEpistemic = saturate(m.Target.Scale * math.Sqrt(s.row.spread))
	default:
		s.logNormalMoments(out)
	}
	out.SD = saturate(math.Hypot(out.SDAleatoric, out.SDEpistemic))
}

// logNormalMoments uses mean exp(m + v/2) and variance mean²·(eᵛ − 1) for each draw. It works
// relative to the largest mean, so that only a result beyond float64 can overflow.
func (s *Summarizer) logNormalMoments(out *Summary) {
	t, parts := s.mixture.Target, s.row.parts
	means := s.scratch[:len(parts)]
	largest := math.Inf(-1)
	for i, c := range parts {
		sd := t.Scale * c.scale
		means[i] = saturate(t.Centre + t.Scale*c.mean + sd*sd/2)
		largest = max(largest, means[i])
	}
	var mean, aleatoric, epistemic float64
	for i, c := range parts {
		sd := t.Scale * c.scale
		means[i] = math.Exp(means[i] - largest)
		mean += c.weight * means[i]
		aleatoric += c.weight * means[i] * means[i] * saturate(math.Expm1(sd*sd))
	}
	for i, c := range parts {
		epistemic += c.weight * (means[i] - mean) * (means[i] - mean)
	}
	out.Mean = Target{Transform: t.Transform, Scale: 1}.Restore(largest + math.Log(mean))
	out.SDAleatoric = saturate(math.Exp(largest + math.Log(aleatoric)/2))
	out.SDEpistemic = saturate(math.Exp(largest + math.Log(epistemic)/2))
}
