package plan

import (
	"testing"

	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/mcmc"
)

func TestMCLMCTakesLongStepsOnlyForANetworkWithEnoughRows(t *testing.T) {
	network, linear := mlp.Spec{Inputs: 4, Hidden: normalPriorHidden(100)}, mlp.Spec{Inputs: 400}
	variance := func(spec mlp.Spec, rows int, asked float64) float64 {
		return NewSampling(mcmc.MCLMC, spec, rows, mcmc.PreconditionDefault, asked).EnergyVariance
	}
	if strict, tiny, usual := variance(linear, 1000, 0), variance(network, 100, 0), variance(network, 1000, 0); strict >= tiny || tiny >= usual {
		t.Errorf("a linear model gets %v, a tiny table %v and a larger one %v", strict, tiny, usual)
	}
	if got := variance(network, 100, 0.5); got != 0.5 {
		t.Errorf("asked for 0.5, got %v", got)
	}
}

func TestOnlyAWellDeterminedNetworkHasItsDecoherenceLengthSet(t *testing.T) {
	network, linear := mlp.Spec{Inputs: 12, Hidden: []int{16, 16}}, mlp.Spec{Inputs: 400}
	if got := DecoherenceLength(network, 10_000); got != 227 { // 10·√514
		t.Errorf("a network with 19 rows for each parameter gets %v", got)
	}
	if loose, flat := DecoherenceLength(network, 1000), DecoherenceLength(linear, 10_000); loose != 0 || flat != 0 {
		t.Errorf("a network on few rows gets %v and a linear model %v, and both should be tuned", loose, flat)
	}
}

func TestRowsPerParameterCountsTheRowsThatTheChainsSee(t *testing.T) {
	// With 514 parameters, 1200 rows are under the threshold and 1400 are over it.
	network, rows := mlp.Spec{Inputs: 12, Hidden: []int{16, 16}}, RowCounts{Train: 1200, Validation: 200}
	for sampleOn, want := range map[string]bool{onTrain: false, onTrainAndValidation: true} {
		o := Options{SamplingOptions: SamplingOptions{SampleOn: sampleOn}}.withDefaults(rows)
		settings := o.settings(network, make([]likelihood.Choice, 1), rows)
		length := o.countsByEffort(settings, rows).Length
		shortWarmup := float64(length.Warmup)/float64(length.Steps()) < (warmupShare+wellDeterminedWarmupShare)/2
		if fixedLength := settings.Sampling.DecoherenceLength > 0; fixedLength != want || shortWarmup != want {
			t.Errorf("on %s rows, a set decoherence length is %v and a short warm-up %v; want both %v", sampleOn, fixedLength, shortWarmup, want)
		}
	}
}
