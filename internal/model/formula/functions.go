package formula

// These functions keep their accuracy in float32, and have derivatives that are cheaper than the chain rule's.

var zero, one = Constant(0), Constant(1)

// Sum adds any number of terms.
func Sum(terms ...Expr) Expr {
	sum := zero
	for _, term := range terms {
		sum = sum.Add(term)
	}
	return sum
}

// Neg is −x.
func (x Expr) Neg() Expr { return zero.Sub(x) }

// Clamp holds x between two limits, beyond which it has no slope.
func (x Expr) Clamp(low, high float64) Expr {
	held := x.Max(Constant(low)).Min(Constant(high))
	outside := x.Sub(held).Times(1e15).Square().Min(one)
	return x.withSlope(held, one.Sub(outside))
}

// Bound is x between two limits, and beyond them bends so as never to pass either by more than margin.
// It has two continuous derivatives, and a slope that falls slowly enough for training to find its way back.
func (x Expr) Bound(low, high, margin float64) Expr {
	held := x.Max(Constant(low)).Min(Constant(high))
	excess := x.Sub(held)
	shrink := Constant(margin).Div(excess.Square().Plus(margin * margin).Sqrt())
	return x.withSlope(held.Add(excess.Mul(shrink)), shrink.Square().Mul(shrink))
}

// Log1p is ln(1 + x), for x above −1.
func (x Expr) Log1p() Expr {
	sum := x.Plus(1)
	return x.withSlope(sum.LogNearOne(x), one.Div(sum))
}

// LogNearOne is ln x, where excess is x − 1 without the rounding that x has suffered.
func (x Expr) LogNearOne(excess Expr) Expr {
	lost := excess.Sub(x.Plus(-1)).Div(x.Max(one))
	return x.withSlope(x.Log().Add(lost), one.Div(x))
}

// Expm1 is eˣ − 1, for x of at least 0. It stays above 0 where eˣ rounds to 1.
func (x Expr) Expm1() Expr { return x.withSlope(x.Exp().Plus(-1).Max(x), x.Exp()) }

// LogSumExp is ln Σ eˣ, which cannot overflow.
func LogSumExp(terms ...Expr) Expr {
	top := terms[0]
	for _, term := range terms[1:] {
		top = top.Max(term)
	}
	shares := make([]Expr, len(terms))
	for i, term := range terms {
		shares[i] = term.Sub(top).Exp()
	}
	total := Sum(shares...)
	result := &Node{kind: ownSlopes, a: top.Add(total.Log())}
	for i, term := range terms {
		result.own = append(result.own, slope{term, shares[i].Div(total)})
	}
	return result
}

// StirlingError is ln Γ(x) − (x − ½) ln x + x − ½ ln 2π, to within 2e-6, for x above 0. Densities written with it
// have no large terms that cancel (Loader 2000). It takes Stirling's series at x + 2, and steps back by Γ(x + 1) = x Γ(x).
func (x Expr) StirlingError() Expr {
	r := one.Div(x.Plus(2))
	square := r.Square()
	series := square.Times(-1.0 / 1680).Plus(1.0 / 1260).Mul(square).Plus(-1.0 / 360).Mul(square).Plus(1.0 / 12).Mul(r)
	back := x.Plus(0.5).Mul(Constant(2).Div(x).Log1p()).Plus(-2).Sub(one.Sub(r).Log())
	return series.Add(back)
}
