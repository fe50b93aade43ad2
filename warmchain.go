// Package warmchain fits Bayesian neural networks to tables and predicts with uncertainty.
//
// [Fit] trains several cheap networks, keeps those that predict best together, starts one MCMC
// chain from each, and writes a run folder as it goes. [Open] loads the model of a run.
// [FitModel] does both at once and needs no folder, and a [Frame] is a table that needs no file.
// [Model.Predict] gives each row's mean, standard deviations and quantiles, or class probabilities.
//
// The samplers are in package [github.com/warmchain/warmchain/mcmc], and work on any log density.
package warmchain

import (
	"errors"
	"runtime/debug"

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

// public is err as the package's callers see it, from a call with the given arguments: it names
// their fields where the command's message names flags.
func public(err error, given ...any) error {
	if stopped, ok := errors.AsType[*run.StoppedError](err); ok {
		return &StoppedError{Folder: stopped.Folder, Cause: public(stopped.Cause, given...)}
	}
	// Any other error may quote another program, such as sbatch, whose flags are not ours.
	if errors.Is(err, ErrBadInput) || errors.Is(err, ErrNoHealthyChain) {
		return fault.InFields(err, append(given, Options{})...)
	}
	return err
}

// converted is never nil, so that its JSON is a list.
func converted[From, To any](values []From, convert func(From) To) []To {
	to := make([]To, len(values))
	for i, value := range values {
		to[i] = convert(value)
	}
	return to
}

const modulePath = "github.com/warmchain/warmchain"

// releaseVersion is set by the linker in a release build.
var releaseVersion string

// Version is that of the release or else, as the Go toolchain recorded it, of this module in the running program.
func Version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if module.Path == modulePath && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
