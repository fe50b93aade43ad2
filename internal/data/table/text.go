package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"regexp"

	"github.com/warmchain/warmchain/internal/base/fault"
)

// startText works out the separator and layout of delimited text from its first lines.
func (r *Reader) startText(input *bufio.Reader, mayStall bool, options Options) error {
	r.decoder = &decoder{input: input, given: options.Encoding}
	stream := peek(r.decoder, mayStall)
	if stream.err != nil && !stream.complete() {
		return stream.err
	}
	sample := stream.head
	if !stream.complete() {
		if end := bytes.LastIndexAny(sample, "\r\n"); end >= 0 {
			sample = sample[:end+1]
		}
	}
	if err := checkIsTable(sample); err != nil {
		return err
	}
	declared, skip := declaredSeparator(sample), options.SkipLines
	if declared != "" {
		skip = max(skip, 1)
	}
	if r.dialect.Separator = cmp.Or(options.Separator, declared); r.dialect.Separator == "" {
		r.dialect.Separator = guessSeparator(sample, skip)
	}
	scanner := newScanner(stream, r.dialect.Separator, skip)
	r.source, scanner.empty = scanner, &r.empty
	r.quoted = bytes.Contains(sample, []byte("\n\""))
	// Reading no more rows than the sample holds means that a slow pipe is not waited for.
	rows, _ := readAhead(newScanner(bytes.NewReader(sample), r.dialect.Separator, skip), sampleRows)
	return r.findLayout(max(len(rows), 1), options)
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
		return fault.Errorf("this is not text, Parquet or xlsx: save the table in one of those forms, " +
			"or set {encoding}, which UTF-16 needs if it has no byte-order mark")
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
