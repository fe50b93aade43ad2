package pipeline

import (
	"testing"

	"github.com/warmchain/warmchain/internal/fit/plan"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/fit/ensemble"
)

func TestTheWinnerJoinsTheBestLikelihoodAndConfiguration(t *testing.T) {
	var s plan.Settings
	for configuration := range 3 {
		for likelihood := range 2 {
			s.Variants = append(s.Variants, plan.Variant{Likelihood: likelihood, Configuration: configuration})
		}
	}
	for name, c := range map[string]struct {
		trials int
		gains  map[int]float32 // by variant
		want   int
	}{
		"a tie goes to the first":         {8, nil, 0},
		"a lead within noise does too":    {8, map[int]float32{2: 0.0001}, 0},
		"one clear lead":                  {8, map[int]float32{2: 0.5}, 2},
		"a pair that no trial trained":    {8, map[int]float32{1: 0.5, 2: 0.4, 4: 0.9}, 5},
		"a variant with no trial is left": {2, map[int]float32{1: 0.5, 4: 0.9}, 1},
	} {
		var trials ensemble.Densities
		for trial := range c.trials {
			rng, scores := random.New(1, "scores", s.VariantOf(trial)), make([]float32, 400)
			for row := 0; row < len(scores); row += 2 { // in pairs, so that the noise has mean zero
				noise := float32(rng.NormFloat64())
				scores[row], scores[row+1] = c.gains[s.VariantOf(trial)]+noise, c.gains[s.VariantOf(trial)]-noise
			}
			trials.Log = append(trials.Log, scores)
		}
		if got := bestVariant(s, trials); got != c.want {
			t.Errorf("%s: variant %d wins, want %d", name, got, c.want)
		}
	}
}
