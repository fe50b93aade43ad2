package dataset

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

const (
	maxLevels   = 100    // with a feature of their own, in one column
	medianRows  = 50_000 // evenly spaced, where there are more
	fewValues   = 10     // a numeric target with no more may be classes
	smallTable  = 100    // training rows, below which a level needs only rareInSmall of them
	rareInSmall = 2
	rareBelow   = 5
)

// learn makes the schema from the training rows.
func (f *Frame) learn(d *Dataset, rows []int32) error {
	d.Schema = &Schema{Target: f.data.target.name, Task: f.task}
	if err := f.learnTarget(d, rows); err != nil {
		return err
	}
	for i, name := range f.data.names {
		column := Column{Name: name}
		switch s := f.data.columns[i]; {
		case i == f.roles.target:
			column = roleColumn(s, kindTarget, rows, f.task == Regression)
		case f.roles.quantities[i] != nil:
			column = f.roles.quantities[i].column(s, rows)
		case i == f.roles.group:
			column.Kind = kindGroup
		case f.roles.ignored[i]:
			column.Kind = kindIgnored
		case s == nil:
			column = dropped(name, "nearly all its texts differ")
		case s.kind == kindCategory:
			column = d.learnCategory(s, rows, f.numberRare)
		default:
			column = d.learnMeasure(s, rows)
		}
		if column.Written != nil {
			d.warnOfSentinels(f.data, f.data.columns[i])
		}
		if column.Kind == kindDropped {
			d.note("dropped column %s: %s", cell.Quote(name), column.Remark)
		}
		if column.width() > 0 || column.Written != nil || column.Kind == kindTarget {
			column.Edition = edition
		}
		d.Schema.Columns = append(d.Schema.Columns, column)
	}
	f.dropIDs(d, rows)
	switch features := d.Schema.width(); {
	case features == 0:
		return fault.Input("%s has no column to predict %s from: the others are ignored, empty, constant or different in every row "+
			"(it was read as %s)", f.data.source, cell.Quote(d.Schema.Target), f.data.dialect)
	case features > maxFeatures:
		return fault.Input("%s gives %d features, over the limit of %d: leave out some columns with {ignore}", f.data.source, features, maxFeatures)
	}
	return nil
}

// roleColumn describes the target or a quantity. If they are measurements, it keeps what reading new ones needs.
func roleColumn(s *store, kind Kind, rows []int32, measured bool) Column {
	column := Column{Name: s.name, Kind: kind, Remark: s.remark}
	if measured {
		column.Min, column.Max, _ = s.extremes(rows)
		column.Written = s.written
	}
	if kind == kindTarget {
		column.Min, column.Max = roundedRange(column.Min, column.Max)
	}
	return column
}

// roundedRange widens a range to two digits of its width, since its ends are the outcomes of the two rows easiest to recognise.
func roundedRange(low, high float64) (float64, float64) {
	step := math.Pow(10, math.Floor(math.Log10(high-low))-1)
	if !(step > 0) {
		return low, high
	}
	return min(low, math.Floor(low/step)*step), max(high, math.Ceil(high/step)*step)
}

func (f *Frame) learnTarget(d *Dataset, rows []int32) error {
	target := f.data.target
	values := slices.Sorted(maps.Keys(distinctValues(target, rows, maxClasses)))
	var labels []string
	for _, value := range values {
		if f.task == Classification {
			labels = append(labels, target.labels[int(value)])
		} else {
			labels = append(labels, cell.FormatNumber(value))
		}
	}
	switch {
	case len(labels) == 1:
		return fault.Input("%s: the target column %s is %s in every training row, so there is nothing to learn: check {target}",
			target.source, cell.Quote(target.name), cell.Quote(labels[0]))
	case f.task == Classification:
		sortLabels(labels)
		d.Schema.Classes = labels
	case f.guessedTask && len(values) <= fewValues && len(rows) >= 3*len(values):
		d.note("the target %s has only %d different values and is fitted as a number: if they are classes, give --task classification",
			cell.Quote(target.name), len(values))
	}
	return nil
}

func dropped(name, why string) Column { return Column{Name: name, Kind: kindDropped, Remark: why} }

const (
	whyEmpty    = "no training row has a value"
	whyConstant = "it is the same in every training row"
)

func (d *Dataset) learnCategory(s *store, rows []int32, numberRare bool) Column {
	counts, present := map[string]int{}, 0
	for _, row := range rows {
		if code := s.at(row); !math.IsNaN(code) {
			counts[s.labels[int(code)]]++
			present++
		}
	}
	labels := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	least := rareBelow
	if len(rows) < smallTable {
		least = rareInSmall
	}
	common := min(maxLevels, countFunc(labels, func(text string) bool { return counts[text] >= least }))
	// The user's word that these are labels overrules their looks.
	unique := present >= minTrainRows && 10*len(labels) > 9*present && !s.asLabels
	if numberRare = numberRare && !unique; numberRare {
		common = max(common, 1)
	}
	if unique || len(labels) > manyLevels && isFreeText(labels) && !s.asLabels {
		levels := common
		if numberRare {
			levels = len(labels)
		}
		d.tellOfTexts(s.name, labels, present, levels)
	}
	switch {
	case present == 0:
		return dropped(s.name, whyEmpty)
	case len(labels) == 1 && present == len(rows):
		return dropped(s.name, whyConstant)
	case common == 0:
		return dropped(s.name, "none of its values is in "+count(least, "training row"))
	}
	commonest := labels[0]
	column := Column{Name: s.name, Kind: kindCategory, Levels: labels[:common:common], HasGaps: present < len(rows), Remark: s.remark}
	if common < len(labels) {
		column.Rare, column.Numbered = labels[common:], numberRare
	}
	sortLabels(column.Levels)
	sortLabels(column.Rare)
	column.Fill = float64(slices.Index(column.Levels, commonest))
	return column
}

// learnMeasure learns a column of numbers, booleans, dates, times or durations.
func (d *Dataset) learnMeasure(s *store, rows []int32) Column {
	column := Column{Name: s.name, Kind: s.kind, Min: math.Inf(1), Max: math.Inf(-1), DateOrder: s.order, Remark: s.remark}
	present, whole := 0, true
	for _, row := range rows {
		if value := s.at(row); !math.IsNaN(value) {
			column.Min, column.Max = min(column.Min, value), max(column.Max, value)
			whole = whole && value == math.Trunc(value)
			present++
		}
	}
	column.HasGaps = present < len(rows)
	d.learnLimits(&column, s, rows)
	switch {
	case present == 0:
		return dropped(s.name, whyEmpty)
	case column.Min == column.Max && !column.HasGaps && column.limitFeatures() == 0:
		return dropped(s.name, whyConstant)
	}
	column.Written = new(*s.written)
	_, column.Written.Usual = sentinels(s, rows)
	sample := sortedSample(s, rows, present)
	column.Fill = sample[(len(sample)-1)/2]
	if column.Kind == kindDate || column.Kind == kindClock {
		column.Calendar = supportedTerms(column.Kind, sample)
		return column
	}
	if column.Kind == kindDuration {
		return column
	}
	column.Binary = whole && column.Min >= 0 && column.Max <= 1 && column.limitFeatures() == 0
	if column.Min > 20_000 && column.Max < 70_000 && dateName.MatchString(s.name) {
		d.warn("column %s is read as plain numbers, but may hold a spreadsheet's serial dates: "+
			"write them as 2024-01-31 to get calendar features", cell.Quote(s.name))
	}
	return column
}

var dateName = regexp.MustCompile(`(?i)date|datum|fecha|day$|timestamp`)

// sortedSample returns up to medianRows of the values that are present, evenly spaced.
func sortedSample(s *store, rows []int32, present int) []float64 {
	step := (present + medianRows - 1) / medianRows
	sample, seen := make([]float64, 0, min(present, medianRows)), 0
	for _, row := range rows {
		if value := s.at(row); !math.IsNaN(value) {
			if seen%step == 0 {
				sample = append(sample, value)
			}
			seen++
		}
	}
	slices.Sort(sample)
	return sample
}
