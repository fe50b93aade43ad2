package main

import (
	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
)

func newReportCommand() *cobra.Command {
	var options warmchain.ReportOptions
	cmd := &cobra.Command{
		Use:   "report RUN --out FILE.html",
		Short: "Write one self-contained page about a run or a study",
		Long: `Write one self-contained page about a run or a study, finished or not: its verdict and scores,
predictions, calibration, candidates, chains, feature effects and time.

If the name ends in .png, the file is one picture of three of a run's figures.`,
		Example: `  warmchain report run --out run.html
  warmchain report run --out run.png`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Destination, options.Notify = destination(cmd, options.Out), printNotice(cmd)
			return warmchain.Report(cmd.Context(), args[0], options)
		},
	}
	cmd.Flags().StringVar(&options.Out, "out", "", "the `file` to write, which is replaced only on success")
	addThreadsFlag(cmd, &options.Threads)
	return cmd
}
