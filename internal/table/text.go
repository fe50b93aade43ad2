package table

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const utf8Name = "utf-8"

// startText works out the encoding, separator and layout of delimited text from its first lines.
func (r *Reader) startText(input io.Reader, mayStall bool, options Options) error {
	stream := peek(input, mayStall)
	if stream.err != nil && !stream.complete() {
		return stream.err
	}
	encoding := cmp.Or(options.Encoding, guessEncoding(stream.head))
	sample, _, err := transform.Bytes(decoder(encoding), stream.head)
	if err != nil {
		return err
	}
	if !stream.complete() {
		if end := bytes.LastIndexAny(sample, "\r\n"); end >= 0 {
			sample = sample[:end+1]
		}
	}
	if err := checkIsTable(sample); err != nil {
		return err
	}
	r.dialect.Encoding = strings.ToUpper(encoding)
	if options.Encoding == "" && !utf8.Valid(sample) {
		r.dialect.Encoding = "Windows-1252"
	}
	declared, skip := declaredSeparator(sample), options.SkipLines
	if declared != "" {
		skip = max(skip, 1)
	}
	if r.dialect.Separator = cmp.Or(options.Separator, declared); r.dialect.Separator == "" {
		r.dialect.Separator = guessSeparator(sample, skip)
	}
	scanner := newScanner(transform.NewReader(stream, decoder(encoding)), r.dialect.Separator, skip)
	scanner.strictUTF8 = options.Encoding == utf8Name
	r.source, scanner.empty = scanner, &r.empty
	// Reading no more rows than the sample holds means that a slow pipe is not waited for.
	rows, _ := readAhead(newScanner(bytes.NewReader(sample), r.dialect.Separator, skip), sampleRows)
	return r.findLayout(max(len(rows), 1), options)
}

// guessEncoding knows UTF-16 by its byte-order mark, or by the zero in each ASCII character.
func guessEncoding(head []byte) string {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return "utf-16le"
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return "utf-16be"
	case zeros[1] > len(head)/4 && zeros[1] > 4*zeros[0]:
		return "utf-16le"
	case zeros[0] > len(head)/4 && zeros[0] > 4*zeros[1]:
		return "utf-16be"
	}
	return utf8Name
}

// decoder converts to UTF-8. It leaves bad UTF-8 alone, for the scanner to read as Windows-1252.
func decoder(name string) transform.Transformer {
	encoding, err := htmlindex.Get(name)
	if err != nil || name == utf8Name {
		return transform.Nop
	}
	return unicode.BOMOverride(encoding.NewDecoder())
}

var otherText = regexp.MustCompile(`^\x{feff}?\s*(\[\s*)?\{\s*"[^"]*"\s*:|^\x{feff}?\s*<(?i:\?xml|!doctype|html|table)`)

func checkIsTable(sample []byte) error {
	controls := 0
	for _, b := range sample {
		if b < ' ' && (b < '\t' || b > '\r') && b != 0x1b && b != 0x1f && b != 1 {
			controls++
		}
	}
	switch {
	case controls > 4+len(sample)/16:
		return errors.New("this is not text, Parquet or xlsx: save the table in one of those forms, or set --encoding")
	case otherText.Match(sample):
		return errors.New("this is JSON, XML or HTML, which cannot be read: save the table as CSV, Parquet or xlsx")
	}
	return nil
}

var separatorLine = regexp.MustCompile(`^\x{feff}?"?(?i:sep)=([\t -!#-~])"?[\r\n]`)

// declaredSeparator reads the first line that tells Excel the separator: sep=;
func declaredSeparator(sample []byte) string {
	if match := separatorLine.FindSubmatch(sample); match != nil {
		return string(match[1])
	}
	return ""
}
