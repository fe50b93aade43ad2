package study

import (
	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/fit/plan"
)

// Summary is what a study found. Every LPPD in it is standardised.
type Summary struct {
	// Task is "regression" or "classification".
	Task    string         `json:"task"`
	Rows    plan.RowCounts `json:"rows"`
	Hidden  []int          `json:"hidden"`
	Sampler string         `json:"sampler"`
	Kernel  string         `json:"kernel"`
	Seed    uint64         `json:"seed"`
	Runs    int            `json:"runs"`
	// Each run trains for at most Epochs, takes Warmup steps, and then Thin steps for each of its Draws.
	Epochs int `json:"epochs"`
	Warmup int `json:"warmup"`
	Draws  int `json:"draws"`
	Thin   int `json:"thin"`

	// Table is Table 1, ordered by chains and then by multiplier.
	Table []Cell `json:"table"`
	// RankCorrelation is that of the runs' proxy LPPD with their final test LPPD.
	RankCorrelation Correlation `json:"rank_correlation"`
	Wasserstein     Diversity   `json:"wasserstein"`
	// CPUSeconds is the mean of one run. The search is shared, and so is in SearchCPUSeconds alone.
	CPUSeconds       PhaseSeconds `json:"cpu_seconds"`
	SearchCPUSeconds float64      `json:"search_cpu_seconds"`

	// Unhealthy lists the runs whose chains are dying or stuck. They count like any other.
	Unhealthy []diag.Health `json:"unhealthy"`
	Warnings  []string      `json:"warnings"`
}

// Cell is the final test LPPD of Chains (M) runs chosen from Multiplier (c) times as many, over the trials.
type Cell struct {
	Chains     int     `json:"chains"`
	Multiplier int     `json:"multiplier"`
	LPPDMean   float64 `json:"lppd_mean"`
	LPPDSD     float64 `json:"lppd_sd"`
	// The gain is over the baseline of the same trial.
	GainMean float64 `json:"gain_mean"`
	GainSD   float64 `json:"gain_sd"`
}

// Correlation is Spearman's, with a 95% interval. Each is nil where it is undefined.
type Correlation struct {
	Spearman *float64 `json:"spearman"`
	Low      *float64 `json:"low"`
	High     *float64 `json:"high"`
}

// Diversity is the mean Wasserstein-2 distance between two draws of one run, and of two runs.
type Diversity struct {
	Within  *float64 `json:"within"`
	Between *float64 `json:"between"`
}

// PhaseSeconds is the processor time of each phase of a run.
type PhaseSeconds struct {
	WarmStart float64 `json:"warm_start"`
	Warmup    float64 `json:"warmup"`
	Sampling  float64 `json:"sampling"`
}

func (p PhaseSeconds) total() float64 { return p.WarmStart + p.Warmup + p.Sampling }

// Phase is a part of a run.
type Phase string

// The phases, in order.
const (
	WarmStart Phase = "warm_start"
	Warmup    Phase = "warmup"
	Sampling  Phase = "sampling"
)

// Results are a Summary and the numbers behind its figures.
type Results struct {
	Summary
	Each      []Run        `json:"each"`
	Trials    []CellTrials `json:"trials"`
	Distances Distances    `json:"distances"`
}

// Run is one warm-started chain.
type Run struct {
	// ProxyLPPD is the starting network's on the validation rows. The other two are on the test rows.
	ProxyLPPD  float64      `json:"proxy_lppd"`
	StartLPPD  float64      `json:"start_lppd"`
	FinalLPPD  float64      `json:"final_lppd"`
	CPUSeconds PhaseSeconds `json:"cpu_seconds"`
	Status     diag.Status  `json:"status"`
	Curve      []Point      `json:"curve"`
}

// Point is a run's test LPPD after some epochs or steps of a phase. Its clock starts with the run.
type Point struct {
	Phase      Phase   `json:"phase"`
	Step       int     `json:"step"`
	CPUSeconds float64 `json:"cpu_seconds"`
	LPPD       float64 `json:"lppd"`
}

// CellTrials are the trials behind a Cell.
type CellTrials struct {
	Chains     int `json:"chains"`
	Multiplier int `json:"multiplier"`
	// Selected and LPPD have an entry for each trial.
	Selected [][]int   `json:"selected"`
	LPPD     []float64 `json:"lppd"`
	Anytime  []Moment  `json:"anytime"`
}

// Moment is the test LPPD, over the trials, of the draws made by some time.
type Moment struct {
	Seconds  float64 `json:"seconds"`
	LPPDMean float64 `json:"lppd_mean"`
	LPPDSD   float64 `json:"lppd_sd"`
}
