package dataset

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// field is a column of the model, and where and how a new table has it. It is safe for concurrent use.
type field struct {
	*coder
	source      string
	at          int // -1 if the table does not have it
	conventions conventions
	contradicts cell.FormSet   // spellings which show that the rows before were misread
	tick        time.Duration  // the unit in which the table stores the column's durations, or 0
	zone        *time.Location // of the training rows, or nil
	swapped     bool           // a spreadsheet has half converted the dates

	mu    sync.Mutex
	first example // the first cell that needed an assumption
	doubt string  // about that cell
}

func (x index) field(c *coder) (*field, error) {
	seen, shown := x.dialect.Seen, ""
	switch day, month := seen.Has(cell.DayFirst), seen.Has(cell.MonthFirst); {
	case day && !month:
		shown = dayFirst
	case month && !day:
		shown = monthFirst
	}
	at, err := x.find(c.Name)
	in := &field{coder: c, source: x.source, at: at, conventions: conventions{
		dialect: x.dialect, file: seen, order: cmp.Or(x.dialect.DateOrder, shown, c.DateOrder),
		orderAdvice: "write the dates as 2024-01-31",
	}}
	in.contradicts, in.tick = in.contradictions(), x.stored(at).Tick
	in.swapped = c.Edition > 0 && c.Kind == kindDate && slices.Contains(x.dialect.HalfConverted, at)
	if c.Written != nil && c.Written.Zone != "" {
		in.zone, _ = time.LoadLocation(c.Written.Zone) // where it is not a known name, the offsets serve
	}
	return in, err
}

// levelOf returns a label's level, or NaN for a gap. A word such as NA is a label only if it was one in training.
func levelOf(l levels, text string) float64 {
	value := cell.Parse(text)
	if value.Kind == cell.Missing {
		if _, known := l.bySpelling[value.Text]; !known {
			return math.NaN()
		}
	}
	return float64(l.find(value))
}

// read returns a record's value or level, and NaN for a gap. assumed says that the cell had another likely reading.
func (in *field) read(record table.Record) (number float64, assumed bool, err error) {
	r, err := in.readInput(record)
	if r.side != cell.Exact {
		return 0, false, in.errorIn(record, onlyInputsHaveLimits)
	}
	return r.number, r.doubt != "", err
}

// readInput is read for a column that may have limits.
func (in *field) readInput(record table.Record) (reading, error) {
	text := record.Fields[in.at]
	if in.Kind == kindCategory {
		return reading{number: levelOf(in.levels, text)}, nil
	}
	r := in.readValue(asKind(in.Kind, cell.Parse(text)))
	if r.problem != "" {
		return reading{}, in.errorIn(record, r.problem)
	}
	if r.doubt != "" {
		in.remember(record, r.doubt)
	}
	return r, nil
}

func (in *field) readValue(value cell.Value) reading {
	if in.swapped {
		if swapped, ok := cell.Swapped(value); ok && swapped != value.Number {
			value.Number = swapped
			r := in.measure(value)
			r.doubt = "was read as " + value.String() + ", as a spreadsheet seems to have swapped its day and month: write all the dates as 2024-01-31"
			return r
		}
	}
	if in.Written != nil && in.Written.AfterYear != "" {
		if start, ok := in.Written.AfterYear.Read(value.Text); ok {
			value = start
		}
	}
	if in.Kind.holds(value.Kind) {
		return in.measure(value)
	}
	if in.Written == nil && in.tick > 0 && value.Kind == cell.Duration { // version 1 took the stored count as a number
		return reading{number: math.Round(value.Number * float64(time.Second/in.tick))}
	}
	if value.Kind == cell.Missing || cell.IsPlaceholder(value.Text) {
		return reading{number: math.NaN()}
	}
	if truth, ok := cell.Boolean(value.Text); ok && in.Binary {
		return reading{number: truth}
	}
	if r, ok := in.inTimeUnit(value); ok {
		return r
	}
	if in.Edition > 0 && in.Written != nil {
		if r, ok := in.asPeriod(value); ok {
			return r
		}
		if r, ok := in.asLimit(value.Text); ok {
			return r
		}
	}
	return reading{problem: "is not " + expected[in.Kind] + ": correct it or leave the cell empty"}
}

func (in *field) errorIn(record table.Record, problem string) error {
	return place{in.source, in.Name}.errorAt(example{record.Line, record.Fields[in.at]}, "%s", fault.Phrase(problem))
}

// remember keeps the doubt with the lowest line, in whatever order the records come.
func (in *field) remember(record table.Record, doubt string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.doubt == "" || record.Line < in.first.line {
		in.first, in.doubt = example{}, doubt
		in.first.keepFirst(record.Line, record.Fields[in.at])
	}
}

// warnings tells of the first assumption, if there was one.
func (in *field) warnings() []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.doubt == "" {
		return nil
	}
	return []string{place{in.source, in.Name}.errorAt(in.first, "%s", fault.Phrase(in.doubt)).Error()}
}
