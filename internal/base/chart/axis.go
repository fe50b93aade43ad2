package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aclements/go-moremath/scale"
	"gonum.org/v1/plot"

	"github.com/warmchain/warmchain/internal/base/plain"
)

// Scale is how an axis places and labels its values.
type Scale int

// The scales. Set an axis's before adding marks.
const (
	Plain   Scale = iota
	Whole         // counts and ranks
	Percent       // shares, of which 1 is 100%
	Log           // values above zero
	Date          // days since 1970
	Bare          // no ticks
)

// Axis is one side of a chart.
type Axis struct {
	Label string
	Scale Scale
	// Min and Max widen to hold each mark. Set them after the last to cut some off. A small margin is added.
	Min, Max float64
	// Ticks, if there are any, stand in place of the scale's own.
	Ticks []Tick
}

// Tick names a value.
type Tick struct {
	Value float64
	Name  string
}

// Drawable reports a number that is finite, with room for arithmetic.
func Drawable(x float64) bool { return math.Abs(x) < 1e300 }

func newAxis(label string) Axis { return Axis{Label: label, Min: math.Inf(1), Max: math.Inf(-1)} }

func (a *Axis) include(x float64) { a.Min, a.Max = min(a.Min, x), max(a.Max, x) }

func (a *Axis) place(x float64) float64 {
	if a.Scale == Log {
		return math.Log10(x)
	}
	return x
}

// ends are placed, and apart even if the axis has one value or none.
func (a *Axis) ends(margin float64) (low, high float64) {
	if low, high = a.place(a.Min), a.place(a.Max); !(low <= high) || !Drawable(low) || !Drawable(high) {
		low, high = 0, 1
	}
	room := margin * (high - low)
	if size := math.Abs(high); high-low <= max(1e-12*size, 1e-290) {
		room = 0.04 * max(size, 1)
	}
	return low - room, high + room
}

// ticks are those between two placed ends.
func (a *Axis) ticks(low, high float64) (ticks []plot.Tick) {
	switch {
	case a.Ticks != nil || a.Scale == Bare:
		for _, tick := range a.Ticks {
			ticks = append(ticks, plot.Tick{Value: tick.Value, Label: tick.Name})
		}
	case a.Scale == Whole:
		ticks = labelled(wholeValues(low, high), 1, "")
	case a.Scale == Percent:
		ticks = labelled(roundValues(100*low, 100*high), 100, "%")
	case a.Scale == Log:
		ticks = logTicks(math.Pow(10, max(low, -300)), math.Pow(10, min(high, 300)))
	case a.Scale == Date:
		ticks = dateTicks(low, high)
	default:
		ticks = labelled(roundValues(low, high), 1, "")
	}
	for i := range ticks {
		ticks[i].Value = a.place(ticks[i].Value)
	}
	return ticks
}

// roundValues are up to seven multiples of 1, 2 or 5 times a power of ten. The library steps by 1 or 5, and every
// other one of those gives the 2. It stands in for plot.DefaultTicks, which makes such as −0.1824, −0.1833, −0.1842.
func roundValues(low, high float64) []float64 {
	const most = 7
	values, _ := scale.Linear{Min: low, Max: high}.Ticks(scale.TickOptions{Max: 2 * most})
	if len(values) <= most {
		return values
	}
	step := (values[len(values)-1] - values[0]) / float64(len(values)-1)
	return slices.DeleteFunc(values, func(x float64) bool { return math.Abs(math.Remainder(x, 2*step)) > step/2 })
}

func wholeValues(low, high float64) []float64 {
	if high-low >= 7 {
		return roundValues(low, high)
	}
	const unitSteps = 0
	return scale.Linear{Min: low, Max: high}.TicksAtLevel(unitSteps).([]float64)
}

// labelled writes just the digits that tell evenly spaced values apart, even far from zero.
func labelled(values []float64, factor float64, unit string) (ticks []plot.Tick) {
	power := 0
	if len(values) > 1 {
		power = int(math.Floor(math.Log10(values[1]-values[0]) + 0.01))
	}
	for _, value := range values {
		text := strconv.FormatFloat(value, 'f', max(-power, 0), 64)
		if math.Abs(value) < math.Pow10(power)/2 {
			text = "0"
		} else if power < -6 || math.Abs(value) >= 1e12 {
			text = strconv.FormatFloat(value, 'g', 14, 64)
		} else if power > 5 {
			text = plain.Grouped(strconv.FormatFloat(value/1e6, 'f', 0, 64)) + "M"
		} else if max(-values[0], values[len(values)-1]) >= 10_000 { // years go without
			text = plain.Grouped(text)
		}
		ticks = append(ticks, plot.Tick{Value: value / factor, Label: strings.ReplaceAll(text, "-", "−") + unit})
	}
	return ticks
}

// logTicks are at powers of ten and, over a short range, at twice and five times those.
func logTicks(low, high float64) (ticks []plot.Tick) {
	if high < 6*low {
		return labelled(roundValues(low, high), 1, "")
	}
	for _, tick := range (plot.LogTicks{}).Ticks(low/10, high) { // below 1, it starts a power late
		digit := strconv.FormatFloat(tick.Value, 'e', 0, 64)[0]
		if low <= tick.Value && tick.Value <= high && (!tick.IsMinor() || high < 200*low && (digit == '2' || digit == '5')) {
			ticks = append(ticks, labelled([]float64{0, tick.Value}, 1, "")[1])
		}
	}
	return ticks
}

const daySeconds = 86400

// monthTicks fall where quarters, half-years or round years start.
func monthTicks(low, high float64) (ticks []plot.Tick) {
	const most, yearDays = 6, 365.2425
	months, layout := 3, "Jan 2006"
	for i := 0; (high-low)/yearDays*12 > most*float64(months); i++ {
		if months *= 2; i%3 == 0 && i > 0 { // 2 years to 5, and 20 to 50
			months += months / 4
		}
	}
	if months >= 12 {
		layout = "2006"
	}
	year := time.Unix(int64(low*daySeconds), 0).UTC().Year()
	for month := 12 * year / months * months; ; month += months {
		start := time.Date(0, time.Month(month+1), 1, 0, 0, 0, 0, time.UTC)
		if day := float64(start.Unix()) / daySeconds; day > high {
			return ticks
		} else if day >= low {
			ticks = append(ticks, plot.Tick{Value: day, Label: start.Format(layout)})
		}
	}
}

func dateTicks(low, high float64) []plot.Tick {
	layout, days := "2006-01-02", wholeValues
	switch {
	case high-low > 240 && max(-low, high) < 1e7:
		return monthTicks(low, high)
	case high-low > 240:
		layout = "Jan 2006"
	case high-low < 4:
		layout, days = "2 Jan 15:04", roundValues
	}
	return plot.TimeTicks{
		Ticker: plot.ConstantTicks(labelled(days(low, high), 1, "")), Format: layout,
		Time: func(day float64) time.Time { return plot.UTCUnixTime(math.Round(day * daySeconds)) },
	}.Ticks(low, high)
}

// bounded is a linear scale that pulls in values far outside the axis, so that no number overflows.
type bounded struct{}

func (bounded) Normalize(low, high, x float64) float64 {
	return max(-1e4, min((x-low)/(high-low), 1e4))
}
