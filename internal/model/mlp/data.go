package mlp

import (
	"fmt"
	"sync"

	"github.com/warmchain/warmchain/internal/model/kernel"
)

// Table is rows as the kernel reads them.
type Table struct {
	// X holds the inputs, row by row.
	X []float32
	// Y holds the likelihood's target columns, row by row. It may be nil if only heads are wanted.
	Y []float32
	// Weight multiplies each row's log likelihood. Nil means 1.
	Weight []float32
}

// Data is a copy of Table in the kernel's layout. It is immutable, so goroutines can share it.
type Data struct {
	layout      kernel.Layout
	rows        int
	totalWeight float64
	tiles       []float32
	// gatherer gives a Trainer its own means of shuffled reading.
	gatherer func() gatherer
}

// NewData copies rows, whose X is inputs wide.
func NewData(inputs int, rows Table) *Data {
	n := len(rows.X) / inputs
	columns := len(rows.Y) / max(n, 1)
	if len(rows.X) != n*inputs || len(rows.Y) != n*columns || (rows.Weight != nil && len(rows.Weight) != n) {
		panic(fmt.Sprintf("mlp: %d values in rows of %d do not match %d targets and %d weights",
			len(rows.X), inputs, len(rows.Y), len(rows.Weight)))
	}
	layout := kernel.Layout{Inputs: inputs, Targets: max(columns, 1)}
	d := &Data{layout: layout, rows: n, tiles: kernel.Aligned(ceilDiv(n, kernel.TileRows) * layout.Size())}
	records := sync.OnceValue(func() *kernel.Records { return kernel.NewRecords(d.tiles, layout, n) })
	d.gatherer = func() gatherer { return kernel.NewGatherer(records()) }
	for first := 0; first < n; first += kernel.TileRows {
		tile, count := d.tile(first)
		kernel.SetInputs(tile, rows.X[first*inputs:], inputs, count)
		if columns > 0 {
			layout.SetTargets(tile, rows.Y[first*columns:], count)
		}
		weights := layout.Weights(tile)[:count]
		for r := range weights {
			weights[r] = 1
			if rows.Weight != nil {
				weights[r] = rows.Weight[first+r]
			}
			d.totalWeight += float64(weights[r])
		}
	}
	return d
}

// Len returns the number of rows.
func (d *Data) Len() int { return d.rows }

// tile returns the tile that starts at row first, and the number of rows in it.
func (d *Data) tile(first int) (tile []float32, rows int) {
	size := d.layout.Size()
	return d.tiles[first/kernel.TileRows*size:][:size], min(kernel.TileRows, d.rows-first)
}

// mustFit catches rows that were packed for another network or likelihood.
func (d *Data) mustFit(layout kernel.Layout) {
	mustMatch("inputs", d.layout.Inputs, layout.Inputs)
	if d.rows > 0 {
		mustMatch("target columns", d.layout.Targets, layout.Targets)
	}
}

// mustMatch stops a caller's mistake from becoming a wrong answer.
func mustMatch(what string, got, want int) {
	if got != want {
		panic(fmt.Sprintf("mlp: got %d %s, want %d", got, what, want))
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
