// Package warmchain fits Bayesian neural networks to tables and predicts with uncertainty.
//
// [Fit] trains many cheap networks, picks the few that predict best together, starts one MCMC
// chain from each, and writes a run folder as it goes. [Open] loads the model of a run, and
// [Model.Predict] gives each row's mean, standard deviations and quantiles, or class probabilities.
//
// The samplers are in package [github.com/warmchain/warmchain/mcmc], and work on any log density.
package warmchain
