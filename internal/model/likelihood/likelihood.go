// Package likelihood holds the distributions that a network's outputs can describe: one file for
// each family, and one list of them. Other packages ask what a family can do, and never which it is.
package likelihood

import (
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// Family is a likelihood with its settings. It is immutable.
type Family interface {
	// Outputs describes the network's last layer. Outputs of zero are a sensible start for training.
	Outputs() []Output
	// Heads is the number of values that a Tile predicts for a row. For classes they are the log
	// probabilities. Otherwise the first two are a location and a scale, on the scale of Settings.Target.
	Heads() int
	// Columns is the number of values that stand for one row's target.
	Columns() int
	// Observe returns those values, row by row. The first is y on the scale of Settings.Target, or the class.
	Observe(outcomes outcome.Outcomes) []float32
	// NewTile returns the family's part of a pass through the network.
	NewTile() Tile
	// Operations counts the passes over a column that a Tile's Score makes, or is 0 if one routine does it all.
	Operations() int
	// Constant is what to add to a Tile's score to get the log density on the network's scale.
	Constant() float64
	// LogJacobian is what to add to that to get it in the target's units, or as a log probability.
	LogJacobian(y float64) float64
	// HasAtoms reports whether some values of a number have a probability in place of a density.
	HasAtoms() bool
	// Predictive says how to combine the heads of draws that have these weights.
	Predictive(weights []float64) predictive.Mixture
	// Moments are those of one network's prediction, for export. Classes have none.
	Moments(outputs []formula.Expr, exposure formula.Expr) Moments
}

// Output is one unit of the network's last layer.
type Output struct {
	Name string
	// Shape marks a scale, a dispersion or a mixing weight. The others are locations.
	Shape bool
}

// Tile works on columns of kernel.TileRows values. Each goroutine needs its own.
// Counts of rows are multiples of kernel.Lanes.
type Tile interface {
	// Score sets logp for its first len(logp) rows, and replaces outputs by the derivatives of the
	// rows' weight × logp. targets holds the columns that follow the inputs in a kernel.Layout.
	Score(logp, outputs, targets []float32)
	// Heads returns a column for each head. It may overwrite outputs.
	Heads(outputs []float32, rows int) []float32
}

// Moments are the mean and variance of (y − Origin)/Unit.
type Moments struct {
	Mean, Variance formula.Expr
	Origin, Unit   float64
	// Prefix, such as "log_", says that y has no moments and that these are a transform's.
	Prefix string
	// Above, for lifetimes, is the chance of outlasting a time, which must be a multiple of any Settings.Resolution.
	Above func(time formula.Expr) formula.Expr
}
