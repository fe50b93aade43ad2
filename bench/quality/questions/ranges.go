package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/warmchain/warmchain"
)

// mostLabels ends a campaign that has found nothing.
const mostLabels = 100

// A laboratory stands in for real experiments: a model of the whole table gives each setting's outcome.
type laboratory struct {
	*rows
	model *warmchain.Model
	// strong is what it gives the last of the best hundredth of the table's rows.
	strong float64
	ranges []string
}

func (l *laboratory) inputs(fields []any) warmchain.Row {
	row := warmchain.Row{}
	for i, name := range l.columns[:len(l.columns)-1] {
		row[name] = fields[i]
	}
	return row
}

// measure writes the outcome into the last field of each row.
func (l *laboratory) measure(ctx context.Context, rows [][]any) (outcomes []float64, err error) {
	var inputs []warmchain.Row
	for _, fields := range rows {
		inputs = append(inputs, l.inputs(fields))
	}
	predictions, err := l.model.Predict(ctx, inputs, warmchain.PredictOptions{})
	for i, prediction := range predictions {
		rows[i][len(l.columns)-1], outcomes = prediction.Mean, append(outcomes, prediction.Mean)
	}
	return outcomes, err
}

func newLaboratory(ctx context.Context, r *rows) (l *laboratory, err error) {
	l = &laboratory{rows: r}
	if l.model, _, err = warmchain.FitModel(ctx, warmchain.Options{Frame: r.table(r.all()).Frame, Target: r.columns[len(r.columns)-1], Task: "regression"}); err != nil {
		return nil, err
	}
	outcomes, err := l.measure(ctx, r.fields)
	if err != nil {
		return nil, err
	}
	slices.Sort(outcomes)
	l.strong = outcomes[len(outcomes)-max(len(outcomes)/100, 1)]
	for _, column := range l.model.Describe().Columns {
		if column.Min != nil {
			l.ranges = append(l.ranges, fmt.Sprintf("%s=%v:%v", column.Name, *column.Min, *column.Max))
		}
	}
	return l, nil
}

// seek counts the new labels until a batch holds a strong one.
func (l *laboratory) seek(ctx context.Context, seed int, fromPool bool) (labels float64, err error) {
	own := &rows{l.columns, slices.Clone(l.fields)}
	isStrong := func(row int) bool { y, _ := own.fields[row][len(l.columns)-1].(float64); return y >= l.strong }
	c := campaign{rows: own, seed: seed, labelled: slices.DeleteFunc(l.shuffled(seed), isStrong)[:startingRows]}
	c.pool = slices.DeleteFunc(l.shuffled(seed), func(row int) bool { return slices.Contains(c.labelled, row) })
	for err == nil && !slices.ContainsFunc(c.labelled, isStrong) && len(c.labelled) < startingRows+mostLabels {
		if fromPool {
			err = c.label(ctx, "max", seekingBatch)
		} else {
			err = l.experiment(ctx, &c)
		}
	}
	return float64(len(c.labelled) - startingRows), err
}

// experiment fits the rows so far, and adds a batch of suggested settings to them.
func (l *laboratory) experiment(ctx context.Context, c *campaign) error {
	model, err := c.fit(ctx)
	if err != nil {
		return err
	}
	batch, _, err := model.SuggestSettings(ctx, warmchain.SuggestOptions{Goal: "max", Count: seekingBatch, Within: &warmchain.Limits{Ranges: l.ranges}})
	if err != nil {
		return err
	}
	for _, setting := range batch {
		var fields []any
		for _, name := range l.columns {
			fields = append(fields, setting.Values[name])
		}
		c.labelled, c.fields = append(c.labelled, len(c.fields)), append(c.fields, fields)
	}
	_, err = l.measure(ctx, c.fields[len(c.fields)-len(batch):])
	return err
}

func printRanges(ctx context.Context, paths []string) error {
	fmt.Println("| Table | Strong | New labels, within ranges | From the pool | Each seed |\n|---|---|---|---|---|")
	for _, path := range paths {
		r, err := readRows(path)
		if err != nil {
			return err
		}
		l, err := newLaboratory(ctx, r)
		if err != nil {
			return err
		}
		var needed [2][]float64
		for seed := range *seeds {
			for way := range needed {
				labels, err := l.seek(ctx, seed, way == 1)
				if needed[way] = append(needed[way], labels); err != nil {
					return err
				}
			}
		}
		fmt.Printf("| %s | %.1f | %s | %s | %v |\n", filepath.Base(path), l.strong, withError("%.1f", needed[0]), withError("%.1f", needed[1]), needed)
	}
	return nil
}
