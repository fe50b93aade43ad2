package cell

import "strings"

// Side says where a reading lay that is written as a limit.
type Side int8

// The sides of a limit. A plain number is Exact.
const (
	Exact Side = iota
	Below
	Above
)

var limitSigns = []struct {
	sign string
	side Side
}{
	{"<=", Below}, {"=<", Below}, {"<", Below}, {"≤", Below}, {"≦", Below}, {"⩽", Below},
	{">=", Above}, {"=>", Above}, {">", Above}, {"≥", Above}, {"≧", Above}, {"⩾", Above},
}

// Limit reads a cleaned text such as <0.5 or ≥ 100 as the Number that is its limit. Any other text is Exact.
func Limit(text string) (Value, Side) {
	ascii := foldDigits(text)
	for _, limit := range limitSigns {
		if rest, ok := strings.CutPrefix(ascii, limit.sign); ok {
			if value := Parse(rest); value.Kind == Number {
				value.Text = text
				return value, limit.side
			}
			break
		}
	}
	return Value{}, Exact
}
