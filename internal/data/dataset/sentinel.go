package dataset

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Programs and code books write these for a gap: runs of nines, eights or sevens, and the limits of their number types.
var (
	codeDigits = regexp.MustCompile(`^(-[1789]|-?(9+[6-9]|88+|77+)(\.9+)?|-9\.9+|-999\.25|-?(1111+|666+))$`)
	codeLimits = []float64{127, 128, 255, 32767, 32768, 65535, 1<<31 - 1, 1 << 31, 1<<32 - 1}
	codeDates  = []string{"1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1904-01-01", "1970-01-01", "2099-12-31", "2999-12-31"}
)

func isCode(kind Kind, value float64) bool {
	switch size := math.Abs(value); kind {
	case kindDate:
		return slices.Contains(codeDates, cell.FormatTime(cell.Time(value)))
	case kindNumber:
		return size >= 1e18 || slices.Contains(codeLimits, size) || codeDigits.MatchString(cell.FormatNumber(value))
	}
	return false
}

// sentinels finds the values at either end of a column that look like codes for a gap and stand apart from
// the other values. It returns them, and the range of those others.
func sentinels(s *store, rows []int32) (codes, usual []float64) {
	low, high, present := s.extremes(rows)
	if present < minTrainRows || !isCode(s.kind, low) && !isCode(s.kind, high) {
		return nil, nil
	}
	counts := map[float64]int{low: 0, high: 0} // the sample may miss them
	for _, value := range sortedSample(s, rows, present) {
		counts[value]++
	}
	values := make([]float64, 0, len(counts))
	for value := range counts {
		values = append(values, value)
	}
	slices.Sort(values)

	// Survey files have several codes side by side, such as 97, 98 and 99, which must not hide each other.
	first, last := 0, len(values)-1
	for first < last && isCode(s.kind, values[first]) {
		first++
	}
	for first < last && isCode(s.kind, values[last]) {
		last--
	}
	if first == last {
		return nil, nil
	}
	least, most := values[first], values[last]
	span, typical := most-least, float64(min(present, medianRows))/float64(len(values))
	usual = []float64{least, most}
	for _, value := range slices.Concat(values[:first], values[last+1:]) {
		gap := max(least-value, value-most)
		heaped := float64(counts[value]) >= 5*typical && last-first >= manyLevels
		if gap > 2*span || heaped && (gap > span/10 || value < 0 && least >= 0) {
			codes = append(codes, value)
		} else {
			usual[0], usual[1] = min(usual[0], value), max(usual[1], value)
		}
	}
	if codes == nil {
		return nil, nil
	}
	return codes, usual
}

// warnOfSentinels looks at the held-out rows too, where a code would spoil the scores.
func (d *Dataset) warnOfSentinels(b *body, s *store) {
	codes, usual := sentinels(s, b.rows)
	if codes == nil {
		return
	}
	column := Column{Kind: s.kind}
	spelled := make([]string, len(codes))
	for i, code := range codes {
		spelled[i] = column.spell(code)
	}
	coded := func(row int32) bool { return slices.Contains(codes, s.at(row)) }
	d.warn("column %s has %s in %s (the first is line %d), but otherwise runs from %s to %s: "+
		"if that stands for a missing value, leave those cells empty", cell.Quote(s.name), strings.Join(spelled, " or "),
		count(countFunc(b.rows, coded), "row"), b.line(b.rows[slices.IndexFunc(b.rows, coded)]), column.spell(usual[0]), column.spell(usual[1]))
}
