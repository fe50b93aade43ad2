// Package chainlog is what one chain has produced: its draws, their statistics and its sampler's state.
package chainlog

import (
	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/fit/timing"
)

// Chain is a chain's draws and statistics so far, and its sampler's state.
type Chain struct {
	Index int `json:"index"`
	// Failure says why the chain could not start.
	Failure string `json:"failure,omitempty"`
	// Ended is set if a time budget, or a score that had levelled off, stopped the chain before its last draw.
	Ended     bool `json:"ended_early"`
	WarmedUp  bool `json:"warmed_up"`
	Warmup    int  `json:"warmup_steps"`
	Gradients int  `json:"gradients"`
	// These count the steps after warm-up, kept or not.
	Steps        int `json:"steps"`
	Moves        int `json:"moves"`
	Divergent    int `json:"divergent"`
	NonFinite    int `json:"non_finite"`
	MaxDepthHits int `json:"max_depth_hits"`

	Timing           timing.Timing `json:"timing"`
	WarmupCPUSeconds float64       `json:"warmup_cpu_seconds"`
	// Trail holds positions during warm-up.
	Trail timing.Trail `json:"trail"`
	// HoldoutDraws holds positions, one after another, from before the chain saw the validation rows. HoldoutEnded says that it now does.
	HoldoutDraws []float32 `json:"-"`
	HoldoutEnded bool      `json:"rehearsed,omitempty"`
	// TestDraws and TestEnded are the same for the test rows, if the chain is to see those.
	TestDraws []float32 `json:"-"`
	TestEnded bool      `json:"tested,omitempty"`

	// Information sets the coordinates in which the sampler moves the effects, if the model has any.
	Information []float32 `json:"-"`

	Draws   Draws  `json:"-"`
	Sampler []byte `json:"-"`
}

// Draws holds one entry for each kept step.
type Draws struct {
	Weights                              []float32
	LogDensity, Energy, Accept, StepSize []float64
	// CPUSeconds is the chain's processor time when it made the draw.
	CPUSeconds                        []float64
	TreeDepth, Evaluations, Divergent []int32
}

// Len is the number of draws.
func (d *Draws) Len() int { return len(d.LogDensity) }

// At is the weights of one draw.
func (d *Draws) At(draw int) []float32 {
	dim := len(d.Weights) / d.Len()
	return d.Weights[draw*dim:][:dim]
}

// Arrays implements rundir.Record.
func (c *Chain) Arrays() envelope.Arrays {
	d := &c.Draws
	return envelope.Arrays{
		"sampler": &c.Sampler, "information": &c.Information, "trail": &c.Trail.Weights, "rehearsal": &c.HoldoutDraws, "draws": &d.Weights,
		"test_draws":  &c.TestDraws,
		"log_density": &d.LogDensity, "energy": &d.Energy, "accept": &d.Accept, "step_size": &d.StepSize,
		"cpu_seconds": &d.CPUSeconds, "tree_depth": &d.TreeDepth, "evaluations": &d.Evaluations, "divergent": &d.Divergent,
	}
}

// Reached reports whether the chain has no step left to take.
func (c *Chain) Reached(length plan.Length, extended bool) bool {
	return c.Failure != "" || c.Draws.Len() >= length.Draws || c.Ended && !extended
}

// Fraction is the chain's progress: 1 once it has no step left, even if it ended early.
func (c *Chain) Fraction(length plan.Length, extended bool) float64 {
	if c.Reached(length, extended) {
		return 1
	}
	return c.Spent(length)
}

// Spent is the share of its planned steps that the chain has taken.
func (c *Chain) Spent(length plan.Length) float64 {
	return min(float64(c.Warmup+c.Steps)/float64(length.Steps()), 1)
}

// Spread returns at most the given number of draws, evenly spaced and ending at the last.
func (d *Draws) Spread(most int) [][]float32 {
	var picked [][]float32
	for _, draw := range pick.Spread(d.Len(), most) {
		picked = append(picked, d.At(draw))
	}
	return picked
}
