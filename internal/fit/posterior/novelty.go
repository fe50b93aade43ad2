package posterior

import (
	"math"

	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// The later rows of a part are cut into so many periods, within each of which they may err together.
const periods = 6

// markNovelty says which of a part's rows are later than all the seen ones, or of a group that those lack.
// It returns how far ahead the last one lies, in the units of the time column.
func (s subject) markNovelty(rows []diag.Row, part, seen mlp.Rows) (ahead float64) {
	structure, keys := s.manifest.Schema.Structure, s.Network.Effects.Keys()
	if keys == 0 || len(rows) == 0 {
		return 0
	}
	// A row ends with its group, its series and its time, as far as it has them.
	keyOf := func(of mlp.Rows, row, key int) float64 { return float64(of.Row(row)[s.Network.Inputs-keys+key]) }
	if structure.Group != nil {
		known := make([]bool, s.Network.Effects.Groups)
		for row := range seen.Len() {
			if group := int(keyOf(seen, row, 0)); group >= 0 {
				known[group] = true
			}
		}
		for i := range rows {
			if group := int(keyOf(part, i, 0)); group < 0 {
				rows[i].NewGroup = group
			} else if !known[group] {
				rows[i].NewGroup = group + 1
			}
		}
	}
	if structure.Time == nil {
		return 0
	}
	until := math.Inf(-1)
	for row := range seen.Len() {
		until = max(until, keyOf(seen, row, keys-1))
	}
	for i := range rows {
		ahead = max(ahead, keyOf(part, i, keys-1)-until)
	}
	for i := range rows {
		if past := keyOf(part, i, keys-1) - until; past > 0 {
			if rows[i].Period = int(math.Ceil(periods * (past / ahead))); rows[i].Test {
				rows[i].Period += periods
			}
		}
		if structure.Series != nil {
			if rows[i].Series = int(keyOf(part, i, keys-2)); rows[i].Series >= 0 {
				rows[i].Series++
			}
		}
	}
	return ahead * (structure.Time.Last - structure.Time.First) / float64(s.Network.Effects.Knots-1)
}
