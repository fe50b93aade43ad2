package main

import (
	"fmt"
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A group is a number of vectors that go through each instruction together. Interleaving them
// hides the latency of long formulas.
type group int

// A value has an operand for each vector of a group, or one operand that they all share.
type value []operand.Op

func (v value) at(i int) operand.Op { return v[i%len(v)] }

func vector() reg.VecVirtual {
	if wide {
		return asm.ZMM()
	}
	return asm.YMM()
}

var constants = map[uint32]operand.Mem{}

// pattern returns a vector with these bits in every lane. A narrow one stays in memory, because registers are few.
// A wide one is broadcast, because the linker would not align it.
func pattern(bits uint32) value {
	if _, known := constants[bits]; !known {
		constants[bits] = asm.GLOBL(fmt.Sprintf("x%08x", bits), asm.RODATA|asm.NOPTR)
		for offset := 0; offset == 0 || !wide && offset < vectorBytes; offset += 8 {
			asm.DATA(offset, operand.U64(uint64(bits)<<32|uint64(bits)))
		}
	}
	if wide {
		return broadcast(constants[bits])
	}
	return value{constants[bits]}
}

func constant(x float32) value { return pattern(math.Float32bits(x)) }

// held returns a constant in a register, for the places that take no memory operand.
func held(x float32) value {
	if wide {
		return constant(x)
	}
	return group(1).copy(constant(x))
}

func broadcast(m operand.Mem) value {
	r := vector()
	asm.VBROADCASTSS(m, r)
	return value{r}
}

func zero() value {
	r := vector()
	asm.VXORPS(r, r, r)
	return value{r}
}

func (g group) zeros() (v value) {
	for range g {
		v = append(v, zero()...)
	}
	return v
}

// from returns the group's consecutive vectors in memory, to be read.
func (g group) from(m operand.Mem) value {
	if half != nil {
		return g.into(threeOperands(asm.VMOVUPS_Z), g.addresses(m), value{half})
	}
	return g.addresses(m)
}

func (g group) addresses(m operand.Mem) value {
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
		result[i] = vector()
	}
	g.each(instruction, append(operands, result)...)
	return result
}

func (g group) copy(v value) value { return g.into(asm.VMOVUPS, v) }

func (g group) load(m operand.Mem) value {
	if half != nil {
		return g.from(m)
	}
	return g.copy(g.from(m))
}

func (g group) store(v value, m operand.Mem) {
	if half != nil {
		g.each(asm.VMOVUPS, v, value{half}, g.addresses(m))
		return
	}
	g.each(asm.VMOVUPS, v, g.addresses(m))
}

// In these, only b may be in memory.
func (g group) add(a, b value) value { return g.into(asm.VADDPS, b, a) }
func (g group) sub(a, b value) value { return g.into(asm.VSUBPS, b, a) }
func (g group) mul(a, b value) value { return g.into(asm.VMULPS, b, a) }
func (g group) div(a, b value) value { return g.into(asm.VDIVPS, b, a) }
func (g group) and(a, b value) value { return g.into(asm.VANDPS, b, a) }

// compare returns a condition for only and replace: a mask register, or a narrow vector of all ones or zeros in each lane.
func (g group) compare(instruction func(...operand.Op), operands ...value) value {
	if !wide {
		return g.into(instruction, operands...)
	}
	masks := make(value, g)
	for i := range masks {
		masks[i] = asm.K()
	}
	g.each(instruction, append(operands, masks)...)
	return masks
}

func (g group) equal(a, b value) value { return g.compare(asm.VCMPPS, value{operand.U8(0)}, b, a) }

// above compares integers.
func (g group) above(a, b value) value { return g.compare(asm.VPCMPGTD, b, a) }

// only returns v where the condition holds, and zero elsewhere.
func (g group) only(v, condition value) value {
	if wide {
		return g.into(threeOperands(asm.VMOVUPS_Z), v, condition)
	}
	return g.and(condition, v)
}

// replace overwrites v where the condition holds.
func (g group) replace(v, by, condition value) {
	if wide {
		g.each(asm.VBLENDMPS, by, v, condition, v)
		return
	}
	g.each(fourOperands(asm.VBLENDVPS), condition, by, v, v)
}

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

func threeOperands(instruction func(a, b, c operand.Op)) func(...operand.Op) {
	return func(ops ...operand.Op) { instruction(ops[0], ops[1], ops[2]) }
}

// narrowed returns the sum of a vector's parts of eight lanes, which add treats as float32 or as float64.
func narrowed(v operand.Op, add func(...operand.Op)) reg.VecVirtual {
	whole, _ := v.(reg.VecVirtual)
	if !wide {
		return whole
	}
	sum := asm.YMM()
	asm.VEXTRACTF64X4(operand.U8(1), whole, sum)
	add(whole.AsY(), sum, sum)
	return sum
}
