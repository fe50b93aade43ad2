package dataset

import (
	"math"
	"strconv"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// scaleRelativeWeights brings to an average of 1 the weights that cannot be counts of rows: shares of 1 or of 100,
// and any so small that ten rows would count for less than one.
func (b *body) scaleRelativeWeights() {
	weight := b.quantities[kindWeight]
	if weight == nil || len(b.rows) == 0 {
		return
	}
	var sum float64
	for _, row := range b.rows {
		sum += weight.at(row)
	}
	mean := sum / float64(len(b.rows))
	if shares := sum < 1.01 || math.Abs(sum-100) < 0.1; mean >= 1 || mean >= 0.1 && !shares {
		return
	}
	for _, row := range b.rows {
		stored := weight.values.at(int(row))
		// Rounding gives equal shares a weight of exactly 1.
		*stored, _ = strconv.ParseFloat(strconv.FormatFloat(*stored/mean, 'g', 9, 64), 64)
	}
	b.note("the weights in column %s add up to %.4g in %s, so they are taken as relative, and scaled to average 1",
		cell.Quote(weight.name), sum, count(len(b.rows), "row"))
}
