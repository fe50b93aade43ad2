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
	onHalf(count, func() { body(1) })
}

// half is the mask of the lanes that loads and stores may touch. It is nil for a whole vector.
var half reg.Register

// onHalf emits body for the half of a wide vector that a loop may have left. The other lanes load as zero.
func onHalf(left reg.Register, body func()) {
	if !wide {
		return
	}
	done := newLabel("whole")
	asm.TESTQ(left, left)
	asm.JE(done)
	bits := asm.GP32()
	half = asm.K()
	asm.MOVL(operand.U32(0xff), bits)
	asm.KMOVW(bits, half)
	body()
	half = nil
	place(done)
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
