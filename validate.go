package warmchain

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/fault"
)

// The words that options accept, where the package that acts on them has no constant.
const (
	presetPaper          = "paper"
	inputsStandard       = "standard"
	inputsShaped         = "shaped"
	inputsRamped         = "ramped"
	scheduleAnnealed     = "annealed"
	scheduleConstant     = "constant"
	byLPPD               = "lppd"
	byRMSE               = "rmse"
	initWarm             = "warm"
	initPrior            = "prior"
	onTrain              = "train"
	onTrainAndValidation = "train+validation"
)

const (
	mostTasks   = 100_000
	mostSteps   = 1_000_000_000
	mostThreads = 4096
)

// validate finds every mistake that shows without the data. Messages name the command's flags,
// which the fields of Options follow.
func (o *Options) validate() error {
	return errors.Join(
		require(o.Data != "" || o.DataReader != nil, "name the table to fit"),
		require(o.Target != "", "name the column to predict with --target"),
		oneOf("--task", o.Task, "regression", "classification"),
		oneOf("--activation", o.Activation, "relu", "tanh", "silu"),
		oneOf("--likelihood", o.Likelihood, "gaussian", "student-t"),
		oneOf("--inputs", o.Inputs, inputsStandard, inputsShaped, inputsRamped),
		oneOf("--transform", o.Transform, "log", "log1p"),
		oneOf("--schedule", o.Schedule, scheduleAnnealed, scheduleConstant),
		oneOf("--best-epoch", o.BestEpoch, byLPPD, byRMSE),
		oneOf("--init", o.Init, initWarm, initPrior),
		oneOf("--sampler", o.Sampler, "mclmc", "nuts", "hmc", "mala", "metropolis"),
		oneOf("--preconditioner", o.Preconditioner, "none", "variance", "gradient", "variance-over-gradient"),
		oneOf("--sample-on", o.SampleOn, onTrain, onTrainAndValidation),
		oneOf("--preset", o.Preset, presetPaper),
		inRange("--test-size", valueOr(o.TestSize, 0), math.MaxInt32),
		inRange("--val-size", valueOr(o.ValidationSize, 0), math.MaxInt32),
		inRange("--noise", o.Noise, math.MaxFloat64),
		inRange("--prior-sd", o.PriorSD, math.MaxFloat64),
		inRange("--energy-variance", o.EnergyVariance, 100),
		inRange("--decoherence-length", o.DecoherenceLength, 1e9),
		inRange("--trials", valueOr(o.Trials, 0), mostTasks),
		inRange("--candidates", o.Candidates, mostTasks),
		inRange("--chains", o.Chains, mostTasks),
		inRange("--epochs", o.Epochs, mostSteps),
		inRange("--warmup", valueOr(o.Warmup, 0), mostSteps),
		inRange("--draws", o.Draws, mostSteps),
		inRange("--thin", o.Thin, mostSteps),
		require(o.KeepDraws >= KeepAllDraws, "--keep-draws must be a positive number, or all"),
		inRange("--effort", o.Effort, 1e4),
		require(o.Budget == 0 || o.Effort == 0, "--budget and --effort both say how long to run: give one"),
		require(o.Budget >= 0, "--budget cannot be negative"),
		require(o.Test == "" || o.TestSize == nil, "--test and --test-size both say which rows to test on: give one"),
		require(cmp.Or(o.Inputs, inputsStandard) == inputsStandard || valueOr(o.Standardize, true),
			"--inputs %s scales the features, so it cannot go with --standardize=false", o.Inputs),
		require(o.Candidates == 0 || o.Candidates >= o.Chains || o.Init == initPrior,
			"--candidates %d is fewer than --chains %d: each chain starts from a candidate of its own", o.Candidates, o.Chains),
		o.Execution.validate(),
		o.checkExecutor(),
	)
}

func (e *Execution) validate() error { return inRange("--threads", e.Threads, mostThreads) }

func require(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fault.Input(format, args...)
}

func oneOf(flag, value string, choices ...string) error {
	return require(value == "" || slices.Contains(choices, value), "%s is %q, but must be one of: %s", flag, value, strings.Join(choices, ", "))
}

func inRange[T int | float64](flag string, value, most T) error {
	if value > most {
		return fault.Input("%s is %v, and the limit is %v", flag, value, most)
	}
	return require(value >= 0, "%s is %v, but must be a number that is not negative", flag, value)
}

func valueOr[T any](pointer *T, fallback T) T {
	if pointer == nil {
		return fallback
	}
	return *pointer
}
