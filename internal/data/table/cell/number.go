package cell

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// plainNumber is the fast path, for numbers as programs write them.
func plainNumber(text string) (number float64, form Form, ok bool) {
	start := 0
	if text != "" && (text[0] == '-' || text[0] == '+') {
		start = 1
	}
	whole := countDigits(text[start:])
	rest := text[start+whole:]
	fraction := 0
	if rest != "" && rest[0] == '.' {
		fraction = countDigits(rest[1:])
		rest = rest[1+fraction:]
		form = DecimalPoint
		if rest == "" && fraction == 3 && whole >= 1 && whole <= 3 && text[start] != '0' {
			form = EitherDot
		}
	}
	if whole+fraction == 0 || rest != "" && !isExponent(rest) {
		return 0, Plain, false
	}
	if rest == "" && whole+fraction < len(powersOfTen) {
		return shortDecimal(text, start, fraction), form, true
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, form, err == nil
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// shortDecimal reads up to 15 digits. They and the power of ten are exact in float64, so their
// quotient is rounded as ParseFloat's result is (Clinger 1990).
func shortDecimal(text string, start, fraction int) float64 {
	var digits int64
	for _, c := range []byte(text[start:]) {
		if c != '.' {
			digits = 10*digits + int64(c-'0')
		}
	}
	number := float64(digits) / powersOfTen[fraction]
	if text[0] == '-' {
		return -number
	}
	return number
}

func countDigits(text string) int {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

func allDigits(text string) bool { return countDigits(text) == len(text) }

func isExponent(text string) bool {
	if len(text) < 2 || text[0] != 'e' && text[0] != 'E' {
		return false
	}
	digits := text[1:]
	if digits[0] == '-' || digits[0] == '+' {
		digits = digits[1:]
	}
	return digits != "" && allDigits(digits)
}

// parseNumber reads numbers as people write them, trying both decimal marks.
func parseNumber(text string) (Value, bool) {
	text, negative, unit := stripSigns(text)
	exponent := ""
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		if text, exponent = text[:at], text[at:]; !isExponent(exponent) {
			return Value{}, false
		}
	}
	point, pointOK := readWithMark(text, exponent, ".", ",")
	comma, commaOK := readWithMark(text, exponent, ",", ".")
	value := Value{Kind: Number, Unit: unit, Number: point}
	switch {
	case !pointOK && !commaOK:
		return Value{}, false
	case !commaOK:
		value.Form = DecimalPoint
	case !pointOK:
		value.Form, value.Number = DecimalComma, comma
	case point < comma:
		value.Form = EitherDot
	case point > comma:
		value.Form = EitherComma
	}
	if unit == '%' {
		value.Number = Shift(value.Number, -2)
	}
	if negative {
		value.Number = -value.Number
	}
	return value, true
}

// Shift moves the decimal point to the right, so that 1.1% is exactly the number that 0.011 is.
func Shift(x float64, places int) float64 {
	if moved, err := strconv.ParseFloat(strconv.FormatFloat(x, 'f', -1, 64)+"e"+strconv.Itoa(places), 64); err == nil {
		return moved
	}
	return math.Copysign(math.MaxFloat64, x)
}

// stripSigns removes one sign (before, after or as brackets) and one unit, in either order.
func stripSigns(text string) (bare string, negative bool, unit rune) {
	text, unit = stripUnit(text)
	last := len(text) - 1
	switch {
	case last < 1:
	case text[0] == '(' && text[last] == ')':
		text, negative = text[1:last], true
	case text[0] == '-' || text[0] == '+':
		text, negative = text[1:], text[0] == '-'
	case text[last] == '-':
		text, negative = text[:last], true
	}
	if unit == 0 {
		text, unit = stripUnit(text)
	}
	return text, negative, unit
}

func stripUnit(text string) (bare string, unit rune) {
	if first, size := utf8.DecodeRuneInString(text); unicode.Is(unicode.Sc, first) {
		return strings.TrimSpace(text[size:]), first
	}
	if last, size := utf8.DecodeLastRuneInString(text); last == '%' || unicode.Is(unicode.Sc, last) {
		return strings.TrimSpace(text[:len(text)-size]), last
	}
	return text, 0
}

func readWithMark(text, exponent, decimal, thousands string) (float64, bool) {
	whole, fraction, _ := strings.Cut(text, decimal)
	if !allDigits(fraction) || whole == "" && fraction == "" {
		return 0, false
	}
	if first := countDigits(whole); first < len(whole) {
		mark := whole[first : first+1]
		if exponent != "" || mark != thousands && mark != " " && mark != "'" || !grouped(whole, mark) {
			return 0, false
		}
		whole = strings.ReplaceAll(whole, mark, "")
	}
	number, err := strconv.ParseFloat(whole+"."+fraction+exponent, 64)
	return number, err == nil
}

// grouped reports whether mark cuts whole into thousands, or into lakhs and crores (12,34,567).
func grouped(whole, mark string) bool {
	groups := strings.Split(whole, mark)
	middle := 3
	if mark == "," && len(groups[0]) <= 2 && len(groups[1]) == 2 {
		middle = 2
	}
	for i, group := range groups {
		var fits bool
		switch i {
		case 0:
			fits = group != "" && len(group) <= 3 && group[0] != '0'
		case len(groups) - 1:
			fits = len(group) == 3
		default:
			fits = len(group) == middle
		}
		if !fits || !allDigits(group) {
			return false
		}
	}
	return true
}
