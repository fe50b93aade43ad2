package dataset

import (
	"fmt"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// outliers warns of the few targets, in any part, that are ten times as far from the median as all the others.
// A skewed target has a long tail but no such gap in it.
func (d *Dataset) outliers() string {
	const gap = 10
	distances := slices.Concat(d.Train.Y, d.Validation.Y, d.Test.Y)
	slices.Sort(distances)
	n := len(distances)
	median := distances[n/2]
	for i, y := range distances {
		distances[i] = math.Abs(y - median)
	}
	slices.Sort(distances)
	far := min(max(2, n/20), n-1)
	for far > 0 && (distances[n-far-1] == 0 || distances[n-far] <= gap*distances[n-far-1]) {
		far--
	}
	if far == 0 {
		return ""
	}
	for _, p := range d.parts() {
		i := slices.IndexFunc(p.Y, func(y float64) bool { return math.Abs(y-median) == distances[n-1] })
		if i < 0 {
			continue
		}
		also := ""
		if far > 1 {
			also = fmt.Sprintf(" (the worst of %d such rows)", far)
		}
		return fmt.Sprintf("%s, line %d: the target %s is %s%s, but the other rows lie within %.3g of %.12g. "+
			"Correct it if it is a mistake, or give --likelihood student-t, which resists outliers",
			p.source, p.Lines[i], cell.Quote(d.Schema.Target), cell.FormatNumber(p.Y[i]), also, distances[n-far-1], median)
	}
	return ""
}
