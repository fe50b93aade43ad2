package adjust

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/treatment"
)

const (
	// With fewer than manyUnits groups or series, a treatment that varies within them is judged on those very ones.
	manyUnits = 15
	// fewestClusters can show their own spread.
	fewestClusters = 3
	// Rows are near in time if they are among nearbyRows of one series. The whole span has timeBlocks that count as independent.
	nearbyRows, timeBlocks = 8, 30
)

// A partition numbers each row's cell, from 0.
type partition struct {
	cell  []int32
	cells int
}

func newPartition(rows int, of func(row int) [2]int) partition {
	p, numbers := partition{cell: make([]int32, rows)}, map[[2]int]int32{}
	for row := range p.cell {
		number, known := numbers[of(row)]
		if !known {
			number = int32(len(numbers))
			numbers[of(row)] = number
		}
		p.cell[row] = number
	}
	p.cells = len(numbers)
	return p
}

func singletons(rows int) partition {
	p := partition{make([]int32, rows), rows}
	for row := range p.cell {
		p.cell[row] = int32(row)
	}
	return p
}

// sums adds up the products of two columns in each cell.
func (p partition) sums(a, b []float64) []float64 {
	sums := make([]float64, p.cells)
	for row, cell := range p.cell {
		sums[cell] += a[row] * b[row]
	}
	return sums
}

// within reports whether each cell lies in one of another partition's.
func (p partition) within(other partition) bool {
	return newPartition(len(p.cell), func(row int) [2]int { return [2]int{int(p.cell[row]), int(other.cell[row])} }).cells == p.cells
}

// A comparison is a regression with a fixed effect for each cell of some partitions, whose errors may go together within clusters.
// Every column that it takes has been multiplied by root, the square roots of the rows' weights.
type comparison struct {
	name     string
	absorbed []partition
	clusters partition
	// least is the share of the treatment's variance that the fixed effects must leave.
	least float64
	root  []float64
}

// absorb takes the fixed effects out of a column, by alternating projections.
func (c *comparison) absorb(values []float64) {
	const mostSweeps, settled = 50, 1e-8
	var weights [][]float64
	for _, p := range c.absorbed {
		weights = append(weights, p.sums(c.root, c.root))
	}
	for range mostSweeps {
		before := floats.Dot(values, values)
		for i, p := range c.absorbed {
			sums := p.sums(c.root, values)
			for row, cell := range p.cell {
				values[row] -= c.root[row] * sums[cell] / weights[i][cell]
			}
		}
		if len(c.absorbed) == 1 || before-floats.Dot(values, values) <= settled*before {
			return
		}
	}
}

// effective counts the clusters that bear on a column's slope, as if they bore equally (Satterthwaite 1946).
func (c *comparison) effective(values []float64) float64 {
	sums := c.clusters.sums(values, values)
	return math.Pow(floats.Sum(sums), 2) / max(floats.Dot(sums, sums), math.SmallestNonzeroFloat64)
}

// compare takes the most local comparison that the treatment allows. There is none if too few groups or times differ in it.
// Its parts must be centred.
func compare(m *model.Model, rows model.Rows, root []float64, parts [][]float64) (chosen comparison, found bool) {
	for _, chosen = range comparisons(m, rows) {
		chosen.root = root
		if !slices.ContainsFunc(parts, func(part []float64) bool {
			left := slices.Clone(part)
			chosen.absorb(left)
			return floats.Dot(left, left) < chosen.least*floats.Dot(part, part) || chosen.name != "" && chosen.effective(left) < fewestClusters
		}) {
			return chosen, true
		}
	}
	return chosen, false
}

// comparisons lists those that suit the model's groups, series and time, the most local first.
func comparisons(m *model.Model, rows model.Rows) []comparison {
	spec, n := m.Spec.Effects, rows.Len()
	key := func(row, i int) float64 { return float64(rows.Row(row)[rows.Width()-spec.Keys()+i]) }
	named := func(i int) partition {
		return newPartition(n, func(row int) [2]int { return [2]int{int(key(row, i))} })
	}
	whole := partition{make([]int32, n), 1}
	if spec.Keys() == 0 {
		return []comparison{{absorbed: []partition{whole}, clusters: singletons(n)}}
	}
	units, clusters := whole, whole
	if spec.Groups+spec.Series > 0 {
		units, clusters = named(min(spec.Groups, 1)+min(spec.Series, 1)-1), named(0)
	}
	orElse := func(other partition) partition {
		if clusters.cells >= manyUnits {
			return clusters
		}
		return other
	}
	if spec.Knots == 0 {
		return []comparison{
			{name: treatment.WithinGroups, absorbed: []partition{units}, clusters: orElse(singletons(n)), least: 0.25},
			{name: treatment.BetweenGroups, absorbed: []partition{whole}, clusters: clusters},
		}
	}
	stretch := func(row, of int) int { return int((key(row, spec.Keys()-1) + 0.5) * float64(of) / float64(spec.Knots)) }
	stretches := min(max(n/units.cells/nearbyRows, 1), max(spec.Knots/nearbyRows, 1))
	nearby := newPartition(n, func(row int) [2]int { return [2]int{int(units.cell[row]), stretch(row, stretches)} })
	blocks := newPartition(n, func(row int) [2]int { return [2]int{stretch(row, stretches) * min(timeBlocks, stretches) / stretches} })
	moments := newPartition(n, func(row int) [2]int { return [2]int{stretch(row, spec.Knots)} })
	if !spec.Shocks {
		moments = newPartition(n, func(row int) [2]int { return [2]int{stretch(row, min(spec.Knots, n/nearbyRows+1))} })
	}
	local := treatment.NearbyTimes
	if stretches == 1 && units.cells > 1 {
		local = treatment.Changes
	}
	if blocks.cells < manyUnits/2 && units.cells == 1 {
		blocks = moments
	}
	all := []comparison{
		{name: local, absorbed: []partition{nearby, moments}, clusters: orElse(nearby), least: 0.3},
		{name: treatment.Changes, absorbed: []partition{units, moments}, clusters: clusters, least: 0.02},
		{name: treatment.NearbyTimes, absorbed: []partition{nearby}, clusters: blocks, least: 0.1},
		{name: treatment.BetweenGroups, absorbed: []partition{moments}, clusters: clusters, least: 0.02},
	}
	if units.cells == 1 && spec.Shocks { // rows of one time are apart only by their own noise
		all[0].clusters = singletons(n)
	}
	return all
}
