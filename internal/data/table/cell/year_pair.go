package cell

import "regexp"

// AfterYear says what the number means that follows a year, as in 2019-20. Alone, such a text would be a month or a label.
type AfterYear string

// The meanings of a number after a year.
const (
	NextYear AfterYear = "year" // of a season, or a school or financial year
	Week     AfterYear = "week"
)

var yearAndNumber = regexp.MustCompile(`^(\d{4})[-–/](\d\d|\d{4})$`)

// Read gives the Date on which the period starts, which for a season is taken to be 1 January.
func (a AfterYear) Read(text string) (Value, bool) {
	match := yearAndNumber.FindStringSubmatch(foldDigits(text))
	if match == nil {
		return Value{}, false
	}
	value, ok := a.Start(integer(match[1]), integer(match[2]))
	value.Text = text
	return value, ok
}

// Start is Read for the two numbers.
func (a AfterYear) Start(year, number int) (Value, bool) {
	switch {
	case !periodYear(year):
	case a == Week:
		return isoWeek(year, number, 1)
	case a == NextYear && (number == year+1 || number == (year+1)%100):
		return day(year, 1, 1, Plain)
	}
	return Value{}, false
}
