package record

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/fit/rundir"
)

// TaskName is the name of a task's result.
func TaskName(kind string, task int) string { return fmt.Sprintf("%s-%03d", kind, task) }

// CheckpointName differs from the result's name, so that a slow duplicate of a task never replaces its result.
func CheckpointName(name string) string { return name + ".checkpoint" }

// Find loads a record, and returns nil if it is missing. A damaged one is missing, with a warning.
func Find[T any, R interface {
	*T
	rundir.Record
}](r *Run, name string) (R, error) {
	record := R(new(T))
	switch err := r.Dir.Load(name, record); {
	case err == nil:
		return record, nil
	case errors.Is(err, envelope.ErrDamaged):
		r.warnDamaged(err)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	return nil, nil
}

func (r *Run) warnDamaged(err error) {
	r.Warn("%v; it is set aside, and resume computes it again", err)
}

// Need loads a result of an earlier stage.
func (r *Run) Need(name string, record rundir.Record) error {
	if err := r.Dir.Load(name, record); err != nil {
		return fmt.Errorf("a result of an earlier stage cannot be read; resume computes it again: %w", err)
	}
	return nil
}
