package kernel

// tableRoutines are one instruction set's routines for embeddings. Unlike the others, they keep the
// units in the vector lanes, so widths are multiples of the set's step.
type tableRoutines struct {
	expand        func(table, codes, loadings []float32, entries, rank, width int)
	contract      func(byCodes, byLoadings, byTable, codes, loadings []float32, entries, rank, width int)
	locate        func(offsets []int32, shares, positions []float32, start, width, rows int)
	lookup        func(records, table []float32, offsets []int32, shares []float32, curves, levels, width, rows int)
	scatter       func(table, records []float32, offsets []int32, shares []float32, curves, levels, width, rows int)
	addTransposed func(out, in []float32, outStride, inStride, lines, length int)
}

// tables holds a network's embeddings multiplied out, one after another, for one Pass.
type tables struct {
	embeddings    []Embedding
	set           tableRoutines
	units, width  int // of the first layer, and padded
	firstPosition int // in a tile
	curves        int
	starts        []int // of each embedding, in values and slopes

	codes, loadings     [][]float32 // of each embedding
	byCodes, byLoadings []float32   // room for any one's derivatives
	values, slopes      []float32   // slopes is made by the first backward
	records             []float32   // the first layer's part from the tables, row by row

	// Where the rows of the last tile lie in each table.
	offsets []int32
	shares  []float32
}

func newTables(net Net, set *routines) *tables {
	t := &tables{
		embeddings: net.Embeddings, set: set.tables, units: net.Layers[0].Out, width: roundUp(net.Layers[0].Out, set.step),
		firstPosition: (net.Inputs - len(net.Embeddings)) * TileRows,
	}
	var size, mostCodes, mostRank int
	for _, e := range net.Embeddings {
		t.starts = append(t.starts, size)
		t.codes, t.loadings = append(t.codes, make([]float32, e.Entries*e.Rank)), append(t.loadings, Aligned(e.Rank*t.width))
		size, mostCodes, mostRank = size+e.Entries*t.width, max(mostCodes, e.Entries*e.Rank), max(mostRank, e.Rank)
		if e.Curve {
			t.curves++
			size += t.width // the last position gives the entry after it a share of zero
		}
	}
	t.byCodes, t.byLoadings = make([]float32, mostCodes), Aligned(mostRank*t.width)
	t.values, t.records = Aligned(size), Aligned(t.width*TileRows)
	t.offsets, t.shares = make([]int32, len(t.starts)*TileRows), Aligned(len(t.starts)*TileRows)
	return t
}

func (t *tables) load(weights []float32) {
	for i, e := range t.embeddings {
		e.WriteCodes(t.codes[i], weights)
		for r := range e.Rank {
			copy(t.loadings[i][r*t.width:], weights[e.Loadings+r*t.units:][:t.units])
		}
		t.set.expand(t.values[t.starts[i]:], t.codes[i], t.loadings[i], e.Entries, e.Rank, t.width)
	}
}

// add adds each row's entries to the first layer's columns, and then applies ReLU if asked.
func (t *tables) add(out, tile []float32, rows int, rectify bool) {
	for i, start := range t.starts {
		t.set.locate(t.offsets[i*TileRows:], column(t.shares, i), column(tile[t.firstPosition:], i), start, t.width, rows)
	}
	t.set.lookup(t.records, t.values, t.offsets, t.shares, t.curves, len(t.starts)-t.curves, t.width, rows)
	t.set.addTransposed(out, t.records, TileRows, t.width, rows, t.width)
	for u := 0; rectify && u < t.units; u++ {
		values := column(out, u)[:rows]
		for r, value := range values {
			values[r] = max(value, 0)
		}
	}
}

// backward adds the derivatives by the first layer's units to the entries that the last add used.
func (t *tables) backward(delta []float32, rows int) {
	if t.slopes == nil {
		t.slopes = Aligned(len(t.values))
	}
	clear(t.records[:rows*t.width])
	t.set.addTransposed(t.records, delta, t.width, TileRows, t.width, rows)
	t.set.scatter(t.slopes, t.records, t.offsets, t.shares, t.curves, len(t.starts)-t.curves, t.width, rows)
}

func (t *tables) takeGradient(gradient []float32) {
	for i, e := range t.embeddings {
		clear(t.byCodes[:e.Entries*e.Rank])
		t.set.contract(t.byCodes, t.byLoadings, t.slopes[t.starts[i]:], t.codes[i], t.loadings[i], e.Entries, e.Rank, t.width)
		e.writeGradient(gradient, t.byCodes)
		for r := range e.Rank {
			copy(gradient[e.Loadings+r*t.units:][:t.units], t.byLoadings[r*t.width:])
		}
	}
	clear(t.slopes)
}
