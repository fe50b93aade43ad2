package effects

// locate finds a row's value, or the first of the two that it lies between, and its share of the second.
// A new name has no value, and a time beyond the knots has that of the nearest.
func (t *term) locate(keys []float32, row int) (at int, share float32, known bool) {
	if t.key >= 0 {
		key := column(keys, t.key, row+1)[row]
		if t.shock {
			key += 0.5
		}
		if !(key >= 0 && key < float32(t.paths)) {
			return 0, 0, false
		}
		at = int(key) * t.knots
	}
	if t.time < 0 {
		return at, 0, true
	}
	place := column(keys, t.time, row+1)[row] * t.pace
	switch {
	case place >= float32(t.knots-1):
		return at + t.knots - 2, 1, true
	case place > 0:
		return at + int(place), place - float32(int(place)), true
	}
	return at, 0, true
}

// Add adds the effects of some rows to their outputs. Both those and the keys are columns of a tile.
func (m *Model) Add(outputs, parameters, keys []float32, rows int) {
	for i := range m.terms {
		t := &m.terms[i]
		first, end := t.values()
		values, out := parameters[first:end], column(outputs, t.output, rows)
		for row := range out {
			if at, share, known := t.locate(keys, row); known {
				if out[row] += values[at]; share > 0 {
					out[row] += share * (values[at+1] - values[at])
				}
			}
		}
	}
}

// Gather is the transpose of Add: it adds to each value its share of what the rows' outputs hold.
func (m *Model) Gather(sums []float64, outputs, keys []float32, rows int) {
	for i := range m.terms {
		t := &m.terms[i]
		first, end := t.values()
		own := sums[first:end]
		for row, amount := range column(outputs, t.output, rows) {
			if at, share, known := t.locate(keys, row); known {
				if own[at] += float64(amount * (1 - share)); share > 0 {
					own[at+1] += float64(amount * share)
				}
			}
		}
	}
}
