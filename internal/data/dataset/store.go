package dataset

import (
	"math"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// chunked is a growing array that never copies more than one chunk, so its peak size is its final size.
type chunked[T any] struct {
	chunks [][]T
	len    int
}

const (
	chunkBits = 12
	chunkSize = 1 << chunkBits
)

func (c *chunked[T]) push(value T) {
	if c.len%chunkSize == 0 {
		// The first chunk grows by itself, which keeps short, wide tables small.
		c.chunks = append(c.chunks, make([]T, 0, min(c.len, chunkSize)))
	}
	last := &c.chunks[len(c.chunks)-1]
	*last = append(*last, value)
	c.len++
}

func (c *chunked[T]) at(i int) *T { return &c.chunks[i>>chunkBits][i%chunkSize] }

// sparse is a value for each row, which takes no room while they are all zero.
type sparse[T comparable] struct{ chunked[T] }

func (s *sparse[T]) set(i int, value T) {
	var zero T
	if value == zero {
		return
	}
	for s.len <= i {
		s.push(zero)
	}
	*s.at(i) = value
}

func (s *sparse[T]) get(i int) (value T) {
	if i < s.len {
		value = *s.at(i)
	}
	return value
}

// example is a cell that a message can point to.
type example struct {
	line int
	text string
}

func (e *example) keepFirst(line int, text string) {
	if e.line == 0 {
		*e = example{line, strings.Clone(text)}
	}
}

// place names a column in messages.
type place struct{ source, name string }

func (p place) errorAt(e example, problem string, args ...any) error {
	return fault.Input("%s, line %d, column %s: %s "+problem,
		append([]any{p.source, e.line, cell.Quote(p.name), cell.Quote(e.text)}, args...)...)
}

// tag is a stored cell's kind and form.
type tag uint8

func tagOf(v cell.Value) tag { return tag(v.Kind)<<4 | tag(v.Form) }

func (t tag) value(number float64) cell.Value {
	return cell.Value{Kind: cell.Kind(t >> 4), Form: cell.Form(t & 15), Number: number}
}

// store holds one column. While it is read, each cell has its own kind; settle then leaves one number a row:
// the value, or an index into labels, or NaN for a gap.
type store struct {
	place
	asLabels  bool                      // read every cell as a label
	unlimited bool                      // any number of labels is fine
	mayDrop   bool                      // it is an input, and no option says how to read it
	isLabel   func(gapWord string) bool // whether a word such as NA is a label, if the column has labels
	like      *field                    // reads the cells of a test file as the training file's were read

	values  chunked[float64]
	labels  []string
	kind    Kind
	order   string // of day and month, if the dates needed one
	remark  string // on how the values were spelled
	written *Writing
	sides   sparse[cell.Side] // of the readings that were written as limits

	tags         chunked[tag]
	codes        map[string]int
	textBytes    *int // shared by the columns of a table
	counts       [cell.Kinds]int
	placeholders int
	seen         cell.FormSet
	firstOfKind  [cell.Kinds]example
	firstOfForm  [cell.Forms]example
	units        []unitExample // the first three
	labelLines   []int32       // where each label first is
	gapWords     []gapWord
	timeUnits    map[float64]unitUse // by their seconds
	offsets      map[int]int         // how many times have each offset from UTC
	zone         string              // the name of the time zone, if the column's type has one
	firstLocal   example             // a date with no offset
	spelled      oddSpellings
	firstLimit   example // in a file that is read like another
	periods      bool    // the dates were written as periods
	afterYear    cell.AfterYear
	wallClock    bool // a time is plainly a time of day
}

type unitExample struct {
	unit rune
	example
}

func (s *store) at(row int32) float64 { return *s.values.at(int(row)) }

// extremes returns the range of some rows' values, and how many have one.
func (s *store) extremes(rows []int32) (low, high float64, present int) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, row := range rows {
		if value := s.at(row); !math.IsNaN(value) {
			low, high, present = min(low, value), max(high, value), present+1
		}
	}
	return low, high, present
}

const tooLarge = "is over the limit of 1e100: leave the cell empty if it marks a gap, or rescale the column"

func (s *store) add(line int, value cell.Value) error {
	const manyTexts = 1000 // past which the likes of "12.5 s" are measurements, and are not kept as labels
	if s.asLabels && value.Kind != cell.Missing {
		value = cell.Value{Kind: cell.Text, Text: label(value)}
	} else if value.Kind == cell.Duration && isPeriod(value.Text) { // 2021M01 is no count of minutes
		value = cell.Value{Kind: cell.Text, Text: value.Text}
	} else if value.Kind == cell.Text && len(s.labels) >= manyTexts {
		if duration, unit, ok := cell.WithUnit(value.Text); ok && surelyTime(unit) {
			value = duration
			s.countUnit(unit)
		}
	}
	switch value.Kind {
	case cell.Missing:
		value.Number = s.gapCode(value.Text)
	case cell.Number:
		if err := s.checkNumber(line, value); err != nil {
			return err
		}
		s.spelled.add(s.values.len, value.Text)
	case cell.Date:
		s.countZone(line, value)
	case cell.Clock:
		s.wallClock = s.wallClock || isWallClock(value)
	case cell.Text:
		code, err := s.code(value.Text)
		if err != nil {
			return err
		}
		if code == len(s.labelLines) {
			s.labelLines = append(s.labelLines, int32(line))
		}
		value.Number = float64(code)
	}
	s.count(line, value)
	s.values.push(value.Number)
	s.tags.push(tagOf(value))
	return nil
}

func isPeriod(text string) bool {
	const shortest = len("1H2021")
	if len(text) < shortest || !isDigits(text[:4]) && !isDigits(text[len(text)-4:]) {
		return false
	}
	_, ok := cell.Period(text)
	return ok
}

// checkNumber refuses a number that is too large, and remembers its unit.
func (s *store) checkNumber(line int, value cell.Value) error {
	if math.Abs(value.Number) > maxMagnitude {
		return s.errorAt(example{line, value.Text}, tooLarge)
	}
	if value.Number != 0 && len(s.units) < 3 && !slices.ContainsFunc(s.units, func(u unitExample) bool { return u.unit == value.Unit }) {
		s.units = append(s.units, unitExample{value.Unit, example{line, strings.Clone(value.Text)}})
	}
	return nil
}

// replaceLabels gives the cells of each label its value, unless that is Missing.
func (s *store) replaceLabels(values []cell.Value) {
	for i := range s.values.len {
		if s.tags.at(i).value(0).Kind != cell.Text {
			continue
		}
		if code := int(*s.values.at(i)); values[code].Kind != cell.Missing {
			*s.values.at(i), *s.tags.at(i) = values[code].Number, tagOf(values[code])
			s.counts[cell.Text]--
			s.count(int(s.labelLines[code]), values[code])
		}
	}
	s.firstOfKind[cell.Text] = example{}
	for code, text := range s.labels {
		if values[code].Kind == cell.Missing && !cell.IsPlaceholder(text) {
			s.firstOfKind[cell.Text].keepFirst(int(s.labelLines[code]), text)
		}
	}
}

func (s *store) count(line int, value cell.Value) {
	if value.Kind == cell.Text && cell.IsPlaceholder(value.Text) {
		s.placeholders++
	} else {
		s.counts[value.Kind]++
		s.firstOfKind[value.Kind].keepFirst(line, value.Text)
	}
	s.seen.Add(value.Form)
	s.firstOfForm[value.Form].keepFirst(line, value.Text)
}

func (s *store) countZone(line int, date cell.Value) {
	if !date.Zoned {
		s.firstLocal.keepFirst(line, date.Text)
		return
	}
	if s.offsets == nil {
		s.offsets = map[int]int{}
	}
	s.offsets[int(date.Offset)]++
}

// gapWord is a text such as NA, which is a gap among numbers but may be a label among labels.
type gapWord struct {
	text  string
	cells int
}

// gapCode returns the index of a gap's word, or NaN for an empty cell.
func (s *store) gapCode(text string) float64 {
	if text == "" {
		return math.NaN()
	}
	at := slices.IndexFunc(s.gapWords, func(word gapWord) bool { return word.text == text })
	if at < 0 {
		at, s.gapWords = len(s.gapWords), append(s.gapWords, gapWord{text: strings.Clone(text)})
	}
	s.gapWords[at].cells++
	return float64(at)
}

const labelOverhead = 64 // bytes of map and slice

// code returns a label's index, adding the label if it is new.
func (s *store) code(text string) (int, error) {
	if code, ok := s.codes[text]; ok {
		return code, nil
	}
	if *s.textBytes += len(text) + labelOverhead; *s.textBytes > maxTextBytes {
		return 0, fault.Input("%s: the different texts take over the limit of %d MiB, reached in column %s: "+
			"leave out columns of ids or free text with {ignore}", s.source, maxTextBytes>>20, cell.Quote(s.name))
	}
	if len(s.labels) == maxLabels && !s.unlimited {
		return 0, fault.Input("%s: column %s has over %d different texts, such as %s, which is the limit: "+
			"if it holds ids or free text, leave it out with {ignore}", s.source, cell.Quote(s.name), maxLabels, cell.Quote(text))
	}
	if s.codes == nil {
		s.codes = map[string]int{}
	}
	text = strings.Clone(text)
	s.codes[text] = len(s.labels)
	s.labels = append(s.labels, text)
	return len(s.labels) - 1, nil
}

// label spells a cell as a label. Programs write 12 as 12.0 at will, but 007 and 1.10 may be codes, so they stay.
func label(value cell.Value) string {
	if value.Kind == cell.Date && value.Form == cell.Plain {
		return value.String()
	}
	if value.Kind != cell.Number || value.Unit != 0 || value.Form == cell.Plain {
		return value.Text
	}
	ambiguous := value.Form == cell.EitherComma || value.Form == cell.EitherDot
	if !ambiguous && value.Number == math.Trunc(value.Number) && math.Abs(value.Number) < 1e15 {
		return value.String()
	}
	if value.Form == cell.DecimalComma && !strings.Contains(value.Text, ".") {
		return strings.Replace(value.Text, ",", ".", 1)
	}
	return value.Text
}
