package report

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/fit/posterior"
	"github.com/warmchain/warmchain/internal/fit/run"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

var verdictLabels = map[diag.Verdict]string{diag.OK: "OK", diag.Warn: "Warning", diag.Fail: "Failed"}

func (s *subject) heading(prefix string) page {
	d, counts := s.diagnosis, s.problem.Rows.Counts
	repeated := func(finding string) bool { return strings.Contains(d.Summary, finding) }
	p := page{
		Title: prefix + shorten(s.manifest.Schema.Target, nameRunes), Version: s.manifest.Version,
		Subtitle: fmt.Sprintf("%s · %s · %s training, %s validation and %s test rows",
			shorten(filepath.Base(s.manifest.Source), nameRunes), s.manifest.Schema.Task,
			whole(counts.Train), whole(counts.Validation), whole(counts.Test)),
		Verdict: verdict{
			Level: string(d.Verdict), Label: verdictLabels[d.Verdict], Summary: d.Summary,
			Findings: sentences(slices.DeleteFunc(slices.Clone(d.Findings), repeated)), Notes: sentences(slices.Concat(s.warnings, d.Notes)),
		},
	}
	if judged := d.JudgedRows(); d.HeldOut && d.Predictions.Rows > 0 && !strings.Contains(d.Summary, judged) {
		p.Verdict.Notes = append(p.Verdict.Notes, "The checks were made on "+judged+".")
	}
	if d.Verdict != diag.OK {
		p.Verdict.Advice = d.Advice
	}
	return p
}

// progress shows how far an unfinished run has come.
func (s *subject) progress() (section, error) {
	if !s.diagnosis.Partial {
		return section{}, nil
	}
	work, err := run.ProgressOf(s.run)
	if err != nil {
		return section{}, err
	}
	stages := table{Head: []string{"Stage", "Done"}, Class: "bars"}
	for _, stage := range work {
		if stage.Tasks > 0 {
			stages.Rows = append(stages.Rows, []cell{{Text: stage.Stage}, {Text: percent(stage.Fraction), Bar: stage.Fraction}})
		}
	}
	return section{
		ID: "progress", Title: "Progress", Tables: []table{stages},
		Lead: "The work is partial, and this page shows what is saved so far. If it has stopped, warmchain resume goes on from here.",
	}, nil
}

// measure is a column of the table of scores.
type measure struct {
	name   string
	format func(float64) string
	value  func(*predictive.Scores) float64
	// loss is nil if no value is best.
	loss func(float64) float64
}

func higherIsBetter(x float64) float64 { return -x }
func lowerIsBetter(x float64) float64  { return x }

// countedCoverage is undefined in the scores of an earlier release, which counted some rows in part.
func countedCoverage(s *predictive.Scores) float64 {
	if math.IsNaN(s.Coverage90Split) {
		return math.NaN()
	}
	return s.Coverage90
}

var (
	lppd               = measure{"LPPD", number, func(s *predictive.Scores) float64 { return s.LPPD }, higherIsBetter}
	regressionMeasures = []measure{
		{"MAE", number, func(s *predictive.Scores) float64 { return s.MAE }, lowerIsBetter},
		{"RMSE", number, func(s *predictive.Scores) float64 { return s.RMSE }, lowerIsBetter},
		{"R²", percent, func(s *predictive.Scores) float64 { return s.R2 }, higherIsBetter},
		{"90% coverage", percent, countedCoverage, nil},
		{"CRPS", number, func(s *predictive.Scores) float64 { return s.CRPS }, lowerIsBetter},
		lppd,
	}
	classMeasures = []measure{
		{"Accuracy", percent, func(s *predictive.Scores) float64 { return s.Accuracy }, higherIsBetter},
		{"AUC", number, func(s *predictive.Scores) float64 { return s.AUC }, higherIsBetter},
		{"Average precision", percent, func(s *predictive.Scores) float64 { return s.AveragePrecision }, higherIsBetter},
		{"Brier", number, func(s *predictive.Scores) float64 { return s.Brier }, lowerIsBetter},
		{"ECE", number, func(s *predictive.Scores) float64 { return s.ECE }, lowerIsBetter},
		lppd,
	}
)

func (s *subject) scores() (section, error) {
	built := section{ID: "scores", Title: "Scores"}
	switch {
	case s.model == nil && s.diagnosis.Partial:
		built.Lead = "There are no usable draws yet, so there are no scores or predictions."
		return built, nil
	case s.model == nil:
		built.Lead = "No chain is fit to use, so there are no scores or predictions. The chains below show why."
		return built, nil
	case s.problem.Rows.Counts.Test == 0:
		built.Lead = "There are no test rows, so there are no scores. The figures below use " + s.describeRows(s.rows.Len()) + "."
		return built, nil
	}
	measures, reading := regressionMeasures, "MAE is the average error, RMSE counts large errors more, and CRPS judges the whole distribution; all are in the units of "+s.target()+
		". R² is the share of its variance that is accounted for. Coverage is the share of rows inside their 90% interval, and should be near 90%, or more for whole numbers."
	if s.classification() {
		measures, reading = classMeasures, "AUC and average precision say how well the rows are ranked: higher is better. "+
			"Brier is the squared error of the probabilities, and ECE the gap between confidence and accuracy: lower is better."
	}
	if s.lifetimes() {
		measures, reading = lifetimeMeasures, lifetimeReading
	}
	scores := compare(measures,
		[]string{"Posterior", "Networks before sampling", "Linear baseline", "Constant baseline"},
		[]*predictive.Scores{s.test, s.ensemble, s.problem.Baseline.Linear, s.problem.Baseline.Constant})
	scores.Reading = "The posterior is the model, and bold is best. " + reading +
		" LPPD is the mean log probability given to what was observed: higher is better."
	built.Lead = "On " + count(s.test.Rows, "test row") + ", which had no part in the fit."
	if s.problem.LearnsTest() {
		built.Lead = "On " + count(s.test.Rows, "test row") + ", as predicted before the model learned from them too."
	}
	if s.amounts.Weighted {
		built.Lead += " Here and below, rows count by their weight in every share and average."
	}
	built.Tables = []table{scores}
	return built, nil
}

func (s *subject) testScores() (sampled, ensemble *predictive.Scores, err error) {
	// The summary of an earlier release lacks these.
	if s.summary != nil && s.summary.Test != nil && (s.lifetimes() || chart.Drawable(s.summary.Test.Coverage90Split) || chart.Drawable(s.summary.Test.BaseRate)) {
		return s.summary.Test, s.summary.Ensemble, nil
	}
	test := s.problem.Rows.Test()
	pooled, err := s.tested.Score(s.ctx, test, s.threads)
	if err != nil || s.selection == nil || len(s.selection.Candidates) == 0 {
		return &pooled, nil, err
	}
	networks, err := posterior.Ensemble(s.run, s.selection.Candidates)
	if err != nil {
		return nil, nil, err
	}
	unsampled, err := networks.Score(s.ctx, test, s.threads)
	return &pooled, &unsampled, err
}

// compare has a row for each model that has scores.
func compare(measures []measure, names []string, models []*predictive.Scores) table {
	t := table{Head: append([]string{"Model"}, mapped(measures, func(m measure) string { return m.name })...), Class: "scores"}
	for i, scores := range models {
		if scores == nil {
			continue
		}
		row := cells(names[i])
		for _, m := range measures {
			value := m.value(scores)
			beats := func(other *predictive.Scores) bool { return other != nil && m.loss(m.value(other)) < m.loss(value) }
			entry := cell{Text: m.format(value)}
			if m.loss != nil && chart.Drawable(value) && !slices.ContainsFunc(models, beats) {
				entry.Class = "best"
			}
			row = append(row, entry)
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func describePrior(spec mlp.Spec) string {
	if spec.Scales == nil {
		return fmt.Sprintf("normal, with sd %.4g on every weight and bias", spec.PriorSD)
	}
	return fmt.Sprintf("learned: the weights from each column, and those of each later layer, have their own scale, "+
		"so a column that does not help is shrunk away; the biases are normal, with sd %.4g", spec.PriorSD)
}

func (s *subject) about() (section, error) {
	settings := s.manifest.Settings
	length, _, err := s.run.Length()
	if err != nil {
		return section{}, err
	}
	settings.Counts.Length = length
	network := "no hidden layer"
	if len(s.spec.Hidden) > 0 {
		network = fmt.Sprintf("hidden layers of %s %s units", strings.Join(mapped(s.spec.Hidden, whole), ", "), s.spec.Activation)
	}
	facts := table{Title: "Settings", Class: "text", Rows: [][]cell{
		cells("Network", fmt.Sprintf("%s, %s, %s", count(s.spec.Inputs, "input"), network, count(s.spec.Dim(), "parameter"))),
		cells("Likelihood", string(s.spec.Likelihood)),
		cells("Prior", describePrior(s.spec)),
		cells("Plan", settings.Describe(s.spec)),
		cells("Seed", fmt.Sprint(settings.Seed)),
		cells("Kernel", s.manifest.Kernel),
	}}
	if transform := s.problem.Target.Transform; transform != "" {
		facts.Rows = slices.Insert(facts.Rows, 2, cells("Transform", transform))
	}
	readings := s.manifest.Schema.Describe()
	columns := table{Title: "Columns", Class: "text", Head: []string{"Column", "Read as", "Detail"}, Reading: firstOf(len(readings), "columns")}
	for _, reading := range first(readings, mostTableRows) {
		columns.Rows = append(columns.Rows, cells(shorten(reading.Name, nameRunes), reading.Kind, shorten(reading.Detail, sentenceRunes)))
	}
	return section{ID: "about", Title: "Set-up", Tables: []table{facts, columns}}, nil
}
