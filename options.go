package warmchain

import (
	"io"
	"time"

	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/fit/run"
)

// Options say what to fit and how. A table, Target and, for [Fit] and [Study], Out are required;
// every other field's zero value asks for the default. A count that is set is run in full, even beyond a Budget.
//
// Where zero is itself a choice, the field is a pointer: new(0) sets it.
type Options struct {
	// Data is the path of the table. If DataReader is set, the table is read from that, and Data
	// only names it in messages.
	Data       string
	DataReader io.Reader
	Read       ReadOptions
	// Frame, if set, is the table, in place of Data and DataReader.
	Frame *Frame
	// Out is the run folder. Force replaces a run that is already there.
	Out   string
	Force bool
	// From is a finished run whose model is kept, and whose chains are continued on a table with more rows.
	// It stands in for Target, and stays as it is.
	From string

	Target      string
	Ignore      []string
	Categorical []string
	// Weight names a column that multiplies each row's log likelihood.
	Weight string
	// Exposure names a column, above 0, to which the mean of a count or an amount is proportional. Predicting needs it too.
	Exposure string
	// Event names a column that is 1 where the target is a whole lifetime, and 0 where the row was watched only so long. It is never an input.
	Event string
	// Treatment names the input whose effect [Model.Effect] will be asked for.
	Treatment string
	// Task is "regression" or "classification". By default the target's values decide.
	Task string
	// DateOrder is "dmy" or "mdy", for dates that could be either.
	DateOrder string
	// KeepLabels are words such as "NA" that are labels, and not gaps, in the columns that hold labels.
	KeepLabels []string

	// Test is the path of a table of test rows, in place of a share of Data.
	Test string
	// TestSize and ValidationSize are rows if 1 or more, and otherwise fractions. Both default to 0.15, up to 50,000 rows.
	// Unless Test or TestSize is set, the model learns from the test rows too, once they have judged it.
	TestSize, ValidationSize *float64
	// Group names a column whose groups each have an effect, and stay whole in a split. New rows may be of new groups.
	// Time names one with which the outcome may drift, and whose latest rows are held out. Series name the columns
	// whose values, together, each drift on their own. Each is found from the table unless it is set, or is "none".
	Group, Time string
	Series      []string

	// Hidden has the widths of the hidden layers. An empty slice that is not nil gives a linear model.
	Hidden []int
	// Activation is "relu", "tanh", "silu" or "cubic-silu".
	Activation string
	// Likelihood, for a regression, is "gaussian", "student-t", "mixture", "gamma", "hurdle", "poisson", "negative-binomial",
	// "ordinal", or by default "auto", which tries those that the target's values allow.
	Likelihood string
	// Noise fixes the scale of the noise, in the units of the target after any Transform.
	Noise float64
	// Prior is "learned", which learns a scale for each column and layer, or "normal", which gives every weight PriorSD.
	Prior   string
	PriorSD float64
	// Standardize set to false gives the network the features and the target as they are.
	Standardize *bool
	// Inputs is "standard"; "shaped", which also shortens long tails; "ramped", which adds ramps to that;
	// or "curved", which instead bounds each number and learns a curve for it.
	Inputs string
	// Transform is "log" or "log1p".
	Transform string
	// Increasing and Decreasing name columns with which the mean and every quantile, or the probability of the second
	// of two classes, may move only that way.
	Increasing, Decreasing []string

	// Trials is the size of the random search; 0 skips it.
	Trials *int
	// Candidates (M′) are trained, and the best Chains (M) of them are sampled.
	Candidates, Chains int
	// Epochs is a ceiling, under early stopping.
	Epochs int
	// Schedule is "annealed", or "constant" for the paper's learning rates and early stopping.
	Schedule string
	// BestEpoch is "lppd", or for a regression "rmse": the validation score that picks each network's weights, and the best trial.
	// With "last", a network keeps its final weights.
	BestEpoch string
	// Init is "warm", or "prior" to start the chains without training.
	Init string

	// Sampler is "mclmc", "nuts", "hmc", "mala", "metropolis" or "sghmc", which takes minibatches.
	// The default is "mclmc", or "sghmc" for a network on a long table.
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

// job passes the options on, as they are: package plan checks them and fills in the defaults.
func (o Options) job() run.Job {
	job := run.Job{Read: o.Read, Out: o.Out, Force: o.Force, Version: Version(), Execution: o.execution()}
	if o.Data != "" || o.DataReader != nil || o.Frame != nil {
		job.OpenData = Table{Path: o.Data, Reader: o.DataReader, Read: o.Read, Frame: o.Frame}.reader
	}
	if job.Tables = absolute(o.Test); o.DataReader == nil && o.Frame == nil {
		job.Tables = absolute(o.Data, o.Test)
	}
	job.Options = plan.Options{
		TableOptions: plan.TableOptions{
			Data: sourceName(o.Data), Test: o.Test, TestSize: o.TestSize, ValidationSize: o.ValidationSize,
			Columns: dataset.Options{
				Target: o.Target, Ignore: o.Ignore, Categorical: o.Categorical, Weight: o.Weight, Exposure: o.Exposure, Event: o.Event,
				Group: o.Group, Time: o.Time, Series: o.Series, Treatment: o.Treatment, Task: dataset.Task(o.Task), DateOrder: o.DateOrder, KeepLabels: o.KeepLabels,
			},
		},
		NetworkOptions: plan.NetworkOptions{
			Hidden: o.Hidden, Activation: o.Activation, Likelihood: o.Likelihood, Noise: o.Noise, Prior: o.Prior, PriorSD: o.PriorSD,
			Standardize: o.Standardize, Inputs: o.Inputs, Transform: o.Transform, Increasing: o.Increasing, Decreasing: o.Decreasing,
		},
		TrainingOptions: plan.TrainingOptions{
			Trials: o.Trials, Candidates: o.Candidates, Chains: o.Chains, Epochs: o.Epochs,
			Schedule: o.Schedule, BestEpoch: o.BestEpoch, Init: o.Init,
		},
		SamplingOptions: plan.SamplingOptions{
			Sampler: o.Sampler, Warmup: o.Warmup, Draws: o.Draws, Thin: o.Thin, KeepDraws: o.KeepDraws, SampleOn: o.SampleOn,
			Preconditioner: o.Preconditioner, EnergyVariance: o.EnergyVariance, DecoherenceLength: o.DecoherenceLength,
			Cuts: converted(o.Cuts, func(cut Cut) plan.Cut { return plan.Cut(cut) }),
		},
		WorkOptions: plan.WorkOptions{Budget: o.Budget, Effort: o.Effort},
		Preset:      o.Preset, Seed: o.Seed, From: o.From,
	}
	return job
}

// Execution says where work runs and who hears of it. It never changes a draw.
type Execution struct {
	// Threads defaults to the processors that this process may use. On Slurm it is for each task, and defaults to 1.
	Threads int
	// Executor is "local" or "slurm". By default a new run is local, and a resumed one goes on where it last ran.
	// On Slurm, cancelling the context cancels the jobs; if the process dies, they go on.
	Executor string
	Slurm    SlurmOptions
	// Progress and Notify are called one at a time, and should return quickly.
	Progress func(Progress)
	Notify   func(Notice)
}

// SlurmOptions are passed to sbatch. One that is empty is as the run last had it, or else the cluster's default.
type SlurmOptions struct {
	Partition, Account string
	// TimeLimit is for each task, as "2h" or in a form of sbatch's --time. Memory is too, as "2G".
	TimeLimit, Memory string
	// Program is the warmchain command that the jobs run, at a path that every node sees. By default it is looked for on the PATH.
	Program string
}

// Progress says how far one stage has come.
type Progress struct {
	// Stage is "search", "winner", "candidates", "selection", "sampling" or "model". Later releases may add more.
	Stage string `json:"stage"`
	Tasks int    `json:"tasks"`
	// Done counts the finished tasks. Fraction, from 0 to 1, includes the unfinished ones too.
	Done     int     `json:"done"`
	Fraction float64 `json:"fraction"`
}

// Notice is a line for the user: how a column was read, what was planned, or what may be wrong.
type Notice struct {
	Warning bool
	Text    string
}

func (e Execution) execution() run.Execution {
	execution := run.Execution{Threads: e.Threads, Executor: e.Executor, Slurm: run.SlurmOptions(e.Slurm)}
	if e.Progress != nil {
		execution.Progress = func(progress run.Progress) { e.Progress(Progress(progress)) }
	}
	if e.Notify != nil {
		execution.Notify = func(notice run.Notice) { e.Notify(Notice(notice)) }
	}
	return execution
}
