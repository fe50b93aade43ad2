package table

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/warmchain/warmchain/internal/base/fault"
)

// Open reads the table in a file or a folder of Parquet files, or on standard input if path is "-".
func Open(path string, options Options) (*Reader, error) {
	if path == "-" {
		return NewReader("standard input", os.Stdin, options)
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Input("%s: no such file: check the path", path)
	} else if err != nil {
		return nil, fault.Input("cannot %w", err)
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		_ = file.Close()
		return startReader(path, options, func(r *Reader, options Options) error { return r.startFolder(path, options) })
	}
	reader, err := NewReader(path, file, options)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	reader.closers = append([]func() error{file.Close}, reader.closers...)
	return reader, nil
}

// NewReader reads a table from input, far enough to know its columns. Messages call it name.
func NewReader(name string, input io.Reader, options Options) (*Reader, error) {
	return startReader(name, options, func(r *Reader, options Options) error { return r.start(input, options) })
}

func startReader(name string, options Options, start func(*Reader, Options) error) (*Reader, error) {
	options, err := options.normalised()
	if err != nil {
		return nil, err
	}
	r := &Reader{name: name, dialect: Dialect{Decimal: options.Decimal}}
	if err := start(r, options); err != nil {
		_ = r.Close()
		if errors.Is(err, io.EOF) {
			err = errors.New("there is no table in it: it is empty")
		}
		return nil, r.explain(err)
	}
	return r, nil
}

func (r *Reader) start(input io.Reader, options Options) error {
	whole := wholeFile(input)
	stream := bufio.NewReader(input)
	format, err := detect(stream)
	if err == nil && format == "gzip" {
		r.dialect.Gzip = true
		if stream, err = gunzip(stream); err == nil {
			format, err = detect(stream)
		}
	}
	if err != nil {
		return err
	}
	if format == formatText && whole != nil && hasParquetEnds(whole) {
		format = formatParquet
	}
	r.dialect.Format = cmp.Or(options.Format, format)
	switch format = r.dialect.Format; {
	case format != formatText && format != formatParquet && format != formatXLSX:
		return fmt.Errorf("this is %s data, which cannot be read: unpack it, or save it as CSV, Parquet or xlsx", format)
	case format != formatXLSX && options.Sheet != "":
		r.note("--sheet has no effect, as this is not a workbook")
	}
	if format == formatText {
		return r.startText(stream, whole == nil, options)
	}
	if whole == nil || r.dialect.Gzip {
		if whole, err = r.spool(stream); err != nil {
			return err
		}
	}
	if format == formatParquet {
		return r.startParquet(whole)
	}
	return r.startWorkbook(whole, options)
}

// inMemory is a bytes.Reader or a strings.Reader.
type inMemory interface {
	io.ReaderAt
	Len() int
	Size() int64
}

// wholeFile gives random access to an input that has it, and is nil for a stream.
func wholeFile(input io.Reader) *io.SectionReader {
	switch input := input.(type) {
	case *os.File:
		info, statErr := input.Stat()
		at, seekErr := input.Seek(0, io.SeekCurrent)
		if statErr == nil && seekErr == nil && info.Mode().IsRegular() {
			return io.NewSectionReader(input, at, info.Size()-at)
		}
	case inMemory:
		return io.NewSectionReader(input, input.Size()-int64(input.Len()), int64(input.Len()))
	}
	return nil
}

var signatures = []struct{ start, format string }{
	{"\x1f\x8b", "gzip"},
	{"PAR1\x15", formatParquet},
	{"PK\x03\x04", formatXLSX},
	{"\xd0\xcf\x11\xe0", "old or password-protected Excel"},
	{"\x28\xb5\x2f\xfd", "zstd"},
	{"\xfd7zXZ", "xz"},
	{"BZh91", "bzip2"},
	{"%PDF-", "PDF"},
	{"ARROW1\x00", "Arrow"},
	{"SQLite format 3", "SQLite"},
	{"\x93NUMPY", "NumPy"},
}

// detect names the format, waiting for no more bytes than it takes to tell.
func detect(stream *bufio.Reader) (string, error) {
	for _, signature := range signatures {
		for n := 1; ; n++ {
			head, err := stream.Peek(n)
			if err != nil && (n == 1 || !errors.Is(err, io.EOF)) {
				return "", err
			}
			if string(head) != signature.start[:n] {
				break
			}
			if n == len(signature.start) {
				return signature.format, nil
			}
		}
	}
	return formatText, nil
}

// hasParquetEnds knows Parquet that does not start with a plain page, as when it is encrypted.
func hasParquetEnds(file *io.SectionReader) bool {
	var head, tail [4]byte
	_, _ = file.ReadAt(head[:], 0)
	_, _ = file.ReadAt(tail[:], file.Size()-4)
	return head == tail && (string(head[:]) == "PAR1" || string(head[:]) == "PARE")
}

// countingReader counts the bytes that pass through it.
type countingReader struct {
	io.Reader
	count int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count += int64(n)
	return n, err
}

// gzipReader unpacks a stream, and stops at one that swells as no real table does.
type gzipReader struct{ packed, unpacked *countingReader }

func gunzip(stream io.Reader) (*bufio.Reader, error) {
	packed := &countingReader{Reader: stream}
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		return nil, damaged("gzip", err)
	}
	return bufio.NewReader(gzipReader{packed, &countingReader{Reader: unpacked}}), nil
}

func (g gzipReader) Read(p []byte) (int, error) {
	if err := checkExpansion(g.packed.count, g.unpacked.count); err != nil {
		return 0, err
	}
	n, err := g.unpacked.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged("gzip", err)
	}
	return n, err
}

func checkExpansion(packed, unpacked int64) error {
	if unpacked > freeExpansion && unpacked/maxExpansion > packed {
		return fmt.Errorf("it unpacks to over %d times its size, which is the limit: "+
			"if it really is a table, give it as plain CSV", maxExpansion)
	}
	return nil
}

// damaged reports a library's error or panic. It does not wrap, since the cause may be io.EOF.
func damaged(format string, cause any) error {
	return fmt.Errorf("the %s data is damaged or cut short (%v): save or copy the file again", format, cause)
}

// survive, deferred, turns a library's panic on a damaged file into an error.
func survive(format string, err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(format, cause)
	}
}

// spool copies a stream to a temporary file, for the formats that keep their index at the end.
func (r *Reader) spool(stream io.Reader) (*io.SectionReader, error) {
	file, err := os.CreateTemp("", "warmchain-table-")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, nothing is left behind even if the process is killed.
	if os.Remove(file.Name()) != nil {
		r.closers = append(r.closers, func() error { return os.Remove(file.Name()) })
	}
	r.closers = append(r.closers, file.Close)
	size, err := io.Copy(file, io.LimitReader(stream, maxSpooled+1))
	if size > maxSpooled {
		err = fmt.Errorf("the stream is over the limit of %d GiB: save it to a file and give the path", maxSpooled>>30)
	}
	return io.NewSectionReader(file, 0, size), err
}
