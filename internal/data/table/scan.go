package table

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode/utf8"
)

// scanner splits UTF-8 text into records. Unlike encoding/csv it takes any line end and runs of spaces,
// bounds its memory, and allocates nothing for a row.
type scanner struct {
	input     *bufio.Reader
	separator byte
	skip      int
	empty     *emptyRows

	line    int
	afterCR bool
	raw     []byte // the current line
	text    []byte // the current record's fields, end to end
	ends    []int
	fields  []string
}

func newScanner(input io.Reader, separator string, skip int) *scanner {
	return &scanner{input: bufio.NewReaderSize(input, 64<<10), separator: separator[0], skip: skip, empty: new(emptyRows)}
}

func (s *scanner) next() (Record, error) {
	for {
		line, err := s.readLine()
		if err != nil {
			return Record{}, err
		}
		if s.line <= s.skip || isFence(line) {
			continue
		}
		start := s.line
		if err := s.split(line); err != nil {
			return Record{}, err
		}
		// A lone "" is how a gap is written in a table of one column.
		if len(s.text) == 0 && (s.separator != noSeparator[0] || !bytes.Contains(line, []byte(`""`))) {
			if s.empty.add(start, 1); len(s.ends) > 1 { // a row of separators, even if it is the last
				s.empty.confirm()
			}
			continue
		}
		s.empty.confirm()
		s.fields = s.fields[:0]
		text, from := borrowed(s.text), 0
		for _, end := range s.ends {
			s.fields, from = append(s.fields, text[from:end]), end
		}
		return Record{Line: start, Fields: s.fields}, nil
	}
}

// isFence knows the lines around a table copied from Markdown, and the end-of-file mark of DOS.
func isFence(line []byte) bool {
	return bytes.HasPrefix(line, []byte("```")) && len(line) < 12 || string(line) == "\x1a"
}

// readLine returns the next line, ended by LF, CRLF or CR, and never waits for a byte beyond that end.
func (s *scanner) readLine() ([]byte, error) {
	s.raw = s.raw[:0]
	for {
		if _, err := s.input.Peek(1); err != nil {
			if len(s.raw) == 0 || !errors.Is(err, io.EOF) {
				return nil, err
			}
			return s.finishLine()
		}
		chunk, _ := s.input.Peek(min(s.input.Buffered(), 1024))
		if s.afterCR && chunk[0] == '\n' {
			s.afterCR = false
			_, _ = s.input.Discard(1)
			continue
		}
		end := lineEnd(chunk)
		s.raw = append(s.raw, chunk[:end]...)
		if len(s.raw) > maxRowBytes {
			return nil, errorAt(s.line+1, "the row is over the limit of %d MiB: check that this is a table", maxRowBytes>>20)
		}
		ended := end < len(chunk)
		s.afterCR = ended && chunk[end] == '\r'
		_, _ = s.input.Discard(min(end+1, len(chunk)))
		if ended {
			return s.finishLine()
		}
	}
}

func lineEnd(chunk []byte) int {
	for _, end := range []byte{'\n', '\r'} {
		if at := bytes.IndexByte(chunk, end); at >= 0 {
			chunk = chunk[:at]
		}
	}
	return len(chunk)
}

func (s *scanner) finishLine() ([]byte, error) {
	s.line++
	if !utf8.Valid(s.raw) {
		return nil, errorAt(s.line, "the text is not UTF-8: name its encoding with {encoding}, or save the whole file as UTF-8")
	}
	return bytes.TrimPrefix(s.raw, []byte("\ufeff")), nil
}

// split reads the record that starts with line into text and ends.
func (s *scanner) split(line []byte) error {
	s.text, s.ends = s.text[:0], s.ends[:0]
	start := s.line
	for {
		from := len(s.text)
		if line = s.skipPadding(line); len(line) > 0 && line[0] == '"' {
			var err error
			if line, err = s.quoted(line[1:]); err != nil {
				return err
			}
		} else {
			end := s.fieldEnd(line)
			field := line[:end]
			for len(field) > 0 && isBlank(field[len(field)-1]) {
				field = field[:len(field)-1]
			}
			s.text, line = append(s.text, field...), line[end:]
		}
		s.ends = append(s.ends, len(s.text))
		if err := checkSize(start, len(s.ends), len(s.text)-from, len(s.text)); err != nil {
			return err
		}
		if len(line) == 0 || s.separator == ' ' && len(s.skipPadding(line)) == 0 {
			return nil
		}
		line = line[1:]
	}
}

func checkSize(line, fields, fieldBytes, rowBytes int) error {
	switch {
	case fields > maxColumns:
		return errorAt(line, "the row is over the limit of %d columns: keep only those that you need", maxColumns)
	case fieldBytes > maxFieldBytes:
		return errorAt(line, "field %d is over the limit of %d MiB: shorten it, or look for a quote that is not closed",
			fields, maxFieldBytes>>20)
	case rowBytes > maxRowBytes:
		return errorAt(line, "the row is over the limit of %d MiB: remove the columns of long text", maxRowBytes>>20)
	}
	return nil
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' }

func (s *scanner) skipPadding(line []byte) []byte {
	for len(line) > 0 && isBlank(line[0]) && (line[0] != s.separator || s.separator == ' ') {
		line = line[1:]
	}
	return line
}

func (s *scanner) separates(b byte) bool { return b == s.separator || s.separator == ' ' && b == '\t' }

func (s *scanner) fieldEnd(line []byte) int {
	for i, b := range line {
		if s.separates(b) {
			return i
		}
	}
	return len(line)
}

// quoted appends a quoted field, which may span lines, and returns the rest of its last line.
func (s *scanner) quoted(line []byte) ([]byte, error) {
	start, from := s.line, len(s.text)
	for {
		before, after, found := bytes.Cut(line, []byte{'"'})
		s.text = append(s.text, before...)
		switch {
		case !found:
			err := checkSize(start, len(s.ends)+1, len(s.text)-from, len(s.text))
			if err == nil {
				line, err = s.readLine()
			}
			if errors.Is(err, io.EOF) {
				err = errorAt(start, "the quote that opens field %d is never closed: close or remove it", len(s.ends)+1)
			}
			if err != nil {
				return nil, err
			}
			s.text = append(s.text, '\n')
		case len(after) > 0 && after[0] == '"':
			s.text, line = append(s.text, '"'), after[1:]
		default:
			if s.separator != ' ' {
				after = s.skipPadding(after)
			}
			if len(after) > 0 && !s.separates(after[0]) {
				return nil, errorAt(start, `field %d has text after its closing quote, or its quote is not closed: `+
					`write a quote inside quotes as ""`, len(s.ends)+1)
			}
			return after, nil
		}
	}
}
