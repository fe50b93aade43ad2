// Command x86 writes the kernel's routines for AVX2 with FMA, or for AVX-512. The twin of each, in the
// kernel package, states what it must do.
package main

import (
	"flag"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/warmchain/warmchain/internal/model/kernel/gen/recipe"
)

const (
	floatBytes  = 4
	columnBytes = recipe.TileRows * floatBytes
)

// These describe the instruction set. Counts of values are multiples of 8, so a wide loop may end on half a vector.
var (
	wide               bool
	suffix             = "AVX2"
	lanes, vectorBytes = 8, 8 * floatBytes
)

func main() {
	flag.BoolVar(&wide, "avx512", false, "use vectors of 16 lanes")
	if flag.Parse(); wide {
		suffix, lanes, vectorBytes = "AVX512", 16, 16*floatBytes
	}
	forward()
	backward()
	outer()
	fold()
	expand()
	contract()
	locate()
	lookup()
	scatter()
	scatterBundles()
	activation("tanh", 4, tanh)
	activation("silu", 4, silu)
	activation("cubic", 3, cubic)
	drop()
	regression("gaussian", gaussianLoss)
	regression("student", studentLoss)
	logSoftmax()
	categorical()
	columnwise()
	normalSums()
	expInPlace()
	dot()
	adam()
	spin()
	if wide {
		bend()
		addProduct()
	} else { // these gain nothing from the width
		transpose("transpose", false)
		transpose("addTransposed", true)
		gather()
		prefetch()
		floatMode()
	}
	asm.Generate()
}

// begin starts a routine. The kernel package declares it, with the true type of each *byte.
func begin(name, signature string) {
	asm.TEXT(name+suffix, asm.NOSPLIT, signature)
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
