package scaling

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// CurveSegments is the usual number of straight pieces in a curve.
	CurveSegments = 16
	// smoothBound, in standard deviations, is where a number levels off (Holzmüller, Grinsztajn and Steinwart 2024).
	smoothBound = 3
)

// Columns say what Curved may do with each feature.
type Columns struct {
	// Indicator marks those that are 0 or 1, and Apart those that must enter no contrast.
	Indicator, Apart []bool
	// Names order them, so that their order in the table changes nothing.
	Names []string
}

// Curved bounds each number smoothly, so that a far value cannot carry a prediction with it, and gives it a
// curve with knots at its quantiles. A curve can make the steps and bends that a small network cannot.
// The outcome is that of the fitted rows, which alone choose the contrasts and screen a wide table.
func Curved(shaped Inputs, rows, fitted Rows, of Columns, outcome Outcome) Inputs {
	inputs, columns := slices.Clone(shaped), sampleColumns(rows, of.Indicator)
	var curves Inputs
	var contrasted []int
	for _, in := range shaped.SortedBy(of.Names) {
		if of.Indicator[in.Feature] {
			continue
		}
		inputs[in.Feature].Bound = smoothBound
		if knots := knotsOf(columns[in.Feature]); len(knots) > 2 {
			if curves = append(curves, Input{Feature: in.Feature, Knots: knots}); !of.Apart[in.Feature] {
				contrasted = append(contrasted, in.Feature)
			}
		}
	}
	var groups Inputs
	unused := slices.Clone(of.Indicator)
	if len(curves) > fewCurves {
		groups = commonIndicators(rows, of.Indicator).SortedBy(of.Names)
	}
	for _, group := range groups {
		unused[group.Feature] = false
	}
	columns, outcome = sampleColumns(fitted, unused), outcome.at(sampleRows(fitted))
	residuals := outcome.responses()
	hidden := contrasts(contrasted, columns, outcome, residuals)
	if len(curves) <= fewCurves {
		return slices.Concat(inputs, hidden, curves)
	}
	inContrasts := func(in Input) bool {
		return hidden != nil && slices.ContainsFunc(hidden[0].Terms, func(t Term) bool { return t.Feature == in.Feature })
	}
	found := screen(curves, groups, columns, residuals, outcome.Weight, hidden != nil)
	if others := slices.DeleteFunc(slices.Clone(curves), inContrasts); hidden != nil { // a contrast may only stand in for another column
		alone := screen(others, groups, columns, outcome.responses(), outcome.Weight, true)
		found.spare(func(in Input) bool { return !inContrasts(in) }, alone)
	}
	for _, curve := range found.idle {
		inputs[curve.Feature].shrink(idleGain)
	}
	inputs = slices.DeleteFunc(inputs, func(in Input) bool {
		return found.noise.use(in.Feature) && !inContrasts(in)
	})
	return slices.Concat(inputs, hidden, found.curved)
}

// SortedBy orders each kind of input by the names of its features. Contrasts follow the other ordinary inputs.
func (inputs Inputs) SortedBy(names []string) Inputs {
	return slices.SortedStableFunc(slices.Values(inputs), func(a, b Input) int {
		return cmp.Or(a.place()-b.place(), len(a.Terms)-len(b.Terms), strings.Compare(names[a.Feature], names[b.Feature]))
	})
}

// commonIndicators are the 0/1 features that have enough rows on each side to show an interaction.
func commonIndicators(rows Rows, indicator []bool) (groups Inputs) {
	const leastShare = 0.05
	picked, features, counts := sampleRows(rows), make([]float64, len(indicator)), make([]float64, len(indicator))
	for _, row := range picked {
		rows.Features(row, features)
		for feature, x := range features {
			counts[feature] += min(x, 1)
		}
	}
	for feature, count := range counts {
		if share := count / float64(len(picked)); indicator[feature] && min(share, 1-share) >= leastShare {
			groups = append(groups, Input{Feature: feature, Knots: []float64{0, 1}})
		}
	}
	return groups
}

// Restrained takes the curves from some features, and shrinks their ordinary inputs.
func (inputs Inputs) Restrained(gain float64, chosen func(feature int) bool) Inputs {
	kept := slices.DeleteFunc(slices.Clone(inputs), func(in Input) bool { return in.Knots != nil && chosen(in.Feature) })
	for i, in := range kept {
		if in.Bound > 0 && in.Terms == nil && chosen(in.Feature) {
			kept[i].shrink(gain)
		}
	}
	return kept
}

// shrink multiplies an ordinary input's value by a factor.
func (in *Input) shrink(factor float64) {
	in.Scale /= factor
	for _, length := range []*float64{&in.Low, &in.High, &in.Knee, &in.Shift, &in.Bound} {
		*length *= factor
	}
}

// knotsOf takes finer quantiles where one value fills much of the column, so that the rest still get their knots.
func knotsOf(column []float64) []float64 {
	sorted := slices.Sorted(slices.Values(column))
	knots := quantiles(sorted, CurveSegments)
	if distinct := slices.Compact(slices.Clone(sorted)); len(distinct) <= CurveSegments+1 {
		return distinct
	}
	for parts := 2 * CurveSegments; 2*len(knots) <= CurveSegments && parts < 2*len(sorted); parts *= 2 {
		knots = quantiles(sorted, parts)
	}
	return knots
}

// quantiles are the different values among those that cut sorted into equal parts.
func quantiles(sorted []float64, parts int) (values []float64) {
	for part := range parts + 1 {
		values = append(values, sorted[part*(len(sorted)-1)/parts])
	}
	return slices.Compact(values)
}

// WithCategories replaces the inputs from each category's levels by that category's one input.
// The feature of its rare levels stays, for what they have in common.
func WithCategories(inputs, categories Inputs) Inputs {
	kept := slices.DeleteFunc(slices.Clone(inputs), func(in Input) bool { return categories.cover(in.Feature) })
	if len(kept) == 0 {
		kept = slices.Clone(inputs[:1]) // the first layer needs one ordinary input
	}
	return append(kept, categories...)
}

// Entries is the size of the embedding that the input is a position in, or 0 for an ordinary input.
func (in *Input) Entries() int {
	if in.Levels > 0 {
		return 1 + in.Levels + in.Rare
	}
	return len(in.Knots)
}

// Lookups returns the entries of each curve and of each category.
func (inputs Inputs) Lookups() (curves, levels []int) {
	for _, in := range inputs {
		if in.Levels > 0 {
			levels = append(levels, in.Entries())
		} else if in.Knots != nil && in.Order == 0 {
			curves = append(curves, in.Entries())
		}
	}
	return curves, levels
}

// alongCurve counts the knots below x, with a fraction between two. It is flat beyond the ends.
func (in *Input) alongCurve(x float64) float64 {
	above, _ := slices.BinarySearch(in.Knots, x)
	if above == 0 || above == len(in.Knots) {
		return float64(max(above-1, 0))
	}
	low, high := in.Knots[above-1], in.Knots[above]
	return float64(above-1) + (x-low)/(high-low)
}

// level counts from 1, and is 0 for none. A fraction stands for the name of a new one.
func (in *Input) level(features []float64) float64 {
	own := features[in.Feature:]
	name := min(max(-own[0]*nameGain, 0), 0.5)
	if in.Rare > 0 && own[in.Levels] >= 1 {
		return float64(in.Levels+int(min(own[in.Levels], float64(in.Rare)))) + name
	}
	return float64(1+slices.Index(own[:in.Levels], 1)) + name
}
