package report

import (
	"fmt"

	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/base/plain"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const mostCurvePoints = 300

// rankedClass is how well the rows of one class are ranked above the others.
type rankedClass struct {
	name                            string
	falseAlarms, found, precision   []float64 // at each threshold, from the highest down
	auc, averagePrecision, baseRate float64
}

func newRankedClass(name string, ranking *predictive.Ranking) rankedClass {
	r := rankedClass{name: name}
	r.auc, r.averagePrecision, r.baseRate = ranking.Areas()
	var hits, misses float64
	var reached []predictive.Rank
	for _, rank := range ranking.Ranks() {
		hits, misses = hits+rank.Hits, misses+rank.Misses
		reached = append(reached, predictive.Rank{Hits: hits, Misses: misses})
	}
	for _, at := range append(reached[:1:1], spread(reached, mostCurvePoints)...) {
		r.falseAlarms, r.found = append(r.falseAlarms, at.Misses/misses), append(r.found, at.Hits/hits)
		r.precision = append(r.precision, at.Hits/(at.Hits+at.Misses))
	}
	return r
}

// rankings are of the rarer of two classes, or else of the commonest few. One that all rows or none have is left out.
func (s *subject) rankings() (ranked []rankedClass) {
	for i, class := range s.labels.ranked {
		if r := newRankedClass(s.className(class), &s.labels.ranks[i]); chart.Drawable(r.auc) {
			ranked = append(ranked, r)
		}
	}
	return ranked
}

func (s *subject) rankingFigures() []figure {
	ranked := s.rankings()
	if len(ranked) == 0 {
		return nil
	}
	roc, recall := diagonalChart("other rows taken by mistake", "rows of the class found"), chart.New("rows of the class found", "share right, of the rows taken")
	recall.X.Scale, recall.Y.Scale = chart.Percent, chart.Percent
	if len(ranked) == 1 {
		recall.Guide(0, ranked[0].baseRate, 1, ranked[0].baseRate)
	}
	var areas, precisions []chart.Key
	for i, r := range ranked {
		roc.Line(append([]float64{0}, r.falseAlarms...), append([]float64{0}, r.found...), chart.Palette[i], 1.8)
		recall.Line(append([]float64{0}, r.found...), append(r.precision[:1:1], r.precision...), chart.Palette[i], 1.8)
		areas = append(areas, keyOf(fmt.Sprintf("%s: AUC %.3f", r.name, r.auc), chart.Palette[i]))
		precisions = append(precisions, keyOf(fmt.Sprintf("%s: %s on average, %s by chance", r.name, percent(r.averagePrecision), percent(r.baseRate)), chart.Palette[i]))
	}
	var marks string
	if s.hasThreshold() {
		marks = " The dots mark some thresholds."
		markThresholds(roc, recall, s.labels.ranks[0].Ranks())
	}
	recall.Y.Min = 0
	return []figure{{
		Title: "ROC curve", Legend: areas, SVG: asFigure(roc),
		Reading: "Rows are taken in order of the class's probability. The nearer the line comes to the top left, the better; the diagonal is a guess." + marks,
	}, {
		Title: "Precision and recall", Legend: precisions, SVG: asFigure(recall),
		Reading: "The price of finding more of the class is that fewer of the rows taken belong to it. A lower threshold moves along the line to the right." + marks,
	}}
}

// markThresholds passes over one that would crowd the last.
func markThresholds(roc, recall *chart.Chart, ranks []predictive.Rank) {
	const apart = 0.12
	all, last := choiceAt(ranks, 0), 1+apart
	for _, threshold := range listedThresholds {
		c := choiceAt(ranks, threshold)
		if found := c.Caught / all.Caught; found > 0 && found <= last-apart {
			roc.Note(c.Alarms/all.Alarms, found, plain.Exact(threshold), false)
			recall.Note(found, c.Caught/(c.Caught+c.Alarms), plain.Exact(threshold), true)
			last = found
		}
	}
}
