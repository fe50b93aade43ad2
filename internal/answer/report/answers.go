package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/answer/explain"
	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// answer is what the figures need of one row's prediction.
type answer struct {
	// predicted is the mean or, where there is none, the median. For classes it is the probability of the rarer
	// of two, or else of the label, and observed is 1 if the row is of that class.
	observed, predicted float64
	// inside is the chance that the row counts as inside its 90% interval.
	inside float64

	label int
	// confidence is the label's probability, and logDensity is that of what was observed.
	confidence, logDensity float64
}

// question asks the model all that several sections need.
func (s *subject) question() (err error) {
	if s.model == nil {
		return nil
	}
	if s.problem.Rows.Counts.Test > 0 {
		if s.test, s.ensemble, err = s.testScores(); err != nil {
			return err
		}
	}
	if s.importance, err = explain.Glance(s.ctx, s.model, s.problem.Sampled(), math.MaxInt, s.threads); err != nil {
		return err
	}
	return s.answerRows()
}

func (s *subject) answerRows() error {
	var levels []float64
	if !s.model.Mixture().HasMoments() {
		levels = []float64{0.5}
	}
	const together = 64 * model.BlockRows
	all, rarer := s.rows, s.model.Mixture().Rarer()
	if s.spec.Classes == 2 {
		s.rankedClasses = []int{rarer}
	} else if s.spec.Classes > 2 {
		s.rankedClasses = commonClasses(all.Y, s.spec.Classes, mostEffectCurves)
	}
	s.ranks = make([]predictive.Ranking, len(s.rankedClasses))
	for from := 0; from < len(all.Y); from += together {
		to := min(from+together, len(all.Y))
		summaries, err := s.tested.Summarize(s.ctx, all.Slice(from, to), levels, s.threads)
		if err != nil {
			return err
		}
		for row, summary := range summaries {
			s.addAnswer(from+row, &summary)
		}
	}
	return nil
}

func (s *subject) addAnswer(row int, summary *predictive.Summary) {
	y := s.rows.Y[row]
	a := answer{observed: y, predicted: summary.Mean, inside: summary.ChanceOfPIT(0.05, 0.95), label: summary.Label, logDensity: summary.LogDensity}
	switch {
	case s.classification():
		focus := summary.Label
		if s.spec.Classes == 2 {
			focus = s.rankedClasses[0]
		}
		a.observed, a.predicted, a.confidence = share(int(y) == focus), summary.Probabilities[focus], summary.Probabilities[summary.Label]
	case len(summary.Quantiles) > 0:
		a.predicted = summary.Quantiles[0]
	}
	for i, class := range s.rankedClasses {
		s.ranks[i].Add(summary.Probabilities[class], s.rows.At(row).Weight, int(y) == class)
	}
	s.answers = append(s.answers, a)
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

// worstRows lists those with the largest errors or, for classes, the least probability of what was observed.
func (s *subject) worstRows(most int) []int {
	badness := mapped(s.answers, func(a answer) float64 {
		if s.classification() {
			return -a.logDensity
		}
		return math.Abs(a.observed - a.predicted)
	})
	order := indices(len(badness))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(badness[b], badness[a]) })
	return first(order, most)
}
