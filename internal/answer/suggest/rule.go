package suggest

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

const (
	mostRuleBytes, mostNesting = 1 << 16, 32
	// rounding is the share of a rule's terms by which decimals' errors can make it seem broken.
	rounding = 1e-12
)

// A sum is linear in the columns. Its last place is the constant.
type sum []float64

func (s sum) constant() float64 { return s[len(s)-1] }

func (s sum) isConstant() bool {
	return !slices.ContainsFunc(s[:len(s)-1], func(x float64) bool { return x != 0 })
}

// at also gives the size of its terms, by which to judge rounding.
func (s sum) at(values []float64) (value, size float64) {
	for i, slope := range s[:len(s)-1] {
		if slope != 0 { // a column that it does not name may have a gap
			value, size = value+slope*values[i], size+math.Abs(slope*values[i])
		}
	}
	return value + s.constant(), size + math.Abs(s.constant())
}

// A rule holds its sum at or below 0, or strictly below, or equal.
type rule struct {
	sum
	strict, equal bool
	text          string
}

// holds is false at a gap.
func (r rule) holds(values []float64) bool {
	switch value, size := r.at(values); {
	case r.equal:
		return math.Abs(value) <= rounding*size
	case r.strict:
		return value < -rounding*size
	default:
		return value <= rounding*size
	}
}

var (
	leadingNumber = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)
	leadingWord   = regexp.MustCompile(`^[\pL\pN_.]+`)
	relations     = []string{"<=", ">=", "==", "≤", "≥", "<", ">", "="}
)

// A parser reads this grammar, and keeps its first error.
//
//	rules = sum relation sum {relation sum};  sum = product {(+|−) product};  product = factor {(*|/) factor}
//	factor = number | name | "name" | (sum) | −factor
type parser struct {
	text, rest string
	names      []string
	depth      int
	err        error
}

// parseRules gives one rule for each relation, so that 300 <= a+b <= 500 has two.
func parseRules(text string, names []string) (rules []rule, err error) {
	if len(text) > mostRuleBytes {
		return nil, fault.Input("{where} %s is too long", cell.Quote(text))
	}
	p := &parser{text: text, rest: text, names: names}
	for left := p.sum(); p.err == nil && (rules == nil || strings.TrimSpace(p.rest) != ""); {
		relation := p.take(relations...)
		if relation == "" {
			p.expected("<=, >= or =")
		}
		right := p.sum()
		r := rule{sum: floats.SubTo(p.zero(), left, right), strict: relation == "<" || relation == ">", equal: strings.HasPrefix(relation, "="), text: text}
		if relation == "≥" || strings.HasPrefix(relation, ">") {
			floats.Scale(-1, r.sum)
		}
		if r.isConstant() {
			p.fail("has a comparison that depends on no column")
		}
		if slices.ContainsFunc(r.sum, func(x float64) bool { return !(math.Abs(x) < 1e100) }) {
			p.fail("has a number that is too large, or divides by 0")
		}
		rules, left = append(rules, r), right
	}
	return rules, p.err
}

func (p *parser) zero() sum { return make(sum, len(p.names)+1) }

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fault.Input("{where} %s "+format, append([]any{cell.Quote(p.text)}, args...)...)
	}
	p.rest = ""
}

func (p *parser) expected(what string) {
	place := "its end"
	if p.rest != "" {
		place = cell.Quote(p.rest)
	}
	p.fail("needs %s at %s: write a rule such as a+2*b<=500", what, place)
}

// take returns the first of some symbols with which the rest starts, or nothing.
func (p *parser) take(symbols ...string) string {
	p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace)
	for _, symbol := range symbols {
		if rest, found := strings.CutPrefix(p.rest, symbol); found {
			p.rest = rest
			return symbol
		}
	}
	return ""
}

func (p *parser) sum() sum {
	total := p.product()
	for {
		switch p.take("+", "-") {
		case "+":
			floats.Add(total, p.product())
		case "-":
			floats.Sub(total, p.product())
		default:
			return total
		}
	}
}

func (p *parser) product() sum {
	product := p.factor()
	for symbol := p.take("*", "/"); symbol != ""; symbol = p.take("*", "/") {
		switch other := p.factor(); {
		case other.isConstant() && symbol == "/":
			floats.Scale(1/other.constant(), product)
		case other.isConstant():
			floats.Scale(other.constant(), product)
		case product.isConstant() && symbol == "*":
			floats.ScaleTo(product, product.constant(), other)
		default:
			p.fail("is not linear: columns can be multiplied only by numbers, so write a ratio such as a/b<=0.5 as a<=0.5*b")
		}
	}
	return product
}

func (p *parser) factor() sum {
	if p.depth++; p.depth > mostNesting {
		p.fail("is nested too deeply")
	}
	defer func() { p.depth-- }()
	switch symbol := p.take("(", "-", "+", `"`, "`"); symbol {
	case "(":
		inner := p.sum()
		if p.take(")") == "" {
			p.expected(")")
		}
		return inner
	case "+":
		return p.factor()
	case "-":
		return floats.ScaleTo(p.zero(), -1, p.factor())
	case "":
		return p.bare()
	default:
		name, rest, closed := strings.Cut(p.rest, symbol)
		if p.rest = rest; !closed {
			p.expected(symbol)
		}
		return p.column(name)
	}
}

// bare takes the longest name that the rest starts with, so a name may hold spaces or signs. A number comes before a name that is no longer.
func (p *parser) bare() sum {
	number, name := leadingNumber.FindString(p.rest), ""
	for _, known := range p.names {
		if len(known) <= max(len(name), len(number)) || len(known) > len(p.rest) || !strings.EqualFold(known, p.rest[:len(known)]) {
			continue
		}
		if next, _ := utf8.DecodeRuneInString(p.rest[len(known):]); !leadingWord.MatchString(string(next)) {
			name = p.rest[:len(known)]
		}
	}
	if name == "" && number == "" {
		name = leadingWord.FindString(p.rest)
	}
	if name != "" {
		p.rest = p.rest[len(name):]
		return p.column(name)
	}
	if number == "" {
		p.expected("a column or a number")
	}
	s := p.zero()
	s[len(s)-1], _ = strconv.ParseFloat(number, 64) // one that overflows is refused with its rule
	p.rest = p.rest[len(number):]
	return s
}

func (p *parser) column(name string) sum {
	s := p.zero()
	if at := findName(p.names, name); at >= 0 {
		s[at] = 1
	} else {
		p.fail("names %s, which is none of the columns %s", cell.Quote(name), dataset.List(p.names, 20))
	}
	return s
}

// findName prefers exactly that name, and then ignores case and outer spaces. It gives −1 for none.
func findName(names []string, name string) int {
	if at := slices.Index(names, name); at >= 0 {
		return at
	}
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(cell.Clean(other), cell.Clean(name)) })
}
