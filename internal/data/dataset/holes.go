package dataset

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/pick"
)

// This file finds the pairs of values that training had apart, but never together.

// An Axis sorts a column's values into bins.
type Axis struct {
	Column string `json:"column"`
	// Cuts are the largest values of all but the last bin of a measurement. Levels are those of a category that have a bin.
	Cuts   []float64 `json:"cuts,omitempty"`
	Levels []float64 `json:"levels,omitempty"`
}

// A Hole lists the cells in the plane of two Axes that are flagged: bit j of Cells[i] is for bin i of the First and j of the Second.
type Hole struct {
	First  int             `json:"first"`
	Second int             `json:"second"`
	Cells  [axisBins]uint8 `json:"cells"`
}

const (
	axisBins = 8
	// These bound the work on a wide or long table, and what is stored.
	mostAxes, mostHoleRows, mostRowPairs, mostHoles = 128, 50_000, 40_000_000, 128
	// Chance leaves a region empty once in e^leastExpected times.
	leastExpected = 12
)

// bin is −1 for a gap, and for a level that has none.
func (a *Axis) bin(value float64) int {
	if a.Levels != nil || math.IsNaN(value) {
		return slices.Index(a.Levels, value)
	}
	bin, _ := slices.BinarySearch(a.Cuts, value)
	return bin
}

// newAxis cuts a measurement at its quantiles, and takes a category's commonest levels.
func newAxis(in input, rows []int32) Axis {
	axis, counts := Axis{Column: in.Name}, map[float64]int{}
	var values []float64
	for _, row := range rows {
		if value := in.at(row); !math.IsNaN(value) && (in.Kind != kindCategory || value != unseenLevel) {
			values = append(values, value)
			counts[value]++
		}
	}
	distinct := slices.Sorted(maps.Keys(counts))
	switch {
	case len(distinct) < 2:
	case in.Kind == kindCategory:
		slices.SortStableFunc(distinct, func(a, b float64) int { return counts[b] - counts[a] })
		axis.Levels = distinct[:min(len(distinct), axisBins)]
	case len(distinct) <= axisBins:
		for i, value := range distinct[1:] {
			axis.Cuts = append(axis.Cuts, distinct[i]/2+value/2)
		}
	default:
		slices.Sort(values)
		for cut := 1; cut < axisBins; cut++ {
			axis.Cuts = append(axis.Cuts, values[cut*len(values)/axisBins])
		}
		axis.Cuts = slices.Compact(axis.Cuts)
	}
	return axis
}

// A plane counts the rows in each cell of two axes.
type plane struct {
	counts [axisBins][axisBins]int32
	last   [axisBins][axisBins]int32 // the last row in each
	totals [2][axisBins]float64
	rows   float64
	reach  [2]int // how many bins to each side are neighbours
}

func newPlane(first, second []int8, axes ...Axis) *plane {
	p := &plane{reach: [2]int{min(len(axes[0].Cuts), 1), min(len(axes[1].Cuts), 1)}}
	for row, i := range first {
		if j := second[row]; i >= 0 && j >= 0 {
			p.counts[i][j]++
			p.last[i][j] = int32(row)
		}
	}
	for i := range axisBins {
		for j, n := range p.counts[i] {
			p.totals[0][i], p.totals[1][j], p.rows = p.totals[0][i]+float64(n), p.totals[1][j]+float64(n), p.rows+float64(n)
		}
	}
	return p
}

// surprise is the number of rows that independent columns would have put in a cell and in the empty ones around it.
// A cell that is all but empty by its own bins' rarity has none.
func (p *plane) surprise(i, j int) (sum float64) {
	if !(p.totals[0][i]*p.totals[1][j] > p.rows) {
		return 0
	}
	for a := max(i-p.reach[0], 0); a <= min(i+p.reach[0], axisBins-1); a++ {
		for b := max(j-p.reach[1], 0); b <= min(j+p.reach[1], axisBins-1); b++ {
			if p.counts[a][b] == 0 || a == i && b == j {
				sum += p.totals[0][a] * p.totals[1][b] / p.rows
			}
		}
	}
	return sum
}

// learnHoles flags the empty cells that are most surprising. A row that is alone in its cell would have met an empty one
// had it been left out (Good 1953), so those rows set the threshold.
func learnHoles(inputs []input, rows []int32) ([]Axis, []Hole) {
	inputs = inputs[:min(len(inputs), mostAxes)]
	rows = pick.At(rows, pick.Spread(len(rows), min(mostHoleRows, 2*mostRowPairs/max(len(inputs)*len(inputs), 1))))
	axes, bins := make([]Axis, len(inputs)), make([][]int8, len(inputs))
	for i, in := range inputs {
		axes[i], bins[i] = newAxis(in, rows), make([]int8, len(rows))
		for at, row := range rows {
			bins[i][at] = int8(axes[i].bin(in.at(row)))
		}
	}
	type emptyCell struct {
		pair     [2]int
		i, j     int
		surprise float64
	}
	var empty []emptyCell
	alone := map[int32]float64{}
	for second := range axes {
		for first := range second {
			p := newPlane(bins[first], bins[second], axes[first], axes[second])
			for cell := range axisBins * axisBins {
				switch i, j := cell/axisBins, cell%axisBins; p.counts[i][j] {
				case 0:
					if surprise := p.surprise(i, j); surprise > leastExpected {
						empty = append(empty, emptyCell{[2]int{first, second}, i, j, surprise})
					}
				case 1:
					alone[p.last[i][j]] = max(alone[p.last[i][j]], p.surprise(i, j))
				}
			}
		}
	}
	threshold := exceededBy(flaggedTogether, len(rows), alone)
	slices.SortStableFunc(empty, func(a, b emptyCell) int { return cmp.Compare(b.surprise, a.surprise) })
	var holes []Hole
	places := map[[2]int]int{}
	for _, cell := range empty {
		if cell.surprise <= threshold {
			break
		}
		if _, known := places[cell.pair]; !known && len(holes) < mostHoles {
			places[cell.pair], holes = len(holes), append(holes, Hole{First: cell.pair[0], Second: cell.pair[1]})
		}
		if at, known := places[cell.pair]; known {
			holes[at].Cells[cell.i] |= 1 << cell.j
		}
	}
	return usedAxes(axes, holes), holes
}

// usedAxes drops those that no hole lies on, and renumbers the holes' own.
func usedAxes(axes []Axis, holes []Hole) (used []Axis) {
	places := map[int]int{}
	for i := range holes {
		for _, axis := range []*int{&holes[i].First, &holes[i].Second} {
			if _, known := places[*axis]; !known {
				places[*axis], used = len(used), append(used, axes[*axis])
			}
			*axis = places[*axis]
		}
	}
	return used
}

// holeAt names the columns of the first hole that a row falls in, given its bin on each axis. It is "" if there is none.
func (c *Coverage) holeAt(bins []int8) string {
	if c == nil {
		return ""
	}
	for _, h := range c.Holes {
		if i, j := bins[h.First], bins[h.Second]; i >= 0 && j >= 0 && h.Cells[i]>>j&1 == 1 {
			return c.Axes[h.First].Column + "+" + c.Axes[h.Second].Column
		}
	}
	return ""
}

// axisOf is −1 for a column that has none.
func (c *Coverage) axisOf(column string) int {
	if c == nil {
		return -1
	}
	return slices.IndexFunc(c.Axes, func(a Axis) bool { return a.Column == column })
}
