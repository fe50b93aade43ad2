package plain

import (
	"fmt"
	"math"
	"strconv"
)

// Exact has just the digits that read back as x. Years go without a comma.
func Exact(x float64) string {
	switch size := math.Abs(x); {
	case size >= 1e15 || size < 1e-6:
		return strconv.FormatFloat(x+0, 'g', -1, 64)
	case size >= 10_000:
		return Grouped(strconv.FormatFloat(x, 'f', -1, 64))
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// Value writes what may be a cell of a table as its user did: 65, and not 65.00. One with many digits is a Number.
func Value(x float64) string {
	const mostCharacters = 12
	if text := Exact(x); len(text) <= mostCharacters && !math.IsNaN(x) && !math.IsInf(x, 0) {
		return text
	}
	return Number(x)
}

// Lean says which way a prediction is off, given how far it lies above what was observed.
func Lean(excess float64, spell func(float64) string) string {
	switch {
	case excess > 0:
		return spell(excess) + " too high"
	case excess < 0:
		return spell(-excess) + " too low"
	}
	return spell(excess)
}

// RoundUp is the least multiple of a power of ten that is no less than x, as it would be read from its digits.
func RoundUp(x float64, power int) float64 {
	nearest := math.Round(x / math.Pow10(power))
	for _, steps := range []float64{nearest, nearest + 1} {
		if rounded, err := strconv.ParseFloat(fmt.Sprintf("%.0fe%d", steps, power), 64); err == nil && rounded >= x {
			return rounded + 0 // not −0
		}
	}
	return x
}

// Roundest is the number with the fewest digits that is at least low, and below high.
func Roundest(low, high float64) float64 {
	const digits = 17
	first := int(math.Ceil(math.Log10(max(math.Abs(low), math.Abs(high), 1e-290))))
	for power := first; power > first-digits; power-- {
		if x := RoundUp(low, power); x < high {
			return x
		}
	}
	return low
}
