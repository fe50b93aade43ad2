package main

import (
	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
)

func newStudyCommand() *cobra.Command {
	var runs int
	cmd := &cobra.Command{
		Use:   "study DATA --target COL --out DIR --runs N",
		Short: "Repeat the paper's experiment: its table and figures, on any table",
		Long: `Study makes N independent warm-started runs on one split. From them it draws 100 trials for each
number of chains M and each multiplier c: the baseline takes M runs as they come, and the method
picks M of c·M by their validation LPPD. Tables and figures go to DIR/study-results.

It takes the flags of fit, and each run is as long as one chain of that fit would be.
The whole of the paper's table needs 64 runs. Status and resume work on a study too.`,
		Example: `  warmchain study houses.csv --target price --runs 16 --out study
  warmchain study bike.csv --target cnt --preset paper --val-size 3000 --test-size 3000 --runs 100 --out study`,
		Args: cobra.ExactArgs(1),
	}
	cmd.Flags().IntVar(&runs, "runs", 100, "`number` of independent runs")
	flags := addFitFlags(cmd)
	// These stay defined, so that Study can say why it refuses them.
	for _, name := range []string{"candidates", "chains", "init", "keep-draws", "sample-on", "cuts", "budget"} {
		_ = cmd.Flags().MarkHidden(name)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := flags.resolve(cmd, args[0])
		if err != nil {
			return err
		}
		display := attachDisplay(cmd, &options.Execution)
		result, err := warmchain.Study(cmd.Context(), options, runs)
		display.close()
		if err != nil {
			return withResumeHint(err)
		}
		return printStudy(cmd, result, flags.json)
	}
	return cmd
}

func printStudy(cmd *cobra.Command, result *warmchain.StudyResult, json bool) error {
	if json {
		return printJSON(cmd, result)
	}
	return result.WriteText(cmd.OutOrStdout())
}
