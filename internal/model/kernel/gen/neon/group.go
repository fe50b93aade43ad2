package main

import (
	"fmt"
	"math"
	"slices"
)

// A group is a number of vectors that go through each instruction together. Interleaving them
// hides the latency of long formulas.
type group int

// A value has a register for each vector of a group, or one register that they all share.
type value []*register

// each emits the instruction for every vector.
func (g group) each(op instruction, operands ...value) {
	for i := range int(g) {
		registers := make([]*register, len(operands))
		for j, v := range operands {
			registers[j] = v[i%len(v)]
		}
		op(registers...)
	}
}

func (g group) fresh() value {
	v := make(value, g)
	for i := range v {
		v[i] = vector()
	}
	return v
}

// into is each, with new registers for the result.
func (g group) into(op instruction, operands ...value) value {
	result := g.fresh()
	g.each(op, append([]value{result}, operands...)...)
	return result
}

func (g group) zeros() value         { return g.into(setZero) }
func (g group) add(a, b value) value { return g.into(fadd, a, b) }
func (g group) sub(a, b value) value { return g.into(fsub, a, b) }
func (g group) mul(a, b value) value { return g.into(fmul, a, b) }
func (g group) div(a, b value) value { return g.into(fdiv, a, b) }

func (g group) clamp(x, low, high value) value { return g.into(fmin, g.into(fmax, x, low), high) }

// addProduct overwrites sum with sum + a·b.
func (g group) addProduct(sum, a, b value) value {
	g.each(fmla, sum, a, b)
	return sum
}

// subProduct overwrites sum with sum − a·b.
func (g group) subProduct(sum, a, b value) value {
	g.each(fmls, sum, a, b)
	return sum
}

// pairReach is the largest offset at which one instruction can load or store two vectors.
const pairReach = 63 * vectorBytes

// load returns the group's consecutive vectors from memory.
func (g group) load(from address) value {
	v := g.fresh()
	transfer(v, from, "FLDPQ %[1]d(R%[2]v), (F%[3]v, F%[4]v)", "FMOVQ %[1]d(R%[2]v), F%[3]v")
	return v
}

func store(v value, to address) {
	transfer(v, to, "FSTPQ (F%[3]v, F%[4]v), %[1]d(R%[2]v)", "FMOVQ F%[3]v, %[1]d(R%[2]v)")
}

func transfer(v value, at address, pair, single string) {
	for len(v) > 0 {
		if len(v) > 1 && at.bytes <= pairReach {
			emit(pair, at.bytes, at.base, v[0], v[1])
			v, at = v[2:], at.offset(2*vectorBytes)
		} else {
			emit(single, at.bytes, at.base, v[0])
			v, at = v[1:], at.offset(vectorBytes)
		}
	}
}

// loadLanes fills the first 1, 2 or 4 lanes of a vector, and reads no further.
func loadLanes(from address, count int) value {
	r := vector()
	emit("%s %d(R%v), F%v", map[int]string{1: "FMOVS", 2: "FMOVD", 4: "FMOVQ"}[count], from.bytes, from.base, r)
	return value{r}
}

// broadcast returns one number from memory in every lane.
func broadcast(from address) value {
	r := vector()
	emit("VDUP V%v.S[0], V%v.S4", loadLanes(from, 1)[0], r)
	return value{r}
}

// The table holds a pair of vectors for each constant, so that one load can start two sums.
const constantBytes = 2 * vectorBytes

var constants []uint32

// useConstants must come before a routine's first constant, and outside its loops.
func useConstants() { current.constants = address{base: fetch("$constants<>(SB)")} }

// pattern returns new vectors with these bits in every lane. They are loaded rather than copied,
// because on some processors a copy takes a multiplier's turn.
func (g group) pattern(bits uint32) (v value) {
	if !slices.Contains(constants, bits) {
		constants = append(constants, bits)
	}
	at := current.constants.offset(slices.Index(constants, bits) * constantBytes)
	for left := g; left > 0; left -= 2 {
		v = append(v, min(left, 2).load(at)...)
	}
	return v
}

// filled returns x in every vector of the group, for a sum to start from.
func (g group) filled(x float32) value { return g.pattern(math.Float32bits(x)) }

// constant returns x in one vector, for a group to share.
func constant(x float32) value { return group(1).filled(x) }

func writeConstants() {
	output.WriteString("\n")
	for i, bits := range constants {
		for offset := 0; offset < constantBytes; offset += 8 {
			fmt.Fprintf(&output, "DATA constants<>+%d(SB)/8, $0x%08[2]x%08[2]x\n", i*constantBytes+offset, bits)
		}
	}
	fmt.Fprintf(&output, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", len(constants)*constantBytes)
}
