package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"
)

func TestTheNextTimesFollowTheCalendarAndTheWriting(t *testing.T) {
	const rows = 60
	every := func(layout string, at func(i int) time.Time) func(int) string {
		return func(i int) string { return at(i).Format(layout) }
	}
	date := func(year, month, day, hour int) time.Time {
		return time.Date(year, time.Month(month), day, hour, 0, 0, 0, time.UTC)
	}
	// Each writer goes on past the table, and so says what should come next.
	for name, write := range map[string]func(i int) string{
		"months":        every("2006-01", func(i int) time.Time { return date(2019, 1+i, 1, 0) }),
		"named months":  every("Jan 2006", func(i int) time.Time { return date(2019, 1+i, 1, 0) }),
		"coded months":  every("200601", func(i int) time.Time { return date(2019, 1+i, 1, 0) }),
		"ends of month": every(time.DateOnly, func(i int) time.Time { return date(2019, 2+i, 0, 0) }),
		"years of days": every(time.DateOnly, func(i int) time.Time { return date(1960+i, 7, 1, 0) }),
		"four weeks":    every(time.DateOnly, func(i int) time.Time { return date(2019, 1, 1+28*i, 0) }),
		"weekdays":      every("02/01/2006", func(i int) time.Time { return date(2024, 1, 1+i/5*7+i%5, 0) }),
		"month first":   every("1/2/2006", func(i int) time.Time { return date(2024, 1, 1+i, 0) }),
		"compact days":  every("20060102", func(i int) time.Time { return date(2024, 1, 1+i, 0) }),
		"hours":         every("2006-01-02T15:04", func(i int) time.Time { return date(2024, 1, 1, 10+i) }),
		"open hours":    every(time.DateTime, func(i int) time.Time { return date(2024, 1, 1+i/3, 9+i%3) }),
		"an offset":     every(time.RFC3339, func(i int) time.Time { return date(2024, 1, 1+i, -2).In(time.FixedZone("", 7200)) }),
		"quarters":      func(i int) string { return fmt.Sprintf("%d-Q%d", 2005+i/4, 1+i%4) },
		"weeks": func(i int) string {
			year, week := date(2019, 10, 28+7*i, 0).ISOWeek()
			return fmt.Sprintf("%d-W%02d", year, week)
		},
		"years":  func(i int) string { return strconv.Itoa(1700 + 5*i) },
		"tenths": func(i int) string { return strconv.FormatFloat(float64(i)/10, 'f', -1, 64) },
	} {
		t.Run(name, func(t *testing.T) {
			data := csvOf("when,y", rows, func(i int) string { return write(i) + "," + measured(i) })
			schema := job{data: data, options: Options{Time: "when", Share: true}}.split(t, Split{}).Schema
			future, spell := schema.Future(), schema.TimeWriter()
			var got, want []string
			for step := range 14 {
				_, text, _ := spell(future(step + 1))
				got, want = append(got, text), append(want, write(rows+step))
			}
			if !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}
