package mcmc

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// The ziggurat of Marsaglia and Tsang (2000) covers half the normal curve with layers of equal
// area. rand.NormFloat64 is one too, but pays for an interface call and a 128-bit generator on
// every value, which would be most of the samplers' own work.
const (
	zigguratLayers = 256
	zigguratTail   = 3.6541528853610088  // where the lowest layer ends and the tail begins
	zigguratArea   = 0.00492867323397466 // of each layer, under e^(−x²/2)
)

// zigguratEdges holds the layers' half-widths, from the bottom up.
var zigguratEdges = func() (edges [zigguratLayers + 1]float64) {
	edges[0], edges[1] = zigguratArea/unscaledNormal(zigguratTail), zigguratTail
	for i := 2; i < zigguratLayers; i++ {
		edges[i] = math.Sqrt(-2 * math.Log(zigguratArea/edges[i-1]+unscaledNormal(edges[i-1])))
	}
	return edges
}()

func unscaledNormal(x float64) float64 { return math.Exp(-x * x / 2) }

// drawNormal fills z with standard normal values and returns |z|².
func drawNormal(rng *rand.Rand, z []float64) (squares float64) {
	state := rng.Uint64()
	for i := range z {
		state += 0xa0761d6478bd642f // wyrand, by Wang Yi
		high, low := bits.Mul64(state, state^0xe7037ed1a0b428db)
		word := high ^ low
		layer := word % zigguratLayers
		x := float64(int64(word)>>11) * 0x1p-52 * zigguratEdges[layer]
		if math.Abs(x) >= zigguratEdges[layer+1] { // 1.5% of values
			x = normalAtEdge(rng, layer, x)
		}
		z[i] = x
		squares += x * x
	}
	return squares
}

// normalAtEdge deals with a value in the part of a layer that may lie above the curve.
func normalAtEdge(rng *rand.Rand, layer uint64, x float64) float64 {
	for layer == 0 {
		if beyond := rng.ExpFloat64() / zigguratTail; 2*rng.ExpFloat64() > beyond*beyond {
			return math.Copysign(zigguratTail+beyond, x)
		}
	}
	bottom, top := unscaledNormal(zigguratEdges[layer]), unscaledNormal(zigguratEdges[layer+1])
	if bottom+rng.Float64()*(top-bottom) < unscaledNormal(x) {
		return x
	}
	return rng.NormFloat64() // after a rejection, any fresh normal value will do
}
