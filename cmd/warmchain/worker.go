package main

import (
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/fault"
)

func newWorkerCommand() *cobra.Command {
	var execution warmchain.Execution
	cmd := &cobra.Command{
		Use:     "worker RUN STAGE TASK",
		Short:   "Do one task of a run, as each Slurm job does",
		Example: "  warmchain worker run sampling 3",
		Hidden:  true,
		Args:    cobra.ExactArgs(3),
		RunE: func(cmd *cobra.Command, args []string) error {
			task, err := strconv.Atoi(args[2])
			if err != nil {
				return fault.Input("the task is %q, but must be a number", args[2])
			}
			attachDisplay(cmd, &execution)
			err = warmchain.RunTask(cmd.Context(), args[0], args[1], task, execution)
			if errors.Is(err, context.Canceled) {
				return interruption("interrupted; the task is saved")
			}
			return err
		},
	}
	addThreadsFlag(cmd, &execution.Threads)
	return cmd
}
