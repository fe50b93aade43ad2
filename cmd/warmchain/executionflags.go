package main

import (
	"cmp"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warmchain/warmchain"
)

func addExecutionFlags(cmd *cobra.Command, execution *warmchain.Execution) {
	addThreadsFlag(cmd, &execution.Threads)
	flags, slurm := cmd.Flags(), &execution.Slurm
	addChoice(cmd, &execution.Executor, "executor", "(default local, or where the run last ran)", "local", "slurm")
	flags.StringVar(&slurm.Partition, "partition", "", "the Slurm `partition`")
	flags.StringVar(&slurm.Account, "account", "", "the Slurm `account`")
	flags.StringVar(&slurm.TimeLimit, "time-limit", "", "Slurm's `time` limit for each task, as 2h or 02:00:00")
	flags.StringVar(&slurm.Memory, "memory", "", "Slurm's memory `size` for each task, as 2G")
	flags.SetNormalizeFunc(slurmSpellings)
	// If this fails, the library looks on the PATH.
	slurm.Program, _ = os.Executable()
}

// slurmSpellings also accepts --slurm-partition, --slurm-account, --slurm-time and --slurm-mem.
func slurmSpellings(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	spellings := map[string]string{
		"partition": "partition", "account": "account", "time": "time-limit", "time-limit": "time-limit", "mem": "memory", "memory": "memory",
	}
	if short, prefixed := strings.CutPrefix(name, "slurm-"); prefixed {
		name = cmp.Or(spellings[short], name)
	}
	return pflag.NormalizedName(name)
}

func addThreadsFlag(cmd *cobra.Command, threads *int) {
	cmd.Flags().Var(parsed(threads, positive(strconv.Atoi)), "threads", "`number` of threads (default: every processor that may be used; on Slurm, 1 for each task)")
}
