package formula

import (
	"math"
	"slices"
)

// erfcSeries gives erfc(x) as t·exp(−x² + Σ cᵢtⁱ), with t = 1/(1 + x/2), to a relative 1.2e-7 (Press et al. 1992, section 6.2).
var erfcSeries = []float64{-1.26551223, 1.00002368, 0.37409196, 0.09678418, -0.18628806, 0.27886807, -1.13520398, 1.48851587, -0.82215223, 0.17087277}

// LogNormalTail is the log of the chance that a standard Gaussian exceeds x. It and its slope keep their digits in both tails.
func (x Expr) LogNormalTail() Expr {
	t := one.Div(x.Max(x.Neg()).Times(1 / (2 * math.Sqrt2)).Plus(1))
	series := Constant(erfcSeries[len(erfcSeries)-1])
	for _, c := range slices.Backward(erfcSeries[:len(erfcSeries)-1]) {
		series = series.Mul(t).Plus(c)
	}
	logBell, ratio := x.Square().Times(-0.5), series.Exp().Mul(t).Times(0.5)
	bell := logBell.Max(Constant(-80)).Exp()
	far := bell.Mul(ratio) // the chance of being further from 0 on x's own side
	right := x.Times(1e15).Max(zero).Min(one)
	either := func(onRight, onLeft Expr) Expr { return right.Mul(onRight).Add(one.Sub(right).Mul(onLeft)) }
	value := either(logBell.Add(ratio.Log()), far.Neg().Log1p())
	return x.withSlope(value, either(one.Div(ratio), bell.Div(one.Sub(far))).Times(-1/math.Sqrt(2*math.Pi)))
}

// LogChanceOfHazard is ln(1 − e⁻ˣ), for x from 1e-30 to 80. Of two values just under eˣ − 1, the series is the closer where x is small.
func (x Expr) LogChanceOfHazard() Expr {
	grown := x.Times(1.0 / 6).Plus(0.5).Mul(x).Plus(1).Mul(x).Max(x.Exp().Plus(-1).Plus(-2e-7))
	return x.withSlope(grown.Log().Sub(x), one.Div(grown))
}
