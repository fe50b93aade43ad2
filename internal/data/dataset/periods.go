package dataset

import (
	"math"
	"regexp"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// readPeriods turns the cells of a column of periods, such as 2021-Q1, into the dates on which they start.
// A short list of them stays labels if it has other words too.
func (s *store) readPeriods() error {
	if s.asLabels {
		return nil
	}
	if s.counts[cell.Text] == 0 {
		s.readNumericMonths()
		return nil
	}
	if s.readYearPairs(cell.NextYear, 2) || s.readYearPairs(cell.Week, manyLevels) {
		return nil
	}
	values, periods, others := make([]cell.Value, len(s.labels)), 0, 0
	for code, text := range s.labels {
		if value, ok := cell.Period(text); ok {
			values[code] = value
			periods++
		} else if !cell.IsPlaceholder(text) {
			if others++; 2*others > len(s.labels) {
				return nil
			}
		}
	}
	stray := others > 0 || s.counts[cell.Number] > 0
	if periods == 0 || stray && periods <= manyLevels || s.counts[cell.Number] > s.counts[cell.Text] || others > periods/10 {
		return nil
	}
	switch years, days := s.monthsFill(); {
	case periods < 12 && fraction.MatchString(s.firstOfKind[cell.Text].text):
		return nil
	case years > 0.3 && years > 1.1*days:
	case days > 0.3 || periods <= manyLevels:
		return nil
	default:
		return s.errorAt(s.firstOfKind[cell.Text], "has a number that may be a day or a year: write the year in full, as in 2021-04, or name the column in {categorical}")
	}
	s.replaceLabels(values)
	s.periods = true
	return nil
}

// fraction may be a month and a year, or marks out of 20.
var fraction = regexp.MustCompile(`^\d\d/\d\d$`)

// readYearPairs reads the likes of 2019-20 by one meaning, if it suits them all. Those such as 2011-12 have been taken for months.
func (s *store) readYearPairs(meaning cell.AfterYear, fewestLabels int) bool {
	values, pairs := make([]cell.Value, len(s.labels)), 0
	for code, text := range s.labels {
		if value, ok := meaning.Read(text); ok {
			values[code] = value
			pairs++
		} else if !cell.IsPlaceholder(text) {
			return false
		}
	}
	if pairs < fewestLabels || s.counts[cell.Number] > 0 {
		return false
	}
	starts := map[int]float64{}
	for i := range s.values.len {
		if s.tags.at(i).value(0).Kind == cell.Date {
			month := cell.Time(*s.values.at(i))
			start, ok := meaning.Start(month.Year(), int(month.Month()))
			if starts[i] = start.Number; !ok || month.Day() != 1 {
				return false
			}
		}
	}
	for i, start := range starts {
		*s.values.at(i) = start
	}
	s.replaceLabels(values)
	s.periods, s.afterYear = true, meaning
	return true
}

// monthsFill says how much of their span the likes of Apr-21 fill if the numbers are years, and if they are days.
// The right reading leaves few holes. It is all for years if there are no such labels, or if a number can be no day.
func (s *store) monthsFill() (years, days float64) {
	const most = 31
	asYears, asDays := map[float64]bool{}, map[float64]bool{}
	for _, text := range s.labels {
		month, number, ok := cell.MonthAndNumber(text)
		if ok && (number == 0 || number > most) {
			return 1, 0
		} else if ok {
			asYears[float64(12*number+month)], asDays[float64(most*month+number)] = true, true
		}
	}
	if len(asYears) == 0 {
		return 1, 0
	}
	return fill(asYears), fill(asDays)
}

func fill(steps map[float64]bool) float64 {
	low, high := math.Inf(1), math.Inf(-1)
	for step := range steps {
		low, high = min(low, step), max(high, step)
	}
	return float64(len(steps)) / (high - low + 1)
}

// readNumericMonths reads 202104 or 04.2021 as months if all the numbers can be, and too many differ for that to be chance.
func (s *store) readNumericMonths() {
	months, years := map[int]bool{}, map[int]bool{}
	all := s.allNumbers(func(number float64) bool {
		date, ok := cell.NumericMonth(number)
		start := cell.Time(date.Number)
		months[int(start.Month())], years[start.Year()] = true, true
		return ok
	})
	if !all || len(months) < 4 || len(years) < 2 && len(months) < 12 || s.counts[cell.Number] < minTrainRows {
		return
	}
	for i := range s.values.len {
		if s.tags.at(i).value(0).Kind == cell.Number {
			date, _ := cell.NumericMonth(*s.values.at(i))
			*s.values.at(i), *s.tags.at(i) = date.Number, tagOf(date)
		}
	}
	s.counts[cell.Date], s.counts[cell.Number] = s.counts[cell.Date]+s.counts[cell.Number], 0
	s.firstOfKind[cell.Date], s.firstOfKind[cell.Number] = s.firstOfKind[cell.Number], example{}
	s.firstOfForm[cell.EitherDot], s.spelled, s.periods = example{}, oddSpellings{}, true
}

// asPeriod reads a new cell of a column of dates.
func (in *field) asPeriod(v cell.Value) (r reading, ok bool) {
	if in.Kind != kindDate {
		return r, false
	}
	date, ok := cell.Period(v.Text)
	_, _, doubtful := cell.MonthAndNumber(v.Text)
	if v.Kind == cell.Number && in.Written.Periods {
		date, ok = cell.NumericMonth(v.Number)
	}
	if !ok {
		return r, false
	}
	if r = in.measure(date); doubtful && !in.Written.Periods {
		r.doubt = "was read as " + date.String() + ", but its number could be a day: write the year in full"
	}
	return r, true
}

// undoSwaps puts right the dates that a spreadsheet has half converted.
func (b *body) undoSwaps(s *store) error {
	if !s.seen.Has(cell.DayFirst) && !s.seen.Has(cell.MonthFirst) || len(s.offsets) > 0 || s.periods {
		return nil
	}
	var dates cell.Conversion
	for i := range s.values.len {
		dates.Add(s.tags.at(i).value(*s.values.at(i)))
	}
	likely, sure := dates.Half()
	if !likely {
		return nil
	}
	var first example
	cells := 0
	for i := range s.values.len {
		stored := s.values.at(i)
		v := s.tags.at(i).value(*stored)
		if swapped, ok := cell.Swapped(v); ok && swapped != *stored {
			first.keepFirst(b.line(int32(i)), v.String())
			*stored = swapped
			cells++
		}
	}
	if !sure {
		return s.errorAt(first, "may have had its day and month swapped by a spreadsheet, which left the dates after the 12th as text: "+
			"write them all as 2024-01-31")
	}
	b.warnings = append(b.warnings, s.errorAt(first, "had its day and month swapped by a spreadsheet, which left the dates after the 12th as text: "+
		"that was undone in %s", count(cells, "row")).Error())
	return nil
}
