package main

import "fmt"

func newLabel(name string) string {
	current.labels++
	return fmt.Sprint(name, current.labels)
}

func place(label string) {
	current.lines = append(current.lines, line{text: func() string { return "\n" + label + ":" }})
}

// loop emits body, and a branch back to its start that tests the flags it leaves.
func loop(name, branch string, body func()) {
	top, first := newLabel(name), len(current.lines)
	place(top)
	body()
	emit("%s %s", branch, top)
	current.loops = append(current.loops, span{first, len(current.lines) - 1})
}

// repeat emits a loop that runs body count times, at least once, and consumes count.
func repeat(name string, count *register, body func()) {
	loop(name, "BNE", func() {
		body()
		emit("SUBS $1, R%v", count)
	})
}

// whileAtLeast emits a loop that takes size from left in each round.
func whileAtLeast(name string, left *register, least, size int, body func()) {
	done := newLabel(name + "Done")
	emit("CMP $%d, R%v", least, left)
	emit("BLT %s", done)
	loop(name, "BGE", func() {
		body()
		emit("SUB $%d, R%v", size, left)
		emit("CMP $%d, R%v", least, left)
	})
	place(done)
}

// inBlocks emits loops that consume left in blocks of each size in turn, largest first.
func inBlocks(name string, left *register, sizes []int, body func(size int)) {
	for _, size := range sizes {
		whileAtLeast(name, left, size, size, func() { body(size) })
	}
}

// inGroups emits loops over count values, and advances the pointers. It takes widest vectors
// at a time and then pairs, since every count is a multiple of eight.
func inGroups(count *register, widest group, body func(g group), pointers ...address) {
	sizes := []int{int(widest) * lanes}
	if widest > 2 {
		sizes = append(sizes, 2*lanes)
	}
	inBlocks("group", count, sizes, func(size int) {
		body(group(size / lanes))
		advance(size*floatBytes, pointers...)
	})
}

// either emits both branches of a test of r.
func either(r *register, ifZero, otherwise func()) {
	other, done := newLabel("otherwise"), newLabel("joined")
	emit("CBNZ R%v, %s", r, other)
	ifZero()
	emit("B %s", done)
	place(other)
	otherwise()
	place(done)
}
