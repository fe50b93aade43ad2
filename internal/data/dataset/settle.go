package dataset

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// cells is the kind of cell that a column of measurements holds.
func (k Kind) cells() cell.Kind {
	switch k {
	case kindDate:
		return cell.Date
	case kindClock:
		return cell.Clock
	case kindDuration:
		return cell.Duration
	}
	return cell.Number
}

// holds reports whether a column of measurements can have a cell of some kind. 01:30:00 is a time or a duration.
func (k Kind) holds(kind cell.Kind) bool {
	return kind == k.cells() || k == kindDuration && kind == cell.Clock || k == kindClock && kind == cell.Duration
}

// expected completes "is not …".
var expected = map[Kind]string{
	kindNumber: "a number", kindBoolean: "true or false", kindDate: "a date such as 2024-01-31", kindClock: "a time such as 13:45",
	kindDuration: "a duration such as 1:05:30 or 90 min",
}

// guessKind types a column by the majority of its cells, so that a stray text is reported and not made a category.
func (s *store) guessKind(mayBeClasses bool) (Kind, error) {
	if s.asLabels {
		return kindCategory, nil
	}
	if s.isBoolean() {
		return kindBoolean, nil
	}
	if s.holdsDurations(mayBeClasses) {
		return kindDuration, nil
	}
	kind := slices.MaxFunc([]Kind{kindNumber, kindDate, kindClock}, func(a, b Kind) int {
		return s.counts[a.cells()] - s.counts[b.cells()]
	})
	values, texts := s.counts[kind.cells()], s.counts[cell.Text]
	if kind == kindNumber && values >= minTrainRows && texts == 0 && s.allNumbers(isCompactDate) {
		return kindDate, nil
	}
	if kind == kindNumber && values > 0 && (texts == 0 && (s.digitsAreCodes() || s.decimalsAreCodes()) || s.mixesCodes(mayBeClasses)) {
		s.remark = "codes, though some look like numbers"
		return kindCategory, nil
	}
	if values > 0 && values >= texts || texts+s.placeholders == 0 || s.hasManyValues() {
		if kind == kindClock && s.passesADay() {
			return kindDuration, nil
		}
		return kind, nil
	}
	if quantities := countFunc(s.labels, withUnits.MatchString); quantities > manyLevels && 2*quantities > len(s.labels) && !lettersAreCodes(s.labels) {
		return "", s.errorAt(s.firstOfKind[cell.Text], "and most other values look like numbers or dates that cannot be read: "+
			"remove any unit and write dates as 2024-01-31, or name the column in {categorical} or {ignore}")
	}
	return kindCategory, nil
}

// manyLevels is more different numbers than a list of codes would have.
const manyLevels = 20

// withUnits matches numbers with units, such as 1.2kg or USD 5, and dates in a spelling that we do not read.
var withUnits = regexp.MustCompile(`^[<>~=]? ?[-+]?\d[\d.,]* ?[^\d]{1,8}(/\pL+\d)?$|^([A-Z]{3} |[A-Z]{1,2}\$ ?)-?\d[\d.,]*$|` +
	`^\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T].*)?$|^\d\d?\.? \pL+\.? \d{4}$`)

func countFunc[T any](items []T, match func(T) bool) int {
	n := 0
	for _, item := range items {
		if match(item) {
			n++
		}
	}
	return n
}

// hasManyValues knows a column of measurements in which one text, such as "<LOD", is the commonest entry.
func (s *store) hasManyValues() bool {
	different := map[float64]bool{}
	for i := range s.values.len {
		if kind := s.tags.at(i).value(0).Kind; kind != cell.Text && kind != cell.Missing {
			if different[*s.values.at(i)] = true; len(different) > max(manyLevels, len(s.labels)) {
				return true
			}
		}
	}
	return false
}

func (s *store) isBoolean() bool {
	if s.counts[cell.Text] == 0 || s.counts[cell.Date]+s.counts[cell.Clock]+s.counts[cell.Duration] > 0 {
		return false
	}
	initials := ""
	for _, text := range s.labels {
		if _, ok := cell.Boolean(text); !ok && (!cell.IsPlaceholder(text) || len(text) > 3) {
			return false // yes, no and unknown are three labels
		}
		if len(text) == 1 {
			initials += strings.ToLower(text)
		}
	}
	if strings.ContainsAny(initials, "tf") && strings.ContainsAny(initials, "yn") {
		return false
	}
	return s.allNumbers(func(x float64) bool { return x == 0 || x == 1 })
}

func (s *store) allNumbers(match func(float64) bool) bool {
	for i := range s.values.len {
		if v := s.tags.at(i).value(*s.values.at(i)); v.Kind == cell.Number && !match(v.Number) {
			return false
		}
	}
	return true
}

func isCompactDate(number float64) bool {
	_, ok := cell.CompactDate(number)
	return ok
}

// asKind reads a number such as 20240131 as a date in a column of dates, and 0 or "90 min" as a duration in one of those.
func asKind(kind Kind, v cell.Value) cell.Value {
	if kind == kindDate && v.Kind == cell.Number {
		if date, ok := cell.CompactDate(v.Number); ok {
			return date
		}
	}
	if kind == kindDuration && v.Kind == cell.Number && v.Number == 0 {
		return cell.Value{Kind: cell.Duration}
	}
	if kind.holds(cell.Duration) && v.Kind == cell.Text {
		if duration, _, ok := cell.WithUnit(v.Text); ok {
			return duration
		}
	}
	return v
}

// conventions decide the values that have two readings.
type conventions struct {
	dialect      table.Dialect
	column, file cell.FormSet
	order        string // of day and month
	orderAdvice  string
	clock        string // what a time in two parts means
}

// number returns a parsed value as a number, or what is wrong with it.
func (c conventions) number(v cell.Value) (number float64, problem string) {
	switch v.Form {
	case cell.DecimalPoint, cell.DecimalComma:
		typed := c.dialect.Separator == ""
		if c.dialect.Decimal == "." && v.Form == cell.DecimalComma || c.dialect.Decimal == "," && v.Form == cell.DecimalPoint && !typed {
			return 0, "does not have the decimal mark that {decimal} gives: correct one of them"
		}
	case cell.EitherDot, cell.EitherComma:
		switch c.dialect.DecimalMark(v.Form, c.column, c.file) {
		case "":
			return 0, "could be " + cell.FormatNumber(v.Number) + " or " + cell.FormatNumber(v.Other()) +
				": say which with {decimal point} or {decimal comma}, or write it without a thousands mark"
		case ",":
			return v.Other(), ""
		}
	case cell.EitherScale:
		if c.clock == minutesFirst {
			return v.Other(), ""
		}
	case cell.DayFirst:
		if c.order == monthFirst {
			return 0, "has the day first, but the dates are being read with the month first: write them all in one order, best as 2024-01-31"
		}
	case cell.MonthFirst:
		if c.order == dayFirst {
			return 0, "has the month first, but the dates are being read with the day first: write them all in one order, best as 2024-01-31"
		}
	case cell.EitherOrder:
		switch c.order {
		case "":
			const layout = "2 January 2006"
			return 0, "could be " + cell.Time(v.Number).Format(layout) + " or " + cell.Time(v.Other()).Format(layout) + ": " + c.orderAdvice
		case monthFirst:
			return v.Other(), ""
		}
	}
	return v.Number, ""
}

// shownOrder is the order of day and month that the column's first unambiguous date has.
func (s *store) shownOrder() string {
	day, month := s.firstOfForm[cell.DayFirst].line, s.firstOfForm[cell.MonthFirst].line
	switch {
	case day > 0 && (month == 0 || day < month):
		return dayFirst
	case month > 0:
		return monthFirst
	}
	return ""
}

// settle makes every cell a value of one kind, or reports the first that cannot be. advice ends that report.
func (s *store) settle(kind Kind, c conventions, advice fault.Phrase) error {
	s.kind, c.column = kind, s.seen
	defer func() { s.tags, s.codes, s.labelLines, s.spelled = chunked[tag]{}, nil, nil, oddSpellings{} }()
	if kind == kindCategory {
		return s.settleLabels()
	}
	if err := s.checkCells(advice); err != nil {
		return err
	}
	if kind == kindDate {
		s.order = c.order
	}
	var err error
	if c.clock, err = s.clockMeaning(); err != nil {
		return err
	}
	s.remark, s.written = s.spelling(c), s.writing(c)
	words := make([]float64, len(s.labels))
	for i, text := range s.labels {
		var ok bool
		if words[i], ok = cell.Boolean(text); !ok {
			words[i] = math.NaN()
		}
	}
	for i := range s.values.len {
		stored := s.values.at(i)
		if v := s.tags.at(i).value(*stored); v.Kind == cell.Text {
			*stored = words[int(v.Number)]
		} else if v.Kind == cell.Missing {
			*stored = math.NaN()
		} else if number, problem := c.number(asKind(kind, v)); problem != "" {
			return s.errorAt(s.firstOfForm[v.Form], "%s", fault.Phrase(problem))
		} else {
			*stored = number
		}
	}
	s.labels = nil
	return nil
}

func (s *store) checkCells(advice fault.Phrase) error {
	var stray example
	for kind := cell.Number; kind < cell.Kinds; kind++ {
		allowed := s.kind.holds(kind) || kind == cell.Text && s.kind == kindBoolean && s.isBoolean() ||
			kind == cell.Number && s.kind == kindDate && s.allNumbers(isCompactDate) ||
			kind == cell.Number && s.kind == kindDuration && s.allNumbers(isZero)
		if first := s.firstOfKind[kind]; !allowed && first.line > 0 && (stray.line == 0 || first.line < stray.line) {
			stray = first
		}
	}
	if _, side := cell.Limit(stray.text); side != cell.Exact && s.kind == kindNumber {
		return s.errorAt(stray, onlyInputsHaveLimits+"%s", advice)
	}
	if stray.line > 0 {
		return s.errorAt(stray, "is not %s: correct it or leave the cell empty%s", expected[s.kind], advice)
	}
	for i, b := range s.units {
		for _, a := range s.units[:i] {
			if a.unit == '%' || b.unit == '%' || a.unit != 0 && b.unit != 0 {
				return s.errorAt(b.example, "is not in the unit of %s on line %d: write the whole column in one unit", cell.Quote(a.text), a.line)
			}
		}
	}
	return nil
}

// spelling tells of the choices that were made in reading the column's numbers.
func (s *store) spelling(c conventions) string {
	var remarks []string
	for _, form := range []cell.Form{cell.EitherComma, cell.EitherDot} {
		text := s.firstOfForm[form].text
		ordinary := form == cell.EitherDot && c.dialect.DecimalMark(form, c.column, c.file) == "."
		if number, _ := c.number(asKind(s.kind, cell.Parse(text))); text != "" && !ordinary {
			remarks = append(remarks, text+" read as "+Column{Kind: s.kind}.spell(number))
		}
	}
	if text := s.firstOfForm[cell.EitherScale].text; text != "" && s.kind == kindDuration {
		number, _ := c.number(cell.Parse(text))
		remarks = append(remarks, text+" read as "+cell.FormatDuration(number))
	}
	if s.periods {
		remarks = append(remarks, "periods read as their first days")
	}
	if len(s.units) > 0 && s.units[0].unit == '%' {
		remarks = append(remarks, "percentages read as fractions")
	}
	return strings.Join(remarks, "; ")
}

func (s *store) settleLabels() error {
	for i := range s.values.len {
		stored := s.values.at(i)
		var text string
		switch v := s.tags.at(i).value(*stored); {
		case v.Kind == cell.Text || math.IsNaN(v.Number):
			continue
		case v.Kind != cell.Missing:
			text = cmp.Or(s.spelled.at(i), v.String())
		default:
			if text = s.gapWords[int(v.Number)].text; !s.isLabel(text) {
				*stored = math.NaN()
				continue
			}
		}
		code, err := s.code(text)
		if err != nil {
			return err
		}
		*stored = float64(code)
	}
	return nil
}

// sortLabels puts numbers first, in numeric order, and then the other labels.
func sortLabels(labels []string) {
	numbers := make(map[string]float64, len(labels))
	for _, text := range labels {
		numbers[text] = math.Inf(1)
		if value := cell.Parse(text); value.Kind == cell.Number {
			numbers[text] = value.Number
		}
	}
	slices.SortFunc(labels, func(a, b string) int { return cmp.Or(cmp.Compare(numbers[a], numbers[b]), cmp.Compare(a, b)) })
}
