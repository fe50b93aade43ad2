package main

import (
	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/diag"
)

func newDiagnoseCommand() *cobra.Command {
	var execution warmchain.Execution
	var json, strict bool
	cmd := &cobra.Command{
		Use:   "diagnose RUN",
		Short: "Check a run's convergence and calibration, and give one verdict",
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
			if err == nil && strict && diagnosis.Verdict != diag.OK {
				return errStrict
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "exit with status 3 unless the verdict is ok")
	addThreadsFlag(cmd, &execution.Threads)
	addJSONFlag(cmd, &json)
	return cmd
}
