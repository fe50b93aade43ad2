// Package recipe holds the numbers that every instruction set's generator uses.
package recipe

import "math"

// These are as in the kernel package.
const (
	TileRows       = 192
	DropMultiplier = 0x2c9277b5
	BendStride     = 48
	GateReach      = 3.0
)

const (
	// MantissaBits is the number of bits below a float32's exponent.
	MantissaBits = 23
	// Rounder rounds a small number added to it to an integer n, and leaves n + 127 in the low
	// bits. Shifted into the exponent, that is 2ⁿ.
	Rounder = 3<<(MantissaBits-1) + 127
	// Ln2High has so few bits that its product with an exponent is exact (Cody and Waite).
	Ln2High = 355.0 / 512
	// Ln2Low is the rest of ln 2.
	Ln2Low = math.Ln2 - Ln2High
)

// Coefficients of polynomials, from the constant term up.
var (
	// Exp is the Taylor series of eʳ. With |r| ≤ ln 2/2 it is off by under 1e-8, so a sum over
	// a million rows gathers no bias.
	Exp = []float32{1, 1, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040}
	// Artanh is the series of 2·artanh(s)/s in s².
	Artanh = []float32{2, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9}
	// Exp2 is the minimax fit to 2ᶠ on |f| ≤ ½ that is exact at 0; it is off by 1e-7.
	Exp2 = []float32{1, 0.693146978, 0.240222421, 0.0555073375, 0.00967151297, 0.00132647274}
)
