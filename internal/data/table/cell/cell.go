// Package cell reads the text of one cell as a number, a date, a time of day, a duration, a gap or a label.
//
// It never chooses between two readings: a value such as 1,234 or 01/02/2024 carries a Form that says so.
package cell

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Kind is what a cell holds.
type Kind uint8

// The kinds of cell.
const (
	Missing Kind = iota
	Number
	Date     // seconds since 1970 in UTC
	Clock    // seconds since midnight
	Duration // seconds
	Text
	Kinds // how many there are
)

// Form is what a value's spelling shows, or leaves open, about the conventions of its file.
type Form uint8

// The forms of a value.
const (
	Plain        Form = iota // reads the same everywhere
	DecimalPoint             // 12.5 or 1,234,567
	DecimalComma             // 12,5 or 1.234.567
	EitherDot                // 1.234
	EitherComma              // 1,234
	DayFirst                 // 31/01/2024
	MonthFirst               // 01/31/2024
	EitherOrder              // 01/02/2024
	EitherScale              // 55:28
	MinutesFirst             // 55:28.4
	Forms                    // how many there are
)

// FormSet is a set of forms.
type FormSet uint16

// Add puts form in the set.
func (s *FormSet) Add(form Form) { *s |= 1 << form }

// Has reports whether form is in the set.
func (s FormSet) Has(form Form) bool { return s&(1<<form) != 0 }

// Value is a parsed cell. Where Form leaves two readings, Number assumes a decimal point, and the day or
// the hours first.
type Value struct {
	Kind   Kind
	Form   Form
	Unit   rune  // a currency sign, '%' or 0
	Zoned  bool  // a Date had an offset from UTC
	Offset int32 // that offset, in seconds east
	Number float64
	Text   string // the cleaned text
}

// Parse reads one cell.
func Parse(text string) Value {
	if number, form, ok := plainNumber(text); ok {
		return Value{Kind: Number, Form: form, Number: number, Text: text}
	}
	text = Clean(text)
	if oneOf(text, missingWords) {
		return Value{Text: text}
	}
	value := Value{Kind: Text}
	if ascii := foldDigits(text); len(ascii) <= longestValue && strings.ContainsAny(ascii, "0123456789") {
		if date, ok := parseDate(ascii); ok {
			value = date
		} else if number, ok := parseNumber(ascii); ok {
			value = number
		} else if duration, ok := parseDuration(ascii); ok {
			value = duration
		}
	}
	value.Text = text
	return value
}

// longestValue leaves room for a float64 written out in full.
const longestValue = 400

// Other returns the second reading of a value: with a decimal comma, or with the month or the minutes first.
func (v Value) Other() float64 {
	switch v.Form {
	case EitherScale:
		return v.Number / 60
	case EitherDot:
		if v.Kind == Duration {
			return tidy(v.Number * 1000)
		}
		return math.Round(v.Number*1e5) / 100 // the hundredths are for percentages
	case EitherComma:
		return v.Number / 1000
	case EitherOrder:
		t := Time(v.Number)
		swapped := time.Date(t.Year(), time.Month(t.Day()), int(t.Month()), 0, 0, 0, 0, time.UTC)
		return v.Number + float64(swapped.Unix()-t.Truncate(24*time.Hour).Unix())
	}
	return v.Number
}

// String spells a value in one way, whichever way it was written.
func (v Value) String() string {
	switch v.Kind {
	case Number:
		return FormatNumber(v.Number)
	case Date:
		return FormatTime(Time(v.Number))
	case Clock:
		return FormatClock(time.Duration(math.Round(v.Number*1e6)) * time.Microsecond)
	case Duration:
		return FormatDuration(v.Number)
	}
	return v.Text
}

// FormatNumber writes x with the fewest digits that identify it.
func FormatNumber(x float64) string { return string(AppendNumber(nil, x)) }

// AppendNumber appends what FormatNumber writes.
func AppendNumber(text []byte, x float64) []byte {
	if x == 0 {
		return append(text, '0') // also for negative zero
	}
	if size := math.Abs(x); size < 1e-6 || size >= 1e21 {
		return strconv.AppendFloat(text, x, 'g', -1, 64)
	}
	return strconv.AppendFloat(text, x, 'f', -1, 64)
}

var (
	missingWords     = []string{"", "na", "n/a", "nan", "null", "?", "#n/a", "#na", "<na>", "nat", `\n`, "-nan", "n.a."}
	placeholderWords = []string{"none", "nil", "missing", "unknown", "-", "--", "---", ".", "..", "–", "—"}
	trueWords        = []string{"true", "yes", "on", "t", "y"}
	falseWords       = []string{"false", "no", "off", "f", "n"}
)

// IsPlaceholder reports whether text means a gap among numbers or dates, though it is a fair label among labels.
func IsPlaceholder(text string) bool { return oneOf(text, placeholderWords) }

// Boolean reads true, yes, on, their opposites and their initials as 1 or 0.
func Boolean(text string) (value float64, ok bool) {
	if oneOf(text, trueWords) {
		return 1, true
	}
	return 0, oneOf(text, falseWords)
}

func oneOf(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return len(word) == len(text) && strings.EqualFold(word, text)
	})
}

// Clean removes the differences that nobody can see: outer, repeated and unusual spaces,
// control characters, and accents stored apart from their letters.
func Clean(text string) string {
	text = strings.Trim(text, " ")
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) && !strings.Contains(text, "  ") {
		return text
	}
	visible := strings.Map(func(r rune) rune {
		if !unicode.IsSpace(r) && (unicode.IsControl(r) || strings.ContainsRune("\ufeff\u200b\u200e\u200f", r)) {
			return -1
		}
		return r
	}, text)
	return norm.NFC.String(strings.Join(strings.Fields(visible), " "))
}

// foldDigits turns full-width characters and typographic signs into their ASCII twins.
func foldDigits(text string) string {
	if utf8.RuneCountInString(text) == len(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r >= '！' && r <= '～':
			return r - '！' + '!'
		case r == '−' || r == '–':
			return '-'
		case r == '’':
			return '\''
		}
		return r
	}, text)
}

// Quote shows a user's text in a message, cut short if it is long.
func Quote(text string) string {
	const most = 60
	if runes := []rune(text[:min(len(text), 4*most+4)]); len(runes) > most {
		text = string(runes[:most]) + "…"
	}
	return strconv.Quote(text)
}
