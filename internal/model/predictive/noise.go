package predictive

import (
	"math"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// The CDF is tabulated as cubic Hermite pieces, which are within 3e-9 of it and give the density
// and its slope for a few more multiplications.
const (
	bodyReach     = 16 // the body table covers |z| < bodyReach
	piecesPerUnit = 32
	bodyPieces    = 2 * bodyReach * piecesPerUnit
	tailPieces    = 128 // the tail table is in bodyReach/|z|, from 0 to 1
)

// noise is the standard Gaussian or Student-t distribution.
type noise struct {
	df      float64 // 0 for the Gaussian
	logPeak float64 // log density at 0
	body    [bodyPieces]cubic
	tail    [tailPieces]cubic // probability beyond |z|; zero for the Gaussian
}

// cubic holds the coefficients of a polynomial on [0, 1], lowest first.
type cubic [4]float64

func hermite(value0, slope0, value1, slope1 float64) cubic {
	rise := value1 - value0
	return cubic{value0, slope0, 3*rise - 2*slope0 - slope1, slope0 + slope1 - 2*rise}
}

var gaussian = sync.OnceValue(func() *noise {
	n := &noise{logPeak: -math.Log(2*math.Pi) / 2}
	tabulate(n.body[:], n.bodyKnot)
	return n
})

// lastStudent spares a server from tabulating for each request.
var lastStudent atomic.Pointer[noise]

func newNoise(df float64) *noise {
	if df == 0 {
		return gaussian()
	}
	if n := lastStudent.Load(); n != nil && n.df == df {
		return n
	}
	n := &noise{df: df, logPeak: distuv.StudentsT{Sigma: 1, Nu: df}.LogProb(0)}
	tabulate(n.body[:], n.bodyKnot)
	tabulate(n.tail[:], n.tailKnot)
	lastStudent.Store(n)
	return n
}

func tabulate(pieces []cubic, knot func(int) (value, slope float64)) {
	value0, slope0 := knot(0)
	for i := range pieces {
		value1, slope1 := knot(i + 1)
		pieces[i] = hermite(value0, slope0, value1, slope1)
		value0, slope0 = value1, slope1
	}
}

func (n *noise) bodyKnot(i int) (value, slope float64) {
	z := float64(i)/piecesPerUnit - bodyReach
	return n.cdf(z), n.density(z) / piecesPerUnit
}

func (n *noise) tailKnot(i int) (value, slope float64) {
	if i == 0 {
		return 0, 0
	}
	z := bodyReach * tailPieces / float64(i)
	return n.cdf(-z), n.density(z) * z / float64(i)
}

// beyondBody returns the CDF, the density and its slope for |z| ≥ bodyReach.
func (n *noise) beyondBody(z float64) (cdf, density, slope float64) {
	if n.df > 0 {
		inverse := 1 / math.Abs(z)
		u := bodyReach * tailPieces * inverse
		i := min(int(u), tailPieces-1)
		c, t := &n.tail[i], u-float64(i)
		cdf = c[0] + t*(c[1]+t*(c[2]+t*c[3]))
		density = (c[1] + t*(2*c[2]+3*t*c[3])) * u * inverse
		slope = -density * (n.df + 1) * z / (n.df + z*z)
	}
	if z > 0 {
		cdf = 1 - cdf
	}
	return cdf, density, slope
}

// cdf is exact, and keeps its relative accuracy far into the lower tail.
func (n *noise) cdf(z float64) float64 {
	if n.df == 0 {
		return math.Erfc(-z/math.Sqrt2) / 2
	}
	beyond := mathext.RegIncBeta(n.df/2, 0.5, n.df/(n.df+z*z)) / 2
	if z > 0 {
		return 1 - beyond
	}
	return beyond
}

func (n *noise) density(z float64) float64 { return math.Exp(n.logPeak + n.logDecay(z*z)) }

// logDecay is the log density at z, given z², less that at 0.
func (n *noise) logDecay(square float64) float64 {
	if n.df == 0 {
		return -square / 2
	}
	return -(n.df + 1) / 2 * math.Log(1+square/n.df)
}

// level is a probability with the noise's own quantile at it.
type level struct{ p, z float64 }

func (n *noise) level(p float64) level {
	if n.df == 0 {
		return level{p, distuv.UnitNormal.Quantile(p)}
	}
	return level{p, clamp(distuv.StudentsT{Sigma: 1, Nu: n.df}.Quantile(p), -farthest, farthest)}
}
