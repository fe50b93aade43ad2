package dataset

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Writing is how the training file wrote a column of measurements. It decides new values that have two readings.
type Writing struct {
	Separator string `json:"separator,omitempty"` // of a text file
	Decimal   string `json:"decimal,omitempty"`   // "." or ",", if the file showed it
	Unit      string `json:"unit,omitempty"`      // "%", a currency sign, or the one unit of all the durations
	Clock     string `json:"clock,omitempty"`     // what a time such as 55:28 meant, if there were any
	Offsets   []int  `json:"offsets,omitempty"`   // of the times, in seconds east of UTC, the commonest first
	Zone      string `json:"zone,omitempty"`      // the name of their time zone, if the file gave one
	Duration  bool   `json:"duration,omitempty"`  // the values are durations, even if the column is the target
	Periods   bool   `json:"periods,omitempty"`   // the dates were periods, such as Apr-21
	// AfterYear is what the 20 of 2019-20 meant, if not a month.
	AfterYear cell.AfterYear `json:"after_year,omitempty"`
	// False and True are a boolean's first words for each, such as no and yes.
	False string `json:"false,omitempty"`
	True  string `json:"true,omitempty"`
	// Usual is the training range without codes such as -999, if there were any.
	Usual []float64 `json:"usual,omitempty"`
}

// The meanings of a time in two parts.
const (
	hoursFirst   = "h:mm"
	minutesFirst = "m:ss"
	eitherFirst  = "either" // nothing showed which, and they were read as h:mm
)

const percent = "%"

func (w *Writing) valid() bool {
	const widestOffset = 15 * 3600
	return w == nil || slices.Contains([]string{"", ".", ","}, w.Decimal) &&
		slices.Contains([]string{"", hoursFirst, minutesFirst, eitherFirst}, w.Clock) &&
		!slices.ContainsFunc(w.Offsets, func(offset int) bool { return offset < -widestOffset || offset > widestOffset }) &&
		(len(w.Usual) == 0 || len(w.Usual) == 2 && w.Usual[0] <= w.Usual[1])
}

// Zoned reports whether the column's times had offsets from UTC in training.
func (c Column) Zoned() bool { return c.Written != nil && len(c.Written.Offsets) > 0 }

// Words are a boolean's false and true, as the training file wrote them.
func (c Column) Words() []string {
	written := cmp.Or(c.Written, new(Writing))
	return []string{cmp.Or(written.False, "false"), cmp.Or(written.True, "true")}
}

// writing sums up a column whose cells have been checked.
func (s *store) writing(c conventions) *Writing {
	w := &Writing{Separator: c.dialect.Separator, Clock: c.clock, Zone: s.zone, Duration: s.kind == kindDuration, Periods: s.periods, AfterYear: s.afterYear}
	if s.kind == kindNumber || s.kind == kindDuration {
		w.Decimal = s.decimalMark(c)
	}
	for _, u := range s.units {
		if u.unit != 0 && s.kind == kindNumber {
			w.Unit = string(u.unit)
		}
	}
	if s.kind == kindDuration && len(s.timeUnits) == 1 {
		for _, use := range s.timeUnits {
			if use.cells == s.counts[cell.Duration]+s.counts[cell.Clock] {
				w.Unit = use.name
			}
		}
	}
	for _, text := range s.labels {
		if truth, ok := cell.Boolean(text); ok && truth == 1 {
			w.True = cmp.Or(w.True, text)
		} else if ok {
			w.False = cmp.Or(w.False, text)
		}
	}
	w.Offsets = slices.SortedFunc(maps.Keys(s.offsets), func(a, b int) int { return cmp.Or(s.offsets[b]-s.offsets[a], a-b) })
	return w
}

// decimalMark is the mark that the column was read with or, if it needed none, the one that its file shows.
func (s *store) decimalMark(c conventions) string {
	for _, form := range []cell.Form{cell.EitherComma, cell.EitherDot} {
		if s.seen.Has(form) && (c.dialect.Separator != "" || form == cell.EitherComma) {
			return c.dialect.DecimalMark(form, c.column, c.file)
		}
	}
	if c.dialect.Separator == "" && !c.column.Has(cell.DecimalComma) {
		return c.dialect.Decimal // typed numbers were not written with any mark
	}
	return cmp.Or(c.dialect.Decimal, shownMark(c.column), shownMark(c.file))
}

// shownMark is the decimal mark of some spellings, or "" if they have neither or both.
func shownMark(seen cell.FormSet) string {
	switch point, comma := seen.Has(cell.DecimalPoint), seen.Has(cell.DecimalComma); {
	case point && !comma:
		return "."
	case comma && !point:
		return ","
	}
	return ""
}

// summary describes a settled column by all its rows, for reading a test file before the rows are split.
func (s *store) summary() Column {
	c := Column{Name: s.name, Kind: s.kind, Min: math.Inf(1), Max: math.Inf(-1), Binary: true, DateOrder: s.order, Written: s.written, Edition: edition}
	for i := range s.sides.len {
		c.Below, c.Above = c.Below || s.sides.get(i) == cell.Below, c.Above || s.sides.get(i) == cell.Above
	}
	for i := range s.values.len {
		if value := *s.values.at(i); !math.IsNaN(value) {
			c.Min, c.Max, c.Binary = min(c.Min, value), max(c.Max, value), c.Binary && (value == 0 || value == 1)
		}
	}
	return c
}

// warnOfMixedZones tells of a column in which only some times have an offset, so that the others are taken as UTC.
func (b *body) warnOfMixedZones(s *store) {
	if s.kind == kindDate && s.firstLocal.line > 0 && slices.ContainsFunc(s.written.Offsets, func(offset int) bool { return offset != 0 }) {
		b.warnings = append(b.warnings, s.errorAt(s.firstLocal,
			"has no offset from UTC, though other times in the column do, and is taken as UTC: give every time its offset").Error())
	}
}
