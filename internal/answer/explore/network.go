package explore

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/mcmc"
)

// network is the posterior of f(x) = Σ v·tanh(w·x + b), with prior N(0, I) and known noise.
// A position holds w, b, v for each unit.
type network struct{ x, y []float64 }

const (
	networkUnits = 5
	networkNoise = 0.2
	curvePoints  = 36
)

func (network) Dim() int { return 3 * networkUnits }

func forward(weights []float64, x float64) (f float64, hidden [networkUnits]float64) {
	for u := range hidden {
		hidden[u] = math.Tanh(weights[3*u]*x + weights[3*u+1])
		f += weights[3*u+2] * hidden[u]
	}
	return f, hidden
}

func (n network) LogDensity(weights, gradient []float64) (logDensity float64) {
	var slope [3 * networkUnits]float64
	for i, w := range weights {
		logDensity -= w * w / 2
		slope[i] = -w
	}
	for row, x := range n.x {
		f, hidden := forward(weights, x)
		z := (n.y[row] - f) / networkNoise
		logDensity -= z * z / 2
		for u, h := range hidden {
			inner := z / networkNoise * weights[3*u+2] * (1 - h*h)
			slope[3*u] += inner * x
			slope[3*u+1] += inner
			slope[3*u+2] += z / networkNoise * h
		}
	}
	copy(gradient, slope[:])
	return logDensity
}

func networkScene(ctx context.Context) (*scene, error) {
	across, up := interval{-5, 5}, interval{-2.6, 2.6}
	target := network{x: []float64{-2.6, -2.3, -2, -1.7, -1.4, 1.2, 1.5, 1.8, 2.1, 2.4}}
	s := &scene{
		Name: "Network",
		About: "A tanh network with 15 weights, fitted to ten points. Each line is the function of one draw: " +
			"they should agree at the data and fan out elsewhere.",
		smallestStep: 0.005,
		length:       3,
		draw: func(weights []float64) []float64 {
			curve := make([]float64, curvePoints)
			for i := range curve {
				f, _ := forward(weights, across.at(float64(i)/(curvePoints-1)))
				curve[i] = up.fraction(f)
			}
			return curve
		},
		// Units can be swapped, so predictions are measured and weights are not.
		measure: func(weights []float64) []float64 {
			between, _ := forward(weights, 0)
			beyond, _ := forward(weights, 4)
			return []float64{between, beyond}
		},
	}
	rng := random.New(0, "explore data")
	for _, x := range target.x {
		y := math.Sin(x) + networkNoise*rng.NormFloat64()
		target.y = append(target.y, y)
		s.Observations.add(across.fraction(x), up.fraction(y))
	}
	s.target = target

	// There is no closed form, so a tuned run stands for the truth and supplies the start.
	draws, _, err := mcmc.Sample(ctx, target, make([]float64, target.Dim()), mcmc.Config{Warmup: 300}, 2000)
	if err != nil {
		return nil, err
	}
	s.start = draws[0]
	var measured columns
	for _, weights := range draws {
		measured.add(s.measure(weights))
	}
	for _, column := range measured {
		s.sd = append(s.sd, stat.StdDev(column, nil))
	}
	return s, nil
}
