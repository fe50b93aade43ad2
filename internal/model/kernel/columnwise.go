package kernel

import "math"

// An Op is arithmetic on whole columns, value by value. Formulas are run as a list of them.
type Op int

// The operations. Max and Min pass on a NaN in their first operand. Those from Sqrt on have no second.
const (
	Add Op = iota
	Sub
	Mul
	Div
	Max
	Min
	Sqrt
	Exp
	Log // of a positive, normal number
	opCount
)

// Unary reports whether the operation reads one column only.
func (op Op) Unary() bool { return op >= Sqrt }

// columnOps holds a routine for each Op. The result may be one of the operands.
type columnOps [opCount]func(result, a, b []float32)

// Apply sets result to a op b. Its length is a positive multiple of Lanes.
func (op Op) Apply(result, a, b []float32) {
	n := Padded(len(result))
	active.columnwise[op](result[:n], a[:n], b[:n])
}

// Routine is Apply without its checks: a and b must be as long as the result.
func (op Op) Routine() func(result, a, b []float32) { return active.columnwise[op] }

// Apply64 is Apply in float64, for any length.
func (op Op) Apply64(result, a, b []float64) { applyTwin(op, result, a, b) }

func columnTwins() (ops columnOps) {
	for op := range opCount {
		ops[op] = func(result, a, b []float32) { applyTwin(op, result, a, b) }
	}
	return ops
}

func applyTwin[T float32 | float64](op Op, result, a, b []T) {
	a, b = a[:len(result)], b[:len(result)]
	switch op {
	case Add:
		for i := range result {
			result[i] = a[i] + b[i]
		}
	case Sub:
		for i := range result {
			result[i] = a[i] - b[i]
		}
	case Mul:
		for i := range result {
			result[i] = a[i] * b[i]
		}
	case Div:
		for i := range result {
			result[i] = a[i] / b[i]
		}
	case Max:
		for i := range result {
			result[i] = max(a[i], b[i])
		}
	case Min:
		for i := range result {
			result[i] = min(a[i], b[i])
		}
	default:
		f := [...]func(float64) float64{math.Sqrt, math.Exp, math.Log}[op-Sqrt]
		for i := range result {
			result[i] = T(f(float64(a[i])))
		}
	}
}
