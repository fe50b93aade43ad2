package main

import (
	"fmt"
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// A group is a number of vectors that go through each instruction together. Interleaving them
// hides the latency of long formulas.
type group int

// A value has an operand for each vector of a group, or one operand that they all share.
type value []operand.Op

func (v value) at(i int) operand.Op { return v[i%len(v)] }

var constants = map[uint32]operand.Mem{}

// pattern returns a vector in memory with these bits in every lane.
func pattern(bits uint32) value {
	if _, known := constants[bits]; !known {
		constants[bits] = asm.GLOBL(fmt.Sprintf("x%08x", bits), asm.RODATA|asm.NOPTR)
		for offset := 0; offset < vectorBytes; offset += 8 {
			asm.DATA(offset, operand.U64(uint64(bits)<<32|uint64(bits)))
		}
	}
	return value{constants[bits]}
}

func constant(x float32) value { return pattern(math.Float32bits(x)) }

// held returns a constant in a register, for the places that take no memory operand.
func held(x float32) value { return group(1).copy(constant(x)) }

func broadcast(m operand.Mem) value {
	r := asm.YMM()
	asm.VBROADCASTSS(m, r)
	return value{r}
}

func zero() value {
	r := asm.YMM()
	asm.VXORPS(r, r, r)
	return value{r}
}

func (g group) zeros() (v value) {
	for range g {
		v = append(v, zero()...)
	}
	return v
}

// from returns the group's consecutive vectors in memory.
func (g group) from(m operand.Mem) value {
	v := make(value, g)
	for i := range v {
		v[i] = m.Offset(i * vectorBytes)
	}
	return v
}

// each emits the instruction for every vector, with the operands in the assembler's order.
func (g group) each(instruction func(...operand.Op), operands ...value) {
	for i := range int(g) {
		ops := make([]operand.Op, len(operands))
		for j, v := range operands {
			ops[j] = v.at(i)
		}
		instruction(ops...)
	}
}

// into is each, with new registers as the last operand.
func (g group) into(instruction func(...operand.Op), operands ...value) value {
	result := make(value, g)
	for i := range result {
		result[i] = asm.YMM()
	}
	g.each(instruction, append(operands, result)...)
	return result
}

func (g group) copy(v value) value           { return g.into(asm.VMOVUPS, v) }
func (g group) load(m operand.Mem) value     { return g.copy(g.from(m)) }
func (g group) store(v value, m operand.Mem) { g.each(asm.VMOVUPS, v, g.from(m)) }

// In these, only b may be in memory.
func (g group) add(a, b value) value { return g.into(asm.VADDPS, b, a) }
func (g group) sub(a, b value) value { return g.into(asm.VSUBPS, b, a) }
func (g group) mul(a, b value) value { return g.into(asm.VMULPS, b, a) }
func (g group) div(a, b value) value { return g.into(asm.VDIVPS, b, a) }
func (g group) and(a, b value) value { return g.into(asm.VANDPS, b, a) }

func (g group) equal(a, b value) value { return g.into(asm.VCMPPS, value{operand.U8(0)}, b, a) }

// clamp keeps NaN, because these instructions return their first operand if either is one.
func (g group) clamp(x, low, high value) value {
	return g.into(asm.VMINPS, g.into(asm.VMAXPS, x, low), high)
}

// mulAdd overwrites a with a·b + c.
func (g group) mulAdd(a, b, c value) value {
	g.each(asm.VFMADD213PS, c, b, a)
	return a
}

// addProduct overwrites sum with sum + a·b.
func (g group) addProduct(sum, a, b value) value {
	g.each(asm.VFMADD231PS, b, a, sum)
	return sum
}

// polynomial returns Σ coefficients[k]·xᵏ by Horner's rule.
func (g group) polynomial(x value, coefficients ...float32) value {
	last := len(coefficients) - 1
	sum := g.copy(constant(coefficients[last]))
	for k := last - 1; k >= 0; k-- {
		g.mulAdd(sum, x, constant(coefficients[k]))
	}
	return sum
}

// fourOperands adapts the instructions that avo gives a fixed signature.
func fourOperands(instruction func(a, b, c, d operand.Op)) func(...operand.Op) {
	return func(ops ...operand.Op) { instruction(ops[0], ops[1], ops[2], ops[3]) }
}
