package report

import (
	"cmp"
	"image/color"
	"slices"

	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

var lifetimeMeasures = []measure{
	{"Concordance", number, func(s *predictive.Scores) float64 { return s.Concordance }, higherIsBetter},
	{"Integrated Brier", number, func(s *predictive.Scores) float64 { return s.IntegratedBrier }, lowerIsBetter},
	{"LPPD", number, func(s *predictive.Scores) float64 { return s.LPPD }, higherIsBetter},
}

const lifetimeReading = "Concordance is the share of pairs of rows that are put in the right order, and is 0.5 for a guess. " +
	"The Brier score is the squared error of the chances of survival: lower is better. All three allow for rows that were cut short."

func (s *subject) lifetimes() bool { return s.spec.FollowUp.Lifetimes() }

// ofWholeTargets leaves a section out for lifetimes, if it would take a time that was cut short for a whole one.
func (s *subject) ofWholeTargets(build func() (section, error)) func() (section, error) {
	if s.lifetimes() {
		return func() (section, error) { return section{}, nil }
	}
	return build
}

// survival draws the curves that the verdict rests on.
func (s *subject) survival() (section, error) {
	curves := s.diagnosis.Survival
	if len(curves) == 0 {
		return section{}, nil
	}
	all := curves[0]
	built := section{ID: "survival", Title: "Survival", Lead: "Whether the chances of survival match the Kaplan-Meier estimate, which allows for rows that were cut short, on the verdict's " +
		s.diagnosis.JudgedRows() + ", with " + count(all.Events, "event") + "."}
	if !s.diagnosis.HeldOut {
		built.Lead = "On " + count(all.Rows, "row") + " that the chains have seen, which flatters the model: hold out test rows for a fair picture."
	}
	built.Figures = []figure{s.survivalFigure("All rows", curves[:1],
		"The line is the mean predicted chance of lasting longer. The dots are Kaplan-Meier's, and the line should mostly stay in their 95% band.")}
	if len(curves) > 1 {
		built.Figures = append(built.Figures, s.survivalFigure("By the prediction", curves[1:],
			"The rows in thirds, by their predicted lifetime. The further apart the curves lie, the more the columns tell."))
	}
	gaps := table{Head: []string{"Group", "Rows", "Events", "Widest gap at", "Predicted", "Kaplan-Meier"},
		Reading: "A gap within about two standard errors (±) may be chance. Kaplan-Meier is itself off where the columns decide how long a row is watched."}
	for _, c := range curves {
		p := c.Widest()
		gaps.Rows = append(gaps.Rows, cells(c.Name, whole(c.Rows), whole(c.Events), number(p.Time), percent(p.Predicted), percent(p.Observed)+" ± "+percent(p.StandardError)))
	}
	built.Tables = []table{gaps}
	return built, nil
}

func (s *subject) survivalFigure(title string, curves []diag.SurvivalCurve, reading string) figure {
	c, drawn := chart.New(s.target(), "share that lasts longer"), figure{Title: title, Reading: reading}
	c.Y.Scale = chart.Percent
	for _, curve := range curves {
		colour := cmp.Or(map[string]color.NRGBA{"shortest": chart.Orange, "middle": chart.Ink}[curve.Name], chart.Blue)
		points := curve.Points
		if points[0].Time > 0 {
			points = slices.Concat([]diag.SurvivalPoint{{Predicted: 1, Observed: 1}}, points)
		}
		band := func(errors float64) []float64 {
			return mapped(points, func(p diag.SurvivalPoint) float64 { return min(max(p.Observed+errors*p.StandardError, 0), 1) })
		}
		times := mapped(points, func(p diag.SurvivalPoint) float64 { return p.Time })
		c.Band(times, band(-1.96), band(1.96), chart.Faded(colour, 0.15))
		c.Dots(times, band(0), colour, 2)
		c.Line(times, mapped(points, func(p diag.SurvivalPoint) float64 { return p.Predicted }), colour, 1.6)
		if len(curves) > 1 {
			drawn.Legend = append(drawn.Legend, keyOf(curve.Name, colour))
		}
	}
	drawn.SVG = asFigure(c)
	return drawn
}

// lifetimeGroups has no average of the times, since some were cut short.
func (s *subject) lifetimeGroups(g grouping) table {
	t := table{Title: g.title, Class: "groups", Head: []string{"Group", "Rows", "Events", "Predicted mean", "Concordance", "Integrated Brier"}}
	for i, sums := range g.groups {
		if scores := sums.Scores(s.tested.Mixture()); scores.Rows > 0 {
			t.Rows = append(t.Rows, cells(cmp.Or(g.names[i], "(empty)"), whole(scores.Rows), whole(int(scores.Events)),
				number(sums.predicted/sums.weight), number(scores.Concordance), number(scores.IntegratedBrier)))
		}
	}
	return t
}
