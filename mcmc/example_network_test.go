package mcmc_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/mcmc"
)

// network is f(x) = Σ v·tanh(w·x + b), with the weights stored as w, b, v for each unit.
// The prior is N(0, I), and each y is f(x) plus normal noise.
type network struct {
	units int
	x, y  []float64
	noise float64
}

func predict(weights []float64, x float64) (f float64) {
	for i := 0; i < len(weights); i += 3 {
		f += weights[i+2] * math.Tanh(weights[i]*x+weights[i+1])
	}
	return f
}

// potentialEnergy is U = −log prior − log likelihood = |w|²/2 + Σ (y − f(x))²/(2σ²), up to a constant.
func (n network) potentialEnergy(weights []float64) (energy float64) {
	for _, w := range weights {
		energy += w * w / 2
	}
	for row, x := range n.x {
		z := (n.y[row] - predict(weights, x)) / n.noise
		energy += z * z / 2
	}
	return energy
}

func (n network) Dim() int { return 3 * n.units }

// LogDensity is −U, with its gradient by the chain rule.
func (n network) LogDensity(weights, gradient []float64) float64 {
	if gradient != nil {
		for i, w := range weights {
			gradient[i] = -w
		}
		for row, x := range n.x {
			pull := (n.y[row] - predict(weights, x)) / (n.noise * n.noise)
			for i := 0; i < len(weights); i += 3 {
				h := math.Tanh(weights[i]*x + weights[i+1])
				inner := pull * weights[i+2] * (1 - h*h)
				gradient[i] += inner * x
				gradient[i+1] += inner
				gradient[i+2] += pull * h
			}
		}
	}
	return -n.potentialEnergy(weights)
}

// A Bayesian neural network in plain Go. Its draws agree near the data and spread out away from it.
func Example_network() {
	model := network{
		units: 4,
		x:     []float64{-1, -0.6, -0.2, 0.2, 0.6, 1},
		y:     []float64{-0.8, -0.6, -0.2, 0.2, 0.6, 0.8},
		noise: 0.2,
	}
	config := mcmc.Config{Sampler: mcmc.NUTS, Warmup: 300}
	draws, _, err := mcmc.Sample(context.Background(), model, make([]float64, model.Dim()), config, 1000)
	if err != nil {
		log.Fatal(err)
	}
	posterior := func(x float64) (mean, sd float64) {
		var f []float64
		for _, weights := range draws {
			f = append(f, predict(weights, x))
		}
		return stat.MeanStdDev(f, nil)
	}
	mean, near := posterior(0.2)
	_, far := posterior(5)
	fmt.Printf("f(0.2) = %.1f ± %.1f\n", mean, near)
	fmt.Println("far less sure at x = 5:", far > 4*near)
	// Output:
	// f(0.2) = 0.2 ± 0.1
	// far less sure at x = 5: true
}
