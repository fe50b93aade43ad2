package dataset

import (
	"math"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// unitUse counts the cells that have one unit of time, under whichever name.
type unitUse struct {
	name  string
	cells int
}

// surelyTime reports whether a unit can hardly be anything else: 5m may be metres, and 60W watts.
func surelyTime(unit string) bool {
	return len(unit) > 1 || unit != "m" && unit == strings.ToLower(unit)
}

func (s *store) countUnit(unit string) {
	if s.timeUnits == nil {
		s.timeUnits = map[float64]unitUse{}
	}
	seconds := cell.UnitSeconds(unit)
	s.timeUnits[seconds] = unitUse{strings.ToLower(strings.Clone(unit)), s.timeUnits[seconds].cells + 1}
}

// holdsDurations reports whether the column is one of durations, and if so turns its texts such as "90 min" into values.
// A short list of them stays labels if it has other words too, is all like 2d and 3d, or may be classes.
func (s *store) holdsDurations(mayBeClasses bool) bool {
	values, units := make([]cell.Value, len(s.labels)), make([]string, len(s.labels))
	sure, worded, sizes := false, false, map[float64]bool{}
	for i, text := range s.labels {
		if value, unit, ok := cell.WithUnit(text); ok {
			values[i], units[i], sizes[cell.UnitSeconds(unit)] = value, unit, true
			sure, worded = sure || surelyTime(unit), worded || len(unit) > 1
		}
	}
	if len(sizes) == 0 && s.counts[cell.Duration] == 0 {
		return false
	}
	withUnit := func(i int) bool {
		return s.tags.at(i).value(0).Kind == cell.Text && units[int(*s.values.at(i))] != ""
	}
	plain, texts := s.counts[cell.Duration]+s.counts[cell.Clock], s.counts[cell.Text]
	for i := range s.values.len {
		if withUnit(i) {
			texts--
		}
	}
	all, few := plain+s.counts[cell.Text]-texts, len(s.labels) <= manyLevels && !s.hasManyValues()
	switch {
	case all < max(texts, s.counts[cell.Date]), all < s.counts[cell.Number] && !s.allNumbers(isZero), plain == 0 && !sure:
		return false
	case few && (texts > 0 || plain == 0 && (mayBeClasses || !worded && len(sizes) == 1)):
		return false
	}
	for i := range s.values.len {
		if withUnit(i) {
			s.countUnit(units[int(*s.values.at(i))])
		}
	}
	s.replaceLabels(values)
	return true
}

func isZero(number float64) bool { return number == 0 }

// passesADay reports whether a column of clock readings has one that no time of day could be.
func (s *store) passesADay() bool {
	for i := range s.values.len {
		if s.tags.at(i).value(0).Kind == cell.Clock && *s.values.at(i) > day {
			return true
		}
	}
	return false
}

// clockMeaning decides whether the column's times in two parts, such as 55:28, start with hours or with minutes.
// The two readings differ by a factor of 60, so the values that have only one usually show which is meant.
func (s *store) clockMeaning() (string, error) {
	if s.seen.Has(cell.MinutesFirst) {
		return minutesFirst, nil
	}
	if !s.seen.Has(cell.EitherScale) {
		return "", nil
	}
	var open, certain []float64
	for i := range s.values.len {
		switch v := s.tags.at(i).value(math.Abs(*s.values.at(i))); {
		case v.Kind != cell.Clock && v.Kind != cell.Duration, v.Number == 0:
		case v.Form == cell.EitherScale:
			open = append(open, v.Number)
		default:
			certain = append(certain, v.Number)
		}
	}
	if open == nil || certain == nil {
		return eitherFirst, nil
	}
	slices.Sort(open)
	slices.Sort(certain)
	ratio := open[len(open)/2] / certain[len(certain)/2]
	timesOfDay := s.kind == kindClock
	switch {
	case timesOfDay && s.wallClock, ratio > 0.5 && ratio < 2 && certain[len(certain)-1] >= open[len(open)/2]/1.5:
		return hoursFirst, nil
	case !timesOfDay && ratio > math.Sqrt(60):
		return minutesFirst, nil
	}
	return "", s.errorAt(s.firstOfForm[cell.EitherScale], eitherClock)
}

const eitherClock = "could be hours and minutes, or minutes and seconds: write the whole column as hours:minutes:seconds"

// isWallClock knows a time of day by its two digits for the hour, or its am or pm. A stopwatch shows 1:00:12.
func isWallClock(v cell.Value) bool {
	return v.Kind == cell.Clock && v.Form == cell.Plain && (strings.IndexByte(v.Text, ':') == 2 || strings.ContainsAny(v.Text, "mM"))
}
