package warmchain

import (
	"github.com/warmchain/warmchain/internal/pipeline"
)

// Result describes a finished run.
type Result struct {
	// Task is "regression" or "classification".
	Task    string    `json:"task"`
	Rows    RowCounts `json:"rows"`
	Hidden  []int     `json:"hidden"`
	Sampler string    `json:"sampler"`
	Kernel  string    `json:"kernel"`
	Seed    uint64    `json:"seed"`
	Counts
	// Selected has the candidate that each chain started from.
	Selected []int `json:"selected"`
	// ModelDraws is the number of draws in the model file.
	ModelDraws int `json:"model_draws"`
	// Gradients were spent on sampling, over all chains.
	Gradients int     `json:"gradients"`
	Seconds   Seconds `json:"seconds"`

	// Test scores the posterior on the test rows, Ensemble the selected networks before sampling,
	// and Linear a linear baseline. Each is nil where there is nothing to score.
	Test     *Scores `json:"test"`
	Ensemble *Scores `json:"ensemble"`
	Linear   *Scores `json:"linear"`

	// Verdict is "ok", "warn" or "fail". Summary and Findings say why, and Advice what to do next.
	Verdict  string   `json:"verdict"`
	Summary  string   `json:"summary"`
	Findings []string `json:"findings"`
	Advice   string   `json:"advice"`
	Warnings []string `json:"warnings"`

	// Study is set, and nothing else is, when [Resume] was given a study.
	Study *StudyResult `json:"study,omitempty"`
}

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

// Cut says that a budget ended a chain's warm-up after Warmup steps, and the chain after Steps more.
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

func newResult(run *pipeline.Run, summary *pipeline.Summary) *Result {
	manifest, counts, diagnosis := run.Manifest, summary.Counts, summary.Diagnosis
	result := &Result{
		Task: string(manifest.Schema.Task), Rows: RowCounts(run.Rows.Counts),
		Hidden: manifest.Settings.Network.Hidden, Sampler: string(manifest.Settings.Sampling.Sampler),
		Kernel: manifest.Kernel, Seed: manifest.Settings.Seed,
		Counts: Counts{
			Trials: counts.Trials, Candidates: counts.Candidates, Chains: counts.Chains, Epochs: counts.Epochs,
			Warmup: counts.Warmup, Draws: counts.Draws, Thin: counts.Thin, Cuts: []Cut{},
		},
		Selected: summary.Selected, ModelDraws: summary.ModelDraws,
		Gradients: summary.Cost.Gradients, Seconds: Seconds(summary.Cost.Wall),
		Test: summary.Test, Ensemble: summary.Ensemble, Linear: manifest.Baseline.Linear,
		Verdict: string(diagnosis.Verdict), Summary: diagnosis.Summary, Findings: diagnosis.Findings, Advice: diagnosis.Advice,
		Warnings: append([]string{}, summary.Warnings...),
	}
	for _, cut := range summary.Cuts {
		result.Cuts = append(result.Cuts, Cut(cut))
	}
	return result
}
