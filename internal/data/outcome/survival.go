package outcome

import (
	"cmp"
	"slices"
	"sort"
)

// A Step is an estimate of the chance of lasting longer than some Time.
type Step struct {
	Time, Survival float64
	// Variance is Greenwood's, and Left counts the rows that were watched for longer.
	Variance float64
	Left     int
}

// Survival has a Step for each distinct time, rising.
type Survival []Step

// At is the last step that is no later than t.
func (s Survival) At(t float64) Step {
	if after := sort.Search(len(s), func(i int) bool { return s[i].Time > t }); after > 0 {
		return s[after-1]
	} else if len(s) > 0 {
		return Step{Time: t, Survival: 1, Left: s[0].Left}
	}
	return Step{Time: t, Survival: 1}
}

// KaplanMeier is the product-limit estimate from lifetimes.
func (o Outcomes) KaplanMeier() Survival { return o.productLimit(false) }

// Watched is the same estimate of the chance of not being cut short. At a tie the event comes first.
func (o Outcomes) Watched() Survival { return o.productLimit(true) }

func (o Outcomes) productLimit(ofCensoring bool) Survival {
	type moment struct {
		time, seen, cut, atRisk, squares float64
		left                             int
	}
	var rows []Outcome
	for row := range o.Len() {
		if one := o.At(row); one.Weight > 0 {
			rows = append(rows, one)
		}
	}
	// Summing from the last row leaves no rounding where few are at risk.
	slices.SortStableFunc(rows, func(a, b Outcome) int { return cmp.Compare(b.Y, a.Y) })
	var moments []moment
	var now moment
	for i, row := range rows {
		now.time, now.atRisk, now.squares = row.Y, now.atRisk+row.Weight, now.squares+row.Weight*row.Weight
		now.seen, now.cut = now.seen+row.Weight*(1-row.Censored), now.cut+row.Weight*row.Censored
		if i+1 == len(rows) || rows[i+1].Y != row.Y {
			moments = append(moments, now)
			now.seen, now.cut, now.left = 0, 0, i+1
		}
	}
	steps, survival, relative := make(Survival, 0, len(moments)), 1.0, 0.0
	for _, m := range slices.Backward(moments) {
		ending, atRisk := m.seen, m.atRisk
		if ofCensoring {
			ending, atRisk = m.cut, m.atRisk-m.seen
		}
		if ending > 0 {
			hazard := min(ending/atRisk, 1)
			if survival *= 1 - hazard; hazard < 1 {
				relative += hazard / (1 - hazard) * m.squares / (m.atRisk * atRisk)
			}
		}
		steps = append(steps, Step{m.time, survival, survival * survival * relative, m.left})
	}
	return steps
}

// Completed is Y for what cannot allow for censoring. A time that was cut short becomes the mean, up to the
// longest time, of those that outlast it (Buckley and James 1979, without columns).
func (o Outcomes) Completed() []float64 {
	if o.Censored == nil {
		return o.Y
	}
	steps := o.KaplanMeier()
	further := make([]float64, len(steps)) // the area under the curve past each step
	for i := len(steps) - 2; i >= 0; i-- {
		further[i] = further[i+1] + steps[i].Survival*(steps[i+1].Time-steps[i].Time)
	}
	completed := slices.Clone(o.Y)
	for row, y := range o.Y {
		at, found := slices.BinarySearchFunc(steps, y, func(s Step, y float64) int { return cmp.Compare(s.Time, y) })
		if found && o.Censored[row] > 0 && steps[at].Survival > 0 {
			completed[row] += further[at] / steps[at].Survival
		}
	}
	return completed
}
