package report

import (
	"math"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/plot"
)

const daySeconds = 86400

// roundStep is the first of 1, 2, 5, 10, … that is at least the given step.
func roundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

func ticksEvery(step, low, high float64, label func(float64) string) []plot.Tick {
	var ticks []plot.Tick
	for i := range 12 {
		if value := (math.Ceil(low/step) + float64(i)) * step; value <= high {
			ticks = append(ticks, plot.Tick{Value: value, Label: label(value)})
		}
	}
	return ticks
}

// roundTicks have just the digits that tell them apart, even far from zero, and are fewer if they are long.
func roundTicks(low, high float64) []plot.Tick {
	size := max(math.Abs(low), math.Abs(high))
	step := roundStep((high - low) / 7)
	if size >= 1e5 || size/step >= 1e4 || step < 1e-3 {
		step = roundStep((high - low) / 4)
	}
	power := int(math.Floor(math.Log10(step) + 1e-9))
	return ticksEvery(step, low, high, func(value float64) string {
		text := strconv.FormatFloat(value, 'f', max(-power, 0), 64)
		if power > 5 || power < -5 || size >= 1e15 {
			text = strconv.FormatFloat(value, 'g', 14, 64)
		}
		if value == 0 {
			return "0"
		}
		return strings.ReplaceAll(text, "-", "−")
	})
}

var wholeTicks = plot.TickerFunc(func(low, high float64) []plot.Tick {
	return ticksEvery(max(roundStep((high-low)/7), 1), low, high, func(value float64) string { return whole(int(value)) })
})

var percentTicks = plot.TickerFunc(func(low, high float64) []plot.Tick {
	return ticksEvery(roundStep((high-low)/7), low, high, func(value float64) string {
		return strconv.FormatFloat(math.Abs(100*value), 'g', 6, 64) + "%"
	})
})

// logTicks label an axis of decimal logarithms: at powers of ten and, over a short range, at three times those.
var logTicks = plot.TickerFunc(func(low, high float64) []plot.Tick {
	factors := []float64{1}
	if high-low < 2.3 {
		factors = []float64{1, 3}
	}
	var ticks []plot.Tick
	for power := math.Floor(low); power <= high; power++ {
		for _, factor := range factors {
			if at := power + math.Log10(factor); at >= low && at <= high {
				ticks = append(ticks, plot.Tick{Value: at, Label: strconv.FormatFloat(math.Pow(10, at), 'g', 6, 64)})
			}
		}
	}
	return ticks
})

// dateTicks label days since 1970.
var dateTicks = plot.TickerFunc(func(low, high float64) []plot.Tick {
	layout := "2006-01-02"
	switch days := high - low; {
	case days > 180:
		layout = "Jan 2006"
	case days < 4:
		layout = "2 Jan 15:04"
	}
	return mapped([]float64{0.15, 0.5, 0.85}, func(share float64) plot.Tick {
		day := low + share*(high-low)
		return plot.Tick{Value: day, Label: time.Unix(int64(day*daySeconds), 0).UTC().Format(layout)}
	})
})

// listDown puts names on the vertical axis, with name i at −i.
func (c chart) listDown(names []string) {
	var ticks plot.ConstantTicks
	for i, name := range names {
		ticks = append(ticks, plot.Tick{Value: -float64(i), Label: shorten(name, tickRunes)})
	}
	c.Y.Tick.Marker, c.Y.Min, c.Y.Max = ticks, 0.6-float64(len(names)), 0.4
}
