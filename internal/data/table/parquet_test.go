package table

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/warmchain/warmchain/internal/base/fault"
)

// arrowSchema is pyarrow's schema.serialize() for durations named s, ms, us and ns, in those units,
// and the timestamps berlin (Europe/Berlin) and fixed (-03:30).
const arrowSchema = "/////4gBAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAYAAAAoAQAA7AAAAMAAAACUAAAARAAAAAQAAAAA//" +
	"//AAABChAAAAAYAAAABAAAAAAAAAAFAAAAZml4ZWQAAADE////AAABAAQAAAAGAAAALTAzOjMwAAA8////AAABChAAAAAgAAAABAAAAAAAAAAG" +
	"AAAAYmVybGluAAAIAAwABgAIAAgAAAAAAAEABAAAAA0AAABFdXJvcGUvQmVybGluAAAAiP///wAAARIQAAAAFAAAAAQAAAAAAAAAAgAAAG5zAA" +
	"B6////AAADALD///8AAAESEAAAABQAAAAEAAAAAAAAAAIAAAB1cwAAov///wAAAgDY////AAABEhAAAAAYAAAABAAAAAAAAAACAAAAbXMAAAQA" +
	"BAAEAAAAEAAUAAgABgAHAAwAAAAQABAAAAAAAAESEAAAABgAAAAEAAAAAAAAAAEAAABzAAYACAAGAAYAAAAAAAAAAAAAAA=="

func parquetOf[Row any](t testing.TB, rows []Row, options ...parquet.WriterOption) string {
	var out bytes.Buffer
	must(t, parquet.Write(&out, rows, options...))
	return out.String()
}

func timesFile(t testing.TB) []byte {
	type row struct {
		S        int64    `parquet:"s"`
		MS       int64    `parquet:"ms"`
		US       int64    `parquet:"us"`
		NS       int64    `parquet:"ns"`
		Berlin   int64    `parquet:"berlin,timestamp(millisecond)"`
		Fixed    int64    `parquet:"fixed,timestamp(millisecond)"`
		Naive    int64    `parquet:"naive,timestamp(millisecond:local)"`
		Interval [12]byte `parquet:"interval,interval"` // months, days and milliseconds
	}
	winter, summer := time.Date(2024, 1, 31, 9, 0, 0, 0, time.UTC).UnixMilli(), time.Date(2024, 7, 31, 22, 0, 0, 0, time.UTC).UnixMilli()
	return []byte(parquetOf(t, []row{
		{3723, 3723500, 3723500e3, 3723500e6, winter, winter, winter, [12]byte{4: 2, 8: 3500 % 256, 9: 3500 / 256}},
		{0, -1, -1, math.MinInt64, summer, summer, summer, [12]byte{0: 1}},
	}, parquet.KeyValueMetadata("ARROW:schema", arrowSchema)))
}

func TestParquetDurationsAndZones(t *testing.T) {
	data := string(timesFile(t))
	wantPicture(t, data, "s|ms|us|ns|berlin|fixed|naive|interval / "+
		"PT3723S|PT3723.5S|PT3723.5S|PT3723.5S|2024-01-31 10:00:00+01:00|2024-01-31 05:30:00-03:30|2024-01-31 09:00:00|PT172803.5S / "+
		"PT0S|-PT0.001S|-PT0.000001S||2024-08-01 00:00:00+02:00|2024-07-31 18:30:00-03:30|2024-07-31 22:00:00|PT2592000S")
	r, _, err := readAll(strings.NewReader(data), Options{})
	must(t, err)
	if stored := r.Dialect().Stored; stored[2].Tick != time.Microsecond || stored[4].Zone != "Europe/Berlin" || stored[6] != (Stored{}) {
		t.Errorf("got %v", stored)
	}
}

func TestParquetFromPandas(t *testing.T) {
	type row struct {
		Stay  int64  `parquet:"stay,time(microsecond)"`
		Month int64  `parquet:"month"`
		Day   int64  `parquet:"__index_level_0__,timestamp(millisecond:local)"`
		Row   int64  `parquet:"__index_level_1__"`
		Name  string `parquet:"__index_level_2__"`
	}
	data := parquetOf(t, []row{{90000e6, 649, 86400e3, 7, "a"}}, parquet.KeyValueMetadata("pandas",
		`{"columns": [{"field_name": "stay", "numpy_type": "timedelta64[ns]"}, {"field_name": "month", "numpy_type": "period[M]"}]}`))
	wantPicture(t, data, "c1|stay|month / 1970-01-02|PT90000S|2024-02-01")
	if notes, _ := remarks(t, data, Options{}); !strings.Contains(notes, `"c1" is the index`) || !strings.Contains(notes, "level_2") {
		t.Errorf("notes: %s", notes)
	}
}

// omitsEmpty writes nothing for a page with no values, as parquet-java does.
type omitsEmpty struct{ compress.Codec }

func (c omitsEmpty) Encode(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst[:0], nil
	}
	return c.Codec.Encode(dst, src)
}

func TestParquetNulls(t *testing.T) {
	type row struct {
		X    *float64 `parquet:"x,optional"`
		Site *string  `parquet:"site,optional"`
	}
	data := parquetOf(t, []row{{new(1.0), new("NA")}, {}, {X: new(math.NaN())}},
		parquet.MaxRowsPerRowGroup(1), parquet.DataPageVersion(2), parquet.Compression(omitsEmpty{&parquet.Snappy}))
	wantPicture(t, data, "x|site / 1|NA / | / |")
	if r, _, err := readAll(strings.NewReader(data), Options{}); err != nil || !r.Dialect().RealNulls {
		t.Errorf("nulls are not said to be real: %v", err)
	}
}

func TestParquetTypesThatCannotBeReadAreNamed(t *testing.T) {
	type row struct {
		Text  []byte `parquet:"text"`
		Image []byte `parquet:"image"`
		Shape []byte `parquet:"shape,geometry"`
	}
	r, records, err := readAll(strings.NewReader(parquetOf(t, []row{{[]byte("hill"), []byte("\x89PNG"), []byte("abc")}})), Options{})
	must(t, err)
	if len(r.Columns()) != 1 || records[0].Fields[0] != "hill" || len(r.Notes()) != 2 ||
		!strings.Contains(r.LeftOut("Image"), "binary data") || !strings.Contains(r.LeftOut("shape"), "GEOMETRY") || r.LeftOut("other") != "" {
		t.Errorf("%v under %q, notes %q", records, r.Columns(), r.Notes())
	}
	late := make([]struct{ Raw []byte }, sampleRows+1)
	late[sampleRows].Raw = []byte{0xff}
	refused(t, strings.NewReader(parquetOf(t, late)), Options{}, `line 1001: column "Raw" holds binary data`)
	refused(t, strings.NewReader(parquetOf(t, []struct{ Tags []int32 }{{}})), Options{}, `"Tags" holds lists or records`)
	refused(t, strings.NewReader("PARE\x00\x00\x00\x00\x00\x00\x00\x00PARE"), Options{}, "encrypted")
}

func folderPicture(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, data := range files {
		path := filepath.Join(folder, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(data), 0o600))
	}
	r, err := Open(folder, Options{})
	if err == nil {
		var records []Record
		if records, err = readRest(r); err == nil {
			return draw(r, records)
		}
	}
	if !fault.IsInput(err) {
		t.Errorf("not an input error: %v", err)
	}
	return err.Error()
}

func TestParquetFolder(t *testing.T) {
	part := func(x int64) string { return parquetOf(t, []struct{ X, Y int64 }{{x, -x}}) }
	if got, want := folderPicture(t, map[string]string{
		"year=2023/site=a%2Fb/part-10.parquet":             part(2),
		"year=2023/site=a%2Fb/part-2.parquet":              part(1),
		"year=2023/site=a%2Fb/part-3.parquet":              parquetOf(t, []struct{ X, Y int64 }{}),
		"year=2024/site=__HIVE_DEFAULT_PARTITION__/0000_0": parquetOf(t, []struct{ Y, X float64 }{{-3, 3}}),
		"_temporary/part-0.parquet":                        part(9),
		"_SUCCESS":                                         "", ".part-2.parquet.crc": "crc", "README.md": "words",
	}), "X|Y|year|site / 1|-1|2023|a/b / 2|-2|2023|a/b / 3|-3|2024|"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	for want, files := range map[string]map[string]string{
		`only one has a column "Y"`:              {"b.parquet": parquetOf(t, []struct{ X int64 }{{1}})},
		`only one has a column "year"`:           {"year=1/b.parquet": part(2)},
		"b.parquet: the Parquet data is damaged": {"b.parquet": part(2)[:40]},
		"may hold deleted rows":                  {"_delta_log/0.json": "{}"},
	} {
		files["a.parquet"] = part(1)
		if got := folderPicture(t, files); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
