package run

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/warmchain/warmchain/internal/fit/posterior"
	"github.com/warmchain/warmchain/internal/fit/rundir"
)

// newest is the run in a folder that has work to do: the one that is to replace it, or else itself.
func newest(folder string) string { return cmp.Or(rundir.Replacement(folder), folder) }

// StillOld is the warning for one who reads a run whose replacement is not yet in place, and otherwise "".
func StillOld(folder string) string {
	if rundir.Replacement(folder) == "" {
		return ""
	}
	return fmt.Sprintf("%s still holds the earlier run, as the new one is not yet in place: wait for it, resume it, or give it up by deleting %s",
		folder, rundir.Replacement(folder))
}

func (e Execution) warnIfOld(folder string) {
	if warning := StillOld(folder); warning != "" {
		e.warn(warning)
	}
}

// stopped names the folder to resume or, if that would not help, the one to diagnose.
func stopped(dir *rundir.Dir, cause error) error {
	if errors.Is(cause, posterior.ErrNoHealthyChain) {
		return &StoppedError{Folder: dir.Path(), Cause: cause}
	}
	return &StoppedError{Folder: dir.Home(), Cause: cause}
}
