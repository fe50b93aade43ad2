package mcmc_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/mcmc"
)

// normal is N(3, 2²).
type normal struct{}

func (normal) Dim() int { return 1 }

func (normal) LogDensity(position, gradient []float64) float64 {
	z := (position[0] - 3) / 2
	if gradient != nil {
		gradient[0] = -z / 2
	}
	return -z * z / 2
}

func ExampleSample() {
	draws, _, err := mcmc.Sample(context.Background(), normal{}, []float64{0}, mcmc.Config{Warmup: 500}, 50_000)
	if err != nil {
		log.Fatal(err)
	}
	mean, sd := stat.MeanStdDev(slices.Concat(draws...), nil)
	fmt.Printf("mean %.1f, sd %.1f\n", mean, sd)
	// Output: mean 3.0, sd 2.0
}

// A chain saved in the middle of warm-up goes on exactly as the original does.
func ExampleRestoreChain() {
	chain, err := mcmc.NewChain(normal{}, []float64{0}, mcmc.Config{Sampler: mcmc.HMC, Warmup: 200, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	for range 80 {
		chain.Step()
	}
	checkpoint, err := chain.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}
	resumed, err := mcmc.RestoreChain(normal{}, checkpoint)
	if err != nil {
		log.Fatal(err)
	}
	for range 300 {
		chain.Step()
		resumed.Step()
	}
	fmt.Println(resumed.Iteration(), slices.Equal(chain.Position(), resumed.Position()))
	// Output: 380 true
}
