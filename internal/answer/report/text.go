package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/base/plain"
)

// Limits on users' text, in characters, and on the rows of a table.
const (
	tickRunes     = 16
	labelRunes    = 32
	nameRunes     = 80
	sentenceRunes = 600
	mostTableRows = 100
)

const undefined = "–"

// shorten cuts a long text, and replaces the control characters that SVG may not hold.
func shorten(text string, most int) string {
	var runes []rune
	for _, r := range text {
		if len(runes) == most {
			runes[most-1] = '…'
			break
		}
		if unicode.IsControl(r) {
			r = ' '
		}
		runes = append(runes, r)
	}
	return string(runes)
}

// sentences bounds a list of messages, which may quote users' text.
func sentences(texts []string) []string {
	const most = 30
	shown := mapped(first(texts, most), func(text string) string { return shorten(text, sentenceRunes) })
	if len(texts) > most {
		shown = append(shown, fmt.Sprintf("… and %d more.", len(texts)-most))
	}
	return shown
}

// firstOf says that a table was cut, or nothing if it was not.
func firstOf(n int, nouns string) string {
	if n <= mostTableRows {
		return ""
	}
	return fmt.Sprintf(" These are the first %d of %s %s.", mostTableRows, whole(n), nouns)
}

func whole(n int) string { return plain.Whole(n) }

func count(n int, noun string) string { return plain.Count(n, noun) }

func withMinus(number string) string { return strings.Replace(number, "-", "−", 1) }

func formatted(format string, x float64) string {
	if !chart.Drawable(x) {
		return undefined
	}
	return withMinus(fmt.Sprintf(format, x))
}

func number(x float64) string {
	if !chart.Drawable(x) {
		return undefined
	}
	return withMinus(plain.Number(x))
}

// exact and asWritten are for numbers that a table or a user may have written.
func exact(x float64) string     { return withMinus(plain.Exact(x)) }
func asWritten(x float64) string { return withMinus(plain.Value(x)) }

func allWhole(values []float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return x != math.Trunc(x) })
}

func percent(share float64) string {
	if !chart.Drawable(share) {
		return undefined
	}
	return withMinus(plain.Percent(share))
}

func optional(format string, x *float64) string {
	if x == nil {
		return undefined
	}
	return formatted(format, *x)
}

func duration(seconds float64) string {
	switch {
	case seconds >= 7200:
		return formatted("%.1f h", seconds/3600)
	case seconds >= 600:
		return formatted("%.0f min", seconds/60)
	case seconds >= 10:
		return formatted("%.1f s", seconds)
	case seconds < 0.1:
		return formatted("%.1f ms", 1000*seconds)
	}
	return formatted("%.2f s", seconds)
}

func chainName(index int) string { return "chain " + strconv.Itoa(index) }
