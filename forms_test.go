package warmchain_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/warmchain/warmchain"
)

// fitted is a quick linear fit of a table, with what the fit said.
type fitted struct {
	*warmchain.Model
	result *warmchain.Result
	said   string
}

func fitForm(t *testing.T, data string, options warmchain.Options) fitted {
	t.Helper()
	var f fitted
	options.DataReader, options.Out, options.Target = strings.NewReader(data), filepath.Join(t.TempDir(), "run"), "y"
	options.Hidden, options.Effort, options.Threads = []int{}, 0.02, 1
	options.Notify = func(notice warmchain.Notice) { f.said += notice.Text + "\n" }
	var err error
	if f.result, err = warmchain.Fit(t.Context(), options); err == nil {
		f.Model, err = warmchain.Open(options.Out)
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// wantMeans predicts a table, and returns its column of flags and its notes.
func (f fitted) wantMeans(t *testing.T, data string, want ...float64) (flags []string, notes string) {
	t.Helper()
	rows := predictedCSV(t, f.Model, warmchain.Table{Reader: strings.NewReader(data), Note: func(text string) { notes += text + "\n" }})
	var got []float64
	for _, row := range rows[1:] {
		mean, _ := strconv.ParseFloat(row[0], 64)
		got, flags = append(got, mean), append(flags, row[len(row)-1])
	}
	t.Logf("means %.2f, flags %q", got, flags)
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1 }) {
		t.Errorf("the means are %v, want %v", got, want)
	}
	return flags, notes
}

func (f fitted) wantMean(t *testing.T, row warmchain.Row, want float64, flags ...string) {
	t.Helper()
	got, err := f.Predict(t.Context(), []warmchain.Row{row}, warmchain.PredictOptions{})
	if err != nil || math.Abs(got[0].Mean-want) > 1 || !slices.Equal(got[0].Flags, flags) {
		t.Errorf("%v gives %+v (%v), want %v with %q", row, got, err, want, flags)
	}
}

// generated makes 200 rows from a uniform number in [0, 1) and a little noise.
func generated[T any](row func(u, noise float64) T) []T {
	stream, rows := rand.New(rand.NewPCG(1, 2)), make([]T, 200)
	for i := range rows {
		rows[i] = row(stream.Float64(), 0.3*stream.NormFloat64())
	}
	return rows
}

func generatedText(header string, row func(u, noise float64) string) string {
	return header + "\n" + strings.Join(generated(row), "\n") + "\n"
}

func parquetOf[T any](t *testing.T, rows []T, options ...parquet.WriterOption) string {
	t.Helper()
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func wantSaid(t *testing.T, said string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(said, part) {
			t.Errorf("%q does not hold %q", said, part)
		}
	}
}

func TestFormsDotThousandsTab(t *testing.T) {
	f := fitForm(t, generatedText("km\ty", func(u, noise float64) string {
		km := 1000 + int(8000*u)
		return fmt.Sprintf("%d.%03d\t%s", km/1000, km%1000, strings.Replace(fmt.Sprintf("%.2f", float64(km)/250+noise), ".", ",", 1))
	}), warmchain.Options{})
	f.wantMeans(t, "id\tkm\n1\t7.500\n2\t3.750\n", 30, 15)
	f.wantMean(t, warmchain.Row{"km": "7.500"}, 30)
	f.wantMean(t, warmchain.Row{"km": json.Number("7.500")}, 0, "out_of_range:km")
	f.wantMean(t, warmchain.Row{"km": 7.125}, 0, "out_of_range:km")
}

func TestFormsPercentPlain(t *testing.T) {
	f := fitForm(t, generatedText("share,y", func(u, noise float64) string { return fmt.Sprintf("%.1f,%.2f", 100*u, 5+20*u+noise) }), warmchain.Options{})
	_, notes := f.wantMeans(t, "share\n80%\n40%\n", 21, 13)
	wantSaid(t, notes, `warning: the input, line 2, column "share": "80%" was read as 80`)

	notes = ""
	labelled := warmchain.Table{Reader: strings.NewReader("share,y\n80%,21\n"), Note: func(text string) { notes += text }}
	if scores, err := f.Evaluate(t.Context(), labelled, warmchain.EvaluateOptions{}); err != nil || scores.RMSE > 1 {
		t.Errorf("scored %+v (%v)", scores, err)
	}
	wantSaid(t, notes, `column "share"`)
}

func TestFormsTimedelta(t *testing.T) {
	type stay struct {
		Stay int64   `parquet:"stay"`
		Y    float64 `parquet:"y"`
	}
	in := func(unit string) parquet.WriterOption {
		return parquet.KeyValueMetadata("pandas", `{"columns":[{"field_name":"stay","numpy_type":"timedelta64[`+unit+`]"}]}`)
	}
	const day = 24 * time.Hour
	f := fitForm(t, parquetOf(t, generated(func(u, noise float64) stay { return stay{int64(6 * u * float64(day)), 5 + 12*u + noise} }), in("ns")), warmchain.Options{})
	f.wantMeans(t, parquetOf(t, []stay{{Stay: day.Microseconds()}, {Stay: 5 * day.Microseconds()}}, in("us")), 7, 15)
	f.wantMeans(t, "stay\n1 days 00:00:00\n120 h\n", 7, 15)
	f.wantMean(t, warmchain.Row{"stay": 5 * day}, 15)
}

func TestFormsTimeZoneDropped(t *testing.T) {
	tokyo := time.FixedZone("", 9*3600)
	f := fitForm(t, generatedText("when,y", func(u, noise float64) string {
		when := time.Date(2025, 3, 1, int(1000*u), 0, 0, 0, tokyo)
		return fmt.Sprintf("%s,%.2f", when.Format(time.RFC3339), 20+10*math.Cos(float64(when.Hour()-14)*math.Pi/12)+noise)
	}), warmchain.Options{})
	_, notes := f.wantMeans(t, "when\n2025-03-20 14:00:00\n2025-03-20 02:00:00\n", 30, 10)
	wantSaid(t, notes, `column "when"`, "+09:00")
	f.wantMean(t, warmchain.Row{"when": time.Date(2025, 3, 20, 5, 0, 0, 0, time.UTC)}, 30)
	f.wantMean(t, warmchain.Row{"when": "2025-03-20 14:00"}, 30, "assumed:when")
}

func TestFormsRaceTimes(t *testing.T) {
	f := fitForm(t, generatedText("lap,y", func(u, noise float64) string {
		seconds := 2400 + int(2400*u)
		lap := fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
		return fmt.Sprintf("%s,%.2f", strings.TrimPrefix(lap, "0:"), float64(seconds)/60+noise)
	}), warmchain.Options{})
	if t.Logf("test RMSE %.2f", f.result.Test.RMSE); f.result.Test.RMSE > 1 {
		t.Error("the test RMSE is over 1")
	}
	f.wantMeans(t, "lap\n45:00\n1:10:00\n", 45, 70)
}

func TestFormsClassNA(t *testing.T) {
	type place struct {
		X float64 `parquet:"x"`
		Y string  `parquet:"y"`
	}
	row := func(u, noise float64) place { return place{10*u + noise, []string{"AS", "EU", "NA"}[int(3*u)]} }
	text := generatedText("x,y", func(u, noise float64) string { return fmt.Sprint(row(u, noise).X, ",", row(u, noise).Y) })
	wantSaid(t, fitForm(t, text, warmchain.Options{}).said, `read "NA" as a gap`, `--keep-label "NA"`)
	for _, f := range []fitted{
		fitForm(t, parquetOf(t, generated(row)), warmchain.Options{}),
		fitForm(t, text, warmchain.Options{KeepLabels: []string{"NA"}}),
	} {
		if classes := f.Describe().Classes; !slices.Equal(classes, []string{"AS", "EU", "NA"}) {
			t.Errorf("the classes are %q", classes)
		}
		scores, err := f.Evaluate(t.Context(), warmchain.Table{Reader: strings.NewReader("x,y\n9,NA\n1,AS\n5,\n")}, warmchain.EvaluateOptions{})
		if err != nil || scores.Rows != 2 || scores.Accuracy != 1 {
			t.Errorf("scored %+v (%v)", scores, err)
		}
	}
}

func TestFormsSentinel(t *testing.T) {
	f := fitForm(t, generatedText("x,y", func(u, noise float64) string {
		if noise > 0.5 {
			return fmt.Sprintf("-999,%.2f", 10*u)
		}
		return fmt.Sprintf("%.2f,%.2f", 10*u, 10*u+noise)
	}), warmchain.Options{})
	wantSaid(t, strings.Join(f.result.Warnings, "\n"), `column "x" has -999 in`)
}

func TestFormsNullRowAndTotals(t *testing.T) {
	f := fitForm(t, generatedText("x,y", func(u, noise float64) string { return fmt.Sprintf("%.2f,%.2f", 10*u, 10*u+noise) }), warmchain.Options{})
	type row struct {
		X *float64 `parquet:"x,optional"`
	}
	middle, _ := strconv.ParseFloat(f.Describe().Columns[0].Example, 64)
	if flags, _ := f.wantMeans(t, parquetOf(t, []row{{new(1.0)}, {}, {new(9.0)}}), 1, middle, 9); !slices.Equal(flags, []string{"", "imputed:x", ""}) {
		t.Errorf("flags: %q", flags)
	}
	_, notes := f.wantMeans(t, "id,x\na,1\n,\nb,9\n", 1, 9)
	wantSaid(t, notes, "warning: ", "line 3")

	flags, notes := f.wantMeans(t, "id,x\na,1\nb,8\nTotal,9\n,Total\n", 1, 8, 9, middle)
	if !slices.Equal(flags, []string{"", "", "totals_row", "imputed:x;totals_row"}) {
		t.Errorf("flags: %q", flags)
	}
	wantSaid(t, notes, "line 4 looks like a row of totals")
	_, notes = f.wantMeans(t, "id,x\n,kg\na,1\nb,8\n", 1, 8)
	wantSaid(t, notes, "line 2", "units")
	flags, notes = f.wantMeans(t, "x,id\n-,\n1,a\n-,b\n", middle, 1, middle)
	if !slices.Equal(flags, []string{"imputed:x;units_row", "", "imputed:x"}) {
		t.Errorf("flags: %q", flags)
	}
	wantSaid(t, notes, "line 2 looks like a row of units")
}
