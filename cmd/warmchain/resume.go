package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
)

func newResumeCommand() *cobra.Command {
	var options warmchain.ResumeOptions
	var json bool
	cmd := &cobra.Command{
		Use:   "resume RUN",
		Short: "Continue a run or study that was stopped, or extend its chains",
		Long: `Resume continues from what the run folder holds, and needs no other file. It checks every saved
result, and computes again any that is missing or damaged. The draws are those of an unbroken run.`,
		Example: `  warmchain resume run
  warmchain resume run --draws 500`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			display := attachDisplay(cmd, &options.Execution)
			result, err := warmchain.Resume(cmd.Context(), args[0], options)
			display.close()
			if err != nil {
				return withResumeHint(err)
			}
			if result.Study != nil {
				return printStudy(cmd, result.Study, json)
			}
			return printResult(cmd, result, json)
		},
	}
	cmd.Flags().Var(parsed(&options.Draws, positive(strconv.Atoi)), "draws", "extend every chain to this `number` of draws")
	addExecutionFlags(cmd, &options.Execution)
	addJSONFlag(cmd, &json)
	return cmd
}
