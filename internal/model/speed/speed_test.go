package speed

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/warmchain/warmchain/internal/model/mlp"
)

var small = mlp.Spec{Inputs: 3, Hidden: []int{4}, Activation: mlp.ReLU, Likelihood: mlp.Gaussian, PriorSD: 1}

func TestAlternateTakesTurnsAndMedians(t *testing.T) {
	var calls float64
	next := func() float64 { calls++; return -calls * calls }
	got, err := Alternate(t.Context(), next, next)
	if want := []float64{-rounds * rounds, -(rounds + 1) * (rounds + 1)}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}

func TestRateFollowsFromTheTime(t *testing.T) {
	r, err := Generate(small, 100).TimeGradient(t.Context(), 2, time.Millisecond)
	const flops = 2 * 100 * (3*(12+8) - 12)
	if err != nil || !(math.Abs(r.GFLOPS*r.MSPerGradient*1e6-flops) < 1e-6) || !(r.PeakGFLOPS > 0) {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestTimingStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Generate(small, 100).TimeGradient(ctx, 1, time.Hour); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTrainingRaisesTheLikelihood(t *testing.T) {
	classifier := small
	classifier.Likelihood, classifier.Classes = mlp.Categorical, 3
	for _, spec := range []mlp.Spec{small, classifier} {
		spec.PriorSD = 100
		p := Generate(spec, 1000)
		posterior := mlp.NewPosterior(spec, p.Data, 1)
		if before, after := posterior.LogDensity(p.Position, nil), posterior.LogDensity(p.Trained(50).Position, nil); !(after > before) {
			t.Errorf("%s: %g became %g", spec.Likelihood, before, after)
		}
		posterior.Close()
	}
}
