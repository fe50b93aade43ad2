package posterior

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// These bound the cost of checking a total. totalledRows is for each part of the holdout.
const totalledRows, totalledWorlds = 4096, 1024

// totalOf compares the sum of some rows with its prediction by a model that has seen none of them.
// It is nil if there are no rows, or the prediction has no mean.
func totalOf(ctx context.Context, m *model.Model, threads int, parts ...mlp.Rows) (*diag.Total, error) {
	total, adder, observed := predictive.NewTotal(m.Mixture(), totalledWorlds), m.NewAdder(0, threads), 0.0
	for _, part := range parts {
		part = part.AtMost(totalledRows)
		if err := adder.Add(ctx, part, func(int) *predictive.Total { return total }); err != nil {
			return nil, err
		}
		observed += floats.Sum(part.Y)
	}
	mean, _ := total.Moments(0)
	if total.Rows() == 0 || math.IsNaN(mean) {
		return nil, nil
	}
	worlds := total.Worlds(0)
	below, atMost := worlds.CDF(observed)
	return &diag.Total{
		Rows: total.Rows(), Observed: observed, Mean: mean, Q5: worlds.Quantile(0.05), Q95: worlds.Quantile(0.95), Tail: min(atMost, 1-below),
	}, nil
}
