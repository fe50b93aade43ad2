package kernel

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"unsafe"
)

func forEachKernel(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	for _, name := range Names() {
		t.Run(name, func(t *testing.T) {
			defer Use(name)()
			if Name() != name {
				t.Fatalf("the kernel is %s", Name())
			}
			test(t)
		})
	}
}

func TestAnUnknownNameChoosesTheFastest(t *testing.T) {
	if choose("") != supported[0] || choose("abacus") != supported[0] || choose("go") != &twin {
		t.Errorf("chose %s, %s and %s", choose("").name, choose("abacus").name, choose("go").name)
	}
}

func TestExpIsAccurateAndUnbiased(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		inputs := make([]float32, 200003)
		for i := range inputs {
			inputs[i] = -87 + 175*float32(i)/float32(len(inputs))
		}
		values := slices.Clone(inputs)
		ExpInPlace(values)
		var bias float64
		for i, x := range inputs {
			relative := float64(values[i])/math.Exp(float64(x)) - 1
			if math.IsNaN(relative) || math.Abs(relative) > 0x1p-23 {
				t.Fatalf("exp(%g) = %g is off by %g", x, values[i], relative)
			}
			bias += relative / float64(len(inputs))
		}
		if math.Abs(bias) > 2e-9 {
			t.Errorf("the mean relative error is %g", bias)
		}
	})
}

func TestExpAtTheExtremes(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		inf := float32(math.Inf(1))
		values := []float32{-inf, -1e30, -200, 0, 89, 1e30, inf, float32(math.NaN())}
		ExpInPlace(values)
		if !slices.Equal(values[:7], []float32{0, 0, 0, 1, inf, inf, inf}) || !math.IsNaN(float64(values[7])) {
			t.Errorf("got %v", values)
		}
		ExpInPlace(nil)
	})
}

func TestDotSumsInFloat64(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		for n := range 40 {
			values := slices.Repeat([]float32{1<<20 + 1}, n)
			if got, want := Dot(values, values), float64(n)*(1<<20+1)*(1<<20+1); got != want {
				t.Errorf("%d values: got %f, want %f", n, got, want)
			}
		}
	})
}

//go:noinline
func halve(x float32) float32 { return x / 2 }

func TestDenormalsAreFlushedUntilRestored(t *testing.T) {
	if len(vectorRoutines()) == 0 {
		t.Skip("this processor has no vector kernel")
	}
	const smallestNormal = 0x1p-126
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	mode := FlushDenormals()
	during := math.Float32bits(halve(smallestNormal))
	mode.Restore()
	if after := math.Float32bits(halve(smallestNormal)); during != 0 || after == 0 {
		t.Errorf("half the smallest normal number has bits %x when flushing, and %x afterwards", during, after)
	}
}

func TestDropoutMasksHaveTheRateAndAreUncorrelated(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		const units, rate = 2000, 0.2
		var p Pass
		p.SetDropout(rate, rand.NewPCG(1, 2))
		mask := slices.Repeat([]float32{1}, units*TileRows)
		active.drop(mask, nil, units, TileRows, &p.mask)
		// Standardised, so each mean below has a standard error of 1/√n.
		mapped(mask, func(m float32) float32 { return (m - 1) / float32(math.Sqrt(rate/(1-rate))) })
		limit := 4 * math.Sqrt(float64(len(mask)))
		if sum := Dot(mask, slices.Repeat([]float32{1}, len(mask))); math.Abs(sum) > limit {
			t.Errorf("the masks sum to %g, beyond %g", sum, limit)
		}
		for _, lag := range []int{1, Lanes, TileRows, 2 * TileRows, 16 * TileRows, 32 * TileRows} {
			if sum := Dot(mask[lag:], mask); math.Abs(sum) > limit {
				t.Errorf("products at lag %d sum to %g, beyond %g", lag, sum, limit)
			}
		}
	})
}

func TestAlignedStartsOnACacheLine(t *testing.T) {
	for n := 1; n < 100; n++ {
		if values := Aligned(n); len(values) != n || uintptr(unsafe.Pointer(&values[0]))%64 != 0 {
			t.Errorf("asked for %d values, got %d at %p", n, len(values), values)
		}
	}
}

func TestPeakIsAPositiveRate(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		if peak := PeakGFLOPS(2, 0); peak <= 0 || math.IsInf(peak, 0) || math.IsNaN(peak) {
			t.Errorf("the peak is %g", peak)
		}
	})
}

func TestTransposeHasAnySize(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		for lines := range 19 {
			for length := range 11 {
				in, got := make([]float32, lines*(length+1)), make([]float32, length*(lines+2))
				want := slices.Clone(got)
				for line := range lines {
					for i := range length {
						in[line*(length+1)+i], want[i*(lines+2)+line] = float32(1+100*line+i), float32(1+100*line+i)
					}
				}
				if Transpose(got, in, lines+2, length+1, lines, length); !slices.Equal(got, want) {
					t.Fatalf("%d lines of %d: got %v, want %v", lines, length, got, want)
				}
			}
		}
	})
}
