package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
)

func newDiagnoseCommand() *cobra.Command {
	var execution warmchain.Execution
	var json bool
	var strict *strictFlag
	cmd := &cobra.Command{
		Use:   "diagnose RUN",
		Short: "Check a run's chains and predictions, and give one verdict",
		Example: `  warmchain diagnose run
  warmchain diagnose run --strict --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			attachDisplay(cmd, &execution)
			diagnosis, err := warmchain.Diagnose(cmd.Context(), args[0], execution)
			if err != nil {
				return err
			}
			if json {
				err = printJSON(cmd, diagnosis)
			} else {
				err = diagnosis.WriteText(cmd.OutOrStdout())
			}
			return cmp.Or(err, strict.check(string(diagnosis.Verdict)))
		},
	}
	strict = addStrictFlag(cmd, "the verdict")
	addThreadsFlag(cmd, &execution.Threads)
	addJSONFlag(cmd, &json)
	return cmd
}
