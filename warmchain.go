// Package warmchain fits Bayesian neural networks to tables and predicts with uncertainty.
//
// [Fit] trains several cheap networks, keeps those that predict best together, starts one MCMC
// chain from each, and writes a run folder as it goes. [Open] loads the model of a run.
// [FitModel] does both at once and needs no folder, and a [Frame] is a table that needs no file.
// [Model.Predict] gives each row's mean, standard deviations and quantiles, or class probabilities.
//
// The samplers are in package [github.com/warmchain/warmchain/mcmc], and work on any log density.
package warmchain

import "runtime/debug"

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
