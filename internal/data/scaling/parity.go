package scaling

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Some columns act only together, so that none shows anything alone. With one bit for a row, every pair and
// every three of them can be tried outright: does the parity of their bits tell the sign of the residual?

// mostParityWords bounds each search to about a tenth of a second. In a wider table it covers the first columns.
const mostParityWords = 1 << 27

// A bitColumn has a bit for each row.
type bitColumn struct {
	owner int
	words []uint64
}

// newBitColumn reports whether the bits are even enough that a parity with them is no longer that of the others alone.
func newBitColumn(owner, rows int, set func(row int) bool) (column bitColumn, even bool) {
	column, ones := bitColumn{owner, make([]uint64, (rows+63)/64)}, 0
	for row := range rows {
		if set(row) {
			column.words[row/64] |= 1 << (row % 64)
			ones++
		}
	}
	return column, 10*min(ones, rows-ones) >= 3*rows
}

// quartileBits are the three Walsh functions of a column's quartile. The first splits it at the median.
func quartileBits(owner int, s steps) (halves, all []bitColumn) {
	quartiles, below, total := make([]int, len(s.knotWeight)), 0.0, floats.Sum(s.knotWeight)
	for knot, weight := range s.knotWeight {
		quartiles[knot], below = min(int(4*(below+weight/2)/total), 3), below+weight
	}
	for _, pattern := range []int{0b1100, 0b0110, 0b1010} {
		if column, even := newBitColumn(owner, len(s.knot), func(row int) bool { return pattern>>quartiles[s.knot[row]]&1 == 1 }); even {
			if all = append(all, column); pattern == 0b1100 {
				halves = all[:1:1]
			}
		}
	}
	return halves, all
}

// actingTogether lists the columns that are in a clear pair or three, in order.
func actingTogether(columns []steps, residuals [][]float64, weight []float64) (found []int) {
	var halves, patterns []bitColumn
	for owner, s := range columns {
		half, all := quartileBits(owner, s)
		halves, patterns = append(halves, half...), append(patterns, all...)
	}
	for _, residual := range residuals {
		// A bit has no weight, so a light row gets the sign of another in all but its share of cases.
		signs, _ := newBitColumn(0, len(residual), func(row int) bool {
			if _, luck := math.Modf(float64(row) * math.Phi); luck > weight[row] {
				row = int(luck * float64(len(residual)))
			}
			return residual[row] > 0
		})
		for order, searched := range [][]bitColumn{patterns, halves} {
			s := paritySearch{signs: signs.words, rows: float64(len(residual)), responses: len(residuals)}
			found = append(found, s.run(searched, 2+order)...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

type paritySearch struct {
	signs          []uint64
	rows, positive float64
	responses      int
	// clear is the χ² that one of the sets would reach by chance in a tenth of clearSign of the tables.
	clear float64
	found []int
}

func (s *paritySearch) run(columns []bitColumn, order int) []int {
	sets := func() (n float64) {
		n = float64(s.responses)
		for i := range order {
			n *= float64(len(columns)-i) / float64(i+1)
		}
		return n
	}
	for sets()*float64(len(s.signs)) > mostParityWords {
		columns = columns[:len(columns)-1]
	}
	for _, word := range s.signs {
		s.positive += float64(bits.OnesCount64(word))
	}
	for s.clear < 1 || sets()*(chiSquare{s.clear, 1}).chance() > clearSign/10 {
		s.clear++
	}
	s.extend(make([]uint64, len(s.signs)), nil, columns, order)
	return s.found
}

// extend tries every way to add so many columns to those of a parity.
func (s *paritySearch) extend(parity []uint64, owners []int, columns []bitColumn, more int) {
	next := make([]uint64, len(parity))
	for i, column := range columns {
		switch {
		case len(owners) > 0 && column.owner == owners[len(owners)-1]:
		case more > 1:
			for at, word := range column.words {
				next[at] = parity[at] ^ word
			}
			s.extend(next, append(owners, column.owner), columns[i+1:], more-1)
		case s.isClear(parity, column.words):
			s.found = append(append(s.found, owners...), column.owner)
		}
	}
}

// isClear is Pearson's test of the parity against the signs, with Yates's correction, since it is read far out in its tail.
func (s *paritySearch) isClear(parity, last []uint64) bool {
	var odd, both int
	for at, sign := range s.signs {
		word := parity[at] ^ last[at]
		odd, both = odd+bits.OnesCount64(word), both+bits.OnesCount64(word&sign)
	}
	share, expected := float64(odd)/s.rows, float64(odd)*s.positive/s.rows
	excess := max(float64(both)-expected, expected-float64(both), 0.5) - 0.5
	return excess*excess > s.clear*expected*(1-share)*(1-s.positive/s.rows)
}
