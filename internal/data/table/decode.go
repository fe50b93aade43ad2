package table

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

const utf8Name = "utf-8"

// decoder turns bytes into UTF-8, in the encoding that charset.DetermineEncoding settles on. That function judges
// by 1,024 bytes, so it is given those from the first that is not ASCII, however late in the stream that comes.
type decoder struct {
	input   *bufio.Reader
	given   string // by --encoding
	decoded io.Reader
	chosen  atomic.Value // a string; a read of a stalled pipe may still be under way
}

func (d *decoder) Read(out []byte) (int, error) {
	if d.decoded != nil {
		return d.decoded.Read(out)
	}
	if _, err := d.input.Peek(1); err != nil {
		return 0, err
	}
	waiting, _ := d.input.Peek(min(d.input.Buffered(), len(out)))
	switch ascii := slices.IndexFunc(waiting, func(b byte) bool { return b >= utf8.RuneSelf }); {
	case d.given != "" || ascii == 0:
	case ascii > 0:
		return d.input.Read(out[:ascii])
	default:
		return d.input.Read(out[:len(waiting)])
	}
	var line []byte
	for n := 1; n <= 1024 && len(line) == n-1 && lineEnd(line) == len(line); n++ {
		line, _ = d.input.Peek(n)
	}
	encoding, name, _ := charset.DetermineEncoding(append(bytes.Clone(line), '\n'), "text/csv; charset="+d.given)
	d.chosen.Store(name)
	if d.decoded = d.input; name != utf8Name { // the scanner reports bad UTF-8, which decoding would hide
		d.decoded = encoding.NewDecoder().Reader(d.input)
	}
	return d.decoded.Read(out)
}

// encoding names that of the text so far.
func (d *decoder) encoding() string {
	if name, ok := d.chosen.Load().(string); ok {
		return name
	}
	return utf8Name
}

// guessed reports whether the encoding may well be wrong: all that are not Unicode look alike.
func (d *decoder) guessed() bool { return d.given == "" && !strings.HasPrefix(d.encoding(), "utf-") }
