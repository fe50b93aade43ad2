// Package model is a fitted model, whole: its columns, scaling, network and draws, and its file.
package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/model/effects"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
	"github.com/warmchain/warmchain/internal/model/treatment"
)

// Model has all that prediction needs. Its JSON is the header of the model file.
// Methods only read it, so goroutines may share one.
type Model struct {
	Schema *dataset.Schema   `json:"schema"`
	Inputs scaling.Inputs    `json:"inputs"`
	Target predictive.Target `json:"target"` // unused for classification
	Spec   mlp.Spec          `json:"network"`
	Info   Info              `json:"info"`
	// Adjustment is nil without a treatment, and until there are draws from the posterior.
	Adjustment *treatment.Adjustment `json:"adjustment,omitempty"`

	Draws   [][]float32 `json:"-"`
	Weights []float64   `json:"-"` // one for each draw, summing to 1
	Chains  []int       `json:"-"` // the chain of each draw
	// Seen is nil unless the draws were given only some of the groups, series and times that the model has room for.
	Seen *effects.Seen `json:"-"`
}

// Info says where a model came from. None of it changes a prediction.
type Info struct {
	Sampler string `json:"sampler"`
	Kernel  string `json:"kernel"`
	Version string `json:"version"`
	Seed    uint64 `json:"seed"`
	// Partial marks a model made from a run that had not finished.
	Partial bool `json:"partial"`
}

// Family returns the likelihood, with the scaling of the target.
func (m *Model) Family() likelihood.Family {
	return likelihood.New(m.Spec.Likelihood, m.Spec.OrTarget(m.Target))
}

// Mixture says how to combine the heads of the model's draws.
func (m *Model) Mixture() predictive.Mixture {
	mixture := m.Family().Predictive(m.Weights)
	mixture.FirstIsRarer = m.Schema != nil && m.Schema.FirstIsRarer()
	return mixture
}

// Validate reports the first part that is impossible or does not fit the others.
func (m *Model) Validate() error {
	if err := m.validateHeader(); err != nil {
		return err
	}
	return m.validateDraws()
}

func (m *Model) validateHeader() error {
	if err := m.Schema.Validate(); err != nil {
		return err
	}
	if err := m.Inputs.Validate(len(m.Schema.Features())); err != nil {
		return err
	}
	if err := m.Spec.Validate(); err != nil {
		return err
	}
	if m.Spec.Inputs != m.Inputs.Width() {
		return fmt.Errorf("the network takes %d inputs, but the scaling gives %d", m.Spec.Inputs, m.Inputs.Width())
	}
	// The kernel does not check positions, so the two must agree on every size.
	if curves, levels := m.Inputs.Lookups(); !slices.Equal(curves, m.Spec.Curves) || !slices.Equal(levels, m.Spec.Levels) {
		return errors.New("the network's embeddings are not those of its inputs")
	}
	if !m.Inputs.Carry(m.Spec.Rises) {
		return errors.New("the network's constraints are not those of its inputs")
	}
	if classes := m.Mixture().Classes(); classes != len(m.Schema.Classes) {
		return fmt.Errorf("the network has %d classes, but the target has %d", classes, len(m.Schema.Classes))
	}
	if m.Schema.HasExposure() != (m.Spec.Exposure > 0) {
		return errors.New("the columns and the likelihood disagree on whether there is an exposure")
	}
	if (m.Schema.Event() != "") != m.Spec.FollowUp.Lifetimes() {
		return errors.New("the columns and the likelihood disagree on whether the target is a lifetime")
	}
	if len(m.Schema.Classes) > 0 {
		return nil
	}
	return m.Target.Validate()
}

func (m *Model) validateDraws() error {
	if len(m.Draws) == 0 || len(m.Weights) != len(m.Draws) || len(m.Chains) != len(m.Draws) {
		return fmt.Errorf("there are %d draws, with %d weights and %d chain numbers", len(m.Draws), len(m.Weights), len(m.Chains))
	}
	unusable := func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) }
	dim, total := m.Spec.Dim(), 0.0
	for i, draw := range m.Draws {
		if len(draw) != dim || slices.ContainsFunc(draw, unusable) {
			return fmt.Errorf("draw %d is not %d finite numbers", i+1, dim)
		}
		if !(m.Weights[i] >= 0) || m.Chains[i] < 0 {
			return fmt.Errorf("draw %d has weight %v and chain %d", i+1, m.Weights[i], m.Chains[i])
		}
		total += m.Weights[i]
	}
	if math.Abs(total-1) > 1e-6 {
		return errors.New("the weights of the draws do not sum to 1")
	}
	return m.Adjustment.Validate(m.Schema.Treatment, m.Spec.Inputs, m.Outputs(), len(m.Draws))
}
