package kernel

const (
	// mostBendKnots fill two of the widest vectors. A bend's table has room to read one value past them.
	mostBendKnots = 32
	bendStride    = mostBendKnots + widestStep
	// Longer codes than mostBendRank cost more to multiply than their entries cost to look up.
	mostBendRank = 3
	// bendColumns of codes are made and multiplied at a time, while they are in the nearest cache.
	bendColumns = 16
)

// bends adds the curves to the first layer without multiplying their tables out: it interpolates each row's
// short code, with the rows in the lanes, and multiplies the codes by the loadings.
type bends struct {
	knots    []float32 // a table of bendStride values for each column of codes
	loadings []float32 // a row for each column of codes
	columns  []float32
}

// newBends returns nil unless the set and all the curves suit.
func newBends(curves []Embedding, units int, set tableRoutines) *bends {
	if set.bend == nil || len(curves) == 0 {
		return nil
	}
	var columns int
	for _, e := range curves {
		if e.Entries > mostBendKnots || e.Rank > mostBendRank {
			return nil
		}
		columns += e.Rank
	}
	return &bends{Aligned(columns * bendStride), Aligned(columns * units), Aligned((bendColumns + mostBendRank) * TileRows)}
}

func (t *tables) loadBends(weights []float32) {
	var first int
	for i, e := range t.embeddings[:t.curves] {
		copy(t.bends.loadings[first*t.units:], weights[e.Loadings:e.End])
		codes := t.codes[i]
		for r := range e.Rank {
			knots := t.bends.knots[(first+r)*bendStride:][:e.Entries]
			for k := range knots {
				knots[k] = codes[k*e.Rank+r]
			}
		}
		first += e.Rank
	}
}

func (t *tables) addBends(out, tile []float32, rows int) {
	var done, made int
	for i, e := range t.embeddings[:t.curves] {
		t.set.bend(t.bends.columns[made*TileRows:], column(t.shares, i), t.positions(tile, i), t.bends.knots[(done+made)*bendStride:], e.Rank, rows)
		if made += e.Rank; made >= bendColumns || i == t.curves-1 {
			t.set.addProduct(out, t.bends.columns, t.bends.loadings[done*t.units:], t.units, made, rows)
			done, made = done+made, 0
		}
	}
}
