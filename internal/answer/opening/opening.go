// Package opening says in plain sentences what a fit found.
package opening

import (
	"fmt"
	"math"
	"strings"

	"github.com/warmchain/warmchain/internal/base/plain"
	"github.com/warmchain/warmchain/internal/data/table/cell"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const (
	// fewestToJudge are the rows below which coverage says next to nothing.
	fewestToJudge = 30
	columnsNamed  = 5
)

// Influence is roughly how far one column moves a prediction: the mean size of its Shapley value.
type Influence struct {
	Column string  `json:"column"`
	Value  float64 `json:"value"`
}

// Fit is what the opening of a fit's output and of its report is made from.
type Fit struct {
	Target  string
	Columns int
	// Weight names the column by which rows count, if there is one.
	Weight string
	// Classes is 0 for a number. Rarer names one of two.
	Classes int
	Rarer   string
	// Longest is the longest follow-up of lifetimes, and otherwise 0.
	Longest float64
	// Test and Constant are nil where there is nothing to score.
	Test, Constant *predictive.Scores
	// Importance has the largest first, and may be empty.
	Importance []Influence
	// Faulty says that the verdict is not ok.
	Faulty bool
}

// Opening says what was predicted, how well, whether the uncertainty held, and what matters most.
func (f Fit) Opening() []string {
	what := fmt.Sprintf("The model predicts %s from %s", cell.Quote(f.Target), plain.Count(f.Columns, "column"))
	var lines []string
	switch {
	case f.Test == nil:
		lines = []string{what + ". There are no test rows, so there are no scores."}
	case f.Classes > 0:
		lines = append([]string{f.tested(what)}, f.labels()...)
	case f.Test.Lifetimes:
		lines = append([]string{f.tested(what)}, f.survival()...)
	default:
		lines = append(append([]string{f.tested(what)}, f.errors()...), intervals(f.Test)...)
	}
	if f.Longest > 0 {
		lines = append(lines, fmt.Sprintf("Its mean counts time up to %s, the longest that a row was watched. Past that, a median or a chance is an extrapolation.", plain.Number(f.Longest)))
	}
	lines = append(lines, f.matters()...)
	if f.Faulty {
		lines = append(lines, "A check found a fault: read the verdict below before you rely on this model.")
	}
	return lines
}

func (f Fit) tested(what string) string {
	line := fmt.Sprintf("%s, and was tested on %s that it had not seen.", what, plain.Count(f.Test.Rows, "row"))
	if f.Weight != "" {
		line += fmt.Sprintf(" In every share and average, rows count by their weight, %s.", cell.Quote(f.Weight))
	}
	return line
}

func (f Fit) errors() []string {
	if math.IsNaN(f.Test.MAE) {
		return nil
	}
	line := fmt.Sprintf("It is off by %s on average", plain.Number(f.Test.MAE))
	if f.Constant == nil || math.IsNaN(f.Constant.MAE) {
		return []string{line + "."}
	}
	line += fmt.Sprintf(", against %s for always guessing the average", plain.Number(f.Constant.MAE))
	if saved := 1 - f.Test.MAE/f.Constant.MAE; saved >= 0.01 {
		return []string{fmt.Sprintf("%s: %.0f%% less error.", line, min(100*saved, 99))}
	}
	return []string{line + ": by this measure it is no better than that guess."}
}

func (f Fit) survival() []string {
	s := f.Test
	lines := []string{fmt.Sprintf("The event was seen in %s of them, and the others were cut short.", plain.Whole(int(s.Events)))}
	if !math.IsNaN(s.Concordance) {
		lines = append(lines, fmt.Sprintf("Given two rows, it tells which lasts longer %s of the time, against 50%% by chance.", plain.Percent(s.Concordance)))
	}
	if f.Constant != nil && !math.IsNaN(s.IntegratedBrier) {
		lines = append(lines, fmt.Sprintf("Its chances of survival have a squared error of %s, against %s for a guess that reads no column.",
			plain.Number(s.IntegratedBrier), plain.Number(f.Constant.IntegratedBrier)))
	}
	return lines
}

// intervals held unless their coverage is off by more than chance allows 99 times in 100, and by enough to matter.
func intervals(s *predictive.Scores) []string {
	const level, matters = 0.9, 0.03
	allowed, judgement := max(2.58*math.Sqrt(level*(1-level)/float64(s.Rows)), matters), "held"
	judged := s.Coverage90Split
	if math.IsNaN(judged) { // an earlier release saved the scores
		judged = s.Coverage90
	}
	switch {
	case math.IsNaN(judged):
		return nil
	case judged < level-allowed && s.Rows >= fewestToJudge/3:
		judgement = "were too narrow"
	case s.Rows < fewestToJudge:
		judgement = "cannot be judged on so few rows"
	case judged > level+allowed:
		judgement = "were wider than they needed to be"
	}
	line := fmt.Sprintf("Its 90%% intervals %s: %s of the true values fell inside.", judgement, plain.Percent(s.Coverage90))
	if s.Coverage90-judged >= 0.005 {
		line += fmt.Sprintf(" Whole numbers and other repeated values are covered more often, since an interval takes in all of the value at each end; "+
			"counting those in part gives %s.", plain.Percent(judged))
	}
	return []string{line}
}

func (f Fit) labels() []string {
	s := f.Test
	right := fmt.Sprintf("Its label is right for %s of them", plain.Percent(s.Accuracy))
	if f.Constant != nil {
		right += fmt.Sprintf(", against %s for always guessing the commonest class", plain.Percent(f.Constant.Accuracy))
	}
	lines := []string{right + "."}
	if f.Rarer != "" && !math.IsNaN(s.AUC) {
		lines = append(lines, RareClass(f.Rarer, s)...)
	}
	return append(lines, fmt.Sprintf("The confidence that it states is %.1f points from how often it is right, on average.", 100*s.ECE))
}

// RareClass says what accuracy hides: how many rows of the rarer class are found, and how well they are ranked.
func RareClass(class string, s *predictive.Scores) []string {
	class = cell.Quote(class)
	found := fmt.Sprintf("%s is %s of the rows, and the labels find %s of those", class, plain.Percent(s.BaseRate), plain.Percent(s.Recall))
	if s.Recall < 0.5 {
		found += ": to find more, use the probabilities or a lower --threshold"
	}
	return []string{
		found + ".",
		fmt.Sprintf("Given one row that is %s and one that is not, it ranks them rightly %s of the time, against 50%% by chance.", class, plain.Percent(s.AUC)),
	}
}

func (f Fit) matters() []string {
	if len(f.Importance) < 2 {
		return nil
	}
	var named []string
	for _, column := range f.Importance[:min(len(f.Importance), columnsNamed)] {
		size := plain.Rough(column.Value)
		if f.Classes > 0 {
			size = plain.Rough(100*column.Value) + " points"
		}
		named = append(named, fmt.Sprintf("%s (%s)", cell.Quote(column.Column), size))
	}
	return []string{"What matters most, by about how far it moves a prediction: " + strings.Join(named, ", ") + "."}
}
