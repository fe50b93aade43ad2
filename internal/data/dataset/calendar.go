package dataset

import (
	"math"
	"slices"
	"time"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

const day = 86400.0 // seconds

// term is one calendar feature. Model files name terms, so a name keeps its meaning for good.
type term struct {
	name, cycle string
	formula     string
	value       func(seconds float64) float64
}

const (
	yearCycle = "day of year"
	weekCycle = "day of week"
	dayCycle  = "time of day"

	weekendTerm = "weekend"
)

var terms = []term{
	{"year_sin", yearCycle, "sin(2π × (day of the year − 1) / days in that year)", wave(math.Sin, yearPhase)},
	{"year_cos", yearCycle, "cos(2π × (day of the year − 1) / days in that year)", wave(math.Cos, yearPhase)},
	{"week_sin", weekCycle, "sin(2π × weekday / 7), with Sunday as 0", wave(math.Sin, weekPhase)},
	{"week_cos", weekCycle, "cos(2π × weekday / 7), with Sunday as 0", wave(math.Cos, weekPhase)},
	{weekendTerm, weekCycle, "1 on Saturday and Sunday, else 0", weekend},
	{"day_sin", dayCycle, "sin(2π × seconds since midnight / 86400)", wave(math.Sin, dayPhase)},
	{"day_cos", dayCycle, "cos(2π × seconds since midnight / 86400)", wave(math.Cos, dayPhase)},
}

func termNamed(name string) (term, bool) {
	at := slices.IndexFunc(terms, func(t term) bool { return t.name == name })
	if at < 0 {
		return term{}, false
	}
	return terms[at], true
}

func wave(shape, phase func(float64) float64) func(float64) float64 {
	return func(seconds float64) float64 { return shape(2 * math.Pi * phase(seconds)) }
}

func yearPhase(seconds float64) float64 {
	t := cell.Time(seconds)
	days := time.Date(t.Year(), time.December, 31, 0, 0, 0, 0, time.UTC).YearDay()
	return float64(t.YearDay()-1) / float64(days)
}

func weekPhase(seconds float64) float64 { return float64(cell.Time(seconds).Weekday()) / 7 }

func dayPhase(seconds float64) float64 { return (seconds - day*math.Floor(seconds/day)) / day }

func weekend(seconds float64) float64 {
	return indicator(slices.Contains([]time.Weekday{time.Saturday, time.Sunday}, cell.Time(seconds).Weekday()))
}

// supportedTerms keeps a cycle if the sorted times cover it and are fine enough to show it.
// A shorter span would only repeat the trend, and then mislead outside it.
func supportedTerms(kind Kind, times []float64) []string {
	span := times[len(times)-1] - times[0]
	closeDays := false
	for i := 1; i < len(times); i++ {
		gap := math.Floor(times[i]/day) - math.Floor(times[i-1]/day)
		closeDays = closeDays || gap > 0 && gap < 6
	}
	supported := map[string]bool{
		yearCycle: kind == kindDate && span >= 360*day,
		weekCycle: kind == kindDate && span >= 13*day && closeDays,
		dayCycle:  kind == kindClock && times[len(times)-1] < day || kind == kindDate && span >= day,
	}
	var names []string
	for _, t := range terms {
		if supported[t.cycle] && varies(t, times) {
			names = append(names, t.name)
		}
	}
	return names
}

// varies passes over the small changes that leap years and summer time make, which scaling would magnify.
func varies(t term, times []float64) bool {
	low, high := math.Inf(1), math.Inf(-1)
	for _, seconds := range times {
		value := t.value(seconds)
		if low, high = min(low, value), max(high, value); high-low > 0.3 {
			return true
		}
	}
	return false
}
