package kernel

// tableRoutines are one instruction set's routines for embeddings. Unlike the others, they keep the
// units in the vector lanes, so widths are multiples of the set's step.
type tableRoutines struct {
	expand        func(table, codes, loadings []float32, entries, rank, width int)
	contract      func(byCodes, byLoadings, byTable, codes, loadings []float32, entries, rank, width int)
	locate        func(offsets []int32, shares, positions []float32, start, width, rows int)
	lookup        func(records, table []float32, offsets []int32, shares []float32, curves, levels, width, rows int)
	scatter       func(table, records []float32, offsets []int32, shares []float32, curves, levels, width, rows int)
	transpose     func(out, in []float32, outStride, inStride, lines, length int)
	addTransposed func(out, in []float32, outStride, inStride, lines, length int)

	scatterBundles func(table, records, shares []float32, bundles []bundle, width int)

	// These two have the rows in the lanes, in multiples of the step. A set has them only if they beat lookup.
	bend       func(codes, shares, positions, knots []float32, rank, rows int)
	addProduct func(out, in, weights []float32, units, depth, rows int)
}

// tables holds a network's embeddings multiplied out, one after another, for one Pass.
type tables struct {
	embeddings    []Embedding
	set           tableRoutines
	units, width  int // of the first layer, and padded
	firstPosition int // in a tile
	curves        int
	step          int
	bends         *bends // nil if the curves are looked up
	firstLookup   int    // the first embedding that is
	starts        []int  // of each embedding, in values and slopes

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
		step: set.step, firstPosition: (net.Inputs - len(net.Embeddings)) * TileRows,
	}
	var size, mostCodes, mostRank int
	for _, e := range net.Embeddings {
		t.starts = append(t.starts, size)
		t.codes, t.loadings = append(t.codes, make([]float32, e.Entries*e.Rank)), append(t.loadings, Aligned(e.Rank*t.width))
		size, mostCodes, mostRank = size+e.Entries*t.width, max(mostCodes, e.Entries*e.Rank), max(mostRank, e.Rank)
		if e.Curve {
			t.curves++
		}
		size += t.width // the last position gives the entry after it a share of zero
	}
	if t.bends = newBends(t.embeddings[:t.curves], t.units, t.set); t.bends != nil {
		t.firstLookup = t.curves
	}
	t.byCodes, t.byLoadings = make([]float32, mostCodes), Aligned(mostRank*t.width)
	t.values, t.records = Aligned(size), Aligned(t.width*(TileRows+1)) // a bundle pads with the last record
	t.offsets, t.shares = make([]int32, len(t.starts)*TileRows), Aligned(len(t.starts)*TileRows+1)
	return t
}

func (t *tables) load(weights []float32) {
	for i, e := range t.embeddings {
		e.WriteCodes(t.codes[i], weights)
		for r := range e.Rank {
			copy(t.loadings[i][r*t.width:], weights[e.Loadings+r*t.units:][:t.units])
		}
		if i >= t.firstLookup {
			t.set.expand(t.values[t.starts[i]:], t.codes[i], t.loadings[i], e.Entries, e.Rank, t.width)
		}
	}
	if t.bends != nil {
		t.loadBends(weights)
	}
}

func (t *tables) positions(tile []float32, i int) []float32 { return column(tile[t.firstPosition:], i) }

func (t *tables) locate(tile []float32, i, rows int) {
	t.set.locate(t.offsets[i*TileRows:], column(t.shares, i), t.positions(tile, i), t.starts[i], t.width, rows)
}

// add adds each row's entries to the first layer's columns, and then applies ReLU if asked.
func (t *tables) add(out, tile []float32, rows int, rectify bool) {
	if t.bends != nil {
		t.addBends(out, tile, roundUp(rows, t.step))
	}
	if first := t.firstLookup; first < len(t.starts) {
		for i := first; i < len(t.starts); i++ {
			t.locate(tile, i, rows)
		}
		t.set.lookup(t.records, t.values, t.offsets[first*TileRows:], t.shares[first*TileRows:], t.curves-first, len(t.starts)-t.curves, t.width, rows)
		t.set.addTransposed(out, t.records, TileRows, t.width, rows, t.width)
	}
	for u := 0; rectify && u < t.units; u++ {
		values := column(out, u)[:rows]
		for r, value := range values {
			values[r] = max(value, 0)
		}
	}
}

// backward adds the derivatives by the first layer's units to the entries that the last add used. bins may be nil.
func (t *tables) backward(delta, tile []float32, rows int, bins *Bins) {
	if t.slopes == nil {
		t.slopes = Aligned(len(t.values))
	}
	t.set.transpose(t.records, delta, t.width, TileRows, t.width, rows)
	if bins == nil {
		for i := range t.firstLookup {
			t.locate(tile, i, rows)
		}
		t.set.scatter(t.slopes, t.records, t.offsets, t.shares, t.curves, len(t.starts)-t.curves, t.width, rows)
		return
	}
	if len(bins.bundles) > 0 {
		t.set.scatterBundles(t.slopes, t.records, t.shares, bins.bundles, t.width)
	}
	for i, e := range t.embeddings {
		if e.Entries > mostBundled {
			curves := min(max(t.curves-i, 0), 1)
			t.set.scatter(t.slopes, t.records, t.offsets[i*TileRows:], t.shares[i*TileRows:], curves, 1-curves, t.width, rows)
		}
	}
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
