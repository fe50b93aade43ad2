package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
)

func newFitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fit DATA --target COL --out RUN",
		Short: "Fit a model: search, candidates, selection, sampling, scores",
		Long: `Fit trains several cheap networks, keeps those that predict best together, and starts one
MCMC chain from each. DATA is a table, or - for standard input.

Counts that no flag sets are chosen from the size of the table, or to fill --budget.
A flag beats the config file, which beats the preset.`,
		Example: `  warmchain fit houses.csv --target price --out run
  warmchain fit houses.csv --target price --ignore id --transform log --budget 60s --out run
  warmchain fit more-houses.csv --from run --out run2`,
		Args: cobra.ExactArgs(1),
	}
	flags, strict := addFitFlags(cmd), addStrictFlag(cmd, "the verdict")
	cmd.Flags().StringVar(&flags.options.From, "from", "", "keep this `run`'s model and continue its chains; DATA has all rows, old and new")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := flags.resolve(cmd, args[0])
		if err != nil {
			return err
		}
		return withResumeHint(fitAndPrint(cmd, options, flags.json, *strict))
	}
	return cmd
}

func fitAndPrint(cmd *cobra.Command, options warmchain.Options, json bool, strict strictFlag) error {
	display := attachDisplay(cmd, &options.Execution)
	result, err := warmchain.Fit(cmd.Context(), options)
	display.close()
	if err != nil {
		return err
	}
	if options.Budget > 0 {
		notify(cmd, "To repeat this run exactly, replace --budget with: %s", cmp.Or(repeatFlags(result.Counts, cmd.Flags().Changed), "nothing"))
	}
	return cmp.Or(printResult(cmd, result, json), strict.check(result.Verdict))
}

// withResumeHint tells the user of a stopped run how to go on.
func withResumeHint(err error) error {
	stopped, ok := errors.AsType[*warmchain.StoppedError](err)
	if !ok {
		return err
	}
	if errors.Is(err, warmchain.ErrNoHealthyChain) {
		return fmt.Errorf("%w\nFor the details, run: warmchain diagnose %s", err, shellWord(stopped.Folder))
	}
	hint := "warmchain resume " + shellWord(stopped.Folder)
	if errors.Is(err, context.Canceled) {
		return interruption("interrupted; the run is saved. Continue it with: " + hint)
	}
	return fmt.Errorf("%w\nWhat was done is saved. Once the cause is put right, continue with: %s", err, hint)
}

// interruption is context.Canceled with a message of its own.
type interruption string

func (i interruption) Error() string { return string(i) }
func (interruption) Unwrap() error   { return context.Canceled }

var plainWord = regexp.MustCompile(`^[\w./:+,=@-]+$`)

// shellWord quotes a path for a command that the user may paste.
func shellWord(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if plainWord.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
