package dataset

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// oddSpellings keeps the digits that a float64 loses: the zeros of 0042 and of 3.10, and the last of a very long number.
type oddSpellings struct {
	texts   []string
	places  map[string]uint16 // from 1
	rows    sparse[uint16]
	dotted  int // of the texts
	tooMany bool
}

const exactDigits = 15

func isDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

func (o *oddSpellings) add(row int, text string) {
	if o.tooMany || len(text) < 2 {
		return
	}
	dotted := isPaddedDecimal(text)
	if !dotted && (text[0] != '0' && len(text) <= exactDigits || !isDigits(text)) {
		return
	}
	place, ok := o.places[text]
	if !ok {
		if o.dotted += int(indicator(dotted)); len(o.texts) == math.MaxUint16 || o.dotted > manyLevels {
			*o = oddSpellings{tooMany: true}
			return
		}
		if o.places == nil {
			o.places = map[string]uint16{}
		}
		text = strings.Clone(text)
		o.texts = append(o.texts, text)
		place = uint16(len(o.texts))
		o.places[text] = place
	}
	o.rows.set(row, place)
}

// isPaddedDecimal knows 3.10 and 03.1, but not 3.0, which programs write at will.
func isPaddedDecimal(text string) bool {
	if text[len(text)-1] != '0' && (text[0] != '0' || text[1] == '.') {
		return false
	}
	whole, fraction, _ := strings.Cut(text, ".")
	return len(fraction) <= 2 && strings.Trim(fraction, "0") != "" && isDigits(whole) && isDigits(fraction)
}

// at is "" for a row whose number is spelled as any program would.
func (o *oddSpellings) at(row int) string {
	if place := o.rows.get(row); place > 0 {
		return o.texts[place-1]
	}
	return ""
}

func isWhole(number float64) bool { return number == math.Trunc(number) }

// digitsAreCodes knows whole numbers whose spelling says more than their value, as with 042 beside 0042 or 42.
// Zeros that pad them all to one width say nothing.
func (s *store) digitsAreCodes() bool {
	if len(s.spelled.texts) == 0 || !s.allNumbers(func(x float64) bool { return x >= 0 && isWhole(x) }) {
		return false
	}
	numbers, widths := map[float64]bool{}, map[int]bool{}
	for _, text := range s.spelled.texts {
		number := cell.Parse(text).Number
		if text[0] == '0' {
			widths[len(text)] = true
		}
		// Long numbers that are nearly all different are more likely fine times than codes.
		if len(widths) > 1 || numbers[number] && 2*len(s.spelled.texts) < s.values.len {
			return true
		}
		numbers[number] = true
	}
	for i := range s.values.len {
		if s.tags.at(i).value(0).Kind == cell.Number && s.spelled.at(i) == "" && numbers[*s.values.at(i)] {
			return true
		}
	}
	return false
}

// decimalsAreCodes knows a short list of versions or sections, in which 3.1 and 3.10 both recur. Where one spelling
// ends before the other starts, two programs wrote one number.
func (s *store) decimalsAreCodes() bool {
	if !s.mayDrop || s.spelled.dotted == 0 || s.hasManyValues() {
		return false
	}
	last, changes := map[float64]string{}, map[float64]int{}
	for i := range s.values.len {
		if number := *s.values.at(i); s.tags.at(i).value(0).Kind == cell.Number && !isWhole(number) {
			if before, seen := last[number]; seen && before != s.spelled.at(i) {
				changes[number]++
			}
			last[number] = s.spelled.at(i)
		}
	}
	// People who type measurements spell most of them in both ways.
	return 2*len(changes) <= len(last) && slices.ContainsFunc(slices.Collect(maps.Values(changes)), func(n int) bool { return n >= 2*rareBelow })
}

// mixesCodes knows a list such as 01, 23, 46, 7p, in which the texts are too regular to be slips among numbers.
// In a target, a word among numbers more likely marks a gap than a class.
func (s *store) mixesCodes(mayBeClasses bool) bool {
	if s.counts[cell.Text] < rareBelow || !s.allNumbers(isWhole) {
		return false
	}
	if !s.hasManyValues() {
		if slices.ContainsFunc(s.labels, func(text string) bool {
			return faultyNumber.MatchString(text) || hasUnit(text) || mayBeClasses && !strings.ContainsAny(text, "0123456789")
		}) {
			return false
		}
		words := countFunc(s.labels, func(text string) bool { return !cell.IsPlaceholder(text) })
		return s.counts[cell.Text] >= max(rareBelow*words, s.values.len/100)
	}
	return len(s.labels) >= rareBelow && 20*s.counts[cell.Text] >= s.counts[cell.Number] && lettersAreCodes(s.labels)
}

var (
	faultyNumber     = regexp.MustCompile(`^(#.+[!?]|[-+]?(?i:inf|infinity|∞))$`)
	lettersAndDigits = regexp.MustCompile(`^(\pL*)\d+(\pL*)\d*$`)
	commonUnits      = strings.Fields("k m bn mn g kg mg t lb lbs oz mm cm km ft in mi l ml cl dl kb mb gb tb w kw kwh v mv hz khz mhz ghz " +
		"pa kpa bar psi mph kph usd eur gbp pc pcs st nd rd th")
)

// hasUnit knows 5kg and 12 min. A single capital, as in 7B, is more often part of a code.
func hasUnit(text string) bool {
	unit := strings.Trim(text, "0123456789., ")
	if len(unit) == 1 && !strings.Contains("KM", unit) && unit != strings.ToLower(unit) {
		return false
	}
	return slices.Contains(commonUnits, strings.ToLower(unit)) || cell.UnitSeconds(unit) > 0
}

// lettersAreCodes tells 2000BA and 2001CS from 12kg and 300g: their letters vary, and are mostly no units.
func lettersAreCodes(labels []string) bool {
	letters, codes, units := map[string]bool{}, 0, 0
	for _, text := range labels {
		if match := lettersAndDigits.FindStringSubmatch(text); match != nil {
			letters[strings.ToLower(match[1]+match[2])] = true
			if codes++; hasUnit(text) {
				units++
			}
		}
	}
	return len(letters) > 1 && 10*codes >= 9*len(labels) && 2*units <= codes
}
