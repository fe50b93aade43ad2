package diag

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/stat"
)

// effectiveSize is Equation 11, for chains that are already split.
func effectiveSize(chains [][]float64) float64 {
	within, marginal := variances(chains)
	if !(marginal > 0) {
		return math.NaN()
	}
	rho := meanAutocovariance(chains)
	for lag, covariance := range rho {
		rho[lag] = 1 - (within-covariance)/marginal // Equation 10
	}
	rho[0] = 1
	total := float64(len(chains) * len(rho))
	// Antithetic chains can give a time near zero; as in Stan, the size is capped at n·log₁₀ n.
	return total / max(autocorrelationTime(rho), 1/math.Log10(total))
}

// autocorrelationTime sums rho by Geyer's initial monotone sequence: pairs of lags, while they stay positive.
func autocorrelationTime(rho []float64) float64 {
	sum, ceiling, lag := 0.0, math.Inf(1), 0
	for ; lag+4 < len(rho) && rho[lag]+rho[lag+1] > 0; lag += 2 {
		ceiling = min(ceiling, rho[lag]+rho[lag+1])
		sum += ceiling
	}
	// Counting the next even lag once averages the sums that end on odd and even lags, which
	// steadies the estimate for antithetic chains.
	last := rho[lag]
	if last < 0 && last+rho[lag+1] < 0 {
		last = 0
	}
	return 2*sum - 1 + last
}

// meanAutocovariance averages the chains' autocovariances, with divisor n, at every lag.
func meanAutocovariance(chains [][]float64) []float64 {
	draws := len(chains[0])
	size := 2 << bits.Len(uint(draws-1)) // at least twice the draws, so that no lag wraps round
	transform := fourier.NewFFT(size)
	padded := make([]float64, size)
	spectrum, power := make([]complex128, size/2+1), make([]complex128, size/2+1)
	scale := 1 / (float64(size) * float64(draws) * float64(len(chains)))
	for _, chain := range chains {
		centre := stat.Mean(chain, nil)
		for i, x := range chain {
			padded[i] = x - centre
		}
		for k, z := range transform.Coefficients(spectrum, padded) {
			power[k] += complex(scale*(square(real(z))+square(imag(z))), 0)
		}
	}
	return transform.Sequence(padded, power)[:draws]
}
