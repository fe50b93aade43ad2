package main

import (
	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
)

// commands lists every command, in the order of the help text.
// Each has a file of its own, a RunE and an Example, and uses the streams and context of its cobra.Command.
func commands() []*cobra.Command {
	return []*cobra.Command{
		newDemoCommand(),
		newFitCommand(),
		newPredictCommand(),
		newForecastCommand(),
		newEvaluateCommand(),
		newExplainCommand(),
		newEffectCommand(),
		newSuggestCommand(),
		newDiagnoseCommand(),
		newStatusCommand(),
		newResumeCommand(),
		newCVCommand(),
		newStudyCommand(),
		newReportCommand(),
		newExportCommand(),
		newEncodeCommand(),
		newServeCommand(),
		newExploreCommand(),
		newBenchCommand(),
		newWorkerCommand(),
		newPipeCommand(),
	}
}

// newRootCommand also returns a flag that is set once a command's own code starts:
// any error before that is a mistake in the command line.
func newRootCommand(args []string) (root *cobra.Command, started *bool) {
	cobra.EnableCommandSorting = false
	root = &cobra.Command{
		Use:   "warmchain",
		Short: "Bayesian neural networks for tables: predictions with uncertainty, from a CSV",
		Example: `  warmchain demo
  warmchain fit houses.csv --target price --out run
  warmchain predict run new-houses.csv`,
		Version:       warmchain.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,

		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return checkEachOnce(cmd.Flags(), args) },
	}
	root.SetArgs(args)
	root.PersistentFlags().BoolP("quiet", "q", false, "print no progress, notes or warnings")
	started = new(bool)
	for _, command := range commands() {
		body := command.RunE
		command.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return body(cmd, args)
		}
		root.AddCommand(command)
	}
	return root, started
}
