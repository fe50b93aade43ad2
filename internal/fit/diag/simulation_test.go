package diag

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/base/random"
)

// simulation imitates a regression run whose true mean is 0 on every row.
type simulation struct {
	seed                uint64
	chains, draws, rows int
	phi                 float64 // autocorrelation of the predictions
	within, between     float64 // their spread in a chain and between chains
	sigma, trueSigma    float64
}

// usualRun has short chains that drift slowly in different modes.
func usualRun() simulation {
	return simulation{chains: 8, draws: 100, rows: 1000, phi: 0.97, within: 0.04, between: 0.04, sigma: 0.2, trueSigma: 0.2}
}

func logNormal(y, mu, sigma float64) float32 {
	return float32(distuv.Normal{Mu: mu, Sigma: sigma}.LogProb(y))
}

func (s simulation) input() Input {
	const probes = 8
	stream, in := random.New(s.seed, "simulation"), Input{HeldOut: true}
	y := make([]float64, s.rows)
	for row := range y {
		y[row] = s.trueSigma * stream.NormFloat64()
		signal := stream.NormFloat64() // what the baselines fail to explain
		in.PIT = append(in.PIT, distuv.UnitNormal.CDF(y[row]/s.sigma))
		in.ConstantLPPD = append(in.ConstantLPPD, logNormal(y[row], signal, 1))
		in.LinearLPPD = append(in.LinearLPPD, logNormal(y[row], 0.7*signal, 0.7))
	}
	for index := range s.chains {
		c := Chain{Index: index, Sampler: "mclmc", Steps: 50 * s.draws, Moves: 50 * s.draws, Warmup: 1000}
		mode, state := make([]float64, probes), make([]float64, probes)
		for row := range probes {
			mode[row], state[row] = s.between*stream.NormFloat64(), stream.NormFloat64()
			c.Noise = append(c.Noise, float32(s.sigma))
		}
		for range s.draws {
			draw := make([]float32, probes)
			for row := range draw {
				state[row] = s.phi*state[row] + math.Sqrt(1-s.phi*s.phi)*stream.NormFloat64()
				draw[row] = float32(mode[row] + s.within*state[row])
			}
			c.Predictions = append(c.Predictions, draw)
			c.LogDensity = append(c.LogDensity, 15*stream.NormFloat64())
			c.Energy = append(c.Energy, 20*stream.NormFloat64())
		}
		c.RowLPPD = collect(y, func(y float64) float32 { return logNormal(y, s.between*stream.NormFloat64(), s.sigma) })
		for i := range 20 {
			c.RunningLPPD = append(c.RunningLPPD, mean(widen(c.RowLPPD))-0.1/float64(i+1))
		}
		in.Chains = append(in.Chains, c)
	}
	return in
}

// classified turns a run into one on two classes, which is right accuracy(confidence) of the time.
func classified(in Input, seed uint64, accuracy func(float64) float64) Input {
	stream := random.New(seed, "classes")
	for range in.PIT {
		confidence := 1 - 0.5*square(stream.Float64())
		in.Confidence, in.Correct = append(in.Confidence, confidence), append(in.Correct, stream.Float64() < accuracy(confidence))
	}
	in.PIT = nil
	eachChain(&in, func(c *Chain) {
		c.Noise = nil
		c.Predictions = shifted(c.Predictions, -0.5)
	})
	return in
}

func eachChain(in *Input, change func(*Chain)) {
	for i := range in.Chains {
		change(&in.Chains[i])
	}
}

func plus(values []float32, shift float32) []float32 {
	return collect(values, func(x float32) float32 { return x + shift })
}

func shifted(predictions [][]float32, shift float32) [][]float32 {
	return collect(predictions, func(draw []float32) []float32 { return plus(draw, shift) })
}

func ramp(length int, slope float64) []float64 {
	values := make([]float64, length)
	for i := range values {
		values[i] = slope * float64(i)
	}
	return values
}
