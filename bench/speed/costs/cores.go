package main

import (
	"context"
	"fmt"
	"log"
	"runtime"
	"slices"

	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/speed"
	"github.com/warmchain/warmchain/mcmc"
)

// coreRounds is odd, so that the median is one of them.
const coreRounds = 11

const usualRows = 4000

func cores() {
	if runtime.GOMAXPROCS(0) < 2 {
		log.Print("costs: only one core is available, so two cannot be compared with one")
		return
	}
	heading("Two cores against one", "Work", "Speed-up", "Range", "The peak's speed-up meanwhile")

	p := speed.Generate(plan.UsualNetwork(usualRows, bikeFeatures), usualRows).Trained(warmStartEpochs)
	speedUp("Two MCLMC chains, the default model on 4,000 rows", func() { twoChains(p, 1) }, func() { twoChains(p, 2) })
	oneChain("One MCLMC chain, Protein's shape", network(proteinFeatures, 16, 16))
	oneChain("The same with the default network", plan.UsualNetwork(proteinRows, proteinFeatures))
}

// twoChains runs them as fit does, so the first to end lends its core to the other.
func twoChains(p speed.Problem, threads int) {
	const steps = 400 // long enough that the start of a thread does not count
	stage := executor.Stage{
		Tasks: 2,
		Done:  func(int) (bool, error) { return false, nil },
		Run: func(ctx context.Context, _ int, threads executor.Threads) error {
			posterior := mlp.NewGrowingPosterior(p.Spec, p.Data, threads)
			defer posterior.Close()
			_, _, err := mcmc.Sample(ctx, posterior, p.Position, mcmc.Config{Sampler: mcmc.MCLMC, Warmup: steps, EnergyVariance: 0.1}, steps)
			return err
		},
	}
	if err := executor.Local(context.Background(), []executor.Stage{stage}, threads); err != nil {
		log.Fatal("costs: ", err)
	}
}

func oneChain(name string, spec mlp.Spec) {
	p := speed.Generate(spec, proteinRows).Trained(warmStartEpochs)
	var steps []func()
	for threads := 1; threads <= 2; threads++ {
		posterior := mlp.NewPosterior(p.Spec, p.Data, threads)
		defer posterior.Close()
		chain := must(mcmc.NewChain(posterior, p.Position, mcmc.Config{Sampler: mcmc.MCLMC, EnergyVariance: 0.1}))
		steps = append(steps, func() { chain.Step() })
	}
	speedUp(name, steps[0], steps[1])
}

// speedUp also times the processor's peak on one and two cores, since a virtual machine may not have two whole ones.
func speedUp(name string, one, two func()) {
	seconds := func(work func()) float64 { return speed.PerCall(2**duration, work)() }
	peak := func(threads int) float64 { return kernel.PeakGFLOPS(threads, *duration/30) }
	var ours, peaks []float64
	for range coreRounds {
		alone, peakAlone := seconds(one), peak(1)
		ours, peaks = append(ours, alone/seconds(two)), append(peaks, peak(2)/peakAlone)
	}
	slices.Sort(ours)
	slices.Sort(peaks)
	fmt.Printf("| %s | %.2f | %.2f to %.2f | %.2f |\n", name, ours[coreRounds/2], ours[0], ours[coreRounds-1], peaks[coreRounds/2])
}
