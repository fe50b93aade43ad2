// Command costs prints, as Markdown, where warmchain's time goes and how it grows with rows, width and cores.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/warmchain/warmchain/bench/speed/sampling"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/speed"
	"github.com/warmchain/warmchain/mcmc"
)

const (
	bikeRows, bikeFeatures       = 11379, 12
	proteinRows, proteinFeatures = 30730, 9
	warmStartEpochs              = 200
)

var duration = flag.Duration("duration", 1500*time.Millisecond, "time to spend on each figure")

var parts = map[string]func(){
	"share": share, "epoch": epoch, "cores": cores, "rows": rows, "long": long, "width": width, "variants": variants,
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	for _, name := range flag.Args() {
		if parts[name] == nil {
			log.Fatalf("costs: %q is not share, epoch, cores, rows, long, width or variants", name)
		}
		parts[name]()
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal("costs: ", err)
	}
	return value
}

func heading(title string, columns ...string) {
	fmt.Printf("\n### %s\n\n| %s |\n|%s\n", title, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func network(features int, hidden ...int) mlp.Spec {
	return mlp.Spec{Inputs: features, Hidden: hidden, Activation: mlp.ReLU, Likelihood: mlp.Gaussian, PriorSD: 1}
}

func bike(rows int) speed.Problem { return speed.Generate(network(bikeFeatures, 16, 16), rows) }

// compare returns the seconds that each piece of work takes.
func compare(work ...func()) []float64 {
	var measurements []func() float64
	for _, w := range work {
		measurements = append(measurements, speed.PerCall(*duration, w))
	}
	return must(speed.Alternate(context.Background(), measurements...))
}

func sample(p speed.Problem, sampler mcmc.Sampler, warmup, draws int) sampling.Chain {
	config := mcmc.Config{Sampler: sampler, Warmup: warmup}
	if sampler == mcmc.MCLMC {
		config.EnergyVariance = 0.1
	}
	return must(sampling.Run(context.Background(), p, config, draws))
}

func share() {
	heading("Share of a chain's time inside the gradient (warm start, warm-up included)", "Rows", "Sampler", "Gradients", "Share")
	for _, rows := range []int{bikeRows, 1000} {
		p := bike(rows).Trained(warmStartEpochs)
		for _, job := range []struct {
			sampler mcmc.Sampler
			steps   int
		}{{mcmc.NUTS, 10}, {mcmc.MCLMC, 2000}} {
			s := sample(p, job.sampler, job.steps, job.steps)
			fmt.Printf("| %d | %s | %d | %.1f%% |\n", rows, job.sampler, s.Gradients, 100*s.InTarget.Seconds()/s.Total.Seconds())
		}
	}
}

func epoch() {
	heading("A training epoch at batch 256, Bike's shape", "Dropout", "Epoch, ms", "Gradient, ms", "Epoch in gradients")
	p := bike(bikeRows)
	gradient, release := p.GradientCall(1)
	defer release()
	for _, dropout := range []float64{0, 0.05} {
		trainer, number := mlp.NewTrainer(p.Spec, p.Data, p.Position), 0
		seconds := compare(gradient, func() {
			step := speed.Epoch(number)
			step.Dropout, number = dropout, number+1
			trainer.Epoch(step)
		})
		fmt.Printf("| %g | %.3f | %.3f | %.2f |\n", dropout, 1e3*seconds[1], 1e3*seconds[0], seconds[1]/seconds[0])
	}
}

func rows() {
	heading("Time per row, one core, the default model for 10,000 rows of 12 numbers", "Rows", "Gradient, ms", "ns per row", "Against the first")
	counts := []int{10_000, 100_000, 1_000_000}
	var calls []func()
	for _, count := range counts {
		call, release := speed.Generate(plan.UsualNetwork(counts[0], bikeFeatures), count).GradientCall(1)
		defer release()
		calls = append(calls, call)
	}
	seconds := compare(calls...)
	for i, count := range counts {
		perRow := seconds[i] / float64(count)
		fmt.Printf("| %d | %.4g | %.1f | %.2f |\n", count, 1e3*seconds[i], 1e9*perRow, perRow*float64(counts[0])/seconds[0])
	}
}

func gradients(title string, specs ...mlp.Spec) {
	heading(title+", one core, Bike's shape", "Hidden", "Activation", "Likelihood", "Parameters", "Gradient, ms", "GFLOP/s", "Of peak")
	for _, spec := range specs {
		r := must(speed.Generate(spec, bikeRows).TimeGradient(context.Background(), 1, *duration))
		hidden := strings.ReplaceAll(strings.Trim(fmt.Sprint(r.Hidden), "[]"), " ", ",")
		fmt.Printf("| %s | %s | %s | %d | %.4g | %.1f | %.0f%% |\n",
			hidden, r.Activation, r.Likelihood, r.Parameters, r.MSPerGradient, r.GFLOPS, 100*r.ShareOfPeak)
	}
}

func width() {
	var specs []mlp.Spec
	for _, hidden := range [][]int{{8, 8}, {16, 16}, {32, 32}, {64, 64}, {128, 128}, {256, 256}} {
		specs = append(specs, network(bikeFeatures, hidden...))
	}
	gradients("Cost against width", specs...)
}

func variants() {
	plain := network(bikeFeatures, 16, 16)
	tanh, silu, cubic, robust, classifier := plain, plain, plain, plain, plain
	tanh.Activation, silu.Activation, cubic.Activation = mlp.Tanh, mlp.SiLU, mlp.CubicSiLU
	robust.Likelihood, robust.DF = mlp.StudentT, 4
	classifier.Likelihood, classifier.Classes = mlp.Categorical, 3
	gradients("Activations and likelihoods", plain, tanh, silu, cubic, robust, classifier, plan.UsualNetwork(bikeRows, bikeFeatures))
}
