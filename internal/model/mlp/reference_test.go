package mlp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/likelihood"
)

// reference is the network in float64, one row at a time. It shares no arithmetic with the kernel.
type reference struct {
	spec       Spec
	layers     []Layer
	embeddings []Embedding
	weights    []float64
	values     [][]float64 // the input, then each layer's output
	slopes     [][]float64
	// margin is the least distance seen from a kink, where float32 may take the other side.
	margin float64
}

func newReference(spec Spec, weights []float64) *reference {
	r := &reference{spec: spec, layers: spec.Layers(), embeddings: spec.Embeddings(), weights: weights, margin: math.Inf(1)}
	r.values = append(r.values, make([]float64, spec.Inputs))
	for _, layer := range r.layers {
		r.values = append(r.values, make([]float64, layer.Out))
		r.slopes = append(r.slopes, make([]float64, layer.Out))
	}
	return r
}

func (r *reference) activate(z float64) (value, slope float64) {
	switch r.spec.Activation {
	case Tanh:
		return math.Tanh(z), 1 / (math.Cosh(z) * math.Cosh(z))
	case SiLU:
		gate := 1 / (1 + math.Exp(-z))
		return z * gate, gate * (1 + z*(1-gate))
	case CubicSiLU:
		t := min(max((z+3)/6, 0), 1)
		gate := t * t * (3 - 2*t)
		return z * gate, gate + z*t*(1-t)
	default:
		r.margin = min(r.margin, math.Abs(z))
		if z > 0 {
			return z, 1
		}
		return 0, 0
	}
}

// embedded lists the products of two parameters that the embeddings add to a unit of the first layer.
// A category is one-hot, and a curve is a sum of ramps that rise away from its middle knot.
func (r *reference) embedded(unit int, term func(code, loading int, share float64)) {
	for i, e := range r.embeddings {
		position := r.values[0][r.spec.Inputs-len(r.embeddings)+i]
		for k := range (e.Loadings - e.Codes) / e.Rank {
			share := max(1-math.Abs(position-float64(k)), 0)
			if e.Curve {
				if share = min(max(position-float64(k), 0), 1); k < e.Entries/2 {
					share = 1 - share
				}
				share *= 2 / math.Sqrt(float64(e.Entries-1))
			}
			for j := range e.Rank {
				term(e.Codes+k*e.Rank+j, e.Loadings+j*r.layers[0].Out+unit, share/math.Sqrt(float64(e.Rank)))
			}
		}
	}
}

// heads returns the mean and scale, or the log probabilities, of one row of x.
func (r *reference) heads(x []float32, row int) []float64 {
	for i := range r.values[0] {
		r.values[0][i] = float64(x[row*r.spec.Inputs+i])
	}
	for l, layer := range r.layers {
		for u := range layer.Out {
			z := r.weights[layer.Biases+u] + floats.Dot(r.weights[layer.Weights+u*layer.In:][:layer.In], r.values[l][:layer.In])
			if l == 0 {
				r.embedded(u, func(code, loading int, share float64) { z += share * r.weights[code] * r.weights[loading] })
			}
			if l < len(r.spec.Hidden) {
				z, r.slopes[l][u] = r.activate(z)
			}
			r.values[l+1][u] = z
		}
	}
	out := slices.Clone(r.values[len(r.layers)])
	switch {
	case r.spec.Likelihood == Categorical:
		floats.AddConst(-floats.LogSumExp(out), out)
	case r.spec.Noise > 0:
		out = append(out, r.spec.Noise)
	default:
		r.margin = min(r.margin, math.Abs(out[1]-math.Log(likelihood.MinSigma)), math.Abs(out[1]-math.Log(likelihood.MaxSigma)))
		out[1] = min(max(math.Exp(out[1]), likelihood.MinSigma), likelihood.MaxSigma)
	}
	return out
}

// score returns log p(y | heads) and its derivatives by the network's outputs.
func (r *reference) score(heads []float64, y float64) (logp float64, delta []float64) {
	if r.spec.Likelihood == Categorical {
		for _, logProbability := range heads {
			delta = append(delta, -math.Exp(logProbability))
		}
		delta[int(y)]++
		return heads[int(y)], delta
	}
	mean, sigma := heads[0], heads[1]
	logp, pull := distuv.Normal{Mu: mean, Sigma: sigma}.LogProb(y), (y-mean)/(sigma*sigma)
	if nu := r.spec.DF; r.spec.Likelihood == StudentT {
		logp = distuv.StudentsT{Mu: mean, Sigma: sigma, Nu: nu}.LogProb(y)
		pull = (nu + 1) * (y - mean) / (nu*sigma*sigma + (y-mean)*(y-mean))
	}
	delta = []float64{pull, pull*(y-mean) - 1}
	if sigma == likelihood.MinSigma || sigma == likelihood.MaxSigma {
		delta[1] = 0
	}
	return logp, delta[:r.spec.Outputs()]
}

// addRow returns a row's weighted log likelihood and, unless gradient is nil, adds its gradient.
func (r *reference) addRow(rows Table, row int, gradient []float64) float64 {
	logp, delta := r.score(r.heads(rows.X, row), float64(rows.Y[row]))
	weight := rowWeight(rows, row)
	for l := len(r.layers) - 1; l >= 0 && gradient != nil; l-- {
		layer := r.layers[l]
		below := make([]float64, layer.In)
		for u, d := range delta {
			at := layer.Weights + u*layer.In
			gradient[layer.Biases+u] += weight * d
			floats.AddScaled(gradient[at:at+layer.In], weight*d, r.values[l][:layer.In])
			if l == 0 {
				r.embedded(u, func(code, loading int, share float64) {
					gradient[code] += weight * d * share * r.weights[loading]
					gradient[loading] += weight * d * share * r.weights[code]
				})
			}
			floats.AddScaled(below, d, r.weights[at:at+layer.In])
		}
		if l > 0 {
			floats.Mul(below, r.slopes[l-1])
		}
		delta = below
	}
	return weight * logp
}

func (r *reference) logDensity(rows Table, gradient []float64) (sum float64) {
	clear(gradient)
	for row := range rows.Y {
		sum += r.addRow(rows, row, gradient)
	}
	for _, g := range r.spec.prior() {
		sum += r.addGroup(g, gradient)
	}
	return sum
}

// addGroup takes a learned group as gonum's multivariate t, with 2a degrees of freedom and a squared scale of b/a.
func (r *reference) addGroup(g group, gradient []float64) (sum float64) {
	own := make([]float64, g.count)
	for i := range own {
		own[i] = r.weights[g.first+i*g.stride]
	}
	variance := g.variance
	if variance > 0 {
		for _, w := range own {
			sum += distuv.Normal{Sigma: math.Sqrt(variance)}.LogProb(w)
		}
	} else {
		t, _ := distmv.NewStudentsT(make([]float64, g.count), mat.NewDiagDense(g.count, slices.Repeat([]float64{g.b / g.a}, g.count)), 2*g.a, nil)
		sum, variance = t.LogProb(own), (2*g.b+floats.Dot(own, own))/(2*g.a+float64(g.count))
	}
	for i := 0; gradient != nil && i < g.count; i++ {
		gradient[g.first+i*g.stride] -= own[i] / variance
	}
	return sum
}

func rowWeight(rows Table, row int) float64 {
	if rows.Weight == nil {
		return 1
	}
	return float64(rows.Weight[row])
}

type problem struct {
	spec    Spec
	rows    Table
	weights []float64
}

func (p problem) data() *Data { return NewData(p.spec.Inputs, p.rows) }

func regression(inputs int, activation Activation, hidden ...int) Spec {
	return Spec{Inputs: inputs, Hidden: hidden, Activation: activation, Likelihood: Gaussian, PriorSD: 1}
}

// newProblem draws rows with a nonlinear target, and weights of a realistic size.
func newProblem(spec Spec, n int, rng *rand.Rand) problem {
	p := problem{spec: spec, rows: Table{X: make([]float32, n*spec.Inputs), Y: make([]float32, n)}}
	for i := range p.rows.X {
		p.rows.X[i] = float32(rng.NormFloat64())
	}
	for row := range p.rows.Y {
		for i, entries := range slices.Concat(spec.Curves, spec.Levels) {
			position := float32(rng.IntN(entries))
			if i < len(spec.Curves) && rng.IntN(2) == 0 {
				position = float32(entries-1) * rng.Float32()
			}
			p.rows.X[row*spec.Inputs+spec.denseInputs()+i] = position
		}
		y := math.Sin(2*float64(p.rows.X[row*spec.Inputs])) + 0.2*rng.NormFloat64()
		if spec.Likelihood == Categorical {
			y = float64(rng.IntN(spec.Classes))
		}
		p.rows.Y[row] = float32(y)
	}
	p.weights = make([]float64, spec.Dim())
	for _, layer := range spec.Layers() {
		fillNormal(p.weights[layer.Weights:layer.End()], 0.8/math.Sqrt(float64(layer.In+1)), rng)
	}
	for _, e := range spec.Embeddings() {
		fillNormal(p.weights[e.Codes:e.End], 0.5, rng)
	}
	return p
}

var testScales = Scales{
	Input: InverseGamma{0.5, 0.05}, Curve: InverseGamma{0.7, 0.1},
	Hidden: InverseGamma{2, 2}, Location: InverseGamma{1, 0.2}, Shape: InverseGamma{1.5, 0.1},
}

// withLookups adds embeddings and the learned prior, and keeps the groups small enough for the reference.
func withLookups(spec Spec, rng *rand.Rand) Spec {
	spec.Scales, spec.CurveRank, spec.LevelRank, spec.Classes = &testScales, rng.IntN(4), 1+rng.IntN(4), min(spec.Classes, 9)
	for l := range spec.Hidden {
		spec.Hidden[l] = min(spec.Hidden[l], []int{43, 5, 11}[l])
	}
	entries := func(most int) int { // some too many for the kernel to sort, or to hold in registers
		return 2 + rng.IntN(most) + 24*max(rng.IntN(8)-5, 0)
	}
	for range rng.IntN(4) {
		spec.Curves = append(spec.Curves, entries(9))
	}
	for range rng.IntN(3) {
		spec.Levels = append(spec.Levels, entries(12))
	}
	spec.Inputs += len(spec.Curves) + len(spec.Levels)
	return spec
}

// randomProblem covers every option, with sizes on and off the vector, tile and block sizes.
func randomProblem(index, maxRows int) problem {
	rng := random.New(1, "problem", index)
	spec := Spec{
		Inputs:     1 + rng.IntN(20),
		Activation: []Activation{ReLU, Tanh, SiLU, CubicSiLU}[index%4],
		Likelihood: []Likelihood{Gaussian, StudentT, Categorical}[index/4%3],
		PriorSD:    0.5 + rng.Float64(),
	}
	for range rng.IntN(4) {
		spec.Hidden = append(spec.Hidden, 1+rng.IntN([]int{8, 20, 70}[rng.IntN(3)]))
	}
	if spec.Likelihood == Categorical {
		spec.Classes = 2 + rng.IntN([]int{3, 10, 300}[rng.IntN(3)])
	} else if rng.IntN(3) == 0 {
		spec.Noise = 0.1 + rng.Float64()
	}
	if spec.Likelihood == StudentT {
		spec.DF = 2 + math.Exp(8*rng.Float64()-2)
	}
	if index%4 == 1 {
		spec = withLookups(spec, rng)
	}
	p := newProblem(spec, 1+rng.IntN(maxRows), rng)
	if rng.IntN(2) == 0 {
		for row := range p.rows.Y {
			p.rows.Weight = append(p.rows.Weight, float32(row+1)*rng.Float32()/float32(len(p.rows.Y)))
		}
	}
	return p
}

func forEachKernel(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	for _, name := range kernel.Names() {
		t.Run(name, func(t *testing.T) {
			defer kernel.Use(name)()
			test(t)
		})
	}
}

func convert[To, From float32 | float64](values []From) []To {
	out := make([]To, len(values))
	for i, value := range values {
		out[i] = To(value)
	}
	return out
}

// near is false for NaN.
func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*(1+math.Abs(want))
}

// mismatch returns the first index at which got is off by more than tolerance times the largest
// wanted value, or -1.
func mismatch(got, want []float64, tolerance float64) int {
	limit := tolerance * (1 + floats.Norm(want, math.Inf(1)))
	for i := range want {
		if !within(got[i]-want[i], -limit, limit) {
			return i
		}
	}
	return -1
}

func TestReferenceMatchesFiniteDifferences(t *testing.T) {
	const step = 1e-6
	checked := 0
	for index := range 90 {
		p := randomProblem(index, 12)
		ref := newReference(p.spec, p.weights)
		gradient := make([]float64, len(p.weights))
		ref.logDensity(p.rows, gradient)
		if ref.margin < 100*step {
			continue
		}
		checked++
		for _, i := range random.New(1, "coordinates", index).Perm(len(gradient))[:min(len(gradient), 40)] {
			centre := p.weights[i]
			p.weights[i] = centre + step
			above := ref.logDensity(p.rows, nil)
			p.weights[i] = centre - step
			below := ref.logDensity(p.rows, nil)
			p.weights[i] = centre
			if want := (above - below) / (2 * step); !near(gradient[i], want, 1e-4) {
				t.Fatalf("%+v: derivative %d is %g, but differences give %g", p.spec, i, gradient[i], want)
			}
		}
	}
	if checked < 80 {
		t.Errorf("only %d problems were clear of kinks", checked)
	}
}
