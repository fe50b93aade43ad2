package table

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// parquetFolder reads the parts of one table in turn, as Spark, pyarrow and DuckDB write them.
type parquetFolder struct {
	folder fs.FS
	parts  []string // not yet opened
	first  string
	names  []string // the columns of the first part, then its partition keys

	part   string
	file   fs.File
	rows   *parquetRows
	places []int // of the part's columns among names
	fields []string
	line   int
}

func (r *Reader) startFolder(folder string, options Options) error {
	f := &parquetFolder{folder: os.DirFS(folder)}
	others, err := f.findParts()
	if err != nil {
		return err
	}
	if len(f.parts) == 0 || options.Format != "" && options.Format != formatParquet {
		return errors.New("this is a folder, and not one of Parquet files: name the file that holds the table")
	}
	r.dialect.Format, r.source, r.closers = formatParquet, f, append(r.closers, f.closePart)
	r.note("read the Parquet files in the folder as one table (%d in all, from %s)", len(f.parts), cell.Quote(f.parts[0]))
	if len(others) > 0 {
		r.note("left out the files that are not Parquet (%d in all, from %s)", len(others), cell.Quote(others[0]))
	}
	f.first = f.parts[0]
	if err := f.nextPart(); err != nil {
		return err
	}
	r.describeParquet(f.rows, f.names[len(f.rows.columns):])
	return checkSize(1, len(f.names), 0, 0)
}

// findParts lists the Parquet files, with part-2 before part-10, and returns the other files.
func (f *parquetFolder) findParts() (others []string, err error) {
	err = fs.WalkDir(f.folder, ".", func(name string, entry fs.DirEntry, err error) error {
		base := path.Base(name)
		hidden := base[0] == '.' || base[0] == '_' && !strings.Contains(base, "=")
		switch {
		case err != nil || name == ".":
			return err
		case base == "_delta_log" || base == ".hoodie" || strings.HasSuffix(base, ".metadata.json"):
			return errors.New("this is a Delta, Hudi or Iceberg table, whose files may hold deleted rows: export it as plain Parquet")
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
		case f.isPart(name):
			f.parts = append(f.parts, name)
		default:
			others = append(others, name)
		}
		return nil
	})
	slices.SortStableFunc(f.parts, collate.New(language.Und, collate.Numeric).CompareString)
	return others, err
}

// isPart goes by the name too, so that a damaged part is reported and not passed over.
func (f *parquetFolder) isPart(name string) bool {
	if strings.HasSuffix(name, ".parquet") {
		return true
	}
	if info, err := fs.Stat(f.folder, name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := f.folder.Open(name)
	if err != nil {
		return true
	}
	defer func() { _ = file.Close() }()
	var head [4]byte
	_, _ = io.ReadFull(file, head[:])
	return string(head[:]) == "PAR1"
}

func (f *parquetFolder) next() (Record, error) {
	for {
		record, err := f.rows.next()
		if err == nil {
			for i, field := range record.Fields {
				f.fields[f.places[i]] = field
			}
			f.line++
			return Record{Line: f.line, Fields: f.fields}, nil
		}
		if !errors.Is(err, io.EOF) {
			return Record{}, f.inPart(err)
		}
		if len(f.parts) == 0 {
			return Record{}, io.EOF
		}
		if err := f.nextPart(); err != nil {
			return Record{}, err
		}
	}
}

// inPart does not wrap, since the cause may be io.EOF.
func (f *parquetFolder) inPart(cause any) error { return fmt.Errorf("%s: %v", f.part, cause) }

func (f *parquetFolder) nextPart() error {
	err := f.closePart()
	if err != nil {
		return err
	}
	f.part, f.parts = f.parts[0], f.parts[1:]
	if f.file, err = f.folder.Open(f.part); err != nil {
		return err
	}
	whole := wholeFile(f.file)
	if whole == nil {
		return f.inPart("it is not a plain file")
	}
	if f.rows, err = openParquet(whole); errors.Is(err, io.EOF) {
		return f.inPart("it has no columns")
	} else if err != nil {
		return f.inPart(err)
	}
	return f.placeColumns()
}

// placeColumns matches a part's columns to the first part's by name, and fills in the values of its partition.
func (f *parquetFolder) placeColumns() error {
	var names, values []string
	for _, column := range f.rows.columns {
		names, values = append(names, column.name), append(values, "")
	}
	for folder := range strings.SplitSeq(path.Dir(f.part), "/") {
		if key, value, ok := partition(folder); ok && !slices.Contains(names, key) {
			names, values = append(names, key), append(values, value)
		}
	}
	if f.names == nil {
		f.names, f.fields = names, make([]string, len(names))
	}
	unmatched := map[string][]int{}
	for place, name := range f.names {
		unmatched[name] = append(unmatched[name], place)
	}
	f.places = f.places[:0]
	for i, name := range names {
		places := unmatched[name]
		if len(places) == 0 {
			return f.mismatch(name)
		}
		f.places, f.fields[places[0]], unmatched[name] = append(f.places, places[0]), values[i], places[1:]
	}
	if at := slices.IndexFunc(f.names, func(name string) bool { return len(unmatched[name]) > 0 }); at >= 0 {
		return f.mismatch(f.names[at])
	}
	return nil
}

func (f *parquetFolder) mismatch(column string) error {
	return fmt.Errorf("%s and %s are not parts of one table, as only one has a column %s: name one file, or give both the same columns",
		f.first, f.part, cell.Quote(column))
}

// partition reads a folder's name in Hive's form, key=value.
func partition(folder string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(folder, "=")
	if value == "__HIVE_DEFAULT_PARTITION__" || value == "NULL" { // DuckDB writes the second
		value = ""
	}
	return unescaped(key), unescaped(value), ok
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

func (f *parquetFolder) closePart() error {
	var errs []error
	if f.rows != nil {
		errs = append(errs, f.rows.closeGroup())
	}
	if f.file != nil {
		errs, f.file = append(errs, f.file.Close()), nil
	}
	return errors.Join(errs...)
}
