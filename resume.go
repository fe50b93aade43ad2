package warmchain

import (
	"context"
	"errors"
)

// ResumeOptions say how to continue a run.
type ResumeOptions struct {
	// Draws, if set, extends every chain to that many.
	Draws int
	Execution
}

// Resume continues the run in a folder, and computes again any result that is missing or damaged.
// The draws are those that an unbroken run would have made. A finished run is only checked.
// Given the folder of a [Study], it continues that, and sets the result's Study alone.
func Resume(ctx context.Context, folder string, options ResumeOptions) (*Result, error) {
	if err := errors.Join(options.validate(), inRange("--draws", options.Draws, mostSteps)); err != nil {
		return nil, err
	}
	run, err := options.open(folder)
	if err != nil {
		return nil, err
	}
	if err := run.Dir.Lock(); err != nil {
		return nil, err
	}
	defer run.Close()
	if options.Draws > 0 {
		if err := run.Extend(options.Draws); err != nil {
			return nil, err
		}
	}
	if !run.Manifest.Settings.Study {
		return options.finish(ctx, run)
	}
	found, err := options.finishStudy(ctx, run)
	if err != nil {
		return nil, err
	}
	return &Result{Study: found}, nil
}
