package warmchain

import (
	"cmp"
	"context"
	"errors"
	"runtime"

	"github.com/warmchain/warmchain/internal/answer/explain"
	"github.com/warmchain/warmchain/internal/answer/opening"
	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/fit/run"
	"github.com/warmchain/warmchain/internal/fit/study"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// Result describes a finished run.
type Result struct {
	// Opening says in a few plain sentences what was predicted, how well, and what matters most.
	Opening []string `json:"opening"`
	// Importance roughly ranks the columns, and is empty for a very wide model. [Model.Importance] is closer, and has intervals.
	Importance []Influence `json:"importance"`

	// Task is "regression" or "classification".
	Task   string    `json:"task"`
	Rows   RowCounts `json:"rows"`
	Hidden []int     `json:"hidden"`
	// Likelihood is the one that was used. LikelihoodReason says why, if the run chose it.
	Likelihood       string `json:"likelihood"`
	LikelihoodReason string `json:"likelihood_reason,omitempty"`
	Sampler          string `json:"sampler"`
	Kernel           string `json:"kernel"`
	Seed             uint64 `json:"seed"`
	Counts
	// Selected has the candidate that each chain started from.
	Selected []int `json:"selected"`
	// ModelDraws is the number of draws in the model file.
	ModelDraws int `json:"model_draws"`
	// Gradients were spent on sampling, over all chains.
	Gradients int     `json:"gradients"`
	Seconds   Seconds `json:"seconds"`

	// Test scores the posterior on the test rows, Ensemble the selected networks before sampling,
	// Linear a linear baseline, and Constant a guess that reads no column. Each is nil where there is nothing to score.
	Test     *Scores `json:"test"`
	Ensemble *Scores `json:"ensemble"`
	Linear   *Scores `json:"linear"`
	Constant *Scores `json:"constant"`

	// Verdict is "ok", "warn" or "fail". Summary and Findings say why, and Advice what to do next.
	Verdict  string   `json:"verdict"`
	Summary  string   `json:"summary"`
	Findings []string `json:"findings"`
	Advice   string   `json:"advice"`
	Warnings []string `json:"warnings"`

	// Study is set, and nothing else is, when [Resume] was given a study.
	Study *StudyResult `json:"study,omitempty"`
}

// Influence is about how far one Column moves a prediction, as its Value.
type Influence = opening.Influence

// RowCounts are the sizes of a split.
type RowCounts struct {
	Train      int `json:"train"`
	Validation int `json:"validation"`
	Test       int `json:"test"`
}

// Counts are those that a run used. Set in Options in place of a Budget, they repeat the run exactly.
type Counts struct {
	Trials     int   `json:"trials"`
	Candidates int   `json:"candidates"`
	Chains     int   `json:"chains"`
	Epochs     int   `json:"epochs"`
	Warmup     int   `json:"warmup"`
	Draws      int   `json:"draws"`
	Thin       int   `json:"thin"`
	Cuts       []Cut `json:"cuts"`
}

// Cut says that a chain ended early, for a budget or because its score had levelled off: its warm-up after Warmup steps, and the chain after Steps more.
type Cut struct {
	Chain  int `json:"chain"`
	Warmup int `json:"warmup"`
	Steps  int `json:"steps"`
}

// Seconds are wall times, without the gaps in which a run was stopped or queued.
// Total also counts reading and selection.
type Seconds struct {
	Search     float64 `json:"search"`
	Candidates float64 `json:"candidates"`
	Sampling   float64 `json:"sampling"`
	Model      float64 `json:"model"`
	Total      float64 `json:"total"`
}

func newResult(outcome *run.Outcome, execution Execution) (*Result, error) {
	if outcome.Study != nil {
		return &Result{Study: outcome.Study}, nil
	}
	manifest, summary := outcome.Manifest, outcome.Summary
	counts, diagnosis := summary.Counts, summary.Diagnosis
	fitted, err := outcome.Model()
	if err != nil {
		return nil, err
	}
	// This is brief, and the run is saved, so no interruption is to lose its result.
	ranked, err := explain.Glance(context.Background(), fitted, outcome.Sampled, summary.Cost.Gradients, cmp.Or(execution.Threads, runtime.GOMAXPROCS(0)))
	fit := explain.Describe(fitted, ranked)
	fit.Test, fit.Constant, fit.Faulty = summary.Test, outcome.Constant, diagnosis.Verdict != diag.OK
	return &Result{
		Task: string(manifest.Schema.Task), Rows: RowCounts(outcome.Rows),
		Hidden: outcome.Network.Hidden, Likelihood: string(outcome.Network.Likelihood), Sampler: string(manifest.Settings.Sampling.Sampler),
		LikelihoodReason: manifest.Settings.WhyLikelihood(outcome.Network.Likelihood),
		Kernel:           manifest.Kernel, Seed: manifest.Settings.Seed,
		Counts: Counts{
			Trials: counts.Trials, Candidates: counts.Candidates, Chains: counts.Chains, Epochs: counts.Epochs,
			Warmup: counts.Warmup, Draws: counts.Draws, Thin: counts.Thin,
			Cuts: converted(summary.Cuts, func(cut plan.Cut) Cut { return Cut(cut) }),
		},
		Selected: summary.Selected, ModelDraws: summary.ModelDraws,
		Gradients: summary.Cost.Gradients, Seconds: Seconds(summary.Cost.Wall),
		Test: summary.Test, Ensemble: summary.Ensemble, Linear: outcome.Linear, Constant: outcome.Constant,
		Opening: fit.Opening(), Importance: fit.Importance,
		Verdict: string(diagnosis.Verdict), Summary: diagnosis.Summary, Findings: diagnosis.Findings, Advice: diagnosis.Advice,
		Warnings: append([]string{}, summary.Warnings...),
	}, err
}

// Scores are the scores of a model on labelled rows.
type Scores = predictive.Scores

// CrossValidation holds scores over folds. Each map is keyed as the JSON of [Scores] is, and leaves
// out a score that is undefined in any fold.
type CrossValidation struct {
	Task string `json:"task"`
	// Test, Ensemble, Linear and Constant are means over the folds of the scores of those names in a [Result].
	Test     map[string]float64 `json:"test"`
	Ensemble map[string]float64 `json:"ensemble"`
	Linear   map[string]float64 `json:"linear"`
	Constant map[string]float64 `json:"constant"`
	// These are their standard errors.
	TestSE     map[string]float64 `json:"test_se"`
	EnsembleSE map[string]float64 `json:"ensemble_se"`
	LinearSE   map[string]float64 `json:"linear_se"`
	ConstantSE map[string]float64 `json:"constant_se"`

	// Verdict is the worst of the folds' verdicts.
	Verdict string    `json:"verdict"`
	Folds   []*Result `json:"folds"`
}

func newCrossValidation(folds []*Result) (*CrossValidation, error) {
	cv := &CrossValidation{Task: folds[0].Task, Folds: folds}
	cv.Verdict = string(diag.Worst(converted(folds, func(r *Result) diag.Verdict { return diag.Verdict(r.Verdict) })))
	var failures [4]error
	cv.Test, cv.TestSE, failures[0] = run.MeanScores(converted(folds, func(r *Result) *Scores { return r.Test }))
	cv.Ensemble, cv.EnsembleSE, failures[1] = run.MeanScores(converted(folds, func(r *Result) *Scores { return r.Ensemble }))
	cv.Linear, cv.LinearSE, failures[2] = run.MeanScores(converted(folds, func(r *Result) *Scores { return r.Linear }))
	cv.Constant, cv.ConstantSE, failures[3] = run.MeanScores(converted(folds, func(r *Result) *Scores { return r.Constant }))
	return cv, errors.Join(failures[:]...)
}

// StudyResult is what [Study] found. Its JSON is that of the study command, and its WriteText
// method gives that command's text.
type StudyResult = study.Summary
