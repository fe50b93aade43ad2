package dataset

import "github.com/warmchain/warmchain/internal/base/pick"

// Pick returns some rows of a part, which must be listed in order.
func (p *Part) Pick(rows []int) *Part {
	var keys [][]float32
	for _, key := range p.keys {
		keys = append(keys, pick.At(key, rows))
	}
	return &Part{
		Outcomes: p.Outcomes.Pick(rows), Lines: pick.At(p.Lines, rows),
		source: p.source, rows: pick.At(p.rows, rows), inputs: p.inputs, group: p.group, keys: keys,
	}
}

// ReleaseBefore lets go of the features of all the rows that come before this one in its file, whichever
// part has them. It is for the last reader of a Frame: nothing may ask for those features again.
func (p *Part) ReleaseBefore(row int) {
	for _, in := range p.inputs {
		clear(in.store.values.chunks[:p.rows[row]>>chunkBits])
	}
}
