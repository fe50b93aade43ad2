package formula

import (
	"slices"

	"github.com/warmchain/warmchain/internal/model/kernel"
)

// A Program is a list of operations on numbered columns. It is immutable.
type Program struct {
	columns   int
	constants map[float64]int
	steps     []step
	results   []int
}

type step struct {
	op           kernel.Op
	result, a, b int
}

// Compile returns the program that works out results from so many inputs. It does no operation twice.
func Compile(inputs int, results ...Expr) *Program {
	p := &Program{columns: inputs, constants: map[float64]int{}}
	given := make([]int, inputs)
	for i := range given {
		given[i] = i
	}
	made := map[step]int{} // the result of step i is numbered −1 − i until it has a column
	p.results = Translate(results, given, p.constant, func(op kernel.Op, a, b int) int {
		s := step{op: op, a: a, b: b}
		if _, known := made[s]; !known {
			p.steps = append(p.steps, s)
			made[s] = -len(p.steps)
		}
		return made[s]
	})
	p.placeResults()
	return p
}

func (p *Program) constant(value float64) int {
	if _, known := p.constants[value]; !known {
		p.constants[value] = p.columns
		p.columns++
	}
	return p.constants[value]
}

// placeResults gives each step a column that is no longer read, so that a long formula stays in the cache.
func (p *Program) placeResults() {
	lastRead := map[int]int{}
	for i, s := range p.steps {
		lastRead[s.a], lastRead[s.b] = i, i
	}
	column := func(value int) int {
		if value < 0 {
			return p.steps[-1-value].result
		}
		return value
	}
	var free []int
	for i, s := range p.steps {
		for _, operand := range slices.Compact([]int{s.a, s.b}) {
			if operand < 0 && lastRead[operand] == i && !slices.Contains(p.results, operand) {
				free = append(free, column(operand))
			}
		}
		if len(free) == 0 {
			free = append(free, p.columns)
			p.columns++
		}
		p.steps[i] = step{s.op, free[len(free)-1], column(s.a), column(s.b)}
		free = free[:len(free)-1]
	}
	for i, result := range p.results {
		p.results[i] = column(result)
	}
}

// Operations is the number of passes over a column that a run makes.
func (p *Program) Operations() int { return len(p.steps) }

// A Machine holds the columns on which a program runs. Each goroutine needs its own.
type Machine[T float32 | float64] struct {
	program *Program
	rows    int
	lanes   int // a run covers a multiple of so many rows
	values  []T
	calls   []call[T]
}

// A call is a step with everything looked up, since an operation on a tile takes only some nanoseconds.
type call[T float32 | float64] struct {
	routine      func(result, a, b []T)
	result, a, b []T
}

// Fast returns a machine for up to so many rows, which runs on the kernel's vector routines.
func (p *Program) Fast(rows int) *Machine[float32] {
	rows = kernel.Padded(rows)
	return newMachine(p, rows, kernel.Lanes, kernel.Aligned(p.columns*rows), kernel.Op.Routine)
}

// Exact returns a machine for up to so many rows, which runs in float64.
func (p *Program) Exact(rows int) *Machine[float64] {
	return newMachine(p, rows, 1, make([]float64, p.columns*rows), func(op kernel.Op) func(result, a, b []float64) { return op.Apply64 })
}

func newMachine[T float32 | float64](p *Program, rows, lanes int, values []T, routine func(kernel.Op) func(result, a, b []T)) *Machine[T] {
	m := &Machine[T]{p, rows, lanes, values, make([]call[T], len(p.steps))}
	for value, column := range p.constants {
		m.Fill(column, value)
	}
	for i, s := range p.steps {
		m.calls[i] = call[T]{routine(s.op), m.Input(s.result), m.Input(s.a), m.Input(s.b)}
	}
	return m
}

// Input returns the column of an input, to be written. Run leaves it as it is.
func (m *Machine[T]) Input(i int) []T { return m.values[i*m.rows:][:m.rows:m.rows] }

// Fill gives an input the same value in every row.
func (m *Machine[T]) Fill(i int, value float64) {
	column := m.Input(i)
	column[0] = T(value)
	for done := 1; done < len(column); done *= 2 {
		copy(column[done:], column[:done])
	}
}

// Run works out the first rows rows, at least one.
func (m *Machine[T]) Run(rows int) {
	rows = (rows + m.lanes - 1) / m.lanes * m.lanes
	for i := range m.calls {
		c := &m.calls[i]
		c.routine(c.result[:rows], c.a, c.b)
	}
}

// Result returns the column of a result, to be read before the next Run.
func (m *Machine[T]) Result(i int) []T { return m.Input(m.program.results[i]) }
