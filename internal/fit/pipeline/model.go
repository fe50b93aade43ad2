package pipeline

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/warmchain/warmchain/internal/fit/ensemble"
	"github.com/warmchain/warmchain/internal/fit/timing"

	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/fit/posterior"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/rundir"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

func (p *Pipeline) modelDone(int) (bool, error) {
	summary, err := p.Summary()
	return summary != nil, err
}

func (p *Pipeline) runModel(ctx context.Context, _ int, threads executor.Threads) error {
	started := time.Now()
	p.OnAdvance(Advance{Stage: StageModel})
	pooled, err := posterior.Of(ctx, p.Run, threads())
	switch {
	case err != nil:
		return err
	case pooled.Diagnosis.Partial:
		return errors.New("a chain is unfinished or damaged, so there is no model yet: resume the run")
	case pooled.Model == nil:
		return pooled.WhyNoModel()
	}
	summary, err := p.summarize(ctx, pooled, threads())
	if err != nil {
		return err
	}
	if err := p.Dir.Publish(p.Dir.Path(rundir.ModelName), pooled.Model.Encode); err != nil {
		return err
	}
	if summary.ModelChecksum, err = p.ModelChecksum(); err != nil {
		return err
	}
	if summary.Cost, err = p.cost(pooled.Chains, timing.SpanSince(started)); err != nil {
		return err
	}
	if err := p.Dir.Save(record.SummaryName, summary); err != nil {
		return err
	}
	p.OnAdvance(Advance{Stage: StageModel, Fraction: 1})
	return nil
}

func (p *Pipeline) summarize(ctx context.Context, pooled *posterior.Posterior, threads int) (*record.Summary, error) {
	var selection ensemble.Selection
	err := p.Need(record.SelectionName, &selection)
	if err != nil {
		return nil, err
	}
	summary := &record.Summary{
		Counts: p.Manifest.Settings.Counts, Selected: selection.Candidates,
		ModelDraws: len(pooled.Model.Draws), Diagnosis: pooled.Diagnosis,
		Warnings: slices.Concat(p.Manifest.Warnings, pooled.Warnings),
	}
	if summary.Counts.Length, summary.Extended, err = p.Length(); err != nil {
		return nil, err
	}
	for _, chain := range pooled.Chains {
		if chain.Failure == "" && (chain.Warmup < summary.Counts.Warmup || chain.Draws.Len() < summary.Counts.Draws || chain.Steps < summary.Counts.Thin) {
			summary.Cuts = append(summary.Cuts, plan.Cut{Chain: chain.Index, Warmup: chain.Warmup, Steps: chain.Steps})
		}
	}
	if summary.Test, err = p.testScores(ctx, pooled.Tested, threads); err != nil || len(selection.Candidates) == 0 {
		return summary, err
	}
	networks, err := posterior.Ensemble(p.Run, selection.Candidates)
	if err != nil {
		return nil, err
	}
	summary.Ensemble, err = p.testScores(ctx, networks, threads)
	return summary, err
}

func (p *Pipeline) testScores(ctx context.Context, m *model.Model, threads int) (*predictive.Scores, error) {
	problem, err := p.Problem()
	if err != nil {
		return nil, err
	}
	test := problem.Rows.Test()
	if test.Len() == 0 {
		return nil, nil
	}
	scores, err := m.Score(ctx, test, threads)
	return &scores, err
}
