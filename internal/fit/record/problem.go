package record

import "github.com/warmchain/warmchain/internal/fit/problem"

// TrialProblem is what one trial of the search trains.
func (r *Run) TrialProblem(trial int) *problem.Problem {
	return r.problems[r.Manifest.Settings.VariantOf(trial)]
}

// Problem is that of the candidates, the chains and the model. Whatever comes after the search
// takes its network, scalings and rows from here. It can be asked for at any stage.
func (r *Run) Problem() (*problem.Problem, error) {
	winner, err := r.Winner()
	return r.problems[winner], err
}
