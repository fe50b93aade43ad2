package mlp

import (
	"fmt"
	"sync"

	"github.com/warmchain/warmchain/internal/kernel"
)

// Rows is a table in the network's units.
type Rows struct {
	// X holds the inputs, row by row.
	X []float32
	// Y holds each row's standardised target or class index. It may be nil if only heads are wanted.
	Y []float32
	// Weight multiplies each row's log likelihood. Nil means 1.
	Weight []float32
}

// Data is a copy of Rows in the kernel's layout. It is immutable, so goroutines can share it.
type Data struct {
	inputs, rows int
	totalWeight  float64
	tiles        []float32
	// records is a second copy for shuffled reading, made when the first Trainer asks.
	records func() *kernel.Records
}

// NewData copies rows, whose X is inputs wide.
func NewData(inputs int, rows Rows) *Data {
	n := len(rows.X) / inputs
	if len(rows.X) != n*inputs || (rows.Y != nil && len(rows.Y) != n) || (rows.Weight != nil && len(rows.Weight) != n) {
		panic(fmt.Sprintf("mlp: %d values in rows of %d do not match %d targets and %d weights",
			len(rows.X), inputs, len(rows.Y), len(rows.Weight)))
	}
	d := &Data{inputs: inputs, rows: n}
	d.tiles = kernel.Aligned(ceilDiv(n, kernel.TileRows) * kernel.TileSize(inputs))
	d.records = sync.OnceValue(func() *kernel.Records { return kernel.NewRecords(d.tiles, inputs, n) })
	for first := 0; first < n; first += kernel.TileRows {
		tile, count := d.tile(first)
		kernel.SetInputs(tile, rows.X[first*inputs:], inputs, count)
		if rows.Y != nil {
			copy(kernel.Targets(tile, inputs), rows.Y[first:])
		}
		weights := kernel.RowWeights(tile, inputs)[:count]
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
	size := kernel.TileSize(d.inputs)
	return d.tiles[first/kernel.TileRows*size:][:size], min(kernel.TileRows, d.rows-first)
}

// mustMatch stops a caller's mistake from becoming a wrong answer.
func mustMatch(what string, got, want int) {
	if got != want {
		panic(fmt.Sprintf("mlp: got %d %s, want %d", got, what, want))
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
