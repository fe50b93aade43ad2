// Package problem is what a fit works on: a network, the rows as it sees them, and the baselines that it must beat.
package problem

import (
	"math"
	"sync"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// Problem is a network and the rows as it sees them: all that training, sampling and scoring work on.
type Problem struct {
	plan.Design
	Rows *Split
	// Baseline's densities are on the scale of this design's Target.
	Baseline Baseline
	// These are the rows of those names in the kernel's layout, packed when they are first asked for.
	PackedTraining, PackedScoring, PackedBeforeTest, PackedSampled func() *mlp.Data

	sampleOnValidation, sampleOnTest bool
}

// New joins a design to the rows that were scaled for it. The baseline comes on the scale of the
// design's Target, and both then follow the likelihood's own, if that differs.
func New(design plan.Design, rows *Split, baseline Baseline, settings plan.Settings) *Problem {
	design.Network.Settings = design.Network.OrTarget(design.Target)
	if own := design.Network.Target; own != design.Target {
		baseline, design.Target = baseline.shifted(math.Log(own.Scale/design.Target.Scale)), own
	}
	if own, known := baseline.Tested[design.Network.Likelihood]; known {
		baseline.Linear, baseline.Constant = &own.Linear, &own.Constant
	}
	packed := func(part func() mlp.Rows) func() *mlp.Data {
		return sync.OnceValue(func() *mlp.Data { return part().Pack(design.Network) })
	}
	p := &Problem{Design: design, Rows: rows, Baseline: baseline, sampleOnValidation: settings.SampleOnValidation, sampleOnTest: settings.SampleOnTest}
	p.PackedTraining, p.PackedScoring = packed(rows.Training), packed(rows.Scoring)
	if p.PackedBeforeTest = p.PackedTraining; p.sampleOnValidation {
		p.PackedBeforeTest = packed(p.BeforeTest)
	}
	if p.PackedSampled = p.PackedBeforeTest; p.sampleOnTest {
		p.PackedSampled = packed(p.Sampled)
	}
	return p
}

// VariantScores returns a network's score of each check row, on a scale that all variants share, and the rows' weights.
// With cells, which variants of several likelihoods need, it is the log probability of the row's cell.
func (p *Problem) VariantScores(network []float32, cells likelihood.Cells) (scores, weights []float32) {
	rows := p.Rows.Check()
	if cells.Width > 0 {
		one := model.Model{Spec: p.Network, Draws: [][]float32{network}, Weights: []float64{1}}
		return pick.Convert[float32](one.CellLogProbabilities(rows, cells)), pick.Convert[float32](rows.Weight)
	}
	scores = make([]float32, rows.Len())
	mlp.NewEvaluator(p.Network).LogDensities(network, rows.Pack(p.Network), scores)
	return scores, pick.Convert[float32](rows.Weight)
}

// Sampled rows are those that the posterior is conditioned on.
func (p *Problem) Sampled() mlp.Rows {
	if p.sampleOnTest {
		return p.Rows.all
	}
	return p.BeforeTest()
}

// BeforeTest rows are those that the draws which predict the test rows are conditioned on.
func (p *Problem) BeforeTest() mlp.Rows { return p.Rows.Sampled(p.sampleOnValidation) }

// LearnsTest reports whether the posterior is conditioned on some test rows, which earlier draws must then predict.
func (p *Problem) LearnsTest() bool { return p.sampleOnTest && p.Rows.Counts.Test > 0 }

// HasUnseenRows reports whether there are test or validation rows that some kept draws have not seen.
func (p *Problem) HasUnseenRows() bool {
	return p.Rows.Counts.Test > 0 || p.Rows.Counts.Validation > 0 && !p.sampleOnValidation
}

// ForTraining gives a Trainer the training rows, or a sample of them if that is positive.
// Packing them is faster, but takes two more copies.
func (p *Problem) ForTraining(sample int) *mlp.Data {
	switch rows := p.Rows.Training(); {
	case sample > 0:
		return rows.SampleForTraining(p.Network, plan.Scatter(rows.Len(), sample))
	case rows.Len() > ManyRows:
		return rows.ForTraining(p.Network)
	}
	return p.PackedTraining()
}
