package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	causal "github.com/warmchain/warmchain/internal/answer/effect"
	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/model/treatment"
)

const mostTreatedRows = 4096

// treatment has the effects over the rows that the model learned from.
func (s *subject) treatment() (section, error) {
	if s.model == nil || s.model.Adjustment == nil {
		return section{}, nil
	}
	rows := &predict.Encoded{Rows: s.problem.Sampled().AtMost(mostTreatedRows)}
	asked := []causal.Options{{Threads: s.threads}}
	if doses := s.usualDoses(rows); len(doses) > 1 {
		asked = append(asked, causal.Options{Threads: s.threads, At: doses})
	}
	name := shorten(s.manifest.Schema.Treatment.Column, labelRunes)
	built := section{ID: "treatment", Title: "The effect of " + name}
	for _, options := range asked {
		request, err := causal.NewRequest(predict.New(s.model), options)
		if err != nil {
			return section{}, err
		}
		effects, err := request.Over(s.ctx, rows)
		if fault.IsInput(err) { // none of these rows has weight
			return section{}, nil
		} else if err != nil {
			return section{}, err
		}
		built.Tables = append(built.Tables, s.effectTable(effects))
		built.Lead = "The mean change in " + s.target() + " over " + count(rows.Len(), "row") + " that the model learned from, corrected for the prior's shrinkage " +
			"and for the other columns. It is an effect only if these hold. " + strings.Join(sentences(effects.Assumes), " ")
	}
	return built, nil
}

// usualDoses are rounded quantiles, the median first, and nil for a treatment with levels.
func (s *subject) usualDoses(rows *predict.Encoded) (doses []float64) {
	if s.model.Adjustment.Dose == nil {
		return nil
	}
	toggle := treatment.NewSwitch(s.model.Schema, s.model.Inputs)
	given := mapped(indices(rows.Len()), func(row int) float64 { return toggle.Read(rows.Row(row)) })
	for _, level := range []float64{0.5, 0.1, 0.3, 0.7, 0.9} {
		if dose, _ := strconv.ParseFloat(strconv.FormatFloat(quantile(given, level), 'g', 3, 64), 64); !math.IsNaN(dose) && !slices.Contains(doses, dose) {
			doses = append(doses, dose)
		}
	}
	return doses
}

func (s *subject) effectTable(effects *causal.Effects) table {
	list := table{Head: []string{shorten(effects.Treatment, labelRunes), "Effect", "90% interval", "Rows without overlap"}}
	for _, e := range first(effects.Effects, mostTableRows) {
		contrast := shorten(e.Contrast(), nameRunes)
		if e.Class != "" {
			contrast += ", on the probability of " + shorten(e.Class, labelRunes)
		}
		list.Rows = append(list.Rows, cells(contrast, number(e.Value), number(e.Low)+" to "+number(e.High), percent(float64(e.NoOverlap)/float64(e.Rows))))
	}
	warnings := mapped(effects.Warnings, func(warning string) string { return "Warning: " + warning + "." })
	list.Reading = strings.Join(sentences(slices.Concat(warnings, effects.Overlap)), " ") +
		" warmchain effect gives it by group, for each row, and for other rows." + firstOf(len(effects.Effects), "effects")
	return list
}
