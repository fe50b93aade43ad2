package formula

import (
	"slices"

	"github.com/warmchain/warmchain/internal/model/kernel"
)

// Gradient returns weight times the derivative of f by each of some inputs, by reverse accumulation.
// What is not needed for them is never run, since only the results are compiled.
func Gradient(f, weight Expr, by []Expr) []Expr {
	sums := map[Expr]Expr{f: weight}
	for _, x := range slices.Backward(dependencies(f)) {
		x.passBack(sums[x], func(operand, term Expr, op kernel.Op) {
			sum, begun := sums[operand]
			if !begun {
				sum = Constant(0)
			}
			sums[operand] = apply(op, sum, term)
		})
	}
	gradient := make([]Expr, len(by))
	for i, x := range by {
		if gradient[i] = sums[x]; gradient[i] == nil {
			gradient[i] = Constant(0)
		}
	}
	return gradient
}

// dependencies lists f and all that its derivative passes through, each after its operands.
func dependencies(f Expr) (order []Expr) {
	seen := map[Expr]bool{}
	var visit func(x Expr)
	visit = func(x Expr) {
		if !seen[x] {
			seen[x] = true
			x.passBack(Constant(1), func(operand, _ Expr, _ kernel.Op) { visit(operand) })
			order = append(order, x)
		}
	}
	visit(f)
	return order
}

// passBack takes d, the derivative by x, and gives each operand a term to add to its own or to subtract.
func (x Expr) passBack(d Expr, give func(operand, term Expr, op kernel.Op)) {
	for _, s := range x.own {
		give(s.by, d.Mul(s.is), kernel.Add)
	}
	if x.kind != operation {
		return
	}
	switch x.op {
	case kernel.Add, kernel.Sub:
		give(x.a, d, kernel.Add)
		give(x.b, d, x.op)
	case kernel.Mul:
		give(x.a, d.Mul(x.b), kernel.Add)
		give(x.b, d.Mul(x.a), kernel.Add)
	case kernel.Div:
		share := d.Div(x.b)
		give(x.a, share, kernel.Add)
		give(x.b, share.Mul(x), kernel.Sub)
	case kernel.Sqrt:
		give(x.a, d.Div(x.Add(x)), kernel.Add)
	case kernel.Exp:
		give(x.a, d.Mul(x), kernel.Add)
	case kernel.Log:
		give(x.a, d.Div(x.a), kernel.Add)
	default: // Max and Min count as constants
	}
}
