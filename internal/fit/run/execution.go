package run

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/fit/record"
)

// Execution says where work runs and who hears of it, as the public type of that name documents.
type Execution struct {
	Threads  int
	Executor string
	Slurm    SlurmOptions
	Progress func(Progress)
	Notify   func(Notice)
}

// SlurmOptions are passed to sbatch.
type SlurmOptions struct {
	Partition, Account, TimeLimit, Memory, Program string
}

// Progress says how far one stage has come.
type Progress struct {
	Stage       string
	Tasks, Done int
	Fraction    float64
}

// Notice is a line for the user.
type Notice struct {
	Warning bool
	Text    string
}

// CheckThreads refuses a number of threads that no machine has.
func CheckThreads(threads int) error {
	const mostThreads = 4096
	return fault.InRange("threads", threads, mostThreads)
}

// threads follows a container's CPU quota, as GOMAXPROCS does.
func (e Execution) threads() int { return cmp.Or(e.Threads, runtime.GOMAXPROCS(0)) }

// Note tells the user something that is no warning.
func (e Execution) Note(format string, args ...any) {
	if e.Notify != nil {
		e.Notify(Notice{Text: fmt.Sprintf(format, args...)})
	}
}

func (e Execution) warn(text string) {
	if e.Notify != nil {
		e.Notify(Notice{Warning: true, Text: text})
	}
}

// open takes no lock, and passes on the run's warnings.
func (e Execution) open(folder string) (*record.Run, error) {
	run, err := record.Open(folder)
	if err == nil {
		run.OnWarning = e.warn
	}
	return run, err
}
