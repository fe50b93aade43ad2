package predictive

import (
	"math"
	"math/rand/v2"

	"github.com/warmchain/warmchain/internal/data/outcome"
)

// Classes is the Kind whose heads are the log probabilities of so many classes.
type Classes int

// NewDistribution implements Kind.
func (c Classes) NewDistribution(m Mixture) Distribution {
	d := &categorical{weights: m.Weights, atoms: Atoms{Chances: make([]float64, c), Floor: math.Inf(-1), Ceiling: math.Inf(1)}}
	for class := range c {
		d.atoms.Values = append(d.atoms.Values, float64(class))
	}
	return d
}

// Possible implements Kind.
func (c Classes) Possible(y float64) bool { return y >= 0 && y < float64(c) }

// Cell implements Kind.
func (Classes) Cell(y float64) (low, high float64, atom bool) { return y - 1, y, true }

// HasMoments implements Kind.
func (Classes) HasMoments(Target) bool { return true }

type categorical struct {
	weights []float64
	heads   []float32
	// These are filled when they are first needed.
	averaged    bool
	atoms       Atoms
	meanEntropy float64
}

func (d *categorical) Load(heads []float32, _ outcome.Conditions) { d.heads, d.averaged = heads, false }
func (d *categorical) CDF(y float64) (below, atMost float64)      { return d.average().CDF(y) }
func (d *categorical) Quantile(p float64) float64                 { return d.average().Quantile(p) }

// Classes lie on no scale, so they have no CRPS or moments.
func (*categorical) CRPS(float64) float64 { return math.NaN() }
func (*categorical) Moments() (mean, aleatoric, epistemic float64) {
	return math.NaN(), math.NaN(), math.NaN()
}

func (d *categorical) of(class int) []float32 { return d.heads[class*len(d.weights):][:len(d.weights)] }

func (d *categorical) DrawMean(draw, class int) float64 {
	return math.Exp(logProbability(d.of(class)[draw]))
}

func (d *categorical) Simulate(draw int, rng *rand.Rand) float64 {
	u, last := rng.Float64(), len(d.atoms.Values)-1
	for class := range last {
		if u -= d.DrawMean(draw, class); u < 0 {
			return float64(class)
		}
	}
	return float64(last)
}

func (d *categorical) LogDensity(y float64) float64 {
	if log := math.Log(d.average().Chances[int(y)]); log >= -600 { // clear of the floor
		return log
	}
	return logMean(d.of(int(y)), d.weights)
}

func logProbability(head float32) float64 { return clamp(float64(head), -math.MaxFloat32, 0) }

func (d *categorical) average() *Atoms {
	if d.averaged {
		return &d.atoms
	}
	d.averaged, d.meanEntropy = true, 0
	chances, total := d.atoms.Chances, 0.0
	for class := range chances {
		var sum float64
		for draw, head := range d.of(class) {
			logP := logProbability(head)
			p := d.weights[draw] * math.Exp(logP)
			sum += p
			d.meanEntropy -= p * logP
		}
		// The floor leaves a uniform answer, and no NaN, if every network overflowed.
		chances[class] = max(sum, 0x1p-1022)
		total += chances[class]
	}
	for class := range chances {
		chances[class] /= total // float32 heads sum to 1 only roughly
	}
	d.atoms.Refresh()
	return &d.atoms
}

// describe takes mutual information as the entropy of the average less the average entropy (Houlsby et al. 2011).
func (d *categorical) describe(out *Summary) {
	out.Probabilities = append(out.Probabilities[:0], d.average().Chances...)
	out.Label, out.Entropy = 0, 0
	for class, p := range out.Probabilities {
		out.Entropy -= p * math.Log(p)
		if p > out.Probabilities[out.Label] {
			out.Label = class
		}
	}
	out.MutualInformation = clamp(out.Entropy-d.meanEntropy, 0, out.Entropy)
}

// logMean is log Σ weight·exp(head), for heads whose exponentials underflow.
func logMean(heads []float32, weights []float64) float64 {
	largest := math.Inf(-1)
	for draw, head := range heads {
		if weights[draw] > 0 {
			largest = max(largest, logProbability(head))
		}
	}
	var sum float64
	for draw, head := range heads {
		if weights[draw] > 0 {
			sum += weights[draw] * math.Exp(logProbability(head)-largest)
		}
	}
	return largest + math.Log(sum)
}
