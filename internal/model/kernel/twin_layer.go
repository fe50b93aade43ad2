package kernel

// forwardTwin sets out = W·in + b, and applies ReLU if asked. params holds W, then b.
func forwardTwin(out, in, params []float32, inputs, units, rows int, relu bool) {
	for u := range units {
		values := column(out, u)[:rows]
		for r := 0; r < rows; r += Lanes {
			combine((*[Lanes]float32)(values[r:]), in[r:], params[u*inputs:], 1, inputs, params[units*inputs+u])
		}
		if relu {
			for r, value := range values {
				values[r] = max(value, 0)
			}
		}
	}
}

// backwardTwin sets out = slope ⊙ Wᵀ·delta. Without a slope, out must hold ReLU's output,
// and the slope is 1 where that is not zero.
func backwardTwin(out, delta, weights, slope []float32, inputs, units, rows int) {
	var sums [Lanes]float32
	for i := range inputs {
		for r := 0; r < rows; r += Lanes {
			combine(&sums, delta[r:], weights[i:], inputs, units, 0)
			at := i*TileRows + r
			for lane, sum := range sums {
				if slope != nil {
					out[at+lane] = sum * slope[at+lane]
				} else if out[at+lane] != 0 {
					out[at+lane] = sum
				}
			}
		}
	}
}

// combine sets out to start plus the sum of weights[k·stride] times Lanes rows of column k.
// The sums are separate variables so that they stay in registers.
func combine(out *[Lanes]float32, columns, weights []float32, stride, count int, start float32) {
	a, b, c, d, e, f, g, h := start, start, start, start, start, start, start, start
	for k := range count {
		w, x := weights[k*stride], (*[Lanes]float32)(columns[k*TileRows:])
		a, b, c, d = a+w*x[0], b+w*x[1], c+w*x[2], d+w*x[3]
		e, f, g, h = e+w*x[4], f+w*x[5], g+w*x[6], h+w*x[7]
	}
	*out = [Lanes]float32{a, b, c, d, e, f, g, h}
}

// outerTwin adds delta·inᵀ to the sums of W, and delta's totals to the sums of b. sums follows
// the order of the parameters, with sumLanes adjacent values for each.
func outerTwin(sums, delta, in []float32, inputs, units, rows int) {
	for u := range units {
		deltas := column(delta, u)[:rows]
		for i := range inputs {
			values := column(in, i)
			var a, b, c, d float32
			for r := 0; r < rows; r += 4 {
				x, y := (*[4]float32)(deltas[r:]), (*[4]float32)(values[r:])
				a, b, c, d = a+x[0]*y[0], b+x[1]*y[1], c+x[2]*y[2], d+x[3]*y[3]
			}
			sums[u*inputs+i] += (a + b) + (c + d)
		}
		var total float32
		for _, d := range deltas {
			total += d
		}
		sums[units*inputs+u] += total
	}
}

// foldTwin sets each value of gradient to the total of its sumLanes sums, and clears those.
func foldTwin(gradient, sums []float32) {
	copy(gradient, sums)
	clear(sums)
}

// tanhTwin replaces each value by its tanh, and stores the derivative in slope.
func tanhTwin(values, slope []float32, units, rows int) {
	for u := range units {
		for i := u * TileRows; i < u*TileRows+rows; i++ {
			t := 1 - 2/(1+exp32(2*values[i]))
			values[i], slope[i] = t, 1-t*t
		}
	}
}

// siluTwin replaces each value z by z/(1 + e⁻ᶻ), and stores the derivative in slope.
func siluTwin(values, slope []float32, units, rows int) {
	for u := range units {
		for i := u * TileRows; i < u*TileRows+rows; i++ {
			gate := 1 / (1 + exp32(-values[i]))
			values[i] *= gate
			slope[i] = gate + values[i]*(1-gate)
		}
	}
}

// GateReach is where the gate of CubicSiLU is fully shut or open. With 3, it has the logistic's slope at zero.
const GateReach = 3.0

// cubicTwin is SiLU with a smooth cubic step for its gate, which needs no exponential and no division.
func cubicTwin(values, slope []float32, units, rows int) {
	const k = GateReach
	for u := range units {
		for i := u * TileRows; i < u*TileRows+rows; i++ {
			floored := max(values[i], -k)
			c := min(floored, k)
			values[i] = floored * (0.5 + c*(3/(4*k)-c*c/(4*k*k*k)))
			slope[i] = 0.5 + c*(3/(2*k)-c*c/(k*k*k))
		}
	}
}

// dropTwin multiplies values, and slope if there is one, by a fresh mask.
func dropTwin(values, slope []float32, units, rows int, mask *dropMask) {
	for u := range units {
		for r := range rows {
			mask.state[r] *= dropMultiplier
			var factor float32
			if mask.state[r] > mask.threshold {
				factor = mask.scale
			}
			values[u*TileRows+r] *= factor
			if slope != nil {
				slope[u*TileRows+r] *= factor
			}
		}
	}
}
