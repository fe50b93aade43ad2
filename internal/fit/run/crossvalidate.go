package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// CrossValidate fits once for each of the job's Folds, and hands each outcome to done. The runs are kept only if it has an Out.
func CrossValidate(ctx context.Context, job Job, done func(*Outcome) error) error {
	started, folds := time.Now(), *job.Folds
	if err := job.check(); err != nil {
		return err
	}
	if job.InMemory = job.Out == ""; !job.InMemory {
		if err := job.sources().Check(job.Out); err != nil {
			return err
		}
	}
	frame, err := job.readFrame(ctx)
	if err != nil {
		return err
	}
	if err := job.checkFolds(frame, folds); err != nil {
		return err
	}
	for fold := range folds {
		own := job
		own.Out = job.foldFolder(fold)
		if job.Budget > 0 {
			own.Budget = max((job.Budget-time.Since(started))/time.Duration(folds-fold), time.Millisecond)
		}
		outcome, err := own.fitFold(ctx, frame, fold, folds)
		if stopped, ok := errors.AsType[*StoppedError](err); ok {
			return &StoppedError{Folder: stopped.Folder, Cause: fmt.Errorf("fold %d: %w", fold+1, stopped.Cause)}
		}
		if err == nil {
			err = done(outcome)
		}
		if err != nil {
			return fmt.Errorf("fold %d: %w", fold+1, err)
		}
	}
	return nil
}

func (j *Job) foldFolder(fold int) string {
	return filepath.Join(j.Out, fmt.Sprintf("fold-%d", fold+1))
}

// checkFolds refuses a bad last fold before the first is trained.
func (j *Job) checkFolds(frame *dataset.Frame, folds int) error {
	for fold := range folds {
		if _, err := frame.Fold(fold, folds, j.Split(frame.Rows())); err != nil {
			return err
		}
		if err := j.checkOut(j.foldFolder(fold)); err != nil {
			return err
		}
	}
	return nil
}

func (j *Job) fitFold(ctx context.Context, frame *dataset.Frame, fold, folds int) (*Outcome, error) {
	started := time.Now()
	data, err := frame.Fold(fold, folds, j.Split(frame.Rows()))
	if err != nil {
		return nil, err
	}
	ready, err := j.prepare(data, started)
	if err != nil {
		return nil, err
	}
	if fold == 0 {
		j.describe(data, ready.manifest)
	}
	j.Note("fold %d of %d", fold+1, folds)
	return j.start(ctx, ready)
}

// MeanScores averages over folds each score that all of them have, under its JSON key.
func MeanScores(folds []*predictive.Scores) (means, standardErrors map[string]float64, err error) {
	byKey := map[string][]float64{}
	for _, fold := range folds {
		encoded, err := json.Marshal(fold)
		if err != nil {
			return nil, nil, err
		}
		var scores map[string]*float64
		if err := json.Unmarshal(encoded, &scores); err != nil {
			return nil, nil, err
		}
		for key, score := range scores {
			if score != nil && key != "rows" {
				byKey[key] = append(byKey[key], *score)
			}
		}
	}
	means, standardErrors = map[string]float64{}, map[string]float64{}
	for key, scores := range byKey {
		if mean, sd := stat.MeanStdDev(scores, nil); len(scores) == len(folds) && sd <= math.MaxFloat64 {
			means[key], standardErrors[key] = mean, stat.StdErr(sd, float64(len(folds)))
		}
	}
	return means, standardErrors, nil
}
