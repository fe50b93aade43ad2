package table

import (
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

const formatMemory = "memory"

// Memory is a table that a program fills. Values are spelled as they are added, so it shares nothing with its caller.
type Memory struct {
	names   []string
	columns []memoryColumn
	rows    int
}

// memoryColumn holds its cells' text end to end.
type memoryColumn struct {
	text []byte
	ends []int
}

func (c *memoryColumn) add(text string) {
	c.text = append(c.text, text...)
	c.ends = append(c.ends, len(c.text))
}

func (c *memoryColumn) at(row int) []byte {
	if row == 0 {
		return c.text[:c.ends[0]]
	}
	return c.text[c.ends[row-1]:c.ends[row]]
}

// NewMemory has the named columns, and no rows.
func NewMemory(names []string) Memory {
	return Memory{names: slices.Clone(names), columns: make([]memoryColumn, len(names))}
}

// Len is the number of rows.
func (m *Memory) Len() int { return m.rows }

// AddColumn takes a slice with a value for each row. After an error the table is as it was.
func (m *Memory) AddColumn(name string, values any) error {
	slice := reflect.ValueOf(values)
	if slice.Kind() != reflect.Slice {
		return fault.Input("column %s is a %T: give a slice, such as a []float64", cell.Quote(name), values)
	}
	if len(m.names) > 0 && slice.Len() != m.rows {
		return fault.Input("column %s has %d values, and the table has %d rows", cell.Quote(name), slice.Len(), m.rows)
	}
	var column memoryColumn
	for row := range slice.Len() {
		text, err := spellCell(name, row, slice.Index(row).Interface())
		if err != nil {
			return err
		}
		column.add(text)
	}
	m.names, m.columns, m.rows = append(m.names, name), append(m.columns, column), slice.Len()
	return nil
}

// AddRow takes a value for each column. After an error the table is as it was.
func (m *Memory) AddRow(values []any) (err error) {
	if len(values) != len(m.names) || len(values) == 0 {
		return fault.Input("row %d has %d values, and the table has %d columns", m.rows+1, len(values), len(m.names))
	}
	texts := make([]string, len(values))
	for i, value := range values {
		if texts[i], err = spellCell(m.names[i], m.rows, value); err != nil {
			return err
		}
	}
	for i, text := range texts {
		m.columns[i].add(text)
	}
	m.rows++
	return nil
}

func spellCell(name string, row int, value any) (string, error) {
	switch v := Indirect(value).(type) {
	case time.Duration:
		return fmt.Sprintf("PT%.9fS", v.Seconds()), nil
	case time.Time:
		// Go has no time without a zone: one that was parsed from such a text is in UTC.
		if v.Location() == time.UTC {
			return cell.FormatTime(v), nil
		}
		return v.Format(time.RFC3339Nano), nil
	default:
		if text, ok := Spell(v); ok {
			return strings.TrimSpace(strings.ToValidUTF8(text, "\ufffd")), nil
		}
	}
	return "", fault.Input("row %d, column %s holds a %T: give a number, text, a boolean, a time, a duration or nil", row+1, cell.Quote(name), value)
}

// Indirect follows one pointer. A nil one gives nil.
func Indirect(value any) any {
	switch v := reflect.ValueOf(value); {
	case v.Kind() != reflect.Pointer:
		return value
	case v.IsNil():
		return nil
	default:
		return v.Elem().Interface()
	}
}

// Spell writes text, a boolean or a number of any type as a cell would hold it. Nil and NaN are gaps.
func Spell(value any) (text string, ok bool) {
	switch v := reflect.ValueOf(value); {
	case value == nil, v.CanFloat() && math.IsNaN(v.Float()):
		return "", true
	case v.Kind() == reflect.String:
		return v.String(), true
	case v.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Bool()), true
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10), true
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10), true
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()), true
	}
	return "", false
}

// Open reads the rows that there are now. Messages call the table name, and its rows lines.
func (m *Memory) Open(name string) (*Reader, error) {
	if len(m.names) == 0 || len(m.names) > maxColumns {
		return nil, fault.Input("%s has %d columns: give it 1 to %d", name, len(m.names), maxColumns)
	}
	r := &Reader{
		name: name, dialect: Dialect{Format: formatMemory, RealNulls: true},
		source: &memorySource{columns: slices.Clone(m.columns), rows: m.rows, fields: make([]string, len(m.names))},
	}
	for i, given := range m.names {
		if r.columns = append(r.columns, cell.Clean(given)); r.columns[i] == "" {
			return nil, fault.Input("%s: column %d has no name", name, i+1)
		}
	}
	return r, nil
}

type memorySource struct {
	columns   []memoryColumn
	row, rows int
	fields    []string
}

func (s *memorySource) next() (Record, error) {
	if s.row == s.rows {
		return Record{}, io.EOF
	}
	for i := range s.columns {
		s.fields[i] = borrowed(s.columns[i].at(s.row))
	}
	s.row++
	return Record{Line: s.row, Fields: s.fields}, nil
}
