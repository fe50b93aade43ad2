package table

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Dialect is how a table was written. The zero value means plain text with decimal points.
type Dialect struct {
	Format     string // csv, parquet or xlsx
	Gzip       bool
	Encoding   string
	NotUnicode bool // and --encoding was not given, so Encoding is a guess
	Separator  string
	Sheet      string
	NoHeader   bool
	Decimal    string       // "." or "," if the user said so
	DateOrder  string       // "dmy" or "mdy" if the caller knows; a Reader leaves it empty
	Seen       cell.FormSet // the spellings of numbers and dates in the first rows
	RealNulls  bool         // a gap is always an empty field, so NA is text
	Stored     []Stored     // for each column, where the format has types
	// HalfConverted lists the columns whose first rows are dates that a spreadsheet has half converted.
	HalfConverted []int
}

// Stored is what a column's type says that the text of its values does not.
type Stored struct {
	Tick time.Duration // the unit in which a duration is counted, or 0
	Zone string        // a timestamp's time zone, as an IANA name or an offset, or ""
}

// String describes the dialect to a person.
func (d Dialect) String() string {
	var parts []string
	switch {
	case d.Format == formatMemory:
		parts = append(parts, "in memory")
	case d.Format == formatParquet:
		parts = append(parts, "Parquet")
	case d.Format == formatXLSX:
		parts = append(parts, "xlsx", "sheet "+cell.Quote(d.Sheet))
	case d.Separator == "":
		parts = append(parts, "plain text")
	case d.Separator == noSeparator:
		parts = append(parts, "one column", d.Encoding)
	default:
		parts = append(parts, cmp.Or(separatorNames[d.Separator], fmt.Sprintf("%q", d.Separator))+"-separated", d.Encoding)
	}
	if d.Gzip {
		parts = append(parts, "gzip")
	}
	if d.Decimal == "," || d.Decimal == "" && d.Seen.Has(cell.DecimalComma) {
		parts = append(parts, "decimal commas")
	}
	if d.NoHeader {
		parts = append(parts, "no header")
	}
	return strings.Join(parts, ", ")
}

// DecimalMark says which mark to assume for a number of the form 1.234 or 1,234, given the spellings in its column
// and in the whole file. It returns "" where they do not settle it.
func (d Dialect) DecimalMark(form cell.Form, column, file cell.FormSet) string {
	if d.Separator == "" && form == cell.EitherDot {
		return "." // a typed cell, which we wrote out ourselves
	}
	if d.Decimal != "" {
		return d.Decimal
	}
	seen := column
	if !column.Has(cell.DecimalPoint) && !column.Has(cell.DecimalComma) {
		seen = file
	}
	point, comma := seen.Has(cell.DecimalPoint), seen.Has(cell.DecimalComma)
	switch {
	case d.Separator == "": // typed cells say nothing about how text cells were typed
	case point && !comma:
		return "."
	case comma && !point && (form == cell.EitherComma || d.Separator != "," || column.Has(cell.DecimalComma)):
		return ","
	case !comma && form == cell.EitherDot && d.Separator != ";":
		return "."
	}
	return ""
}
