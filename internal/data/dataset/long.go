package dataset

// Pick returns some rows of a part, which must be listed in order.
func (p *Part) Pick(rows []int) *Part {
	return &Part{
		Y: picked(p.Y, rows), Weight: picked(p.Weight, rows), Exposure: picked(p.Exposure, rows), Lines: picked(p.Lines, rows),
		source: p.source, rows: picked(p.rows, rows), inputs: p.inputs, group: p.group,
	}
}

// picked keeps nil as nil.
func picked[T any](values []T, rows []int) []T {
	if values == nil {
		return nil
	}
	kept := make([]T, len(rows))
	for i, row := range rows {
		kept[i] = values[row]
	}
	return kept
}

// ReleaseBefore lets go of the features of all the rows that come before this one in its file, whichever
// part has them. It is for the last reader of a Frame: nothing may ask for those features again.
func (p *Part) ReleaseBefore(row int) {
	for _, in := range p.inputs {
		clear(in.store.values.chunks[:p.rows[row]>>chunkBits])
	}
}
