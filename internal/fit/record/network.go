package record

import (
	"github.com/warmchain/warmchain/internal/fit/train"
)

// The kinds of task that train a network, for TaskName.
const (
	TrialKind     = "trial"
	CandidateKind = "candidate"
)

// Trial loads a finished trial.
func (r *Run) Trial(trial int) (*train.Network, error) {
	network := new(train.Network)
	return network, r.Need(TaskName(TrialKind, trial), network)
}

// Candidate loads a finished candidate, which may be a recycled trial.
func (r *Run) Candidate(candidate int) (*train.Network, error) {
	network := new(train.Network)
	return network, r.Need(r.CandidateName(candidate), network)
}

// CandidateName is the name of a candidate's record.
func (r *Run) CandidateName(candidate int) string {
	if candidate < r.Manifest.Settings.Recycled() {
		return TaskName(TrialKind, candidate)
	}
	return TaskName(CandidateKind, candidate)
}
