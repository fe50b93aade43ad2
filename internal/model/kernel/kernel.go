// Package kernel runs a network forwards and backwards over tiles of rows, in float32.
//
// The driver (pass.go) is plain Go. It calls a small set of routines, which exist once in Go
// (twin*.go) and once for each instruction set. docs/internals/kernel.md explains the design.
package kernel

import "os"

//go:generate go run -C gen ./x86 -out ../avx2_amd64.s
//go:generate go run -C gen ./x86 -avx512 -out ../avx512_amd64.s
//go:generate go run -C gen ./neon -out ../neon_arm64.s

const (
	// TileRows is the number of rows in a tile. A tile stores each column (an input or a unit)
	// as TileRows adjacent values, so rows lie in the vector lanes.
	TileRows = 192
	// Lanes is the multiple to which the driver rounds every count of rows or values.
	Lanes = 8
	// BatchMultiple is the multiple of rows that keeps the matrix products' widest blocks full.
	BatchMultiple = 3 * Lanes
)

// routines is one instruction set's version of the kernel. The twins document the contracts.
// Counts of rows, and the lengths of flat vectors, are positive multiples of Lanes.
type routines struct {
	name string
	// step is the multiple to which rows are rounded for forward and backward, and the widths of tables.
	step int
	// sumLanes is the number of partial sums that outer keeps for each parameter.
	sumLanes int

	forward  func(out, in, params []float32, inputs, units, rows int, relu bool)
	backward func(out, delta, weights, slope []float32, inputs, units, rows int)
	outer    func(sums, delta, in []float32, inputs, units, rows int)
	fold     func(gradient, sums []float32)

	tables tableRoutines

	tanh  func(values, slope []float32, units, rows int)
	silu  func(values, slope []float32, units, rows int)
	cubic func(values, slope []float32, units, rows int)
	drop  func(values, slope []float32, units, rows int, mask *dropMask)

	gaussian    func(logp, heads, targets []float32, rows int, shape *ScaleShape)
	student     func(logp, heads, targets []float32, rows int, shape *ScaleShape)
	logSoftmax  func(heads []float32, classes, rows int)
	categorical func(logp, heads, targets []float32, classes, rows int)

	columnwise columnOps
	normalSums func(frame, means, precisions, weights []float32)

	exp    func(values []float32)
	dot    func(a, b []float32) float64
	adam   func(weights, mean, square, gradient []float32, step *AdamStep)
	gather func(tile, records []float32, order []int32, width int)

	// prefetch hints that values, of any length, will soon be read. It may do nothing.
	prefetch func(values []float32)
	// spin runs independent chains of multiply-adds, spinFLOPs operations in each round.
	spin      func(rounds int)
	spinFLOPs float64
}

var (
	// supported lists the sets that this processor can run, fastest first.
	supported = append(vectorRoutines(), &twin)
	active    = choose(os.Getenv("WARMCHAIN_KERNEL"))
)

// choose returns the named set, or the fastest if this processor has none of that name.
func choose(name string) *routines {
	for _, set := range supported {
		if set.name == name {
			return set
		}
	}
	return supported[0]
}

// Name returns the kernel in use, one of Names. WARMCHAIN_KERNEL picks another than the fastest.
func Name() string { return active.name }

// Names lists the kernels that this processor can run, fastest first.
func Names() []string {
	names := make([]string, len(supported))
	for i, set := range supported {
		names[i] = set.name
	}
	return names
}

// Use switches to one of Names until restore is called. It lets tests and benchmarks force each kernel.
// A switch must not overlap any other call into this package.
func Use(name string) (restore func()) {
	if name == active.name {
		return func() {}
	}
	previous := active
	active = choose(name)
	return func() { active = previous }
}

// Padded rounds n up to a multiple of Lanes.
func Padded(n int) int { return roundUp(n, Lanes) }

// widestStep is the largest step of any set.
const widestStep = 16

func roundUp(n, powerOfTwo int) int { return (n + powerOfTwo - 1) &^ (powerOfTwo - 1) }
