package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Beside Go's own parts, a layout may have these. With a week, the year is that of ISO 8601.
const quarterPart, halfPart, weekPart = "{quarter}", "{half}", "{week}"

// layouts lists the usual ways to write a date, with day and month in the given order where they could be either.
func layouts(order string) []string {
	all := []string{
		"2006-01", "2006/01", "200601", "01/2006", "1/2006", "01-2006", "01.2006", "2006M01", "2006m1",
		"Jan 2006", "January 2006", "Jan-2006", "Jan-06", "2006 Jan",
		"2006-Q{quarter}", "2006Q{quarter}", "2006 Q{quarter}", "2006q{quarter}", "Q{quarter} 2006", "Q{quarter}-2006",
		"2006-H{half}", "2006H{half}", "H{half} 2006", "2006-W{week}", "2006W{week}",
	}
	numbered := []string{"02/01/2006", "2/1/2006", "02.01.2006", "2.1.2006", "02-01-2006", "02/01/06", "2/1/06"}
	if order == monthFirst {
		numbered = []string{"01/02/2006", "1/2/2006", "01-02-2006", "01/02/06", "1/2/06"}
	}
	days := []string{"2006-01-02", "2006/01/02", "20060102", "2 Jan 2006", "02 Jan 2006", "2 January 2006", "02-Jan-2006", "Jan 2, 2006", "January 2, 2006"}
	for _, date := range slices.Concat(days, numbered) {
		for _, clock := range []string{"", " 15:04", " 15:04:05", "T15:04", "T15:04:05", "T15:04:05Z07:00", " 15:04:05Z07:00", " 15:04:05-07:00", "T15:04:05-07:00"} {
			all = append(all, date+clock)
		}
	}
	return all
}

func formatTime(t time.Time, layout string) string {
	year, week := t.ISOWeek()
	if strings.Contains(layout, weekPart) {
		t = time.Date(year, time.July, 1, 0, 0, 0, 0, time.UTC)
	}
	month := int(t.Month()) - 1
	return strings.NewReplacer(quarterPart, strconv.Itoa(month/3+1), halfPart, strconv.Itoa(month/6+1), weekPart, fmt.Sprintf("%02d", week)).Replace(t.Format(layout))
}

// layoutOf finds how a column's first date was written, and is empty if that is none of the usual ways.
func layoutOf(s *store) string {
	written := s.firstOfKind[cell.Date].text
	if s.kind != kindDate {
		return ""
	}
	if written == "" { // 20240131 was a number at first
		written = s.firstOfKind[cell.Number].text
	}
	first := cell.Time(s.at(0)).In(time.FixedZone("", int(cell.Parse(written).Offset)))
	for _, layout := range layouts(s.order) {
		if formatTime(first, layout) == written {
			return layout
		}
	}
	return ""
}

// TimeWriter returns a function that writes a time so that any model reads it back, and as the training rows did. ok is false if a table could not hold it.
// The second text may say less than the first, so it serves only where it is read as the same.
func (s *Schema) TimeWriter() func(value float64) (plain, asWritten string, ok bool) {
	column := s.TimeColumn()
	clock := clockOf(column.Written, s.Time.Last)
	known := s.Cadence != nil && slices.Contains(layouts(column.DateOrder), s.Cadence.Layout)
	return func(value float64) (plain, asWritten string, ok bool) {
		c := column
		c.Fill = value
		plain = c.Example()
		switch {
		case c.Kind == kindClock:
			return plain, plain, value < day
		case c.Kind != kindDate:
			return plain, plain, true
		case c.Zoned():
			plain = cell.Time(value).In(clock.Location).Format(time.RFC3339Nano)
		case !daily(s.Time.Step): // midnight too, so that the column has one form
			plain = cell.Time(value).Format("2006-01-02 15:04:05.999999999")
		}
		if asWritten = plain; known {
			asWritten = formatTime(cell.Time(value).In(clock.Location), s.Cadence.Layout)
		}
		return plain, asWritten, cell.Parse(plain).Kind == cell.Date
	}
}
