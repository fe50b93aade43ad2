package cell

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"
)

// The spellings of a period, in lower case. Each names its year, its unit and its place in the year.
var periodSpellings = []*regexp.Regexp{
	regexp.MustCompile(`^(?:[fc]y ?)?(?P<year>\d{4})[-/ _.:]?(?P<unit>[qthsmw]|wk|kw|cw|week|quarter|qtr) ?(?P<place>\d\d?)$`),
	regexp.MustCompile(`^(?P<year>\d{4})-?(?P<unit>w)(?P<place>\d\d)-?(?P<weekday>[1-7])$`),
	regexp.MustCompile(`^(?P<unit>[qthsmw]|wk|kw|cw|week|quarter|qtr) ?(?P<place>\d\d?)(?:[-/ _.]|, )(?:[fc]y ?)?(?P<year>\d{4})$`),
	regexp.MustCompile(`^(?P<unit>q)(?P<place>\d)(?P<year>\d{4})$`),
	regexp.MustCompile(`^(?P<unit>[qh])(?P<place>\d)(?:[-/ ']| '|[- ]?[fc]y)(?P<year>\d\d)$`),
	regexp.MustCompile(`^(?P<place>\d)(?P<unit>q)[- ']?(?P<year>\d\d|\d{4})$`),
	regexp.MustCompile(`^(?P<place>\d)(?P<unit>h)[- ]?(?P<year>\d{4})$`),
	regexp.MustCompile(`^(?:[fc]y)?(?P<year>\d\d)[- ]?(?P<unit>q)(?P<place>\d)$`),
	regexp.MustCompile(`^(?P<place>\d\d?)[-/](?P<year>\d{4})$`),
	regexp.MustCompile(`^(?P<year>\d{4})(?:[-/_]|年)(?P<place>\d\d?)月?$`),
}

var (
	monthAndTwoDigits = regexp.MustCompile(`^([a-z]{3,9})\.?(?:[-/ ']| ')?(\d\d)$|^(\d\d)-([a-z]{3})$|^(0[1-9]|1[0-2])/(\d\d)$`)
	daysFromTo        = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d$`) // as pandas writes a week
)

// Period reads a half-year, quarter, month or ISO week, such as 2021-Q1, as the Date on which it starts.
// Parse does not, since only the rest of a column can show that these are no codes.
func Period(text string) (Value, bool) {
	const longest = 24
	if len(text) > longest || !strings.ContainsAny(foldDigits(text), "0123456789") {
		return Value{}, false
	}
	value, ok := periodStart(strings.ToLower(foldDigits(text)))
	value.Text = text
	return value, ok
}

func periodStart(text string) (Value, bool) {
	if month, number, ok := MonthAndNumber(text); ok {
		return day(fullYear(fmt.Sprintf("%02d", number)), month, 1, Plain)
	}
	if match := daysFromTo.FindStringSubmatch(text); match != nil {
		return parseDay(match[1])
	}
	for _, spelling := range periodSpellings {
		match := spelling.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		part := func(name string) string {
			if at := spelling.SubexpIndex(name); at >= 0 {
				return match[at]
			}
			return ""
		}
		year, place := fullYear(part("year")), integer(part("place"))
		if !periodYear(year) {
			break
		}
		switch part("unit") {
		case "", "m":
			return day(year, place, 1, Plain)
		case "q", "t", "qtr", "quarter":
			return day(year, 3*place-2, 1, Plain)
		case "h", "s":
			return day(year, 6*place-5, 1, Plain)
		}
		return isoWeek(year, place, max(integer(part("weekday")), 1))
	}
	return Value{}, false
}

// periodYear is narrower than the years of dates, since many codes look like periods.
func periodYear(year int) bool { return year >= 1700 && year <= 2200 }

// isoWeek counts from the week of 4 January (ISO 8601). Weeks 0 and 53, which other calendars have in any year, run on.
func isoWeek(year, week, weekday int) (Value, bool) {
	fourth := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC)
	start := fourth.AddDate(0, 0, 7*(week-1)+weekday-1-(int(fourth.Weekday())+6)%7)
	return Value{Kind: Date, Number: float64(start.Unix())}, week <= 53
}

// MonthAndNumber reads the likes of Apr-21, 21-Apr and 04/21, whose number may be a year or a day.
func MonthAndNumber(text string) (month, number int, ok bool) {
	match := monthAndTwoDigits.FindStringSubmatch(strings.ToLower(foldDigits(text)))
	if match == nil {
		return 0, 0, false
	}
	if month = integer(match[5]); month == 0 {
		month = nameIndex(match[1]+match[4], months)
	}
	return month, integer(match[2] + match[3] + match[6]), month > 0
}

// NumericMonth reads a number such as 202104, 2021.04 or 04.2021 as the first day of that month.
func NumericMonth(number float64) (Value, bool) {
	if !(number >= 1 && number < 1e6) {
		return Value{}, false
	}
	year, month := int(number)/100, int(number)%100
	if number != math.Trunc(number) {
		digits := math.Round(number * 1e4)
		if digits/1e4 != number {
			return Value{}, false
		}
		year, month = int(digits)%1e4, int(number)
		if month > 12 && year%100 == 0 {
			year, month = month, year/100
		}
	}
	if year < 1900 || year > 2100 {
		return Value{}, false
	}
	return day(year, month, 1, Plain)
}
