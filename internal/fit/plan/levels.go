package plan

import (
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// withModestLevels leaves the 0/1 features of a linear model unscaled under a log link. Standardised, a level with two
// rows in 3,000 has a prior 40 times as wide as the intercept's. Its rows cannot narrow that, and its mean rules a total.
func (o Options) withModestLevels(inputs scaling.Inputs, schema *dataset.Schema, family likelihood.Choice) scaling.Inputs {
	if !o.linear() || o.Inputs != inputsStandard || family.Link.Transform != predictive.Log {
		return inputs
	}
	features := schema.Features()
	for i, in := range inputs {
		if in.Plain() && features[in.Feature].Indicator {
			inputs[i].Scale = 1
		}
	}
	return inputs
}

// relevels holds for a network whose sampler takes long steps on all the rows.
func (o Options) relevels(s Settings) bool {
	traits := s.Sampling.Sampler.Traits()
	return !traits.Adjusted && !traits.Minibatch && !mixesEasily(s.Network) && !o.paper()
}
