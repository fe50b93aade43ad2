package plan

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/dataset"
)

// TableOptions say what the table's columns are for, and how its rows are split.
type TableOptions struct {
	Columns dataset.Options
	// Data and Test name the tables in messages. Test is empty if there is none.
	Data, Test               string
	TestSize, ValidationSize *float64
	// Folds is set for a cross-validation.
	Folds *int
}

// By default the test and validation parts each have heldOutShare of the rows. mostHeldOut of them
// give a coverage to about 0.1%, and more would take longer to score than the model takes to fit.
const heldOutShare, mostHeldOut = 0.15, 50_000

func (o Options) checkTable() error {
	return errors.Join(
		fault.Unless(o.Columns.Target != "" || o.From != "", "name the column to predict with {target}"),
		fault.OneOf("task", string(o.Columns.Task), "regression", "classification"),
		fault.InRange("test-size", valueOr(o.TestSize, 0), math.MaxInt32),
		fault.InRange("val-size", valueOr(o.ValidationSize, 0), math.MaxInt32),
		fault.Unless(o.Test == "" || o.TestSize == nil, "{test} and {test-size} both say which rows to test on: give one"),
		fault.Unless(valueOr(o.Folds, 2) >= 2, "{folds} is %d, but must be at least 2", valueOr(o.Folds, 2)),
		fault.Unless(o.Folds == nil || o.Test == "" && o.TestSize == nil, "the folds are the test rows: drop {test} and {test-size}"),
	)
}

// ColumnOptions say what each column is for, and how the model wants it.
func (o Options) ColumnOptions() dataset.Options {
	o.Columns.NumberRare = o.learned()
	// The paper takes rows as independent, and a model that is to be checked by hand assumes nothing.
	o.Columns.Share = !o.paper() && o.Runs == nil
	o.Columns.Assume = o.Columns.Share && o.learned()
	return o.Columns
}

// Split says how to share out so many rows.
func (o Options) Split(rows int) dataset.Split {
	usual := min(heldOutShare, mostHeldOut/float64(rows))
	return o.split(usual, usual)
}

// split takes the sizes for the options that name none.
func (o Options) split(test, validation float64) dataset.Split {
	return dataset.Split{
		TestSize: valueOr(o.TestSize, test), ValidationSize: valueOr(o.ValidationSize, validation), Seed: o.Seed,
		LearnsTest: o.learnsTest(),
	}
}

func (o Options) learnsValidation() bool {
	if o.SampleOn != "" {
		return o.SampleOn == onTrainAndValidation
	}
	return !o.paper() && o.Runs == nil && (o.Origin == nil || o.Origin.Settings.SampleOnValidation)
}

// learnsTest holds unless somebody has asked for test rows.
func (o Options) learnsTest() bool {
	return o.learnsValidation() && o.Test == "" && o.TestSize == nil && o.Folds == nil && !o.paper() && o.Runs == nil
}

// RowCounts are the sizes of the three parts of a split.
type RowCounts struct {
	Train      int `json:"train"`
	Validation int `json:"validation"`
	Test       int `json:"test"`
}

// CountRows measures a split.
func CountRows(data *dataset.Dataset) RowCounts {
	return RowCounts{data.Train.Len(), data.Validation.Len(), data.Test.Len()}
}

// sampled counts the rows that the posterior is conditioned on.
func (r RowCounts) sampled(withValidation, withTest bool) int {
	switch {
	case withTest:
		return r.Train + r.Validation + r.Test
	case withValidation:
		return r.Train + r.Validation
	}
	return r.Train
}

// Sampled counts the rows of a split that the posterior is conditioned on.
func (s Settings) Sampled(rows RowCounts) int {
	return rows.sampled(s.SampleOnValidation, s.SampleOnTest)
}

func (o Options) warningsAbout(data *dataset.Dataset, design Design) []string {
	warnings := slices.Clone(data.Warnings)
	if data.OutlierWarning != "" && !design.Network.ResistsOutliers() {
		warnings = append(warnings, data.OutlierWarning)
	}
	if data.Validation.Len() == 0 && o.Init != initPrior {
		warnings = append(warnings, "there are no validation rows, so the networks are tuned and selected on their training rows")
	}
	if size := math.Hypot(stat.MeanStdDev(data.Train.Y, nil)); !valueOr(o.Standardize, true) && o.Transform == "" &&
		data.Schema.Task == dataset.Regression && size > 100*o.PriorSD {
		warnings = append(warnings, fmt.Sprintf("%s is about %.3g in size, and with --standardize=false the prior expects weights of about %g: "+
			"drop that flag, or raise --prior-sd", o.Columns.Target, size, o.PriorSD))
	}
	if weights := data.Train.Weight; weights != nil {
		if mean := stat.Mean(weights, nil); mean < 0.5 || mean > 2 {
			warnings = append(warnings, fmt.Sprintf("a weight of 2 counts as two rows, and %s averages %.3g: "+
				"if its values are only relative, divide them by that, or the model will misjudge its own uncertainty", o.Columns.Weight, mean))
		}
	}
	return warnings
}
