package effects

import "math"

// This file lays the effects out for an export.

// A Table holds each draw's values of one term, at every knot from the first to some way past the last.
type Table struct {
	// Output is the one that it adds to. Key and Time are columns of a row's keys, or −1.
	Output, Key, Time int
	// A row lies Pace times its time along the knots. It takes the Nearest, or else mixes the two around it.
	Pace    float32
	Nearest bool
	// Values is Paths × Knots × draws.
	Paths, Knots int
	Values       []float32
}

// Horizon is the latest time that Tables reach: as far again as the span, or 32 knots, unless the series are too many for that.
func (p *Posterior) Horizon() float64 {
	const fewestAhead, mostAhead = 32, 1 << 24
	if p.Knots == 0 {
		return 0
	}
	ahead := float64(min(max(p.Knots-1, fewestAhead), (farthest-1)*(p.Knots-1)))
	if p.Series > 0 {
		knots := max(mostAhead/(p.Series*len(p.draws)*len(p.outputs)), 1)
		ahead = min(ahead, float64(knots*(p.Knots-1))/float64(p.SeriesKnots-1))
	}
	return float64(p.Knots-1) + ahead
}

// Tables hold what a Reader gives for the known groups and series, from the first time to the Horizon.
func (p *Posterior) Tables() (tables []Table) {
	r := p.NewReader()
	for i := range p.terms {
		t := &p.terms[i]
		table := Table{Output: t.output, Key: t.key, Time: t.time, Pace: t.pace, Paths: t.paths, Knots: 1}
		if t.shock {
			table = Table{Output: t.output, Key: -1, Time: t.key, Pace: 1, Nearest: true, Paths: 1}
		}
		if table.Time >= 0 {
			table.Knots = int(math.Ceil(p.Horizon()*float64(table.Pace))) + 2
		}
		for path := range table.Paths {
			for knot := range table.Knots {
				at := place{i, path, knot}
				if t.shock {
					at = place{i, r.pathOf(t, float32(knot)), 0}
				} else if t.key >= 0 {
					at.path = r.pathOf(t, float32(path))
				}
				for _, value := range r.at(at) {
					table.Values = append(table.Values, float32(value))
				}
			}
			clear(r.memory)
		}
		tables = append(tables, table)
	}
	return tables
}

// A Part locates one kind of effect among the parameters.
type Part struct {
	// Name is group, series, shared or shock.
	Name         string
	Paths, Knots int
	// Firsts has an offset for each output. So many Scales lie there, as logarithms, and then the values, path by path.
	Firsts []int
	Scales int
}

// Parts lists those that the model has.
func (m *Model) Parts() []Part {
	parts := make([]Part, len(m.terms)/len(m.outputs))
	for i := range m.terms {
		t, name := &m.terms[i], "group"
		switch {
		case t.shock:
			name = "shock"
		case t.time >= 0 && t.key >= 0:
			name = "series"
		case t.time >= 0:
			name = "shared"
		}
		parts[i%len(parts)] = Part{name, t.paths, t.knots, append(parts[i%len(parts)].Firsts, t.first), t.scales()}
	}
	return parts
}
