package main

import (
	"log"
	"slices"
	"strconv"
)

// A register is a variable, which allocate places in one of the processor's registers.
// The first line to mention it must set it.
type register struct {
	bank   bank
	number int
	life   span
}

type bank int

const (
	generalBank bank = iota
	vectorBank
)

// bankSizes leaves out R16 and up, among which are the linker's R16 and R17, the platform's R18,
// the assembler's R27, and R28, which holds the goroutine.
var bankSizes = [...]int{generalBank: 16, vectorBank: 32}

func general() *register { return &register{bank: generalBank} }
func vector() *register  { return &register{bank: vectorBank} }

func (r *register) String() string { return strconv.Itoa(r.number) }

// A span runs from one line of a routine to another, and includes both.
type span struct{ first, last int }

// allocate numbers the registers by linear scan. It never spills: a block that is too big fails.
func allocate(r *routine) {
	var owners [len(bankSizes)][]*register
	for b, size := range bankSizes {
		owners[b] = make([]*register, size)
	}
	for _, next := range lifetimes(r) {
		// A result may replace an operand that its instruction is the last to read.
		next.number = slices.IndexFunc(owners[next.bank], func(owner *register) bool {
			return owner == nil || owner.life.first < next.life.first && owner.life.last <= next.life.first
		})
		if next.number < 0 {
			log.Fatalf("%s runs out of registers at line %d", r.name, next.life.first)
		}
		owners[next.bank][next.number] = next
	}
}

// lifetimes sets each register's life, and returns them in order of first use.
func lifetimes(r *routine) (registers []*register) {
	seen := map[*register]bool{}
	for i, l := range r.lines {
		for _, used := range l.registers {
			if !seen[used] {
				seen[used], used.life.first = true, i
				registers = append(registers, used)
			}
			used.life.last = i
		}
	}
	// A value that enters a loop is needed again in the next round.
	for _, loop := range r.loops {
		for _, used := range registers {
			if used.life.first < loop.first && used.life.last >= loop.first {
				used.life.last = max(used.life.last, loop.last)
			}
		}
	}
	return registers
}
