// Package formula lets a likelihood be written once, as arithmetic on columns. The same formula is
// differentiated, run on the kernel's vector routines or in float64, and translated to ONNX.
package formula

import "github.com/warmchain/warmchain/internal/model/kernel"

// An Expr stands for a column of numbers. It is immutable.
type Expr = *Node

// Node is what an Expr points to.
type Node struct {
	kind  kind
	op    kernel.Op
	a, b  Expr    // the operands; one with its own slopes has the value of a
	value float64 // of a constant
	index int     // of an input
	own   []slope
}

type kind int

const (
	operation kind = iota
	constant
	input
	ownSlopes
)

// slope is the derivative of an expression by one on which it depends.
type slope struct{ by, is Expr }

// Constant has the same value in every row.
func Constant(value float64) Expr { return &Node{kind: constant, value: value} }

// Inputs returns n of the columns that a formula is given, starting at the one numbered first.
func Inputs(first, n int) []Expr {
	inputs := make([]Expr, n)
	for i := range inputs {
		inputs[i] = &Node{kind: input, index: first + i}
	}
	return inputs
}

func (x Expr) is(value float64) bool { return x.kind == constant && x.value == value }

// apply leaves out the work that constants make needless. It never reorders, since formulas rely on their rounding.
func apply(op kernel.Op, a, b Expr) Expr {
	switch {
	case a.kind == constant && b.kind == constant:
		result := []float64{0}
		op.Apply64(result, []float64{a.value}, []float64{b.value})
		return Constant(result[0])
	case b.is(0) && (op == kernel.Add || op == kernel.Sub), b.is(1) && (op == kernel.Mul || op == kernel.Div):
		return a
	case a.is(0) && op == kernel.Add, a.is(1) && op == kernel.Mul:
		return b
	case op == kernel.Log && a.kind == operation && a.op == kernel.Exp:
		return a.a
	}
	return &Node{op: op, a: a, b: b}
}

// Add is x + y.
func (x Expr) Add(y Expr) Expr { return apply(kernel.Add, x, y) }

// Sub is x − y.
func (x Expr) Sub(y Expr) Expr { return apply(kernel.Sub, x, y) }

// Mul is x·y.
func (x Expr) Mul(y Expr) Expr { return apply(kernel.Mul, x, y) }

// Div is x/y.
func (x Expr) Div(y Expr) Expr { return apply(kernel.Div, x, y) }

// Plus is x + c.
func (x Expr) Plus(c float64) Expr { return x.Add(Constant(c)) }

// Times is c·x.
func (x Expr) Times(c float64) Expr { return x.Mul(Constant(c)) }

// Square is x².
func (x Expr) Square() Expr { return x.withSlope(x.Mul(x), x.Add(x)) }

// Sqrt is √x.
func (x Expr) Sqrt() Expr { return apply(kernel.Sqrt, x, x) }

// Exp is eˣ.
func (x Expr) Exp() Expr { return apply(kernel.Exp, x, x) }

// Log is ln x, for x above 0.
func (x Expr) Log() Expr { return apply(kernel.Log, x, x) }

// Max is the larger of x and y. Gradient takes it as a constant.
func (x Expr) Max(y Expr) Expr { return apply(kernel.Max, x, y) }

// Min is the smaller of x and y. Gradient takes it as a constant.
func (x Expr) Min(y Expr) Expr { return apply(kernel.Min, x, y) }

// withSlope returns value, a function of x whose derivative is known to be is.
func (x Expr) withSlope(value, is Expr) Expr {
	if value.kind == constant {
		return value
	}
	return &Node{kind: ownSlopes, a: value, own: []slope{{x, is}}}
}

// Translate works results out in another language, visiting each expression once.
// The second operand of a unary operation repeats the first.
func Translate[T any](results []Expr, inputs []T, number func(float64) T, apply func(op kernel.Op, a, b T) T) []T {
	done := map[Expr]T{}
	var visit func(x Expr) T
	visit = func(x Expr) T {
		value, known := done[x]
		switch {
		case known:
		case x.kind == input:
			value = inputs[x.index]
		case x.kind == constant:
			value = number(x.value)
		case x.kind == ownSlopes:
			value = visit(x.a)
		default:
			value = apply(x.op, visit(x.a), visit(x.b))
		}
		done[x] = value
		return value
	}
	values := make([]T, len(results))
	for i, x := range results {
		values[i] = visit(x)
	}
	return values
}
