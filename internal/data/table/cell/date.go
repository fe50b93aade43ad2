package cell

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Time converts the Number of a Date to a time, to the nearest microsecond.
func Time(seconds float64) time.Time {
	whole := math.Floor(seconds)
	return time.Unix(int64(whole), int64(math.Round((seconds-whole)*1e6))*1e3).UTC()
}

// FormatTime writes t as ISO 8601, leaving out a time of midnight.
func FormatTime(t time.Time) string {
	return strings.TrimSuffix(t.Format("2006-01-02 15:04:05.999999999"), " 00:00:00")
}

// FormatClock writes the time since midnight as hours, minutes and seconds.
func FormatClock(d time.Duration) string {
	return fmt.Sprintf("%02d", d/time.Hour) + time.Time{}.Add(d%time.Hour).Format(":04:05.999999999")
}

// parseDate reads a date, a time of day, or both.
func parseDate(text string) (Value, bool) {
	colon := strings.IndexByte(text, ':')
	if colon < 0 {
		if len(text) >= 15 && text[8] == 'T' {
			t, err := time.Parse("20060102T150405", strings.TrimSuffix(text, "Z"))
			return Value{Kind: Date, Zoned: strings.HasSuffix(text, "Z"), Number: float64(t.Unix())}, err == nil && plausibleYear(t.Year())
		}
		return parseDay(text)
	}
	before := strings.TrimRight(text[:colon], "0123456789")
	seconds, zone, ok := parseClock(text[len(before):])
	if !ok {
		return Value{}, false
	}
	if before == "" {
		value := Value{Kind: Clock, Number: seconds}
		if allDigits(text[colon+1:]) {
			value.Form = EitherScale
		}
		return value, zone == ""
	}
	value, dayOK := parseDay(strings.TrimSuffix(strings.TrimRight(before, " T,_"), " at"))
	offset, zoneOK := parseZone(zone)
	// Swapping day and month afterwards needs the date as written, which an offset could change.
	if !dayOK || !zoneOK || seconds >= 86400 || offset != 0 && value.Form != Plain {
		return Value{}, false
	}
	value.Number += seconds - offset
	value.Zoned, value.Offset = zone != "", int32(offset)
	return value, true
}

// parseClock reads h:mm[:ss[.fff]] [am|pm] and returns what follows.
func parseClock(text string) (seconds float64, rest string, ok bool) {
	hours, rest, _ := strings.Cut(text, ":")
	if hours == "" || len(hours) > 3 || countDigits(rest) != 2 {
		return 0, "", false
	}
	hour, minute := integer(hours), integer(rest[:2])
	rest = rest[2:]
	if strings.HasPrefix(rest, ":") && countDigits(rest[1:]) == 2 {
		end := 3
		if len(rest) > end && (rest[end] == '.' || rest[end] == ',') {
			end += 1 + countDigits(rest[end+1:])
		}
		seconds, _ = strconv.ParseFloat(strings.Replace(rest[1:end], ",", ".", 1), 64) // digits, checked above
		rest = rest[end:]
	}
	rest = strings.TrimSpace(rest)
	for i, word := range []string{"am", "pm", "a.m.", "p.m."} {
		if hasPrefixFold(rest, word) && hour <= 12 {
			hour, rest = hour%12+12*(i%2), strings.TrimSpace(rest[len(word):])
			break
		}
	}
	return seconds + float64(3600*hour+60*minute), rest, minute < 60 && seconds < 61
}

// parseZone reads Z, UTC, GMT, +01, +0100 or +01:00 as seconds east of Greenwich.
func parseZone(zone string) (offset float64, ok bool) {
	zone = strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(strings.TrimSuffix(zone, " UTC"), "UTC"), "GMT"))
	if zone == "" || zone == "Z" || zone == "z" {
		return 0, true
	}
	digits := strings.Replace(zone[1:], ":", "", 1)
	if zone[0] != '+' && zone[0] != '-' || !allDigits(digits) || len(digits) != 2 && len(digits) != 4 {
		return 0, false
	}
	hours, minutes := integer(digits[:2]), integer(digits[2:])
	offset = float64(3600*hours + 60*minutes)
	if zone[0] == '-' {
		offset = -offset
	}
	return offset, hours <= 14 && minutes < 60
}

func parseDay(text string) (Value, bool) {
	if first := countDigits(text); first > 0 && first < len(text) && strings.IndexByte("-/.", text[first]) >= 0 {
		mark := text[first : first+1]
		second, third, three := strings.Cut(text[first+1:], mark)
		if second != "" && len(second) <= 2 && allDigits(second) && allDigits(third) && three == (third != "") {
			return numericDay(text[:first], second, third, mark)
		}
	}
	return namedDay(text)
}

func numericDay(first, second, third, mark string) (Value, bool) {
	a, b := integer(first), integer(second)
	switch {
	case third == "" && mark == ".": // a number
		return Value{}, false
	case third == "" && len(first) == 4 && len(second) == 2:
		return day(a, b, 1, Plain)
	case len(first) == 4 && len(third) <= 2:
		return day(a, b, integer(third), Plain)
	case len(first) > 2:
		return Value{}, false
	case len(third) == 2 && (mark == "-" || mark == "." && len(first)+len(second) < 4):
		return Value{}, false // 24-01-31 may start with the year, and 1.2.10 is a version
	}
	switch year := fullYear(third); {
	case a == b:
		return day(year, a, b, Plain)
	case a > 12:
		return day(year, b, a, DayFirst)
	case b > 12:
		return day(year, a, b, MonthFirst)
	default:
		return day(year, b, a, EitherOrder)
	}
}

// namedDay reads dates with an English month name: 31 Jan 2024, Wed, January 31st 2024, 31JAN24, Jan 2024.
func namedDay(text string) (Value, bool) {
	numbers := make([]string, 0, 4)
	month := 0
	for text = strings.TrimLeft(text, " ,.-/"); text != ""; text = strings.TrimLeft(text, " ,.-/") {
		if n := countDigits(text); n > 0 {
			numbers, text = append(numbers, text[:n]), text[n:]
			continue
		}
		end := strings.IndexAny(text, "0123456789 ,.-/")
		if end < 0 {
			end = len(text)
		}
		word := text[:end]
		text = text[end:]
		if named := nameIndex(word, months); named > 0 && month == 0 {
			month = named
		} else if nameIndex(word, weekdays) == 0 && !oneOf(word, fillers) {
			return Value{}, false
		}
	}
	switch {
	case len(numbers) == 1 && len(numbers[0]) == 4:
		return day(integer(numbers[0]), month, 1, Plain)
	case len(numbers) != 2:
		return Value{}, false
	case len(numbers[0]) == 4:
		return day(integer(numbers[0]), month, integer(numbers[1]), Plain)
	}
	return day(fullYear(numbers[1]), month, integer(numbers[0]), Plain)
}

var (
	months   = strings.Fields("january february march april may june july august september october november december")
	weekdays = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
	fillers  = strings.Fields("st nd rd th of")
)

// nameIndex counts from 1 to the name that word is or abbreviates, and is 0 if there is none.
func nameIndex(word string, names []string) int {
	for i, name := range names {
		if len(word) >= 3 && hasPrefixFold(name, word) {
			return i + 1
		}
	}
	return 0
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// fullYear reads two-digit years as POSIX does: 69 is 1969 and 68 is 2068.
func fullYear(digits string) int {
	switch year := integer(digits); {
	case len(digits) == 4:
		return year
	case len(digits) != 2:
		return 0
	case year >= 69:
		return 1900 + year
	default:
		return 2000 + year
	}
}

func plausibleYear(year int) bool { return year >= 1000 && year < 3000 }

func day(year, month, dayOfMonth int, form Form) (Value, bool) {
	t := time.Date(year, time.Month(month), dayOfMonth, 0, 0, 0, 0, time.UTC)
	exists := plausibleYear(year) && int(t.Month()) == month && t.Day() == dayOfMonth
	return Value{Kind: Date, Form: form, Number: float64(t.Unix())}, exists
}

// integer reads a run of digits, stopping at a value too large for any part of a date.
func integer(digits string) int {
	n := 0
	for i := range len(digits) {
		n = min(10*n+int(digits[i]-'0'), 1e6)
	}
	return n
}

// CompactDate reads a number such as 20240131 as a date.
func CompactDate(number float64) (Value, bool) {
	if number < 19000101 || number > 21001231 || number != math.Trunc(number) {
		return Value{}, false
	}
	digits := int(number)
	return day(digits/10000, digits/100%100, digits%100, Plain)
}
