package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// labels counts the labels of the current routine.
var labels int

func newLabel(name string) operand.LabelRef {
	labels++
	return operand.LabelRef(fmt.Sprintf("%s%d", name, labels))
}

func place(label operand.LabelRef) { asm.Label(string(label)) }

// repeat emits a loop that runs body count times, at least once, and consumes count.
func repeat(name string, count reg.Register, body func()) {
	top := newLabel(name)
	place(top)
	body()
	asm.DECQ(count)
	asm.JNE(top)
}

// inBlocks emits loops that consume left in blocks of each size in turn, largest first.
// A size counts steps of step items.
func inBlocks(name string, left reg.Register, step int, sizes []int, body func(size int)) {
	for _, size := range sizes {
		top, done := newLabel(name), newLabel(name+"Done")
		asm.CMPQ(left, operand.U32(size*step))
		asm.JL(done)
		place(top)
		body(size)
		asm.SUBQ(operand.U32(size*step), left)
		asm.CMPQ(left, operand.U32(size*step))
		asm.JGE(top)
		place(done)
	}
}

// inGroups emits loops over count values, up to width vectors at a time, and advances the pointers.
func inGroups(count reg.Register, width int, body func(g group), pointers ...operand.Mem) {
	sizes := []int{width, 1}
	if width == 1 {
		sizes = sizes[:1]
	}
	inBlocks("group", count, lanes, sizes, func(size int) {
		body(group(size))
		advance(size*vectorBytes, pointers...)
	})
}

// either emits both branches of a test that the caller has just made.
func either(ifZero, otherwise func()) {
	other, done := newLabel("otherwise"), newLabel("joined")
	asm.JNE(other)
	ifZero()
	asm.JMP(done)
	place(other)
	otherwise()
	place(done)
}
