package mlp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
)

func benchmarkProblem(spec Spec, rows int) (name string, p func() problem) {
	hidden := strings.ReplaceAll(strings.Trim(fmt.Sprint(spec.Hidden), "[]"), " ", ",")
	name = fmt.Sprintf("%dx%d_%s_%s_%s", rows, spec.Inputs, hidden, spec.Activation, spec.Likelihood)
	return name, func() problem { return newProblem(spec, rows, random.New(1, "benchmark")) }
}

func benchmarkGradient(b *testing.B, spec Spec, rows, threads int) {
	name, build := benchmarkProblem(spec, rows)
	b.Run(name, func(b *testing.B) {
		p := build()
		posterior, gradient := NewPosterior(spec, p.data(), threads), make([]float64, spec.Dim())
		defer posterior.Close()
		for b.Loop() {
			posterior.LogDensity(p.weights, gradient)
		}
		nanoseconds := float64(b.Elapsed().Nanoseconds()) / float64(b.N)
		b.ReportMetric(spec.FLOPs(rows)/nanoseconds, "GFLOP/s")
		b.ReportMetric(nanoseconds/float64(rows), "ns/row")
	})
}

func BenchmarkGradient(b *testing.B) {
	for _, activation := range []Activation{ReLU, SiLU, Tanh} {
		benchmarkGradient(b, regression(12, activation, 16, 16), 11379, 1)
		benchmarkGradient(b, regression(12, activation, 24, 24, 24, 24), 11379, 1)
	}
	benchmarkGradient(b, regression(9, ReLU, 16, 16), 30730, 1)
	benchmarkGradient(b, regression(5, ReLU, 16, 16), 1000, 1)
	benchmarkGradient(b, regression(50, ReLU, 16, 16), 11379, 1)
	benchmarkGradient(b, regression(12, ReLU, 16, 16, 16, 16), 11379, 1)
	benchmarkGradient(b, regression(12, ReLU, 64, 64), 11379, 1)
	benchmarkGradient(b, regression(12, ReLU, 16, 16), 113790, 1)
	benchmarkGradient(b, regression(12, ReLU, 16, 16), 1137900, 1)
	student, classifier := regression(12, ReLU, 16, 16), regression(12, ReLU, 16, 16)
	student.Likelihood, student.DF = StudentT, 4
	classifier.Likelihood, classifier.Classes = Categorical, 10
	benchmarkGradient(b, student, 11379, 1)
	benchmarkGradient(b, classifier, 11379, 1)
}

func BenchmarkTwoThreads(b *testing.B) { benchmarkGradient(b, regression(9, ReLU, 16, 16), 30730, 2) }

func BenchmarkEpoch(b *testing.B) {
	for _, size := range []struct{ rows, batch int }{{11379, 256}, {1000, 32}, {1000, 128}, {1137900, 256}} {
		for _, dropout := range []float64{0, 0.1} {
			name, build := benchmarkProblem(regression(12, ReLU, 16, 16), size.rows)
			b.Run(fmt.Sprintf("%s_batch%d_dropout%g", name, size.batch, dropout), func(b *testing.B) {
				p := build()
				trainer := NewTrainer(p.spec, p.data(), p.weights)
				step := Step{Batch: size.batch, RateFrom: 1e-3, RateTo: 1e-3, WeightDecay: 0.01, Dropout: dropout, Clip: 1}
				for b.Loop() {
					step.Key++
					trainer.Epoch(step)
				}
			})
		}
	}
}

func BenchmarkPrediction(b *testing.B) {
	for _, rows := range []int{1, 960} {
		for _, spec := range []Spec{regression(12, ReLU, 16, 16), regression(12, SiLU, 24, 24, 24, 24)} {
			name, build := benchmarkProblem(spec, rows)
			b.Run(name, func(b *testing.B) {
				const draws = 256
				p, predictor := build(), NewPredictor(spec, randomDraws(spec, draws), nil)
				out := make([]float32, rows*spec.Heads()*draws)
				for b.Loop() {
					predictor.Heads(p.rows.X, out)
				}
				b.ReportMetric(float64(rows*b.N)/b.Elapsed().Seconds(), "rows/s")
			})
		}
	}
}

func randomDraws(spec Spec, count int) [][]float32 {
	draws := make([][]float32, count)
	for i := range draws {
		draws[i] = convert[float32](newProblem(spec, 0, random.New(1, "draw", i)).weights)
	}
	return draws
}
