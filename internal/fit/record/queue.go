package record

import (
	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/rundir"
)

// Queue is the run's jobs in Slurm.
func (r *Run) Queue() executor.Queue { return QueueOf(r.Dir.Path()) }

// QueueOf is the jobs of the run at path.
func QueueOf(path string) executor.Queue { return executor.Queue{Folder: rundir.TasksFolder(path)} }
