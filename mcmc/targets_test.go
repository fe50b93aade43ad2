package mcmc

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/random"
)

// normal is a Gaussian target, so its moments are known.
type normal struct {
	mean       []float64
	precision  *mat.SymDense
	covariance *mat.SymDense
	rows       [][]float64 // of the precision
	centred    []float64
}

func newNormal(mean []float64, precision *mat.SymDense) *normal {
	n := &normal{mean: mean, precision: precision, covariance: invert(precision), centred: make([]float64, len(mean))}
	for i := range mean {
		n.rows = append(n.rows, mat.Row(nil, i, precision))
	}
	return n
}

func invert(a *mat.SymDense) *mat.SymDense {
	var factor mat.Cholesky
	var inverse mat.SymDense
	if !factor.Factorize(a) || factor.InverseTo(&inverse) != nil {
		panic("the test's matrix is not positive definite")
	}
	return &inverse
}

func (n *normal) Dim() int { return len(n.mean) }

func (n *normal) LogDensity(position, gradient []float64) float64 {
	floats.SubTo(n.centred, position, n.mean)
	var logDensity float64
	for i, row := range n.rows {
		slope := -floats.Dot(row, n.centred)
		logDensity += slope * n.centred[i] / 2
		if gradient != nil {
			gradient[i] = slope
		}
	}
	return logDensity
}

func (n *normal) sd(i int) float64 { return math.Sqrt(n.covariance.At(i, i)) }

// correlatedNormal has correlations rho^|i-j| and standard deviations from 0.3 to 3.
func correlatedNormal(dim int, rho float64) *normal {
	mean, covariance := make([]float64, dim), mat.NewSymDense(dim, nil)
	sd := floats.LogSpan(make([]float64, dim), 0.3, 3)
	for i := range dim {
		mean[i] = math.Sin(float64(i))
		for j := range i + 1 {
			covariance.SetSym(i, j, sd[i]*sd[j]*math.Pow(rho, float64(i-j)))
		}
	}
	return newNormal(mean, invert(covariance))
}

// linearPosterior is that of a regression with prior N(0, I) and known noise, on correlated
// columns that are neither centred nor alike in scale. Its sds run from about 1e-5 to 0.6.
func linearPosterior() *normal {
	const rows, noise = 300, 0.5
	scales, weights := []float64{1, 0.04, 1, 30, 2000}, []float64{2, -1, 0.7, 0.3, -0.02}
	rng, dim := random.New(1, "linear posterior"), len(scales)
	precision, shift := mat.NewSymDense(dim, nil), mat.NewVecDense(dim, nil)
	for i := range dim {
		precision.SetSym(i, i, 1)
	}
	for range rows {
		x, shared := mat.NewVecDense(dim, nil), rng.NormFloat64()
		x.SetVec(0, 1)
		for j := 1; j < dim; j++ {
			x.SetVec(j, scales[j]*(1+0.6*shared+0.8*rng.NormFloat64()))
		}
		y := floats.Dot(x.RawVector().Data, weights) + noise*rng.NormFloat64()
		precision.SymRankOne(precision, 1/(noise*noise), x)
		shift.AddScaledVec(shift, y/(noise*noise), x)
	}
	var mean mat.VecDense
	mean.MulVec(invert(precision), shift)
	return newNormal(mean.RawVector().Data, precision)
}

// density turns a function into a Target. The function is always given room for a gradient.
type density struct {
	f     func(position, gradient []float64) float64
	spare []float64
}

func newDensity(dim int, f func(position, gradient []float64) float64) *density {
	return &density{f: f, spare: make([]float64, dim)}
}

func (d *density) Dim() int { return len(d.spare) }

func (d *density) LogDensity(position, gradient []float64) float64 {
	if gradient == nil {
		gradient = d.spare
	}
	return d.f(position, gradient)
}

func standardNormal(position, gradient []float64) float64 {
	floats.ScaleTo(gradient, -1, position)
	return -floats.Dot(position, position) / 2
}

func mustChain(t testing.TB, target Target, start []float64, config Config) *Chain {
	t.Helper()
	chain, err := NewChain(target, start, config)
	if err != nil {
		t.Fatal(err)
	}
	return chain
}

// drawColumns finishes warm-up and returns the draws of each coordinate.
func drawColumns(chain *Chain, draws int) [][]float64 { return drawThinned(chain, draws, 1) }

func drawThinned(chain *Chain, draws, thin int) [][]float64 {
	for chain.WarmingUp() {
		chain.Step()
	}
	columns := make([][]float64, len(chain.Position()))
	for range draws {
		for range thin {
			chain.Step()
		}
		for i, x := range chain.Position() {
			columns[i] = append(columns[i], x)
		}
	}
	return columns
}

// worstErrors returns the largest error of a mean, in sds, and the largest relative error of an sd.
func (n *normal) worstErrors(columns [][]float64) (meanError, sdError float64) {
	for i, column := range columns {
		mean, sd := stat.MeanStdDev(column, nil)
		meanError = max(meanError, math.Abs(mean-n.mean[i])/n.sd(i))
		sdError = max(sdError, math.Abs(sd/n.sd(i)-1))
	}
	return meanError, sdError
}
