package record

import (
	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/fit/train"
)

// The kinds of task that train a network, for TaskName.
const (
	TrialKind     = "trial"
	CandidateKind = "candidate"
)

// Network is a trial of the search or a candidate, trained or in training.
type Network struct {
	train.State
	// Variant is the index of the model that it is a network of.
	Variant int `json:"rival,omitempty"`
	// RowScores and RowWeights are those of the check rows, in a finished trial of a run that has variants.
	RowScores, RowWeights []float32 `json:"-"`
	Timing                Timing    `json:"timing"`
	// Trail holds the best weights so far, by epoch.
	Trail Trail `json:"trail"`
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

// Trial loads a finished trial.
func (r *Run) Trial(trial int) (*Network, error) {
	network := new(Network)
	return network, r.Need(TaskName(TrialKind, trial), network)
}

// Candidate loads a finished candidate, which may be a recycled trial.
func (r *Run) Candidate(candidate int) (*Network, error) {
	network := new(Network)
	return network, r.Need(r.CandidateName(candidate), network)
}

// CandidateName is the name of a candidate's record.
func (r *Run) CandidateName(candidate int) string {
	if candidate < r.Manifest.Settings.Recycled() {
		return TaskName(TrialKind, candidate)
	}
	return TaskName(CandidateKind, candidate)
}
