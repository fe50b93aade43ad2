package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/fit/plan"
)

// fitFlags are the flags that fit, cv and study share.
type fitFlags struct {
	options warmchain.Options
	config  string
	json    bool
}

func addFitFlags(cmd *cobra.Command) *fitFlags {
	f := new(fitFlags)
	o, flags := &f.options, cmd.Flags()
	flags.SortFlags = false

	flags.StringVar(&o.Target, "target", "", "the `column` to predict")
	flags.StringVar(&o.Out, "out", "", "the run `folder` to write")
	flags.StringSliceVar(&o.Ignore, "ignore", nil, "`columns` to leave out")
	flags.StringSliceVar(&o.Categorical, "categorical", nil, "`columns` to read as categories")
	flags.StringSliceVar(&o.KeepLabels, "keep-label", nil, "`words` such as NA that are labels, not gaps")
	flags.StringVar(&o.Weight, "weight", "", "a `column` of row weights; 2 counts as two rows")
	flags.StringVar(&o.Exposure, "exposure", "", "a `column` to which the mean of a count or an amount is proportional")
	flags.StringVar(&o.Event, "event", "", "a `column`: 1 if the target is a whole lifetime, 0 if it was cut short")
	flags.StringVar(&o.Treatment, "treatment", "", "the `column` whose effect on the target the effect command will estimate")
	addChoice(cmd, &o.Task, "task", "(default: by the target's values)", "regression", "classification")
	addChoice(cmd, &o.DateOrder, "date-order", "for dates that could be either", "dmy", "mdy")
	addReadFlags(cmd, &o.Read)

	flags.StringVar(&o.Test, "test", "", "a `file` of test rows")
	flags.Var(optional(&o.TestSize, parseFloat), "test-size", "test rows to keep out of the model: a `number` if 1 or more, else a fraction (default: test on 0.15, up to 50,000 rows, then learn from them)")
	flags.Var(optional(&o.ValidationSize, parseFloat), "val-size", "validation rows: a `number` if 1 or more, else a fraction (default 0.15, up to 50,000 rows)")
	flags.StringVar(&o.Group, "group", "", "a `column` whose groups each have an effect, or none (default: one whose groups have traits)")
	flags.StringVar(&o.Time, "time", "", "a `column` with which the outcome may drift, or none (default: a column of dates)")
	flags.StringSliceVar(&o.Series, "series", nil, "`columns` whose values each drift on their own, or none (default: those with one row at a time)")

	flags.Var(parsed(&o.Hidden, parseHidden), "hidden", "`widths` of the hidden layers, as 16,16, or none (default: by the number of rows)")
	addChoice(cmd, &o.Activation, "activation", "", "relu", "tanh", "silu", "cubic-silu")
	addChoice(cmd, &o.Likelihood, "likelihood", "(default auto)", plan.Likelihoods()...)
	flags.Var(parsed(&o.Noise, positive(parseFloat)), "noise", "fix the noise at this `sd`, in the target's units")
	addChoice(cmd, &o.Prior, "prior", "(default learned: a scale for each column and layer)", "learned", "normal")
	flags.Var(parsed(&o.PriorSD, positive(parseFloat)), "prior-sd", "the `sd` of a normal prior on every weight")
	flags.VarPF(optional(&o.Standardize, strconv.ParseBool), "standardize", "", "scale the features and the target; =false leaves them as they are").NoOptDefVal = "true"
	addChoice(cmd, &o.Inputs, "inputs", "(default curved; shaped shortens tails, ramped adds steps, curved learns a curve)", "standard", "shaped", "ramped", "curved")
	addChoice(cmd, &o.Transform, "transform", "of the target", "log", "log1p")
	flags.StringSliceVar(&o.Increasing, "increasing", nil, "`columns` with which the prediction may only rise")
	flags.StringSliceVar(&o.Decreasing, "decreasing", nil, "`columns` with which the prediction may only fall")

	count := positive(strconv.Atoi)
	flags.Var(optional(&o.Trials, strconv.Atoi), "trials", "`number` of trials in the search; 0 skips it")
	flags.Var(parsed(&o.Candidates, count), "candidates", "`number` of networks to choose from")
	flags.Var(parsed(&o.Chains, count), "chains", "`number` of networks to sample from")
	flags.Var(parsed(&o.Epochs, count), "epochs", "the largest `number` of epochs for a network")
	addChoice(cmd, &o.Schedule, "schedule", "learning rate (default annealed)", "annealed", "constant")
	addChoice(cmd, &o.BestEpoch, "best-epoch", "the validation score that picks a network's weights, or the last (default by the prior)", "lppd", "rmse", "last")
	addChoice(cmd, &o.Init, "init", "(default warm)", "warm", "prior")

	addChoice(cmd, &o.Sampler, "sampler", "(default mclmc, or sghmc for a long table)", plan.Samplers()...)
	flags.Var(optional(&o.Warmup, strconv.Atoi), "warmup", "`number` of warm-up steps of each chain")
	flags.Var(parsed(&o.Draws, count), "draws", "`number` of draws that each chain keeps")
	flags.Var(parsed(&o.Thin, count), "thin", "`number` of steps for each kept draw")
	flags.Var(parsed(&o.KeepDraws, parseKeepDraws), "keep-draws", "`number` of draws in the model file, or all (default: what prediction needs)")
	addChoice(cmd, &o.Preconditioner, "preconditioner", "", "none", "variance", "gradient", "variance-over-gradient")
	flags.Var(parsed(&o.EnergyVariance, positive(parseFloat)), "energy-variance", "MCLMC's energy `variance`, or SGHMC's excess temperature: less is slower and less biased")
	flags.Var(parsed(&o.DecoherenceLength, positive(parseFloat)), "decoherence-length", "the `distance` over which MCLMC forgets its direction; for SGHMC, the steps")
	addChoice(cmd, &o.SampleOn, "sample-on", "the rows that the chains see", "train", "train+validation")
	flags.Var(parsed(&o.Cuts, parseCuts), "cuts", "repeat a run whose budget cut chains short, as `chain:warmup:steps,...`")

	addChoice(cmd, &o.Preset, "preset", "sets what no flag does", "paper")
	flags.DurationVar(&o.Budget, "budget", 0, "the `time` to fill, as 60s or 10m")
	flags.Var(parsed(&o.Effort, positive(parseFloat)), "effort", "a `factor` on the work of a run without --budget (default 1)")
	flags.StringVar(&f.config, "config", "", "a TOML or JSON `file` of flags")
	flags.Uint64Var(&o.Seed, "seed", 0, "the `seed` of the split and of every draw")
	addExecutionFlags(cmd, &o.Execution)
	flags.BoolVar(&o.Force, "force", false, "replace the run that is at --out")
	addJSONFlag(cmd, &f.json)
	return f
}

// resolve completes the options with the config file and the table's path.
func (f *fitFlags) resolve(cmd *cobra.Command, data string) (warmchain.Options, error) {
	if f.config != "" {
		if err := applyConfig(cmd.Flags(), f.config); err != nil {
			return warmchain.Options{}, err
		}
	}
	options := f.options
	if cmd.Flags().Changed("budget") && options.Budget <= 0 {
		return options, fault.Input("{budget} must be a time above zero, such as 60s")
	}
	options.Data, options.DataReader = data, pipedTo(cmd).table(data)
	if data == "-" {
		options.Data, options.DataReader = "standard input", standardInput(cmd)
	}
	return options, nil
}

func addJSONFlag(cmd *cobra.Command, json *bool) {
	cmd.Flags().BoolVar(json, "json", false, "print one JSON object")
}

// addChoice adds a flag with a fixed set of values, which the shell can complete.
func addChoice(cmd *cobra.Command, value *string, name, usage string, choices ...string) {
	cmd.Flags().StringVar(value, name, "", strings.TrimSpace(strings.Join(choices, "|")+" "+usage))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// repeatFlags are the flags that, with those given and in place of --budget, repeat a run exactly.
func repeatFlags(counts warmchain.Counts, given func(flag string) bool) string {
	var words []string
	add := func(flag string, value any) {
		if !given(flag) {
			words = append(words, fmt.Sprint(fault.Option(flag), " ", value))
		}
	}
	if counts.Epochs > 0 {
		add("trials", counts.Trials)
		add("candidates", counts.Candidates)
		add("epochs", counts.Epochs)
	}
	add("chains", counts.Chains)
	add("warmup", counts.Warmup)
	add("draws", counts.Draws)
	add("thin", counts.Thin)
	var cuts []string
	for _, cut := range counts.Cuts {
		cuts = append(cuts, fmt.Sprintf("%d:%d:%d", cut.Chain, cut.Warmup, cut.Steps))
	}
	if cuts != nil {
		add("cuts", strings.Join(cuts, ","))
	}
	return strings.Join(words, " ")
}
