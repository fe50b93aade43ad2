package likelihood

import (
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// Categorical is the softmax of one output for each class.
const Categorical Name = "categorical"

const maxClasses = 1 << 12

var categorical = definition{
	name:   Categorical,
	advice: Advice{Only: true},
	check: func(s Settings) error {
		switch {
		case s.Classes < 2 || s.Classes > maxClasses:
			return fault.Input("the target has %d classes: a classifier needs 2 to %d", s.Classes, maxClasses)
		case s.Noise != 0:
			return fault.Input("a fixed noise of %g has no meaning for a classifier: leave it out", s.Noise)
		}
		return nil
	},
	build: func(s Settings) Family { return softmax(s.Classes) },
}

// softmax is the number of classes.
type softmax int

func (c softmax) Outputs() []Output         { return make([]Output, c) }
func (c softmax) Heads() int                { return int(c) }
func (softmax) Columns() int                { return 1 }
func (softmax) Operations() int             { return 0 }
func (c softmax) NewTile() Tile             { return softmaxTile(c) }
func (softmax) HasAtoms() bool              { return false }
func (softmax) Constant() float64           { return 0 }
func (softmax) LogJacobian(float64) float64 { return 0 }

func (softmax) Moments([]formula.Expr, formula.Expr) Moments { return Moments{} }

func (softmax) Observe(o outcome.Outcomes) []float32 { return pick.Convert[float32](o.Y) }

func (c softmax) Predictive(weights []float64) predictive.Mixture {
	return predictive.Mixture{Kind: predictive.Classes(c), Weights: weights}
}

type softmaxTile int

func (c softmaxTile) Score(logp, outputs, targets []float32) {
	kernel.Categorical(logp, c.Heads(outputs, len(logp)), targets, int(c), len(logp))
}

func (c softmaxTile) Heads(outputs []float32, rows int) []float32 {
	kernel.LogSoftmax(outputs, int(c), rows)
	return outputs
}
