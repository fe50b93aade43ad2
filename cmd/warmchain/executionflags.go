package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
)

func addExecutionFlags(cmd *cobra.Command, execution *warmchain.Execution) {
	addThreadsFlag(cmd, &execution.Threads)
}

func addThreadsFlag(cmd *cobra.Command, threads *int) {
	cmd.Flags().Var(parsed(threads, positive(strconv.Atoi)), "threads", "`number` of threads (default: every processor that may be used)")
}
