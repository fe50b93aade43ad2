package kernel

import "math"

// An Embedding is a table whose entries add to the first layer's units. An input column holds each
// row's position in it, so it costs the same however many entries it has. The table has low rank:
// each entry is a short code times the loadings, which all entries share.
type Embedding struct {
	Entries, Rank int
	// Curve joins the entries by straight lines, so a position may lie between two (the piecewise-linear
	// embedding of Gorishniy, Rubachev and Babenko 2022). Its parameters are then the steps from code to code.
	Curve bool
	// Codes is the offset of the codes or steps, each Rank long. Loadings is that of a Rank × units matrix.
	Codes, Loadings, End int
}

// gain gives a code the length 1 when the parameters are standard normal, and √2 at the ends of a curve.
func (e Embedding) gain() float32 {
	if e.Curve {
		return float32(2 / math.Sqrt(float64(e.Rank*(e.Entries-1))))
	}
	return float32(1 / math.Sqrt(float64(e.Rank)))
}

// WriteCodes fills codes, which is Entries × Rank, from a network's weights.
// A curve is zero at its middle entry, and walks outwards from there.
func (e Embedding) WriteCodes(codes, weights []float32) {
	own, gain, rank := weights[e.Codes:e.Loadings], e.gain(), e.Rank
	if !e.Curve {
		for i, value := range own {
			codes[i] = gain * value
		}
		return
	}
	middle := e.Entries / 2 * rank
	for r := range rank {
		var up, down float32
		codes[middle+r] = 0
		for i := middle + r; i < len(own); i += rank {
			up += gain * own[i]
			codes[i+rank] = up
		}
		for i := middle + r - rank; i >= 0; i -= rank {
			down += gain * own[i]
			codes[i] = down
		}
	}
}

// writeGradient is the chain rule through WriteCodes.
func (e Embedding) writeGradient(gradient, byCodes []float32) {
	own, gain, rank := gradient[e.Codes:e.Loadings], e.gain(), e.Rank
	if !e.Curve {
		for i := range own {
			own[i] = gain * byCodes[i]
		}
		return
	}
	middle := e.Entries / 2 * rank
	for r := range rank {
		var above, below float32
		for i := len(own) - rank + r; i >= middle; i -= rank {
			above += byCodes[i+rank]
			own[i] = gain * above
		}
		for i := r; i < middle; i += rank {
			below += byCodes[i]
			own[i] = gain * below
		}
	}
}
