// Package mcmc draws samples from any log density written in Go.
//
// Implement [Target], then call [Sample], or make a [Chain] and call [Chain.Step] to keep control
// between iterations. Six samplers are offered. [NUTS], [HMC], [MALA] and [Metropolis] are exact:
// an accept step removes the error of the proposal. [MCLMC] has no accept step, so it is much
// cheaper in many dimensions and carries a bias that [Config.EnergyVariance] sets. So does [SGHMC],
// which reads only a batch of a [MinibatchTarget]'s rows in each step.
//
// Every sampler tunes its step size and a diagonal preconditioner during warm-up. A chain can be
// saved after any iteration and restored to give the same bits, and a step allocates nothing.
package mcmc
