package effects

// knotOf finds the first of the two knots that a place lies between, and its share of the second.
// A place beyond the knots has the value of the nearest.
func knotOf(place, last float32) (knot int, share float32) {
	switch {
	case place >= last:
		return int(last) - 1, 1
	case place > 0:
		knot = int(place)
		return knot, place - float32(knot)
	}
	return 0, 0
}

// A locator holds in plain values what a term needs to place a tile's rows.
type locator struct {
	names, times             []float32 // nil if the term has none
	nudge, paths, pace, last float32
	knots                    int
}

func (t *term) locator(keys []float32, rows int) locator {
	l := locator{paths: float32(t.paths), pace: t.pace, last: float32(t.knots - 1), knots: t.knots}
	if t.key >= 0 {
		l.names = column(keys, t.key, rows)
	}
	if t.time >= 0 {
		l.times = column(keys, t.time, rows)
	}
	if t.shock {
		l.nudge = 0.5
	}
	return l
}

// path finds the first value of a row's path. A new name has none.
func (l *locator) path(row int) (at int, known bool) {
	if l.names == nil {
		return 0, true
	}
	key := l.names[row] + l.nudge
	return int(key) * l.knots, key >= 0 && key < l.paths
}

// Add adds the effects of some rows to their outputs. Both those and the keys are columns of a tile.
func (m *Model) Add(outputs, parameters, keys []float32, rows int) {
	for i := range m.terms {
		t := &m.terms[i]
		first, end := t.values()
		values, out, l := parameters[first:end], column(outputs, t.output, rows), t.locator(keys, rows)
		if l.times == nil {
			for row := range out {
				if at, known := l.path(row); known {
					out[row] += values[at]
				}
			}
		}
		for row, time := range l.times {
			if at, known := l.path(row); known {
				knot, share := knotOf(time*l.pace, l.last)
				above, below := values[at+knot+1], values[at+knot]
				out[row] += below + share*(above-below)
			}
		}
	}
}

// Gather is the transpose of Add: it adds to each value its share of what the rows' outputs hold.
func (m *Model) Gather(sums []float64, outputs, keys []float32, rows int) {
	for i := range m.terms {
		t := &m.terms[i]
		first, end := t.values()
		own, amounts, l := sums[first:end], column(outputs, t.output, rows), t.locator(keys, rows)
		if l.times == nil {
			for row, amount := range amounts {
				if at, known := l.path(row); known {
					own[at] += float64(amount)
				}
			}
		}
		for row, time := range l.times {
			if at, known := l.path(row); known {
				knot, share := knotOf(time*l.pace, l.last)
				above := amounts[row] * share
				own[at+knot+1] += float64(above)
				own[at+knot] += float64(amounts[row] - above)
			}
		}
	}
}
