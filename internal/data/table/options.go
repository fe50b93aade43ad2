// Package table turns a file or stream into records of text, whatever form the table was saved in.
//
// It guesses the form from the content, reads in flat memory, and marks every fault of the input with fault.Input.
package table

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/warmchain/warmchain/internal/base/fault"
)

// Limits on what is read. docs/data.md lists them.
const (
	maxColumns    = 10_000
	maxFieldBytes = 1 << 20
	maxRowBytes   = 4 << 20
	maxUnpacked   = 1 << 30   // an unzipped workbook
	maxSpooled    = 4 << 30   // Parquet or xlsx that arrives as a stream
	maxPageBytes  = 256 << 20 // one page of Parquet
	maxExpansion  = 250       // unpacked bytes for each packed byte, once past freeExpansion
	freeExpansion = 64 << 20
)

// Limits on the XML inside a workbook, far beyond what Excel writes.
const (
	maxTagDepth      = 64
	maxTokenBytes    = 2 * maxFieldBytes // one tag, or the text between two
	maxElementBytes  = 2 * maxRowBytes   // one row or shared text
	maxSharedText    = 256 << 20
	maxMerges        = 500_000
	maxBookEntries   = 100_000 // sheets, tables or styles
	freeEmptyTags    = 500_000
	emptyTagsPerByte = 4 // of the packed part, beyond freeEmptyTags
)

// The formats.
const (
	formatText    = "csv"
	formatParquet = "parquet"
	formatXLSX    = "xlsx"
)

// Options override the guesses. An empty field means guess.
type Options struct {
	Format    string `json:"format,omitempty"`     // csv, tsv, parquet or xlsx
	Separator string `json:"separator,omitempty"`  // comma, semicolon, tab, space, pipe, none or one character
	Decimal   string `json:"decimal,omitempty"`    // point or comma
	Encoding  string `json:"encoding,omitempty"`   // utf-8, utf-16, windows-1252 or another WHATWG name
	Header    string `json:"header,omitempty"`     // yes or no
	Sheet     string `json:"sheet,omitempty"`      // a name, or a number from 1
	SkipLines int    `json:"skip_lines,omitempty"` // lines above the table
}

// noSeparator never occurs inside a line, so it leaves each line whole.
const noSeparator = "\n"

var separatorNames = map[string]string{
	",": "comma", ";": "semicolon", "\t": "tab", " ": "space", "|": "pipe", noSeparator: "none",
}

// normalised checks the options and gives each value one spelling.
func (o Options) normalised() (Options, error) {
	var err error
	if o.Separator, err = separatorOption(o.Separator); err != nil {
		return o, err
	}
	if strings.EqualFold(o.Format, "tsv") && o.Separator == "" {
		o.Separator = "\t"
	}
	for _, choice := range []struct {
		value     *string
		flag, use string
		spellings map[string]string
	}{
		{&o.Format, "format", "csv, tsv, parquet or xlsx", map[string]string{
			"csv": formatText, "tsv": formatText, "text": formatText, "parquet": formatParquet, "xlsx": formatXLSX}},
		{&o.Decimal, "decimal", "point or comma", map[string]string{
			".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}},
		{&o.Header, "header", "yes or no", map[string]string{
			"yes": "yes", "true": "yes", "no": "no", "false": "no", "none": "no"}},
	} {
		given := strings.ToLower(*choice.value)
		spelled, ok := choice.spellings[given]
		if !ok && given != "" && given != "auto" {
			return o, fault.Input("--%s %q is not known: use %s", choice.flag, *choice.value, choice.use)
		}
		*choice.value = spelled
	}
	if o.SkipLines < 0 {
		return o, fault.Input("{skip-lines} %d is negative: give the number of lines above the table", o.SkipLines)
	}
	o.Encoding, err = encodingOption(o.Encoding)
	return o, err
}

func separatorOption(given string) (string, error) {
	for separator, name := range separatorNames {
		if strings.EqualFold(given, name) {
			return separator, nil
		}
	}
	switch {
	case given == "" || given == "auto":
		return "", nil
	case given == `\t`:
		return "\t", nil
	case len(given) == 1 && given[0] < utf8.RuneSelf && !strings.ContainsAny(given, "\"\r\n"):
		return given, nil
	}
	return "", fault.Input("{separator} %q is not known: use comma, semicolon, tab, space, pipe, none or one ASCII character", given)
}

func encodingOption(given string) (string, error) {
	if given == "" || given == "auto" {
		return "", nil
	}
	alias := strings.NewReplacer("latin-1", "latin1", "utf16", "utf-16", "-sig", "")
	if encoding, err := htmlindex.Get(alias.Replace(strings.ToLower(given))); err == nil {
		return htmlindex.Name(encoding)
	}
	return "", fault.Input("{encoding} %q is not known: use a name such as utf-8, utf-16, windows-1252 or shift_jis", given)
}
