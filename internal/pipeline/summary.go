package pipeline

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/warmchain/warmchain/internal/diag"
	"github.com/warmchain/warmchain/internal/executor"
	"github.com/warmchain/warmchain/internal/frame"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/plan"
	"github.com/warmchain/warmchain/internal/predictive"
	"github.com/warmchain/warmchain/internal/rundir"
)

const summaryName = "summary"

// Summary is the last result of a run. It is saved after the model file, and vouches for it.
type Summary struct {
	Counts   plan.Counts `json:"counts"`
	Extended bool        `json:"extended"`
	Cuts     []plan.Cut  `json:"cuts"`
	Selected []int       `json:"selected"`
	// ModelDraws is the number of draws in the model file.
	ModelDraws    int    `json:"model_draws"`
	ModelChecksum string `json:"model_checksum"`
	// Test scores of the posterior and of the selected networks; nil where there are none.
	Test      *predictive.Scores `json:"test"`
	Ensemble  *predictive.Scores `json:"ensemble"`
	Diagnosis diag.Report        `json:"diagnosis"`
	Warnings  []string           `json:"warnings"`
	Cost      Cost               `json:"cost"`
}

// Arrays implements rundir.Record.
func (*Summary) Arrays() frame.Arrays { return nil }

// Summary loads the summary, or nil unless the run is finished and its model file is whole.
func (r *Run) Summary() (*Summary, error) {
	length, extended, err := r.Length()
	if err != nil {
		return nil, err
	}
	summary, err := Find[Summary](r, summaryName)
	if summary == nil || summary.Counts.Draws != length.Draws || len(summary.Cuts) > 0 && summary.Extended != extended {
		return nil, err
	}
	checksum, err := r.modelChecksum()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case checksum != summary.ModelChecksum:
		return nil, r.setModelAside()
	}
	return summary, nil
}

// setModelAside lets a model file that the summary does not vouch for be written again, unless a later release wrote it.
func (r *Run) setModelAside() error {
	path := r.Dir.Path(rundir.ModelName)
	if _, err := model.Load(path); errors.Is(err, frame.ErrNewer) {
		return err
	}
	r.warnDamaged(frame.Damaged(path, errors.New("it is not the file that this run wrote")))
	return nil
}

func (r *Run) modelChecksum() (string, error) {
	contents, err := os.ReadFile(r.Dir.Path(rundir.ModelName))
	return fmt.Sprintf("%x", sha256.Sum256(contents)), err
}

func (r *Run) modelDone(int) (bool, error) {
	summary, err := r.Summary()
	return summary != nil, err
}

func (r *Run) runModel(ctx context.Context, _ int, threads executor.Threads) error {
	started := time.Now()
	r.OnAdvance(Advance{Stage: StageModel})
	posterior, err := r.Posterior(ctx, threads())
	switch {
	case err != nil:
		return err
	case posterior.Diagnosis.Partial:
		return errors.New("a chain is unfinished or damaged, so there is no model yet: resume the run")
	case posterior.Model == nil:
		return posterior.errNoModel()
	}
	summary, err := r.summarize(ctx, posterior, threads())
	if err != nil {
		return err
	}
	if err := r.Dir.Publish(r.Dir.Path(rundir.ModelName), posterior.Model.Encode); err != nil {
		return err
	}
	if summary.ModelChecksum, err = r.modelChecksum(); err != nil {
		return err
	}
	if summary.Cost, err = r.cost(posterior.Chains, SpanSince(started)); err != nil {
		return err
	}
	if err := r.Dir.Save(summaryName, summary); err != nil {
		return err
	}
	r.OnAdvance(Advance{Stage: StageModel, Fraction: 1})
	return nil
}

func (r *Run) summarize(ctx context.Context, posterior *Posterior, threads int) (*Summary, error) {
	var selection Selection
	err := r.need(selectionName, &selection)
	if err != nil {
		return nil, err
	}
	summary := &Summary{
		Counts: r.Manifest.Settings.Counts, Selected: selection.Candidates,
		ModelDraws: len(posterior.Model.Draws), Diagnosis: posterior.Diagnosis,
		Warnings: slices.Concat(r.Manifest.Warnings, posterior.Warnings),
	}
	if summary.Counts.Length, summary.Extended, err = r.Length(); err != nil {
		return nil, err
	}
	for _, chain := range posterior.Chains {
		if chain.Failure == "" && (chain.Warmup < summary.Counts.Warmup || chain.Draws.Len() < summary.Counts.Draws || chain.Steps < summary.Counts.Thin) {
			summary.Cuts = append(summary.Cuts, plan.Cut{Chain: chain.Index, Warmup: chain.Warmup, Steps: chain.Steps})
		}
	}
	if summary.Test, err = r.testScores(ctx, posterior.Model, threads); err != nil || len(selection.Candidates) == 0 {
		return summary, err
	}
	networks, err := r.Ensemble(selection.Candidates)
	if err != nil {
		return nil, err
	}
	summary.Ensemble, err = r.testScores(ctx, networks, threads)
	return summary, err
}

func (r *Run) testScores(ctx context.Context, m *model.Model, threads int) (*predictive.Scores, error) {
	test := r.Rows.Test()
	if test.Len() == 0 {
		return nil, nil
	}
	scores, err := m.Score(ctx, test.X, test.Y, test.Weight, threads)
	return &scores, err
}
