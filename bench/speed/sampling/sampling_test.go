package sampling

import (
	"testing"

	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/speed"
	"github.com/warmchain/warmchain/mcmc"
)

func TestSampleCountsGradients(t *testing.T) {
	small := mlp.Spec{Inputs: 3, Hidden: []int{4}, Activation: mlp.ReLU, Likelihood: mlp.Gaussian, PriorSD: 1}
	s, err := Run(t.Context(), speed.Generate(small, 100), mcmc.Config{Sampler: mcmc.MALA, StepSize: 0.01}, 50)
	if err != nil || len(s.Draws) != 50 || s.Gradients != 51 || s.InTarget > s.Total {
		t.Errorf("%d draws, %d gradients, %v of %v, %v", len(s.Draws), s.Gradients, s.InTarget, s.Total, err)
	}
}
