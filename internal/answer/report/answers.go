package report

import (
	"github.com/warmchain/warmchain/internal/answer/explain"
	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// question asks the model all that several sections need, by the calls that fit and evaluate make.
func (s *subject) question() (err error) {
	if s.model == nil {
		return nil
	}
	if s.problem.Rows.Counts.Test > 0 {
		if s.test, s.ensemble, err = s.testScores(); err != nil {
			return err
		}
	}
	gradients := 1 << 20 // an unfinished run has no count, and no figure of fit's to agree with
	if s.summary != nil {
		gradients = s.summary.Cost.Gradients
	}
	if s.importance, err = explain.Glance(s.ctx, s.model, s.problem.Sampled(), gradients, s.threads); err != nil {
		return err
	}
	return s.review()
}

// review predicts each row once, and keeps only sums.
func (s *subject) review() (err error) {
	mixture := s.tested.Mixture()
	if s.classification() {
		s.labels = newLabelling(s.rows, s.spec.Classes, mixture.Rarer())
	}
	if s.groupings, err = s.newGroupings(); err != nil {
		return err
	}
	s.misses, err = predict.Review(s.ctx, s.tested, s.rows, worstListed, s.threads, func(row int, scored *predictive.Scored) {
		weight := s.rows.At(row).Weight
		if s.labels != nil {
			s.labels.add(scored, weight)
		}
		a := s.answerOf(scored)
		for _, g := range s.groupings {
			g.groups[g.of(row, a)].add(&mixture, scored, a, weight)
		}
	})
	return err
}

// answer is a row as two numbers that should agree on average. For classes, predicted is the probability
// of the rarer of two, or else of the label, and observed is 1 if the row is of that class.
type answer struct{ observed, predicted float64 }

func (s *subject) answerOf(row *predictive.Scored) answer {
	if !s.classification() {
		return answer{row.Y, row.Point}
	}
	focus := row.Label
	if s.spec.Classes == 2 {
		focus = s.labels.ranked[0]
	}
	return answer{share(int(row.Y) == focus), row.Probabilities[focus]}
}

func share(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

// opening has the sentences that fit prints first.
func (s *subject) opening() []string {
	if s.model == nil {
		return nil
	}
	fit := explain.Describe(s.model, s.importance)
	fit.Test, fit.Constant, fit.Faulty = s.test, s.problem.Baseline.Constant, s.diagnosis.Verdict != diag.OK && !s.diagnosis.Partial
	return fit.Opening()
}
