package warmchain

import (
	"io"
	"time"
)

// Options say what to fit and how. Data, Target and Out are required; every other field's zero
// value asks for the default. A count that is set is run in full, even beyond a Budget.
//
// Where zero is itself a choice, the field is a pointer: new(0) sets it.
type Options struct {
	// Data is the path of the table. If DataReader is set, the table is read from that, and Data
	// only names it in messages.
	Data       string
	DataReader io.Reader
	Read       ReadOptions
	// Out is the run folder. Force replaces a run that is already there.
	Out   string
	Force bool

	Target      string
	Ignore      []string
	Categorical []string
	// Weight names a column that multiplies each row's log likelihood.
	Weight string
	// Task is "regression" or "classification". By default the target's values decide.
	Task string
	// DateOrder is "dmy" or "mdy", for dates that could be either.
	DateOrder string

	// Test is the path of a table of test rows, in place of a share of Data.
	Test string
	// TestSize and ValidationSize are rows if 1 or more, and otherwise fractions. Both default to 0.15.
	TestSize, ValidationSize *float64
	// Group names a column whose groups stay whole in a split. Time names one whose latest rows are held out.
	Group, Time string

	// Hidden has the widths of the hidden layers. An empty slice that is not nil gives a linear model.
	Hidden []int
	// Activation is "relu", "tanh" or "silu".
	Activation string
	// Likelihood is "gaussian" or "student-t", for regression.
	Likelihood string
	// Noise fixes the scale of the noise, in the units of the target after any Transform.
	Noise   float64
	PriorSD float64
	// Standardize set to false gives the network the features and the target as they are.
	Standardize *bool
	// Inputs is "standard"; "shaped", which also shortens long tails; or "ramped", which adds ramps to that.
	Inputs string
	// Transform is "log" or "log1p".
	Transform string

	// Trials is the size of the random search; 0 skips it.
	Trials *int
	// Candidates (M′) are trained, and the best Chains (M) of them are sampled.
	Candidates, Chains int
	// Epochs is a ceiling, under early stopping.
	Epochs int
	// Schedule is "annealed", or "constant" for the paper's learning rates and early stopping.
	Schedule string
	// BestEpoch is "lppd", or for a regression "rmse": the validation score that picks each network's weights, and the best trial.
	BestEpoch string
	// Init is "warm", or "prior" to start the chains without training.
	Init string

	// Sampler is "mclmc", "nuts", "hmc", "mala" or "metropolis".
	Sampler string
	// Each chain takes Warmup steps, and then Thin steps for each of its Draws.
	Warmup      *int
	Draws, Thin int
	// KeepDraws is the most draws in the model file, or KeepAllDraws.
	KeepDraws int
	// Preconditioner, EnergyVariance and DecoherenceLength are as in the mcmc package's Config.
	Preconditioner    string
	EnergyVariance    float64
	DecoherenceLength float64
	// SampleOn is "train" or "train+validation": the rows that the posterior is conditioned on.
	SampleOn string
	// Cuts repeats a run whose budget cut chains short. Take it from that run's Result.
	Cuts []Cut

	// Preset "paper" sets whatever is not set here as Rundel et al. did.
	Preset string
	// Budget is a wall time to fill. Without it, no decision reads the clock.
	Budget time.Duration
	// Effort scales the work of a run that has no Budget. The default is 1.
	Effort float64
	Seed   uint64

	Execution
}

// KeepAllDraws is the value of Options.KeepDraws that keeps every draw in the model file.
const KeepAllDraws = -1
