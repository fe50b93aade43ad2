package warmchain

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/dataset"
	"github.com/warmchain/warmchain/internal/rundir"
)

// CrossValidation holds scores over folds. Each map is keyed as the JSON of [Scores] is, and leaves
// out a score that is undefined in any fold.
type CrossValidation struct {
	Task string `json:"task"`
	// Test, Ensemble and Linear are means over the folds of the scores of those names in a [Result].
	Test     map[string]float64 `json:"test"`
	Ensemble map[string]float64 `json:"ensemble"`
	Linear   map[string]float64 `json:"linear"`
	// These are their standard errors.
	TestSE     map[string]float64 `json:"test_se"`
	EnsembleSE map[string]float64 `json:"ensemble_se"`
	LinearSE   map[string]float64 `json:"linear_se"`

	Folds []*Result `json:"folds"`
}

// CrossValidate fits once for each fold, with that fold as the test rows. A Budget is for all the
// folds together. The runs are kept only if Out is set, in its folders fold-1, fold-2 and so on.
func CrossValidate(ctx context.Context, options Options, folds int) (*CrossValidation, error) {
	started := time.Now()
	err := errors.Join(options.validate(),
		require(folds >= 2, "--folds is %d, but must be at least 2", folds),
		require(options.Test == "" && options.TestSize == nil, "the folds are the test rows: drop --test and --test-size"))
	if err != nil {
		return nil, err
	}
	frame, err := options.readFrame(ctx)
	if err != nil {
		return nil, err
	}
	kept := options.Out != ""
	if !kept {
		if options.Out, err = os.MkdirTemp("", "warmchain-cv-"); err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(options.Out) }()
	}
	if err := options.checkFolds(frame, folds); err != nil {
		return nil, err
	}
	var results []*Result
	for fold := range folds {
		own := options
		own.Out = options.foldFolder(fold)
		if options.Budget > 0 {
			own.Budget = max((options.Budget-time.Since(started))/time.Duration(folds-fold), time.Millisecond)
		}
		result, err := own.fitFold(ctx, frame, fold, folds)
		if stopped, ok := errors.AsType[*StoppedError](err); ok && !kept {
			err = stopped.Cause
		}
		if err != nil {
			return nil, fmt.Errorf("fold %d: %w", fold+1, err)
		}
		results = append(results, result)
	}
	return summarizeFolds(results)
}

func (o *Options) foldFolder(fold int) string {
	return filepath.Join(o.Out, fmt.Sprintf("fold-%d", fold+1))
}

// checkFolds refuses a bad last fold before the first is trained.
func (o *Options) checkFolds(frame *dataset.Frame, folds int) error {
	for fold := range folds {
		if _, err := frame.Fold(fold, folds, o.split()); err != nil {
			return err
		}
		if err := rundir.CheckFree(o.foldFolder(fold), o.Force); err != nil {
			return err
		}
	}
	return nil
}

func (o *Options) fitFold(ctx context.Context, frame *dataset.Frame, fold, folds int) (*Result, error) {
	started := time.Now()
	data, err := frame.Fold(fold, folds, o.split())
	if err != nil {
		return nil, err
	}
	job, err := o.prepare(data, started)
	if err != nil {
		return nil, err
	}
	if fold == 0 {
		o.describe(data, job.manifest)
	}
	o.note("fold %d of %d", fold+1, folds)
	return o.fit(ctx, job)
}

func summarizeFolds(folds []*Result) (*CrossValidation, error) {
	cv := &CrossValidation{Task: folds[0].Task, Folds: folds}
	var failures [3]error
	cv.Test, cv.TestSE, failures[0] = meanScores(folds, func(r *Result) *Scores { return r.Test })
	cv.Ensemble, cv.EnsembleSE, failures[1] = meanScores(folds, func(r *Result) *Scores { return r.Ensemble })
	cv.Linear, cv.LinearSE, failures[2] = meanScores(folds, func(r *Result) *Scores { return r.Linear })
	return cv, errors.Join(failures[:]...)
}

func meanScores(folds []*Result, scoresOf func(*Result) *Scores) (means, standardErrors map[string]float64, err error) {
	byKey := map[string][]float64{}
	for _, fold := range folds {
		encoded, err := json.Marshal(scoresOf(fold))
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
