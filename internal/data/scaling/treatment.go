package scaling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

const (
	// treatmentGain enlarges a treatment, so that small weights, which cost little under the learned prior, can carry its effect.
	treatmentGain = 3
	// clearAssociation is the z-score from which a column is taken to go with the treatment.
	clearAssociation = 3
)

// WithTreatment gives each of the treatment's features an enlarged ordinary input, whatever the screen made of it.
// It also brings back the numbers that go with the treatment: a confounder can hide its effect behind the treatment's.
func (inputs Inputs) WithTreatment(standard Inputs, treated []int, rows Rows, indicator []bool) Inputs {
	inputs = slices.Clone(inputs)
	has := map[int]bool{}
	for i, in := range inputs {
		if !in.Plain() {
			continue
		}
		if has[in.Feature] = true; !slices.Contains(treated, in.Feature) {
			continue
		}
		if inputs[i].shrink(treatmentGain); in.Bound > 0 {
			inputs[i].shrink(smoothBound / in.Bound)
		}
	}
	unread := make([]bool, len(indicator))
	for feature := range unread {
		unread[feature] = !slices.Contains(treated, feature) && (feature >= len(standard) || has[feature] || indicator[feature])
	}
	columns := sampleColumns(rows, unread)
	var added Inputs
	for _, in := range standard {
		goesWith := func(feature int) bool {
			own := columns[in.Feature]
			return math.Abs(stat.Correlation(own, columns[feature], nil))*math.Sqrt(float64(len(own))) > clearAssociation
		}
		switch in.Bound = smoothBound; {
		case has[in.Feature] || unread[in.Feature]:
			continue
		case slices.Contains(treated, in.Feature):
			in.shrink(treatmentGain)
		case !slices.ContainsFunc(treated, goesWith):
			continue
		}
		added = append(added, in)
	}
	ordinary := slices.IndexFunc(inputs, func(in Input) bool { return in.place() > 0 || in.Terms != nil })
	if ordinary < 0 {
		ordinary = len(inputs)
	}
	return slices.Insert(inputs, ordinary, added...)
}
