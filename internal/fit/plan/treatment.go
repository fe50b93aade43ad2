package plan

import (
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/scaling"
)

// withTreatment spares the treatment the screen, and much of the learned prior's shrinkage. Package adjust undoes the rest.
func (o Options) withTreatment(inputs scaling.Inputs, data *dataset.Dataset) scaling.Inputs {
	schema := data.Schema
	if schema.Treatment == nil || !o.learned() {
		return inputs
	}
	first, _ := schema.TreatmentFeatures()
	treated := []int{first}
	if levels := len(schema.TreatmentColumn().Levels); levels > 0 {
		treated = nil
		for level := 1; level < levels; level++ { // the first is what the others differ from
			treated = append(treated, first+level)
		}
	}
	var indicator []bool
	for _, feature := range schema.Features() {
		indicator = append(indicator, feature.Indicator)
	}
	return inputs.WithTreatment(o.StandardInputs(data), treated, data.Scaling, indicator)
}
