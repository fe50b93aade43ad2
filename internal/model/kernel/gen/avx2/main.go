// Command avx2 writes the kernel's AVX2 and FMA routines. The twin of each, in the kernel package,
// states what it must do.
package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/warmchain/warmchain/internal/model/kernel/gen/recipe"
)

const (
	lanes       = 8
	floatBytes  = 4
	vectorBytes = lanes * floatBytes
	columnBytes = recipe.TileRows * floatBytes
)

func main() {
	forward()
	backward()
	outer()
	fold()
	expand()
	contract()
	locate()
	lookup()
	scatter()
	addTransposed()
	activation("tanhAVX2", 4, tanh)
	activation("siluAVX2", 4, silu)
	activation("cubicAVX2", 3, cubic)
	drop()
	regression("gaussianAVX2", gaussianLoss)
	regression("studentAVX2", studentLoss)
	logSoftmax()
	categorical()
	columnwise()
	normalSums()
	expInPlace()
	dot()
	adam()
	gather()
	prefetch()
	spin()
	floatMode()
	asm.Generate()
}

// begin starts a routine. The kernel package declares it, with the true type of each *byte.
func begin(name, signature string) {
	asm.TEXT(name, asm.NOSPLIT, signature)
	labels = 0
}

func end() {
	asm.VZEROUPPER()
	asm.RET()
}

// base returns the address of a slice argument's first element.
func base(name string) operand.Mem {
	return operand.Mem{Base: asm.Load(asm.Param(name).Base(), asm.GP64())}
}

func length(name string) reg.Register { return asm.Load(asm.Param(name).Len(), asm.GP64()) }

// argument returns the value of an integer or pointer argument.
func argument(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }

// slot returns an argument's place on the stack, for when registers are short.
func slot(name string) operand.Mem {
	resolved, err := asm.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

func clone(m operand.Mem) operand.Mem {
	r := asm.GP64()
	asm.MOVQ(m.Base, r)
	return operand.Mem{Base: r}
}

// times returns a new register that holds factor × r.
func times(r operand.Op, factor int) reg.Register {
	product := asm.GP64()
	asm.IMUL3Q(operand.U32(factor), r, product)
	return product
}

func advance(bytes int, pointers ...operand.Mem) {
	for _, pointer := range pointers {
		asm.ADDQ(operand.I32(bytes), pointer.Base)
	}
}
