package posterior

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/warmchain/warmchain/internal/fit/train"

	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/fit/problem"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/rundir"
	"github.com/warmchain/warmchain/internal/model"
)

// LoadModel loads a model file, or the best model that a run folder has so far: its model file,
// else the draws that are saved, else its trained networks. The last two are marked partial.
func LoadModel(ctx context.Context, path string, threads int) (*model.Model, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return model.Load(path)
	}
	// A finished run needs no more than this, which keeps predict's memory independent of the training rows.
	run, err := record.OpenWithoutRows(path)
	if err != nil {
		return nil, err
	}
	if run.Manifest.Settings.Study {
		return nil, fault.Input("%s is a study, which has no model: use fit", path)
	}
	summary, err := run.Summary()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(run.Dir.Path(rundir.ModelName)); !errors.Is(err, fs.ErrNotExist) {
		saved, err := model.Load(run.Dir.Path(rundir.ModelName))
		if errors.Is(err, envelope.ErrDamaged) {
			return nil, fmt.Errorf("%w; resume the run to write it again", err)
		}
		if err != nil || summary != nil {
			return saved, err
		}
	}
	if run, err = record.Open(path); err != nil {
		return nil, err
	}
	return partialModel(ctx, run, threads)
}

func partialModel(ctx context.Context, r *record.Run, threads int) (*model.Model, error) {
	posterior, err := Of(ctx, r, threads)
	switch {
	case err != nil:
		return nil, err
	case posterior.Model != nil:
		return posterior.Model, nil
	case !posterior.Diagnosis.Partial:
		return nil, posterior.WhyNoModel()
	}
	trained, err := trainedCandidates(r)
	if err != nil {
		return nil, err
	}
	if len(trained) == 0 {
		return trialModel(r)
	}
	networks, err := Ensemble(r, trained)
	if err == nil {
		networks.Info.Partial = true
	}
	return networks, err
}

// trialModel is the model of the finished trials of the variant that leads the search.
func trialModel(r *record.Run) (*model.Model, error) {
	winner, err := r.Winner()
	if err != nil {
		return nil, err
	}
	var draws [][]float32
	var problem *problem.Problem
	for trial := range r.Manifest.Settings.Counts.Trials {
		network, err := record.Find[train.Network](r, record.TaskName(record.TrialKind, trial))
		if err != nil {
			return nil, err
		}
		if network != nil && network.Variant == winner {
			draws, problem = append(draws, network.Best), r.TrialProblem(trial)
		}
	}
	if draws == nil {
		return nil, fmt.Errorf("the run at %s is partial, and has no trained network or draw yet: wait, or resume it", r.Dir.Path())
	}
	networks := subject{r.Manifest, problem}.newModel(draws, pick.Spread(len(draws), len(draws)))
	networks.Info.Partial = true
	return networks, nil
}

// trainedCandidates lists the selected candidates or, before selection, all that are finished.
func trainedCandidates(r *record.Run) ([]int, error) {
	selection, err := r.Selection()
	if err != nil {
		return nil, err
	}
	var trained []int
	if selection != nil {
		return selection.Candidates, nil
	}
	for candidate := range r.Manifest.Settings.Counts.Candidates {
		network, err := record.Find[train.Network](r, r.CandidateName(candidate))
		if err != nil {
			return nil, err
		}
		if network != nil {
			trained = append(trained, candidate)
		}
	}
	return trained, nil
}
