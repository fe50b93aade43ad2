package dataset

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/data/table"
)

// readNumbers reads and splits rows × 20 numbers, streamed so that the input itself takes no memory.
func readNumbers(tb testing.TB, rows int) *Dataset {
	const block = 1000
	header, body, _ := strings.Cut(csvOf("a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,y", block, func(i int) string {
		fields := make([]string, 20)
		for j := range fields {
			fields[j] = fmt.Sprintf("%.6f", noise(i, j))
		}
		return strings.Join(fields, ",")
	}), "\n")
	inputs := []io.Reader{strings.NewReader(header + "\n")}
	for range rows / block {
		inputs = append(inputs, strings.NewReader(body))
	}
	reader, err := table.NewReader("numbers", io.MultiReader(inputs...), table.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	f, err := Read(context.Background(), reader, nil, Options{Target: "y"})
	if err != nil {
		tb.Fatal(err)
	}
	d, err := f.Split(usual)
	if err != nil {
		tb.Fatal(err)
	}
	return d
}

// Even if nothing were ever collected, a million rows would fit in 320 MB.
func TestAllocationPerRow(t *testing.T) {
	allocated := func(rows int) float64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		readNumbers(t, rows)
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	if perRow := (allocated(130_000) - allocated(65_000)) / 65_000; perRow > 320 {
		t.Errorf("%.0f bytes for each row of 20 numbers", perRow)
	}
}

func BenchmarkRead(b *testing.B) {
	for _, rows := range []int{250_000, 500_000, 1_000_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				readNumbers(b, rows)
			}
		})
	}
}
