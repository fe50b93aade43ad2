package cell

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Lengths of time, in seconds. As in SQL's intervals, a year is 12 months of 30 days.
const (
	secondsInDay   = 86400
	secondsInMonth = 30 * secondsInDay
	secondsInYear  = 12 * secondsInMonth

	// longestDuration is about 3,000 years.
	longestDuration = 1e11
)

// timeUnits gives the seconds in a unit, by each of its names.
var timeUnits = func() map[string]float64 {
	units := map[string]float64{}
	for names, seconds := range map[string]float64{
		"ns nsec nanosecond nanoseconds":         1e-9,
		"us µs μs usec microsecond microseconds": 1e-6,
		"ms msec millisecond milliseconds":       1e-3,
		"s sec secs second seconds":              1,
		"m mn min mins minute minutes":           60,
		"h hr hrs hour hours":                    3600,
		"d day days":                             secondsInDay,
		"w wk wks week weeks":                    7 * secondsInDay,
		"mo mos mon mons month months":           secondsInMonth,
		"y yr yrs year years":                    secondsInYear,
	} {
		for name := range strings.FieldsSeq(names) {
			units[name] = seconds
		}
	}
	return units
}()

// UnitSeconds returns the seconds in a unit of time such as "min", or 0 if there is no such unit.
func UnitSeconds(name string) float64 { return timeUnits[strings.ToLower(name)] }

// WithUnit reads a number with one unit of time, such as "90 min", as a Duration, and returns the unit as written.
// Parse leaves these as Text, since "24h" may name a column, and "5m" be a length.
func WithUnit(text string) (value Value, unit string, ok bool) {
	ascii := strings.TrimSuffix(foldDigits(text), ".")
	digits := strings.TrimRightFunc(ascii, unicode.IsLetter)
	unit = ascii[len(digits):]
	if digits == "" || UnitSeconds(unit) == 0 {
		return Value{}, "", false
	}
	if value = Parse(digits); value.Kind != Number || value.Unit != 0 {
		return Value{}, "", false
	}
	value.Kind, value.Number, value.Text = Duration, tidy(value.Number*UnitSeconds(unit)), text
	return value, unit, max(math.Abs(value.Number), math.Abs(value.Other())) <= longestDuration
}

// tidy gives every spelling of a duration the same float64, whatever sums and products it took.
func tidy(seconds float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(seconds, 'g', 15, 64), 64) // it parses what it wrote
	return rounded
}

// FormatDuration writes seconds as, for example, "1d 2h 30min 4.5s".
func FormatDuration(seconds float64) string {
	var parts []string
	left := math.Abs(seconds)
	for _, unit := range []string{"d", "h", "min"} {
		if whole := math.Floor(left / timeUnits[unit]); whole > 0 {
			parts, left = append(parts, FormatNumber(whole)+unit), left-whole*timeUnits[unit]
		}
	}
	decimals := min(9, 15-len(strconv.FormatFloat(math.Abs(seconds), 'f', 0, 64)))
	if text := strconv.FormatFloat(left, 'f', max(decimals, 1), 64); parts == nil || strings.Trim(text, "0.") != "" {
		parts = append(parts, strings.TrimSuffix(strings.TrimRight(text, "0"), ".")+"s")
	}
	if seconds < 0 {
		return "-" + strings.Join(parts, " ")
	}
	return strings.Join(parts, " ")
}

// parseDuration reads the spellings that can be nothing but a length of time.
func parseDuration(text string) (Value, bool) {
	sign, bare := cutSign(text, 1)
	value, ok := Value{Kind: Duration}, false
	switch {
	case strings.HasPrefix(bare, "P"):
		value.Number, ok = isoDuration(bare)
		value.Number *= sign
	case countDigits(bare) == 0:
	case strings.ContainsFunc(bare, unicode.IsLetter):
		value.Number, ok = wordedDuration(bare, sign)
	default:
		value.Number, value.Form, ok = elapsed(bare)
		value.Number *= sign
	}
	if !ok || !(math.Abs(value.Number) <= longestDuration) {
		return Value{}, false
	}
	value.Number = tidy(value.Number)
	return value, true
}

// cutSign removes a leading sign, and returns it as ±1, or otherwise if there is none.
func cutSign(text string, otherwise float64) (sign float64, rest string) {
	if rest, ok := strings.CutPrefix(text, "-"); ok {
		return -1, rest
	}
	if rest, ok := strings.CutPrefix(text, "+"); ok {
		return 1, rest
	}
	return otherwise, text
}

// cutAmount removes leading digits, with any fraction after a point or a comma.
func cutAmount(text string) (amount float64, rest string, ok bool) {
	end := countDigits(text)
	if end > 0 && end+1 < len(text) && (text[end] == '.' || text[end] == ',') && countDigits(text[end+1:]) > 0 {
		end += 1 + countDigits(text[end+1:])
	}
	amount, err := strconv.ParseFloat(strings.Replace(text[:end], ",", ".", 1), 64)
	return amount, text[end:], err == nil
}

// isoDuration reads ISO 8601, such as P1DT2H3M4.5S. As in Java, each part may have a sign.
func isoDuration(text string) (seconds float64, ok bool) {
	date, clock, hasClock := strings.Cut(text[1:], "T")
	days, daysOK := isoParts(date, "YMWD", []float64{secondsInYear, secondsInMonth, 7 * secondsInDay, secondsInDay})
	rest, restOK := isoParts(clock, "HMS", []float64{3600, 60, 1})
	return days + rest, daysOK && restOK && hasClock == (clock != "") && len(text) > 1
}

func isoParts(text, letters string, sizes []float64) (seconds float64, ok bool) {
	for last := -1; text != ""; {
		sign, bare := cutSign(text, 1)
		amount, rest, ok := cutAmount(bare)
		if !ok || rest == "" || strings.IndexByte(letters, rest[0]) <= last {
			return 0, false
		}
		last, text = strings.IndexByte(letters, rest[0]), rest[1:]
		seconds += sign * amount * sizes[last]
	}
	return seconds, true
}

// wordedDuration reads two or more parts in falling units: "1h 5m", "1h05", "2 hours and 5 minutes", "1 day, 2:03:04".
func wordedDuration(text string, sign float64) (seconds float64, ok bool) {
	parts, last := 0, math.Inf(1)
	for ; text != ""; parts++ {
		// A leading minus covers the later units, as in Go's -1h30m, but not a clock: Python's "-1 day, 23:00:00" is -1 h.
		if clockSign, clock := cutSign(text, 1); last >= secondsInDay && strings.HasPrefix(clock[countDigits(clock):], ":") {
			rest, _, ok := elapsed(clock)
			return seconds + clockSign*rest, ok && parts > 0 && strings.Count(clock, ":") <= 2
		}
		partSign, bare := cutSign(text, sign)
		amount, rest, ok := cutAmount(bare)
		rest = strings.TrimLeft(rest, " ")
		after := strings.TrimLeftFunc(rest, unicode.IsLetter)
		size := UnitSeconds(rest[:len(rest)-len(after)])
		switch {
		case rest == "" && len(bare) == 2 && amount < 60 && (last == 3600 || last == 60):
			size = last / 60
		case last == secondsInYear && strings.EqualFold(rest[:len(rest)-len(after)], "m"):
			size = secondsInMonth
		}
		if !ok || size == 0 || size >= last {
			return 0, false
		}
		seconds, last = seconds+partSign*amount*size, size
		text = strings.TrimPrefix(strings.TrimLeft(after, " ,.:"), "and ")
	}
	return seconds, parts > 1
}

// elapsedText is [days.]hours:minutes[:seconds][.fraction]. Days end in a dot in .NET, and in a dash in Slurm.
var elapsedText = regexp.MustCompile(`^(?:(\d+)[-.:])??(\d+):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?$`)

// elapsed reads a stopwatch's time. Of two parts, the second counts seconds if it has a fraction, and else may.
func elapsed(text string) (seconds float64, form Form, ok bool) {
	if !strings.Contains(text, ":") {
		return 0, Plain, false
	}
	parts := elapsedText.FindStringSubmatch(text)
	if parts == nil {
		return 0, Plain, false
	}
	var amounts [5]float64
	parts[5] = "0" + parts[5]
	for i, part := range parts[1:] {
		amounts[i], _, _ = cutAmount(part) // 0 for a part that is left out
	}
	days, first, second, third, fraction := amounts[0], amounts[1], amounts[2], amounts[3], amounts[4]
	switch hasDays := parts[1] != ""; {
	case parts[4] != "":
		return secondsInDay*days + 3600*first + 60*second + third + fraction, Plain, !hasDays || first < 24 && len(parts[2]) == 2
	case parts[5] != "0":
		return 60*first + second + fraction, MinutesFirst, !hasDays
	default:
		return 3600*first + 60*second, EitherScale, !hasDays
	}
}
