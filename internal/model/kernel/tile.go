package kernel

// Layout describes a tile of data. It has one column for each input, then the first column of
// the target, then the row's weight, and then the target's other columns.
// Rows that pad a tile must be finite and have weight zero.
type Layout struct{ Inputs, Targets int }

func (l Layout) columns() int { return l.Inputs + l.Targets + 1 }

// Size returns the number of values in a tile.
func (l Layout) Size() int { return l.columns() * TileRows }

// Target returns one column of the target.
func (l Layout) Target(tile []float32, i int) []float32 { return column(tile, l.Inputs+i+min(i, 1)) }

// SetTargets copies up to TileRows row-major rows into the tile's target columns.
func (l Layout) SetTargets(tile, y []float32, rows int) {
	for i := range l.Targets {
		values := l.Target(tile, i)[:rows]
		for r := range values {
			values[r] = y[r*l.Targets+i]
		}
	}
}

// Weights returns the column of row weights.
func (l Layout) Weights(tile []float32) []float32 { return column(tile, l.Inputs+1) }

// SetInputs copies up to TileRows row-major rows into the tile's input columns.
func SetInputs(tile, x []float32, inputs, rows int) {
	Transpose(tile, x, TileRows, inputs, rows, inputs)
}

func column(tile []float32, i int) []float32 { return tile[i*TileRows:][:TileRows] }

// Records holds data row by row, so that a shuffled row costs one or two cache lines to fetch.
// It is immutable.
type Records struct {
	values []float32 // the rows, then one row of zeros for padding
	width  int
	rows   int
}

// NewRecords copies the first rows rows out of consecutive tiles.
func NewRecords(tiles []float32, layout Layout, rows int) *Records {
	width := Padded(layout.columns())
	values := Aligned((rows + 1) * width)
	for r := range rows {
		tile := tiles[r/TileRows*layout.Size():]
		for i := range layout.columns() {
			values[r*width+i] = tile[i*TileRows+r%TileRows]
		}
	}
	return &Records{values: values, width: width, rows: rows}
}

// A Gatherer builds tiles from chosen records. Each goroutine needs its own.
type Gatherer struct {
	records *Records
	tile    []float32
	order   [TileRows]int32
}

// NewGatherer returns a Gatherer of records.
func NewGatherer(records *Records) *Gatherer {
	return &Gatherer{records: records, tile: Aligned(records.width * TileRows)}
}

// Tile returns a tile of the 1 to TileRows rows listed. It is valid until the next call.
func (g *Gatherer) Tile(rows []int32) []float32 {
	order := g.order[:Padded(len(rows))]
	padding := uint32(g.records.rows)
	for i, row := range rows {
		order[i] = int32(min(uint32(row), padding)) // assembly checks no bounds
	}
	for i := len(rows); i < len(order); i++ {
		order[i] = int32(padding)
	}
	active.gather(g.tile, g.records.values, order, g.records.width)
	return g.tile
}
