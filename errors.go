package warmchain

import (
	"cmp"
	"errors"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/posterior"
	"github.com/warmchain/warmchain/internal/fit/run"
)

// ErrBadInput matches, through errors.Is, every error that a change of file or option would put right.
var ErrBadInput = fault.ErrInput

// ErrNoHealthyChain matches the error of a run whose chains are all dying or stuck. [Diagnose] says why.
var ErrNoHealthyChain = posterior.ErrNoHealthyChain

// StoppedError is an interruption or a failure that came after the run's folder was made.
// What was done until then is saved there.
type StoppedError struct {
	Folder string
	Cause  error
}

func (e *StoppedError) Error() string { return e.Cause.Error() }

// Unwrap returns the cause.
func (e *StoppedError) Unwrap() error { return e.Cause }

// ErrLeaveJobs is a cause for a context's end ([context.WithCancelCause]) that leaves a run's Slurm jobs to
// go on, for [Resume] to find. Any other end of the context cancels them.
var ErrLeaveJobs = executor.ErrLeaveJobs

// public is err as the package's callers see it: its options are their fields.
func public(err error) error { return spelled(err, field) }

func spelled(err error, spelling fault.Spelling) error {
	if stopped, ok := errors.AsType[*run.StoppedError](err); ok {
		return &StoppedError{Folder: stopped.Folder, Cause: fault.Spelled(stopped.Cause, spelling)}
	}
	return fault.Spelled(err, spelling)
}

// irregular has the options whose field or parameter is not the flag's words in capitals.
var irregular = map[fault.Option]string{
	"val-size": "ValidationSize", "keep-label": "KeepLabels", "prior-sd": "PriorSD", "runs": "runs", "folds": "folds",
	"format": "Read.Format", "separator": "Read.Separator", "decimal": "Read.Decimal", "encoding": "Read.Encoding",
	"header": "Read.Header", "sheet": "Read.Sheet", "skip-lines": "Read.SkipLines",
	"range": "Within.Ranges", "where": "Within.Where",
	"partition": "Slurm.Partition", "account": "Slurm.Account", "time-limit": "Slurm.TimeLimit", "memory": "Slurm.Memory",
}

func field(option fault.Option) string {
	if strings.Contains(string(option), " ") {
		return "" // no field stands for a value too
	}
	var name strings.Builder
	for word := range strings.FieldsFuncSeq(string(option), func(r rune) bool { return r == '-' }) {
		name.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return cmp.Or(irregular[option], name.String())
}

// exportField is field for a call that reads no table, and whose format is that of what it writes.
func exportField(option fault.Option) string {
	if option == "format" {
		return "Format"
	}
	return field(option)
}
