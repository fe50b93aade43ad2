package problem

import (
	"slices"

	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// Baseline holds what simple predictors achieve.
type Baseline struct {
	// Linear and Constant are those models' test scores, or nil with no test rows.
	Linear   *predictive.Scores `json:"linear"`
	Constant *predictive.Scores `json:"constant,omitempty"`
	// Tested has them on the cells of each likelihood that the search tries. New puts its own in their place.
	Tested map[likelihood.Name]Tested `json:"tested,omitempty"`
	// Log densities of the check rows, on the network's scale.
	LinearLPPD   []float32 `json:"-"`
	ConstantLPPD []float32 `json:"-"`

	// The forecasts are of the rows of Split.Holdout, in its order, and are scored on Cells. Version 1 has none of them.
	LinearHoldout   Forecasts        `json:"-"`
	ConstantHoldout Forecasts        `json:"-"`
	Cells           likelihood.Cells `json:"cells,omitzero"`
	// Groups tells which of those rows were held out together. It is empty without groups.
	Groups []int32 `json:"-"`
}

// Tested are the baselines' test scores.
type Tested struct {
	Linear   predictive.Scores `json:"linear"`
	Constant predictive.Scores `json:"constant"`
}

// Forecasts hold, for each row, a mean in the target's units, and the log probability of its class or cell.
type Forecasts struct{ Mean, Score []float64 }

// Arrays lists what is stored outside the JSON.
func (b *Baseline) Arrays() envelope.Arrays {
	return envelope.Arrays{
		"linear_lppd": &b.LinearLPPD, "linear_mean": &b.LinearHoldout.Mean, "linear_score": &b.LinearHoldout.Score,
		"constant_lppd": &b.ConstantLPPD, "constant_mean": &b.ConstantHoldout.Mean, "constant_score": &b.ConstantHoldout.Score,
		"exam_groups": &b.Groups,
	}
}

// shifted adds to each log density.
func (b Baseline) shifted(by float64) Baseline {
	for _, logs := range []*[]float32{&b.LinearLPPD, &b.ConstantLPPD} {
		*logs = slices.Clone(*logs)
		for row := range *logs {
			(*logs)[row] += float32(by)
		}
	}
	return b
}

// Holdout returns the rows on which the verdict judges predictions. They shape a report, and never a draw.
// check has validation rows or, if the run holds out nothing, training rows. Either part may be empty.
func (r *Split) Holdout() (test, check mlp.Rows) {
	if r.Counts.Test == 0 || r.Counts.Test < plan.EnoughTestRows && r.Counts.Validation > 0 {
		check = r.Check()
	}
	return r.Test().AtMost(mostCheckRows), check
}

// HoldoutGroups numbers the group of each row of Holdout, given the split that the rows were made of.
func (r *Split) HoldoutGroups(data *dataset.Dataset) (groups []int32) {
	if data.Train.Group(0) == 0 {
		return nil
	}
	test, check := r.Holdout()
	for _, row := range pick.Spread(r.Counts.Test, test.Len()) {
		groups = append(groups, int32(data.Test.Group(row)))
	}
	for _, row := range pick.Spread(r.Counts.Validation, check.Len()) {
		groups = append(groups, int32(data.Validation.Group(row)))
	}
	return groups
}
