package predictive

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/kernel"
)

// mostLevels bounds the memory of the noise's own quantiles.
const mostLevels = 1024

// NormalMixture is the Curve of a weighted sum of Gaussian or Student-t distributions, on a Target's scale.
type NormalMixture struct {
	target  Target
	sketch  sketch
	row     components
	loaded  bool // whether row holds what sketch does
	weights []float64
	levels  map[float64]level
	crps    crpsIntegral
}

// NewNormalMixture returns NormalMixture with these degrees of freedom, or Gaussian ones for 0.
func NewNormalMixture(df float64, target Target) *NormalMixture {
	b := &NormalMixture{target: target, row: components{noise: newNoise(df)}, levels: map[float64]level{}}
	b.crps = crpsIntegral{row: &b.row, target: target}
	return b
}

// Columns returns the places for the locations, scales and weights of n components. Call Refresh once they are filled.
func (b *NormalMixture) Columns(n int) (locations, scales, weights []float32) {
	b.sketch.resize(n)
	return b.sketch.Means, b.sketch.scales, b.sketch.Weights
}

// Refresh must follow any change to the Columns.
func (b *NormalMixture) Refresh() {
	// Few components are as quickly loaded, and then give float64's digits.
	if b.loaded, b.sketch.fits = false, false; b.row.noise.df == 0 && len(b.sketch.Means) > kernel.Lanes {
		b.sketch.measure()
	}
}

// exact loads the components when they are first needed.
func (b *NormalMixture) exact() *components {
	if !b.loaded {
		b.weights = b.weights[:0]
		for _, weight := range b.sketch.Weights {
			b.weights = append(b.weights, float64(weight))
		}
		b.load(b.weights)
	}
	return &b.row
}

func (b *NormalMixture) load(weights []float64) {
	b.row.load(b.sketch.Means, b.sketch.scales, weights)
	b.loaded = true
}

func (b *NormalMixture) level(p float64) level {
	l, known := b.levels[p]
	if !known {
		if l = b.row.noise.level(p); len(b.levels) < mostLevels {
			b.levels[p] = l
		}
	}
	return l
}

// standardize takes a value below the transform's domain to the far left.
func (b *NormalMixture) standardize(y float64) float64 {
	return clamp(b.target.Standardize(y), -farthest, farthest)
}

// CDF implements Curve.
func (b *NormalMixture) CDF(y float64) (below, atMost float64) {
	p := clamp(b.exact().at(b.standardize(y)).cdf, 0, 1)
	return p, p
}

// Quantile implements Curve.
func (b *NormalMixture) Quantile(p float64) float64 {
	l := b.level(p)
	x, settled := b.sketch.quantile(l)
	if !settled {
		x = b.exact().quantile(l)
	}
	return b.target.Restore(x)
}

// RoughCDF implements roughCurve.
func (b *NormalMixture) RoughCDF(y float64) float64 {
	if x := b.standardize(y); b.sketch.fits && math.Abs(x) < math.MaxFloat32 {
		_, at := b.sketch.excess(x, 0)
		// The sketch has rounded x, which matters beside a very narrow component.
		if math.Abs(x-at.x)*math.Cbrt(b.sketch.sharpness) < roughError {
			return at.cdf
		}
	}
	p, _ := b.CDF(y)
	return p
}

// CRPS implements Curve.
func (b *NormalMixture) CRPS(y float64) float64 {
	b.exact()
	b.crps.reach = -b.level(crpsTail).z
	return b.crps.of(y) + max(b.target.Restore(math.Inf(-1))-y, 0)
}

// DrawNoise draws from the standard Student-t distribution, or from the Gaussian if df is 0.
func DrawNoise(df float64, rng *rand.Rand) float64 {
	if df == 0 {
		return rng.NormFloat64()
	}
	return distuv.StudentsT{Sigma: 1, Nu: df, Src: rng}.Rand()
}

// Noise is the Kind whose heads are a location and a scale. DF, if not 0, makes it Student-t and not Gaussian, and is above 2.
type Noise struct{ DF float64 }

// Possible implements Kind.
func (Noise) Possible(float64) bool { return true }

// Cell implements Kind.
func (Noise) Cell(float64) (low, high float64, atom bool) { return 0, 0, false }

// HasMoments is false for Student-t noise on a log scale.
func (n Noise) HasMoments(target Target) bool { return n.DF == 0 || target.Transform == "" }

// Variance is that at scale 1.
func (n Noise) Variance() float64 {
	if n.DF == 0 {
		return 1
	}
	return n.DF / (n.DF - 2)
}

// noisy is the Distribution in which each draw has one location and scale.
type noisy struct {
	*NormalMixture
	noise   Noise
	mixture Mixture
	heads   []float32
	scratch []float64
}

// NewDistribution implements Kind.
func (n Noise) NewDistribution(m Mixture) Distribution {
	return &noisy{NormalMixture: NewNormalMixture(n.DF, m.Target), noise: n, mixture: m, scratch: make([]float64, len(m.Weights))}
}

func (d *noisy) Load(heads []float32, _ outcome.Conditions) {
	d.heads = heads
	n := len(d.mixture.Weights)
	locations, scales, weights := d.Columns(n)
	copy(locations, heads)
	copy(scales, heads[n:])
	for i, weight := range d.mixture.Weights {
		weights[i] = float32(weight)
	}
	d.Refresh()
	d.load(d.mixture.Weights)
}

func (d *noisy) LogDensity(y float64) float64 {
	return d.row.logDensity(d.standardize(y)) + d.target.LogJacobian(y)
}

func (d *noisy) draw(draw int) (location, scale float64) {
	return locationAndScale(d.heads[draw], d.heads[len(d.mixture.Weights)+draw])
}

func (d *noisy) DrawMean(draw, _ int) float64 {
	mean, scale := d.draw(draw)
	if d.target.Transform != "" && d.mixture.HasMoments() {
		mean += d.target.Scale * scale * scale / 2
	}
	return d.target.Restore(mean)
}

func (d *noisy) Simulate(draw int, rng *rand.Rand) float64 {
	location, scale := d.draw(draw)
	return d.target.Restore(location + scale*DrawNoise(d.noise.DF, rng))
}

func (d *noisy) Moments() (mean, aleatoric, epistemic float64) {
	switch t := d.target; {
	case !d.mixture.HasMoments():
		return math.NaN(), math.NaN(), math.NaN()
	case t.Transform == "":
		return t.Restore(d.row.mean), saturate(t.Scale * math.Sqrt(d.row.meanSquareScale*d.noise.Variance())),
			saturate(t.Scale * math.Sqrt(d.row.spread))
	}
	return d.logNormalMoments()
}

// logNormalMoments uses mean exp(m + v/2) and variance mean²·(eᵛ − 1) for each draw. It works
// relative to the largest mean, so that only a result beyond float64 can overflow.
func (d *noisy) logNormalMoments() (mean, aleatoric, epistemic float64) {
	t, parts := d.target, d.row.parts
	means := d.scratch[:len(parts)]
	largest := math.Inf(-1)
	for i, c := range parts {
		sd := t.Scale * c.scale
		means[i] = saturate(t.Centre + t.Scale*c.mean + sd*sd/2)
		largest = max(largest, means[i])
	}
	for i, c := range parts {
		sd := t.Scale * c.scale
		means[i] = math.Exp(means[i] - largest)
		mean += c.weight * means[i]
		aleatoric += c.weight * means[i] * means[i] * saturate(math.Expm1(sd*sd))
	}
	for i, c := range parts {
		epistemic += c.weight * (means[i] - mean) * (means[i] - mean)
	}
	return Target{Transform: t.Transform, Scale: 1}.Restore(largest + math.Log(mean)),
		saturate(math.Exp(largest + math.Log(aleatoric)/2)), saturate(math.Exp(largest + math.Log(epistemic)/2))
}
