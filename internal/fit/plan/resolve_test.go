package plan

import (
	"testing"

	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

func TestTheDefaultInputsFollowThePriorAndTheDepth(t *testing.T) {
	for want, options := range map[string]Options{
		inputsStandard: {NetworkOptions: NetworkOptions{Hidden: []int{}}},
		inputsRamped:   {NetworkOptions: NetworkOptions{Prior: priorNormal, Hidden: []int{16, 16}}},
		inputsShaped:   {NetworkOptions: NetworkOptions{PriorSD: 2}},
		inputsCurved:   {},
	} {
		if got := options.withDefaults(RowCounts{Train: 10_000}).Inputs; got != want {
			t.Errorf("hidden layers %v get %s inputs, want %s", options.Hidden, got, want)
		}
	}
}

func TestTheDecoherenceLengthIsTheUsersOrThePlansAndThePresetTunesIt(t *testing.T) {
	network := mlp.Spec{Inputs: 12, Hidden: []int{16, 16}}
	for want, options := range map[float64]Options{
		227: {},
		5:   {SamplingOptions: SamplingOptions{DecoherenceLength: 5}},
		0:   {Preset: presetPaper, SamplingOptions: SamplingOptions{Sampler: "mclmc"}},
	} {
		options = options.withDefaults(RowCounts{Train: 10_000})
		if got := options.settings(network, make([]likelihood.Choice, 1), RowCounts{Train: 10_000}).Sampling.Config(100, 0).DecoherenceLength; got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestTheBestEpochIsByLPPDUnlessAskedUnderEitherSchedule(t *testing.T) {
	for _, schedule := range []string{"", scheduleConstant} {
		for bestEpoch, want := range map[string]bool{"": false, byLPPD: false, byRMSE: true} {
			options := Options{TrainingOptions: TrainingOptions{Schedule: schedule, BestEpoch: bestEpoch}}.withDefaults(RowCounts{Train: 100})
			if got := options.settings(mlp.Spec{Inputs: 1}, make([]likelihood.Choice, 1), RowCounts{Train: 100}).Search.Middle().ByRMSE; got != want {
				t.Errorf("schedule %q, best epoch %q: by RMSE is %v", schedule, bestEpoch, got)
			}
		}
	}
}

func TestTrialsAreCandidatesUnlessTheyCompareLikelihoods(t *testing.T) {
	rows := RowCounts{Train: 1000}
	for families, recycled := range map[int]bool{1: true, 2: false} {
		s := Options{}.withDefaults(rows).settings(mlp.Spec{Inputs: 1}, make([]likelihood.Choice, families), rows)
		if s.Recycle != recycled || (s.Variants == nil) != recycled {
			t.Errorf("%d likelihoods give %d variants, and recycling is %v", families, len(s.Variants), s.Recycle)
		}
	}
}
