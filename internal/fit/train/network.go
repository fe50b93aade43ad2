package train

import (
	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/fit/timing"
)

// Network is a trial of the search or a candidate, trained or in training.
type Network struct {
	State
	// Variant is the index of the model that it is a network of.
	Variant int `json:"rival,omitempty"`
	// RowScores and RowWeights are those of the check rows, in a finished trial of a run that has variants.
	RowScores, RowWeights []float32     `json:"-"`
	Timing                timing.Timing `json:"timing"`
	// Trail holds the best weights so far, by epoch.
	Trail timing.Trail `json:"trail"`
}

// Arrays implements rundir.Record.
func (n *Network) Arrays() envelope.Arrays {
	return envelope.Arrays{
		"weights": &n.Best, "optimizer": &n.Optimizer, "trail": &n.Trail.Weights, "row_scores": &n.RowScores, "row_weights": &n.RowWeights,
	}
}

// Fraction is the share of its epochs that the network has had.
func (n *Network) Fraction() float64 {
	if n.Finished() {
		return 1
	}
	return float64(n.Epoch) / float64(n.MaxEpochs)
}

// Winner is the outcome of the search, by which the candidates are trained: line 1 of Algorithms 1 and 2.
type Winner struct {
	Variant int   `json:"variant"`
	Hyper   Hyper `json:"hyper"`
}

// Arrays implements rundir.Record.
func (*Winner) Arrays() envelope.Arrays { return nil }
