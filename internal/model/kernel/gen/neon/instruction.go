package main

import (
	"fmt"

	"github.com/warmchain/warmchain/internal/model/kernel/gen/recipe"
)

// An instruction takes vector registers in Arm's order: the result d, then n and m.
type instruction func(operands ...*register)

// native returns an instruction that Go's assembler knows. It lists the operands backwards.
func native(name, arrangement string) instruction {
	return func(r ...*register) {
		emit("%s V%v.%s, V%v.%s, V%v.%s", name, r[2], arrangement, r[1], arrangement, r[0], arrangement)
	}
}

// encoded returns an instruction that Go's assembler lacks, as a WORD with its mnemonic in Arm's
// syntax beside it. The register fields are the same throughout the vector instructions.
func encoded(opcode uint32, mnemonic string) instruction {
	shifts := [...]int{0, 5, 16}
	return func(registers ...*register) {
		current.lines = append(current.lines, line{registers, func() string {
			word, numbers := int(opcode), make([]any, len(registers))
			for i, r := range registers {
				word |= r.number << shifts[i]
				numbers[i] = r.number
			}
			return fmt.Sprintf("\tWORD $0x%08x // ", word) + fmt.Sprintf(mnemonic, numbers...)
		}})
	}
}

const (
	twoVectors   = " v%d.4s, v%d.4s"
	threeVectors = twoVectors + ", v%d.4s"
)

var (
	fmla       = native("VFMLA", "S4") // d += n·m
	fmls       = native("VFMLS", "S4") // d −= n·m
	fmlaDouble = native("VFMLA", "D2")
	subInteger = native("VSUB", "S4")
	cmtst      = native("VCMTST", "S4") // all ones where n and m share a bit
	and        = native("VAND", "B16")
	bit        = native("VBIT", "B16") // d = n where m is set
	zip1       = native("VZIP1", "S4")
	zip2       = native("VZIP2", "S4")

	fadd        = encoded(0x4e20d400, "fadd"+threeVectors)
	fsub        = encoded(0x4ea0d400, "fsub"+threeVectors)
	fmul        = encoded(0x6e20dc00, "fmul"+threeVectors)
	fdiv        = encoded(0x6e20fc00, "fdiv"+threeVectors)
	fmax        = encoded(0x4e20f400, "fmax"+threeVectors) // passes NaN on, as does fmin
	fmin        = encoded(0x4ea0f400, "fmin"+threeVectors)
	faddp       = encoded(0x6e20d400, "faddp"+threeVectors) // sums of adjacent lanes of n, then of m
	fcmeq       = encoded(0x4e20e400, "fcmeq"+threeVectors)
	cmgt        = encoded(0x4ea03400, "cmgt"+threeVectors)
	mulInteger  = encoded(0x4ea09c00, "mul"+threeVectors)
	fneg        = encoded(0x6ea0f800, "fneg"+twoVectors)
	fsqrt       = encoded(0x6ea1f800, "fsqrt"+twoVectors)
	scvtf       = encoded(0x4e21d800, "scvtf"+twoVectors)
	widenLow    = encoded(0x0e617800, "fcvtl v%d.2d, v%d.2s")
	widenHigh   = encoded(0x4e617800, "fcvtl2 v%d.2d, v%d.4s")
	faddpDouble = encoded(0x6e60d400, "faddp v%d.2d, v%d.2d, v%d.2d")

	// fromExponent is an arithmetic shift right, whose amount is encoded as 64 − shift.
	fromExponent = encoded(0x4f000400|(64-recipe.MantissaBits)<<16, fmt.Sprint("sshr", twoVectors, ", #", recipe.MantissaBits))
)

func toExponent(r ...*register) { emit("VSHL $%d, V%v.S4, V%v.S4", recipe.MantissaBits, r[1], r[0]) }

func move(r ...*register) { emit("VMOV V%v.B16, V%v.B16", r[1], r[0]) }

func setZero(r ...*register) { emit("VMOVI $0, V%v.B16", r[0]) }

// fmlaLane returns d += n·m[lane], which needs no broadcast of the weight.
func fmlaLane(lane int) instruction {
	index := [lanes]uint32{0, 1 << 21, 1 << 11, 1<<21 | 1<<11}[lane]
	return encoded(0x4f801000|index, fmt.Sprint("fmla", twoVectors, ", v%d.s[", lane, "]"))
}
