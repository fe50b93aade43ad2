package dataset

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table"
)

// typedRow is a row as it is meant, before anyone has written it.
type typedRow struct {
	amount, share, y float64
	when             time.Time
	lap              time.Duration
	site             string
}

var typedColumns = []string{"amount", "share", "when", "lap", "site", "y"}

func drawRows(t *rapid.T, n int) []typedRow {
	stream := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	size := rapid.SampledFrom([]float64{9, 900, 9e3, 9e6}).Draw(t, "size")
	steps := rapid.SampledFrom([]float64{1, 10, 1000}).Draw(t, "steps")
	least := rapid.SampledFrom([]float64{-1, 0, 0.3}).Draw(t, "least")
	share := rapid.SampledFrom([]int{50, 1000, 3000}).Draw(t, "share")
	lap := rapid.SampledFrom([]int{600, 5000, 400_000}).Draw(t, "lap")
	zone := time.FixedZone("", 1800*rapid.SampledFrom([]int{0, 2, 11, -16}).Draw(t, "zone"))
	rows := make([]typedRow, n)
	for i := range rows {
		rows[i] = typedRow{
			amount: math.Round(size*(least+(1-least)*stream.Float64())*steps) / steps,
			share:  float64(1+stream.IntN(share)) / 1000,
			when:   time.Date(2024, 1, 1, stream.IntN(9000), 30, 0, 0, zone),
			lap:    time.Duration(lap/3+stream.IntN(lap)) * time.Second,
			site:   []string{"Café", "hill", "Port, east"}[i%3],
			y:      float64(stream.IntN(1000)) + 0.25,
		}
	}
	return rows
}

// form is one way to write typed rows.
type form struct {
	Format                     string // a separator, parquet or xlsx
	Decimal, Thousands         string
	Currency, Share, When, Lap string
}

var cleanForm = form{Format: ",", Decimal: ".", Share: "fraction", When: time.RFC3339, Lap: "iso"}

// drawForm takes its order of day and month from the caller: nothing can show that 01/02 has changed its meaning.
func drawForm(t *rapid.T, name, numericDate string) form {
	pick := func(what string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, name+" "+what) }
	f := form{
		Format: pick("format", ",", ";", "\t", "|", "parquet", "xlsx"), Decimal: pick("decimal", ".", ","),
		Thousands: pick("thousands", "", "other", " "), Currency: pick("currency", "", "€"),
		Share: pick("share", "fraction", "points", "percent"), Lap: pick("lap", "iso", "pandas", "go", "clock", "stopwatch", "seconds"),
		When: pick("when", time.RFC3339, "utc", time.DateTime, "2 Jan 2006 15:04", numericDate),
	}
	if f.Share == "percent" && len(f.Format) > 1 { // a typed cell holds the fraction
		f.Share = "fraction"
	}
	if f.Thousands == "other" {
		f.Thousands = map[string]string{".": ",", ",": "."}[f.Decimal]
	}
	if f.Format == "," && f.Thousands == "." { // between commas, 7.500 is by rule 7.5
		f.Thousands = ""
	}
	return f
}

func (f form) number(x float64) string {
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(math.Abs(x), 'f', -1, 64), ".")
	for at := len(whole) - 3; at > 0; at -= 3 {
		whole = whole[:at] + f.Thousands + whole[at:]
	}
	if x < 0 {
		whole = "-" + whole
	}
	return strings.TrimSuffix(whole+f.Decimal+fraction, f.Decimal)
}

func (f form) lap(d time.Duration) string {
	seconds := int(d.Seconds())
	rest := fmt.Sprintf("%02d:%02d", seconds/60%60, seconds%60)
	switch {
	case f.Lap == "iso":
		return fmt.Sprintf("PT%dS", seconds)
	case f.Lap == "pandas":
		return fmt.Sprintf("%d days %02d:%s", seconds/86400, seconds/3600%24, rest)
	case f.Lap == "go":
		return d.String()
	case f.Lap == "seconds":
		return f.number(d.Seconds()) + " s"
	case f.Lap == "stopwatch" && d < time.Hour:
		return strings.TrimPrefix(rest, "0")
	}
	return fmt.Sprintf("%d:%s", seconds/3600, rest)
}

// cells gives a row's numbers as float64, unless the form is text.
func (f form) cells(row typedRow) []any {
	share, when := row.share, row.when.Format(f.When)
	if f.Share != "fraction" {
		share = math.Round(1000*share) / 10
	}
	if f.When == "utc" {
		when = row.when.UTC().Format(time.RFC3339)
	}
	if f.Format == "parquet" || f.Format == "xlsx" {
		return []any{row.amount, share, when, form{Decimal: ".", Lap: f.Lap}.lap(row.lap), row.site, row.y}
	}
	return []any{f.Currency + f.number(row.amount), f.number(share) + map[string]string{"percent": "%"}[f.Share],
		when, f.lap(row.lap), row.site, f.number(row.y)}
}

// write leaves out the target if there are fewer columns, so that its digits cannot show the decimal mark.
func (f form) write(rows []typedRow, columns int) (string, error) {
	grid := [][]any{make([]any, columns)}
	for i := range columns {
		grid[0][i] = typedColumns[i]
	}
	for _, row := range rows {
		grid = append(grid, f.cells(row)[:columns])
	}
	var out bytes.Buffer
	var err error
	switch f.Format {
	case "parquet":
		err = writeParquet(&out, grid)
	case "xlsx":
		book := excelize.NewFile()
		for i := range grid {
			err = cmp.Or(err, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &grid[i]))
		}
		err = cmp.Or(err, book.Write(&out))
	default:
		for _, cells := range grid {
			fields := make([]string, len(cells))
			for i, value := range cells {
				if fields[i] = fmt.Sprint(value); strings.Contains(fields[i], f.Format) {
					fields[i] = `"` + fields[i] + `"`
				}
			}
			out.WriteString(strings.Join(fields, f.Format) + "\n")
		}
	}
	return out.String(), err
}

func writeParquet(out io.Writer, grid [][]any) error {
	group := parquet.Group{}
	for i, value := range grid[1] {
		if group[typedColumns[i]] = parquet.String(); fmt.Sprintf("%T", value) == "float64" {
			group[typedColumns[i]] = parquet.Leaf(parquet.DoubleType)
		}
	}
	w := parquet.NewWriter(out, parquet.NewSchema("rows", group))
	for _, cells := range grid[1:] {
		row := map[string]any{}
		for i, value := range cells {
			row[typedColumns[i]] = value
		}
		if err := w.Write(row); err != nil {
			return err
		}
	}
	return w.Close()
}

// networkInputs fits one form and encodes another. It gives each column's values as shares of its training range,
// which is all that a prediction depends on, and the warnings.
func networkInputs(trained, fresh []typedRow, fit, predict form) (values map[string][]float64, warnings string, err error) {
	data, err := fit.write(trained, len(typedColumns))
	text, textErr := predict.write(fresh, len(typedColumns)-1)
	if err = cmp.Or(err, textErr); err != nil {
		return nil, "", err
	}
	d, err := job{data: data}.try(Split{})
	if err != nil {
		return nil, "", err
	}
	reader, err := table.NewReader("new", strings.NewReader(text), table.Options{})
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = reader.Close() }()
	e, err := d.Schema.EncoderFor(reader, "")
	if err != nil {
		return nil, "", err
	}
	rows := matrix(d.Schema, d.Train)
	for {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		rows = append(rows, make([]float64, d.Schema.width()))
		if err == nil {
			_, err = e.Encode(record, rows[len(rows)-1])
		}
		if err != nil {
			return nil, "", err
		}
	}
	values = map[string][]float64{}
	for _, c := range d.Schema.coders() {
		column := make([]float64, len(rows))
		for i, row := range rows {
			column[i] = row[c.start] // calendar features follow from this one
		}
		low, high := slices.Min(column[:len(trained)]), slices.Max(column[:len(trained)])
		for _, value := range column {
			values[c.Name] = append(values[c.Name], (value-low)/(high-low))
		}
	}
	return values, strings.Join(e.Warnings(), "\n"), nil
}

func TestAnyTwoFormsGiveTheCleanInputsOrNameTheColumn(t *testing.T) {
	const trainingRows = 40
	var columns, same int
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		rows := drawRows(t, trainingRows+rapid.IntRange(1, 4).Draw(t, "new rows"))
		numericDate := rapid.SampledFrom([]string{"02.01.2006 15:04", "1/2/2006 3:04 PM"}).Draw(t, "numeric date")
		fit, predict := drawForm(t, "fit", numericDate), drawForm(t, "predict", numericDate)
		if fit.Share != "percent" && predict.Share != "percent" {
			predict.Share = fit.Share // with no sign on either side, 0.8 and 80 are two numbers
		}
		want, warnings, err := networkInputs(rows[:trainingRows], rows[trainingRows:], cleanForm, cleanForm)
		if err != nil || warnings != "" {
			t.Fatalf("the clean form gives %q, %v", warnings, err)
		}
		columns += len(want)
		got, warnings, err := networkInputs(rows[:trainingRows], rows[trainingRows:], fit, predict)
		if fault.IsInput(err) && strings.Contains(err.Error(), `, column "`) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		for name := range want {
			if slices.EqualFunc(got[name], want[name], func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
				same++
			} else if !strings.Contains(warnings, fmt.Sprintf("column %q", name)) {
				t.Fatalf("%s is misread in silence: %v, want %v; new rows %+v", name, got[name][trainingRows:], want[name][trainingRows:], rows[trainingRows:])
			}
		}
	})
	// Refusing everything would satisfy the property.
	if t.Logf("%d of %d columns were read as in the clean form", same, columns); 3*same < 2*columns {
		t.Error("too many were refused")
	}
}
