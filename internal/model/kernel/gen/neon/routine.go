package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"log"
)

// A line is an instruction or a label. It can be printed once its registers have numbers.
type line struct {
	registers []*register
	text      func() string
}

// A routine is a function being written.
type routine struct {
	name       string
	offsets    map[string]int // of the arguments, and of the result as "ret"
	frameBytes int
	lines      []line
	loops      []span // inner loops come before those around them
	labels     int
	constants  address // of their table; set by useConstants
}

var current routine

// begin starts a routine. The kernel package declares it, with the true type of each *byte,
// and go vet checks the offsets against that declaration.
func begin(name, signature string) {
	parsed, err := parser.ParseExpr(signature)
	function, ok := parsed.(*ast.FuncType)
	if !ok {
		log.Fatalf("%s: bad signature: %v", name, err)
	}
	current = routine{name: name, offsets: map[string]int{}}
	for _, field := range function.Params.List {
		for _, parameter := range field.Names {
			current.reserve(parameter.Name, field.Type)
		}
	}
	if function.Results != nil {
		current.reserve("ret", function.Results.List[0].Type)
	}
}

func (r *routine) reserve(name string, kind ast.Expr) {
	size := 8
	if _, slice := kind.(*ast.ArrayType); slice {
		size = 24
	} else if types.ExprString(kind) == "bool" { // always last, so nothing needs aligning
		size = 1
	}
	r.offsets[name] = r.frameBytes
	r.frameBytes += size
}

// end gives the registers their numbers and prints the routine.
func end() {
	emit("RET")
	allocate(&current)
	fmt.Fprintf(&output, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", current.name, current.frameBytes)
	for _, l := range current.lines {
		fmt.Fprintln(&output, l.text())
	}
}

// emit adds an instruction in Go's syntax. A register prints as its bare number, as in "R%v".
func emit(format string, operands ...any) {
	var registers []*register
	for _, operand := range operands {
		if r, ok := operand.(*register); ok {
			registers = append(registers, r)
		}
	}
	current.lines = append(current.lines, line{registers, func() string { return "\t" + fmt.Sprintf(format, operands...) }})
}

// slot names the place on the stack of an argument, or of a part of it.
func slot(name, part string, offset int) string {
	start, known := current.offsets[name]
	if !known {
		log.Fatalf("%s has no argument %s", current.name, name)
	}
	return fmt.Sprintf("%s%s+%d(FP)", name, part, start+offset)
}

// fetch returns a new general register that holds the operand.
func fetch(operand string) *register {
	r := general()
	emit("MOVD %s, R%v", operand, r)
	return r
}

// argument returns the value of an integer or pointer argument.
func argument(name string) *register { return fetch(slot(name, "", 0)) }

func length(name string) *register { return fetch(slot(name, "_len", 8)) }

// An address is a pointer in a register, plus a fixed number of bytes.
type address struct {
	base  *register
	bytes int
}

// base returns the address of a slice argument's first element.
func base(name string) address { return address{base: fetch(slot(name, "_base", 0))} }

func (a address) offset(bytes int) address { return address{a.base, a.bytes + bytes} }

// clone returns the same address in a new register.
func (a address) clone() address {
	r := general()
	emit("MOVD R%v, R%v", a.base, r)
	return address{r, a.bytes}
}

// plus returns, in a new register, the address that lies bytes further on.
func (a address) plus(bytes *register) address {
	r := general()
	emit("ADD R%v, R%v, R%v", bytes, a.base, r)
	return address{r, a.bytes}
}

// skip moves the address on by a number of bytes known only at run time.
func (a address) skip(bytes *register) { emit("ADD R%v, R%v", bytes, a.base) }

func advance(bytes int, pointers ...address) {
	for _, pointer := range pointers {
		emit("ADD $%d, R%v", bytes, pointer.base)
	}
}

// times returns a new register that holds a × b.
func times(a, b *register) *register {
	r := general()
	emit("MUL R%v, R%v, R%v", a, b, r)
	return r
}

func number(n int) *register { return fetch(fmt.Sprint("$", n)) }
