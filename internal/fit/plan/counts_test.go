package plan

import (
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/mcmc"
)

func openSettings(sampler mcmc.Sampler) Settings {
	return Settings{
		Network: mlp.Spec{Inputs: 12, Hidden: []int{16, 16}, Likelihood: mlp.Gaussian}, Recycle: true,
		Counts: Counts{Open, Open, Open, Open, Length{Open, Open, Open}}, Sampling: Sampling{Sampler: sampler},
	}
}

func TestABudgetIsFilledAndMostlyBySampling(t *testing.T) {
	settings := openSettings(mcmc.MCLMC)
	for _, rows := range []int{100, 10_000, 1_000_000} {
		for _, threads := range []int{1, 2, 7, 64} {
			have := Resources{Seconds: 120 * float64(threads), Threads: threads, Costs: NominalCosts(settings.Network, settings.Sampling.Sampler, rows)}
			counts := Fill(settings, have)
			sampling := float64(have.slots(counts.Chains)*counts.Steps()) * have.Costs.Step
			training := float64(counts.Candidates*counts.Epochs) * have.Costs.Epoch
			if sampling < 0.6*have.Seconds || sampling+training > have.Seconds {
				t.Errorf("%d rows, %d threads: %+v spends %.0f + %.0f of %.0f s", rows, threads, counts, training, sampling, have.Seconds)
			}
		}
	}
}

func TestGivenCountsAreKeptAndTheRestAreUsable(t *testing.T) {
	rng := random.New(1, "counts")
	for range 5000 {
		settings := openSettings(mcmc.Samplers()[rng.IntN(len(mcmc.Samplers()))])
		fields := func(c *Counts) []*int {
			return []*int{&c.Trials, &c.Candidates, &c.Chains, &c.Epochs, &c.Warmup, &c.Draws, &c.Thin}
		}
		given := &settings.Counts
		for _, count := range fields(given) {
			if rng.IntN(2) == 0 {
				*count = 1 + rng.IntN(1<<rng.IntN(12))
			}
		}
		if given.Candidates != Open {
			given.Candidates = max(given.Candidates, given.Chains)
		}
		have := Resources{Seconds: float64(rng.IntN(1 << rng.IntN(16))), Threads: rng.IntN(9), Costs: NominalCosts(settings.Network, settings.Sampling.Sampler, 30<<rng.IntN(15))}
		got := Fill(settings, have)
		for i, count := range fields(&got) {
			if want := *fields(given)[i]; *count < 1 || want != Open && *count != want || got.Candidates < got.Chains {
				t.Fatalf("%+v with %+v became %+v", *given, have, got)
			}
		}
	}
}

func TestWarmupAndDrawsAloneMeanNoThinning(t *testing.T) {
	settings := openSettings(mcmc.MCLMC)
	settings.Counts.Warmup, settings.Counts.Draws = 10, 10
	if got := Fill(settings, Resources{Seconds: 100, Costs: NominalCosts(settings.Network, settings.Sampling.Sampler, 1000)}); got.Steps() != 20 {
		t.Errorf("got %+v, want 20 steps", got.Length)
	}
}
