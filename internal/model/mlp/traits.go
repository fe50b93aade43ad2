package mlp

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/model/effects"
)

// WithTraits returns the spec of a model whose new groups follow their traits, as those of some rows do under the draws.
func (s Spec) WithTraits(draws [][]float32, rows Rows) Spec {
	if s.Effects.Groups > 0 && len(draws) > 0 {
		groups, traits := s.traitsOf(rows)
		s.Effects.Traits = s.effectsOf(draws, nil).Regress(groups, traits)
	}
	return s
}

// traitsOf lists the groups that have rows, and the ordinary inputs that are the same within each of them.
func (s Spec) traitsOf(rows Rows) (groups []int, traits []effects.Trait) {
	const slips = 0.02 // the share of a trait's variance that may lie within groups
	count, inputs := s.Effects.Groups, s.denseInputs()
	sizes, sums, squares := make([]float64, count), make([]float64, inputs*count), make([]float64, inputs)
	for row := range rows.Len() {
		x := rows.Row(row)
		if group := x[s.Inputs-s.Effects.Keys()]; group >= 0 && int(group) < count {
			sizes[int(group)]++
			for input, value := range x[:inputs] {
				sums[input*count+int(group)] += float64(value)
				squares[input] += float64(value) * float64(value)
			}
		}
	}
	for group, size := range sizes {
		if size > 0 {
			groups = append(groups, group)
		}
	}
	sizes = pick.At(sizes, groups)
	for input := range inputs {
		totals := pick.At(sums[input*count:], groups)
		means := floats.DivTo(make([]float64, len(groups)), totals, sizes)
		if between := stat.PopVariance(means, sizes); between > 1e-12 && squares[input]-floats.Dot(totals, means) < slips*floats.Sum(sizes)*between {
			traits = append(traits, effects.Trait{Input: input, Values: means})
		}
	}
	return groups, traits
}
