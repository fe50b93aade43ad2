package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// reading is a new cell as a number. A doubt says what was assumed, and a problem why there is no number.
// Both continue a sentence that starts with the cell's text, and name options as a fault.Phrase does.
type reading struct {
	number         float64
	side           cell.Side // of the number, if that is a limit
	doubt, problem string
}

// measure reads a value of the column's kind in the way that the training rows were read.
func (in *field) measure(v cell.Value) reading {
	var r reading
	r.number, r.problem = in.conventions.number(v)
	if in.Written == nil {
		return r
	}
	if in.conventions.dialect.Decimal == "" {
		r = in.withMark(v, r)
	}
	if r.problem != "" {
		return r
	}
	var next reading
	switch v.Number = r.number; in.Kind {
	case kindDate:
		next = in.inZone(v)
	case kindClock, kindDuration:
		next = in.onClock(v)
	default:
		next = in.inUnit(v)
	}
	next.doubt = cmp.Or(next.doubt, r.doubt)
	return next
}

// sized reports whether a number is within a factor of ten of the sizes in training.
func (in *field) sized(number float64) bool {
	low, high := in.usual()
	return math.Abs(number) <= 10*max(-low, high) && math.Abs(number) >= max(low, -high, 0)/10
}

// withMark decides a number such as 7.500. alone is its reading by its own file.
func (in *field) withMark(v cell.Value, alone reading) reading {
	c, trained := &in.conventions, in.Written.Decimal
	if v.Form != cell.EitherDot && v.Form != cell.EitherComma {
		if in.contradicts.Has(v.Form) {
			alone.problem = "has another decimal mark than the training file, whose mark was assumed for the rows above: " +
				"give {decimal point} or {decimal comma}"
		}
		return alone
	}
	sure, mark := true, c.dialect.DecimalMark(v.Form, c.column, c.file)
	switch separator := c.dialect.Separator; {
	case separator == "" && v.Form == cell.EitherDot && c.dialect.Format != "": // most likely a typed cell
	case mark != "" && separator != "" && shownMark(c.file) != "":
	case separator == "," && v.Form == cell.EitherDot && in.Written.Separator != "," && in.sized(v.Number):
		mark, sure = ".", trained != ","
	case trained == "":
		sure = separator == ""
	default:
		mark, sure = trained, trained == "." && v.Form == cell.EitherDot && (separator == "" || separator == ",")
	}
	number, other := v.Number, v.Other()
	if mark == "," {
		number, other = other, number
	}
	if mark == "" {
		return alone
	}
	if sure && in.sized(number) || !in.sized(other) {
		return reading{number: number}
	}
	return reading{number: number, doubt: fmt.Sprintf("was read as %s, but could be %s: say which with {decimal point} or {decimal comma}",
		in.spell(number), in.spell(other))}
}

// contradictions lists the spelling that would show the training file's decimal mark to be wrong for a file
// whose first rows needed it.
func (in *field) contradictions() (forms cell.FormSet) {
	c := in.conventions
	needed := c.file.Has(cell.EitherComma) || c.file.Has(cell.EitherDot) && c.dialect.Separator != ","
	if in.Written == nil || !needed || c.file.Has(cell.DecimalPoint) || c.file.Has(cell.DecimalComma) || c.dialect.Separator == "" {
		return 0
	}
	switch in.Written.Decimal {
	case ".":
		forms.Add(cell.DecimalComma)
	case ",":
		forms.Add(cell.DecimalPoint)
	}
	return forms
}

// inUnit compares a number's percent or currency sign with that of training.
func (in *field) inUnit(v cell.Value) reading {
	trained, unit := in.Written.Unit, ""
	if v.Unit != 0 {
		unit = string(v.Unit)
	}
	switch {
	case unit == trained || v.Number == 0:
	case unit != "" && trained != "":
		return reading{problem: "is in " + unit + ", but the training rows were in " + trained + ": convert it"}
	case unit == percent:
		return in.fromPercent(v.Number)
	case trained == percent:
		return in.toPercent(v.Number)
	}
	return reading{number: v.Number}
}

// fromPercent reads 80% for a column that had plain numbers, which were fractions or else percentage points.
func (in *field) fromPercent(fraction float64) reading {
	number, other := cell.Shift(fraction, 2), fraction
	low, high := in.usual()
	fractions := max(-low, high) <= 1
	if fractions {
		number, other = other, number
	}
	why := fmt.Sprintf("the training rows had no percent signs, and ran from %s to %s: write it as they were written", in.spell(low), in.spell(high))
	switch {
	case fractions && in.farOutside(other):
		return reading{number: number}
	case in.farOutside(number):
		return reading{problem: fmt.Sprintf("could be %s or %s, as %s", in.spell(number), in.spell(other), why)}
	}
	return reading{number: number, doubt: "was read as " + in.spell(number) + ", as " + why}
}

// toPercent reads 0.8 or 80 for a column that had 80%.
func (in *field) toPercent(number float64) reading {
	inRange := func(x float64) bool { return x >= in.Min && x <= in.Max }
	const why = ", as the training rows were percentages: write it with its percent sign"
	points := cell.Shift(number, -2)
	switch {
	case inRange(number) && !inRange(points):
		return reading{number: number}
	case in.farOutside(number) && in.farOutside(points):
		return reading{problem: fmt.Sprintf("could be %s%% or %s%%", in.spell(number), in.spell(cell.Shift(number, 2))) + why}
	case in.farOutside(number), inRange(points) && !inRange(number):
		number = points
	}
	return reading{number: number, doubt: "was read as " + in.spell(cell.Shift(number, 2)) + percent + why}
}

// inZone reads a time that has an offset from UTC where training had none, or the other way round.
// Either way, the clock on the wall is taken to be the one that the training rows were timed by.
func (in *field) inZone(v cell.Value) reading {
	const likeTraining = " like the training rows: add its offset"
	offsets := in.Written.Offsets
	switch {
	case v.Zoned == in.Zoned():
		return reading{number: v.Number}
	case v.Zoned:
		return reading{number: v.Number + float64(v.Offset),
			doubt: "was read without its time zone, as the training rows had none: write it in the local time of those rows"}
	case in.zone != nil:
		t := cell.Time(v.Number)
		_, offset := time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, in.zone).Zone()
		return reading{number: v.Number - float64(offset), doubt: "has no time zone, and was read in " + in.zone.String() + likeTraining}
	case slices.Max(offsets)-slices.Min(offsets) > 3600: // more than summer time
		return reading{problem: "has no time zone, and the training rows had several: add its offset, such as " + zoneName(offsets[0])}
	}
	return reading{number: v.Number - float64(offsets[0]),
		doubt: "has no time zone, and was read at " + zoneName(offsets[0]) + likeTraining}
}

func zoneName(offset int) string {
	return time.Unix(0, 0).In(time.FixedZone("", offset)).Format("-07:00")
}

// onClock reads a time or a duration, where it or the training rows may have had hours or minutes first.
func (in *field) onClock(v cell.Value) reading {
	switch trained := in.Written.Clock; {
	case v.Number == 0:
	case v.Form == cell.EitherScale && trained != eitherFirst:
		return in.inTwoParts(v.Number)
	case v.Form != cell.EitherScale && trained == eitherFirst:
		return in.besideTwoParts(v)
	}
	return reading{number: v.Number}
}

const wholeClock = "write it as hours:minutes:seconds"

// inTwoParts reads 55:28, given as 55 hours and 28 minutes.
func (in *field) inTwoParts(hours float64) reading {
	number, other, trained := hours, hours/60, in.Written.Clock
	if trained == minutesFirst || trained == "" && in.farOutside(number) && !in.farOutside(other) {
		number, other = other, number
	}
	fits, otherFits := !in.farOutside(number), !in.farOutside(other)
	// Times that all lie in the small hours may well be lengths of time.
	timeOfDay := in.Kind == kindClock && in.Max >= day/2
	switch {
	case trained != "" && (fits || !otherFits), number == hours && (timeOfDay || !otherFits):
		return reading{number: number}
	case in.Kind == kindDuration && fits && otherFits:
		return reading{problem: "could be " + cell.FormatDuration(number) + " or " + cell.FormatDuration(other) + ": " + wholeClock}
	}
	return reading{number: number, doubt: "was read as " + cell.FormatDuration(number) + ", but could be " + cell.FormatDuration(other) + ": " + wholeClock}
}

// besideTwoParts reads a value with one meaning for a column that had only the likes of 55:28.
// If those were minutes and seconds, the model's values are 60 times the true ones.
func (in *field) besideTwoParts(v cell.Value) reading {
	const why = ": write it in two parts, as they were"
	scaled, asWritten := 60*v.Number, reading{number: v.Number}
	timeOfDay := in.Kind == kindClock && v.Kind == cell.Clock
	switch {
	case in.farOutside(scaled), timeOfDay && v.Number >= in.Min && v.Number <= in.Max:
	case timeOfDay:
		asWritten.doubt = "was read as a time of day, but the training rows may have been minutes and seconds" + why
	case in.farOutside(v.Number):
		return reading{number: scaled, doubt: "fits the training rows only if they were minutes and seconds, so that was assumed" + why}
	default:
		asWritten.problem = "cannot be compared with the training rows, which may have been hours and minutes, or minutes and seconds" + why
	}
	return asWritten
}

// inTimeUnit reads a plain number for a column of durations that all had the same unit.
func (in *field) inTimeUnit(v cell.Value) (r reading, ok bool) {
	if in.Written == nil || in.Kind != kindDuration || v.Kind != cell.Number || v.Unit != 0 {
		return r, false
	}
	unit := in.Written.Unit
	if v, _, ok = cell.WithUnit(v.Text + " " + unit); ok {
		r = in.measure(v)
		r.doubt = "has no unit, and was read in " + cell.Quote(unit) + " like the training rows: add its unit"
	}
	return r, ok
}
