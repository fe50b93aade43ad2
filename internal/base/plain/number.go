// Package plain writes numbers for people who are not statisticians.
package plain

import (
	"math"
	"strconv"
	"strings"
)

// Undefined stands for a number that is not finite.
const Undefined = "-"

// Number has four significant digits, or all those before the point: 37,423, 12.30 or 0.0004000.
// Only sizes that no one could read that way get an exponent.
func Number(x float64) string { return digits(x, 4) }

// Rough is rounded to two significant digits, for a number that is known no better.
func Rough(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 1, 64), 64)
	return digits(rounded, 2)
}

func digits(x float64, significant int) string {
	scientific := strconv.FormatFloat(x, 'e', significant-1, 64)
	_, exponent, _ := strings.Cut(scientific, "e")
	switch power, err := strconv.Atoi(exponent); {
	case err != nil:
		return Undefined
	case x == 0:
		return "0"
	case power < -6 || power >= 15:
		return scientific
	default:
		return Grouped(strconv.FormatFloat(x, 'f', max(significant-1-power, 0), 64))
	}
}

// Grouped puts commas between the thousands of a number that is written without an exponent.
func Grouped(number string) string {
	end := strings.IndexByte(number+".", '.')
	for at := end - 3; at > 0 && number[at-1] != '-'; at -= 3 {
		number = number[:at] + "," + number[at:]
	}
	return number
}

// Whole is a count.
func Whole(n int) string { return Grouped(strconv.Itoa(n)) }

// Count is a count with its noun, whose plural ends in s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Whole(n) + " " + noun
}

// Percent has one decimal, or more where that would round a rare thing away.
func Percent(share float64) string {
	switch {
	case math.IsNaN(share) || math.IsInf(share, 0):
		return Undefined
	case share > 0 && share < 0.001:
		return Rough(100*share) + "%"
	case share < 0 && share > -0.0005:
		share = 0
	}
	return strconv.FormatFloat(100*share, 'f', 1, 64) + "%"
}
