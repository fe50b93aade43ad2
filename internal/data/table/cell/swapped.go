package cell

import (
	"math"
	"time"
)

// Conversion gathers the dates of a column, to tell whether a spreadsheet has half converted them. One that expects
// the other order of day and month makes dates of those that it can, with the two swapped, and leaves the rest as text.
type Conversion struct {
	converted   map[float64]bool // the days that could have been swapped
	left        FormSet
	first, last float64 // of those left as text
	ruledOut    bool
}

// Add takes any cell of the column.
func (c *Conversion) Add(v Value) {
	switch {
	case v.Kind != Date || c.ruledOut:
	case v.Form == DayFirst || v.Form == MonthFirst:
		if c.left == 0 {
			c.first, c.last = v.Number, v.Number
		}
		c.left.Add(v.Form)
		c.first, c.last = min(c.first, v.Number), max(c.last, v.Number)
	default:
		swapped, ok := Swapped(v)
		if c.ruledOut = !ok; ok && swapped != v.Number {
			if c.converted == nil {
				c.converted = map[float64]bool{}
			}
			c.converted[secondsInDay*math.Floor(v.Number/secondsInDay)] = true
		}
	}
}

// Half reports whether the dates look half converted, and whether there are enough of them to rule out chance.
func (c *Conversion) Half() (likely, sure bool) {
	if c.ruledOut || len(c.converted) == 0 || c.left.Has(DayFirst) == c.left.Has(MonthFirst) {
		return false, false
	}
	const margin = 31 * secondsInDay
	near := func(seconds float64) int {
		if seconds < c.first-margin || seconds > c.last+margin {
			return 0
		}
		return 1
	}
	asStored, asSwapped := 0, 0
	var days [13]int
	for seconds := range c.converted {
		swapped, _ := Swapped(Value{Kind: Date, Number: seconds})
		asStored, asSwapped = asStored+near(seconds), asSwapped+near(swapped)
		days[Time(seconds).Day()]++
	}
	n := len(c.converted)
	if asSwapped < asStored || 2*asSwapped < n {
		return false, false
	}
	// Of real dates, 6 in a row fall before the 13th less than once in 250 times, unless they are the firsts of months.
	return true, asSwapped > asStored+1 || n >= 6 && days[1] < n
}

// Swapped exchanges the day and month of a date that a spreadsheet may have converted.
func Swapped(v Value) (seconds float64, ok bool) {
	if v.Kind != Date || v.Form != Plain || v.Zoned || time.Month(Time(v.Number).Day()) > time.December {
		return 0, false
	}
	v.Form = EitherOrder
	return v.Other(), true
}
