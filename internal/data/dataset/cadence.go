package dataset

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

const (
	week    = 7 * day
	lastDay = 31
	// A number such as 202407 counts months or weeks within a hundred.
	codedYear = 100.0
)

// A Cadence says how the times of a Timeline are written, and how they follow one another. With neither Months nor Slots, that is in equal steps.
type Cadence struct {
	// Layout is one of Go's, for dates.
	Layout string `json:"layout,omitempty"`
	// Months lie between times, which fall on Day of the month or else on its last.
	Months int `json:"months,omitempty"`
	Day    int `json:"day,omitempty"`
	// Slots are the rising places that times have in a week of the local clock, or in a coded year.
	Slots []float64 `json:"slots,omitempty"`
}

func (c *Cadence) valid() bool {
	return c == nil || c.Months >= 0 && c.Months < 1<<20 && c.Day >= 0 && c.Day <= lastDay && (c.Months > 0) == (c.Day > 0) &&
		(c.Months == 0 || len(c.Slots) == 0) && slices.IsSorted(c.Slots) && (len(c.Slots) == 0 || c.Slots[0] >= 0 && slices.Max(c.Slots) < week)
}

// A wallClock converts between instants and what the clocks showed where the rows were written, both in seconds.
type wallClock struct{ *time.Location }

// clockOf takes, where only offsets are known, the one that puts the last time at midnight, or else the commonest.
func clockOf(w *Writing, last float64) wallClock {
	if w == nil || len(w.Offsets) == 0 {
		return wallClock{time.UTC}
	}
	if zone, err := time.LoadLocation(w.Zone); w.Zone != "" && err == nil {
		return wallClock{zone}
	}
	at := slices.IndexFunc(w.Offsets, func(offset int) bool { return within(last+float64(offset), day) == 0 })
	return wallClock{time.FixedZone("", w.Offsets[max(at, 0)])}
}

func (c wallClock) shown(instant float64) float64 {
	_, offset := cell.Time(instant).In(c.Location).Zone()
	return instant + float64(offset)
}

func (c wallClock) instant(shown float64) float64 {
	t := cell.Time(shown)
	return float64(time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, c.Location).Unix()) + within(shown, 1)
}

func within(x, period float64) float64 { return x - period*math.Floor(x/period) }

// daily allows for the day on which summer time starts.
func daily(step float64) bool { return step >= day-3600 }

// learnCadence follows learnStructure, on the same rows.
func (f *Frame) learnCadence(s *Schema, rows []int32) {
	if s.Cadence = nil; s.Time == nil {
		return
	}
	column := f.data.columns[f.roles.time]
	s.Cadence = cmp.Or(cadenceOf(column, distinctSorted(column, rows), s.Time.Step), new(Cadence))
	s.Cadence.Layout = layoutOf(column)
}

// cadenceOf is nil for sorted times that go in equal steps, or in none.
func cadenceOf(s *store, times []float64, step float64) *Cadence {
	last := times[len(times)-1]
	if s.kind != kindDate {
		return codedCadence(times)
	}
	clock, shown := clockOf(s.written, last), make([]float64, len(times))
	hour := within(clock.shown(last), day)
	for i, instant := range times {
		if shown[i] = clock.shown(instant); daily(step) {
			shown[i] = hour + day*math.Round((shown[i]-hour)/day)
		}
	}
	if step >= 27*day {
		return monthlyCadence(shown)
	}
	if daily(step) {
		step = day * math.Round(step/day)
	}
	return weeklyCadence(shown, step)
}

func monthOf(t time.Time) int { return 12*t.Year() + int(t.Month()) - 1 }

// dayIn is a day of a month that monthOf has numbered, or else its last.
func dayIn(month, dayOfMonth int) time.Time {
	end := time.Date(month/12, time.Month(month%12+2), 0, 0, 0, 0, 0, time.UTC)
	return end.AddDate(0, 0, min(dayOfMonth-end.Day(), 0))
}

// monthlyCadence lets times stray a few days from their day of the month, as the last working day does.
func monthlyCadence(shown []float64) *Cadence {
	const stray = 3
	var days, gaps, lengths []int
	for i, seconds := range shown {
		t := cell.Time(seconds)
		if days = append(days, t.Day()); t.AddDate(0, 0, 1).Day() == 1 {
			days[i] = lastDay
		}
		if i > 0 {
			gaps, lengths = append(gaps, monthOf(t)-monthOf(cell.Time(shown[i-1]))), append(lengths, int((seconds-shown[i-1])/day))
		}
	}
	c, strays := &Cadence{Months: mostUsual(gaps), Day: mostUsual(days)}, 0
	for _, seconds := range shown {
		if t := cell.Time(seconds); math.Abs(float64(t.Day()-dayIn(monthOf(t), c.Day).Day())) > stray {
			strays++
		}
	}
	everyFourWeeks := len(lengths) > 1 && slices.Max(lengths) == 28
	if c.Months == 0 || 10*strays > len(shown) || everyFourWeeks {
		return nil
	}
	return c
}

func occurrences[T comparable](values []T) map[T]int {
	counts := map[T]int{}
	for _, value := range values {
		counts[value]++
	}
	return counts
}

func mostUsual(values []int) int {
	counts := occurrences(values)
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b int) int { return counts[a] - counts[b] })
}

// weeklyCadence finds the days and hours that every week keeps, such as weekdays, or opening hours.
func weeklyCadence(shown []float64, step float64) *Cadence {
	const finestStep = 60
	weeks := (shown[len(shown)-1] - shown[0]) / week
	if weeks < 1.5 || step < finestStep {
		return nil
	}
	places := make([]float64, len(shown))
	for i, seconds := range shown {
		places[i] = within(seconds, week)
	}
	counts := occurrences(places)
	most := slices.Max(slices.Collect(maps.Values(counts)))
	maps.DeleteFunc(counts, func(_ float64, n int) bool { return 4*n <= most }) // an odd Saturday
	kept := 0
	for _, n := range counts {
		kept += n
	}
	// Times that merely happen, or that go every third day, fill their slots in few of the weeks.
	if float64(kept) < 0.75*math.Floor(weeks)*float64(len(counts)) || most < 2 || float64(len(counts))*step == week {
		return nil
	}
	return &Cadence{Slots: slices.Sorted(maps.Keys(counts))}
}

// codedCadence finds numbers such as 202411, 202412 and 202501.
func codedCadence(times []float64) *Cadence {
	const mostWeeks = 52
	slots := map[float64]bool{}
	for _, code := range times {
		place := within(code, codedYear)
		if code < 1800*codedYear || code > 2200*codedYear || place != math.Trunc(place) || place < 1 || place > mostWeeks+1 {
			return nil
		}
		slots[min(place, mostWeeks)] = true
	}
	if times[len(times)-1]-times[0] < codedYear {
		return nil
	}
	return &Cadence{Slots: slices.Sorted(maps.Keys(slots))}
}

// TimeColumn is the column of the Timeline.
func (s *Schema) TimeColumn() Column { return s.Columns[s.named(s.Time.Column)] }

// Future returns the time that lies any number of steps, from 1, after the last of the Timeline.
func (s *Schema) Future() func(steps int) float64 {
	t, column, c := s.Time, s.TimeColumn(), cmp.Or(s.Cadence, new(Cadence))
	if column.Kind != kindDate {
		if len(c.Slots) > 0 {
			return c.slotsAfter(t.Last, codedYear)
		}
		return t.evenly()
	}
	clock := clockOf(column.Written, t.Last)
	last := clock.shown(t.Last)
	shown := func(steps int) float64 { return last + float64(steps)*day*math.Round(t.Step/day) }
	switch {
	case c.Months > 0:
		shown = func(steps int) float64 {
			return float64(dayIn(monthOf(cell.Time(last))+steps*c.Months, c.Day).Unix()) + within(last, day)
		}
	case len(c.Slots) > 0:
		shown = c.slotsAfter(last, week)
	case !daily(t.Step) || t.Step != 3600*math.Round(t.Step/3600) || math.Abs(t.Step-day*math.Round(t.Step/day)) > 3600:
		return func(steps int) float64 { return t.Last + float64(steps)*t.Step }
	}
	return func(steps int) float64 { return clock.instant(shown(steps)) }
}

func (c *Cadence) slotsAfter(last, period float64) func(steps int) float64 {
	place := within(last, period)
	next, isSlot := slices.BinarySearch(c.Slots, place)
	if isSlot {
		next++
	}
	return func(steps int) float64 {
		at := next + steps - 1
		return last - place + period*float64(at/len(c.Slots)) + c.Slots[at%len(c.Slots)]
	}
}

// evenly takes the mean step where the usual one was rounded in the file, as the twelfths of a year are.
func (t *Timeline) evenly() func(steps int) float64 {
	step := t.Step
	if mean := (t.Last - t.First) / float64(t.Steps); step != math.Trunc(step) && math.Abs(mean/step-1) < 0.05 {
		step = mean
	}
	scale := math.Pow(10, max(3-math.Floor(math.Log10(step)), 0)) // which leaves no 0.30000000000000004
	return func(steps int) float64 { return math.Round((t.Last+float64(steps)*step)*scale) / scale }
}
