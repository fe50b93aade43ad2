package dataset

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/warmchain/warmchain/internal/data/table"
)

type sale struct {
	Amount *float64  `parquet:"amount,optional"`
	Day    time.Time `parquet:"day,timestamp(millisecond)"`
	Site   string    `parquet:"site"`
	Open   bool      `parquet:"open"`
	Y      float64   `parquet:"y"`
}

func sales() []sale {
	rows := make([]sale, 150)
	for i := range rows {
		rows[i] = sale{Day: time.Date(2023, 1, 1+3*i, i%24, 0, 0, 0, time.UTC), Site: cycle("Café", "hill", "Port, east")(i), Open: i%5 < 2, Y: noise(i, 0)}
		if i%11 != 3 {
			rows[i].Amount = new(float64(1000+37*i) + float64(i%4)/4)
		}
	}
	return rows
}

// style is one way to write the sales as text.
type style struct {
	separator, decimal, thousands, date, yes, no, gap string
}

func (s style) write(rows []sale) string {
	field := func(text string) string {
		if strings.Contains(text, s.separator) {
			return `"` + text + `"`
		}
		return text
	}
	number := func(x float64) string {
		text := strings.Replace(strconv.FormatFloat(x, 'f', -1, 64), ".", s.decimal, 1)
		if x >= 1000 {
			text = text[:1] + s.thousands + text[1:]
		}
		return field(text)
	}
	return csvOf(strings.ReplaceAll("amount,day,site,open,y", ",", s.separator), len(rows), func(i int) string {
		row, amount, open := rows[i], s.gap, s.no
		if row.Amount != nil {
			amount = number(*row.Amount)
		}
		if row.Open {
			open = s.yes
		}
		return strings.Join([]string{amount, field(row.Day.Format(s.date)), field(row.Site), open, number(row.Y)}, s.separator)
	})
}

func everyForm(t *testing.T) map[string]string {
	rows := sales()
	plain := style{",", ".", "", time.RFC3339, "true", "false", ""}.write(rows)
	german := style{";", ",", ".", "02.01.2006 15:04", "1", "0", "-"}.write(rows)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	windows, _ := charmap.Windows1252.NewEncoder().String(strings.ReplaceAll(german, "\n", "\r\n"))

	var packed, columnar bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(plain))
	book := excelize.NewFile()
	errs := []error{w.Close(), parquet.Write(&columnar, rows), book.SetSheetRow("Sheet1", "A1", &[]any{"amount", "day", "site", "open", "y"})}
	for i, row := range rows {
		cells := []any{nil, row.Day, row.Site, row.Open, row.Y}
		if row.Amount != nil {
			cells[0] = *row.Amount
		}
		errs = append(errs, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+2), &cells))
	}
	sheet, err := book.WriteToBuffer()
	for _, err := range append(errs, err) {
		if err != nil {
			t.Fatal(err)
		}
	}
	return map[string]string{
		"plain": plain, "german": german, "utf-16": wide, "windows": windows,
		"american": style{",", ".", ",", "1/2/2006 3:04 PM", "Yes", "No", "N/A"}.write(rows),
		"french":   style{"\t", ",", "\u00a0", "02/01/2006 15:04:05", "TRUE", "FALSE", "NaN"}.write(rows),
		"spaces":   style{" ", ".", "", "2 Jan 2006 15:04", "T", "F", "NA"}.write(rows),
		"titled":   "Sales\n\n" + strings.Replace(plain, "Café", "Cafe\u0301 ", 9) + ",,,,\n",
		"gzip":     packed.String(), "parquet": columnar.String(), "xlsx": sheet.String(),
	}
}

func TestOneTableInEveryFormGivesTheSameFeatures(t *testing.T) {
	forms := everyForm(t)
	reference := job{data: forms["plain"]}.split(t, usual)
	want := matrix(reference.Schema, reference.parts()...)
	if names := featureNames(reference.Schema); names != "amount amount:missing day:trend day:year_sin day:year_cos day:week_sin "+
		"day:week_cos day:weekend day:day_sin day:day_cos site=Café site=Port, east site=hill open" {
		t.Errorf("features: %s", names)
	}
	_, headless, _ := strings.Cut(forms["plain"], "\n")
	jobs := map[string]job{
		"no header": {data: headless, options: Options{Target: "c5"}},
		"totals":    {data: forms["plain"] + "99999,,Total,,12\n"},
	}
	for name, data := range forms {
		jobs[name] = job{data: data}
	}
	for name, j := range jobs {
		if d := j.split(t, usual); !reflect.DeepEqual(matrix(d.Schema, d.parts()...), want) {
			t.Errorf("%s gives other features: %v", name, d.Schema.Describe())
		}
	}
}

func TestEveryFormIsPredictedAsItWasTrained(t *testing.T) {
	forms := everyForm(t)
	d := job{data: forms["german"]}.split(t, Split{})
	want := matrix(d.Schema, d.Train)
	for name, data := range forms {
		if got, _, err := encodeAll(d.Schema, data); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s is encoded otherwise (error: %v)", name, err)
		}
		if tested := (job{data: forms["german"], test: data}).split(t, Split{}); !reflect.DeepEqual(matrix(d.Schema, tested.Test), want) {
			t.Errorf("%s differs as a test file", name)
		}
	}
}

func TestValuesWithTwoReadings(t *testing.T) {
	semicolons := func(x func(int) string, y string) string {
		return csvOf("x;y", 30, func(i int) string { return x(i) + ";" + strconv.Itoa(i) + y })
	}
	days := cycle("01/02/2024", "03/04/2024")
	const february1, january2 = 19754, 19724
	for _, c := range []struct {
		job
		want    float64
		refusal string
	}{
		{job: job{data: semicolons(cycle("1,234", "999"), "")}, refusal: `line 2, column "x": "1,234" could be 1234 or 1.234: say which with --decimal`},
		{job: job{data: semicolons(cycle("1.234", "999"), "")}, refusal: "could be 1.234 or 1234"},
		{job: job{data: semicolons(cycle("1,234", "1,5", "1.5"), "")}, refusal: "could be"},
		{job: job{data: semicolons(cycle("1,234", "999"), ",5")}, want: 1.234},
		{job: job{data: semicolons(cycle("1,234", "999"), ".5")}, want: 1234},
		{job: job{data: semicolons(cycle("1.234", "9,5"), ".5")}, want: 1234},
		{job: job{data: semicolons(cycle("1,234", "999"), ""), format: table.Options{Decimal: "point"}}, want: 1234},
		{job: job{data: semicolons(cycle("1,234", "999"), ""), format: table.Options{Decimal: "comma"}}, want: 1.234},
		{job: job{data: semicolons(cycle("1,5", "2"), ""), format: table.Options{Decimal: "."}}, refusal: "does not have the decimal mark"},
		{job: job{data: strings.ReplaceAll(semicolons(cycle("1.234", "999"), ""), ";", ",")}, want: 1.234},
		{job: job{data: withColumn(days)}, refusal: "could be 1 February 2024 or 2 January 2024: say which with --date-order"},
		{job: job{data: withColumn(days), options: Options{DateOrder: "dmy"}}, want: february1},
		{job: job{data: withColumn(days), options: Options{DateOrder: "mdy"}}, want: january2},
		{job: job{data: withColumn(except(119, "13/01/2024", days))}, want: february1},
		{job: job{data: withColumn(except(119, "01/13/2024", days))}, want: january2},
		{job: job{data: withColumn(except(9, "01/13/2024", except(5, "13/01/2024", days)))}, refusal: `line 11, column "x": "01/13/2024" has the month first`},
		{job: job{data: withColumn(except(5, "13/01/2024", days)), options: Options{DateOrder: "mdy"}}, refusal: "line 7"},
		{job: job{data: withColumn(cycle("20240201", "20240315"))}, want: february1},
		{job: job{data: withColumn(cycle("12%", "0", "7%"))}, want: 0.12},
		{job: job{data: withColumn(cycle("12%", "7"))}, refusal: `"7" is not in the unit of "12%"`},
		{job: job{data: withColumn(cycle("$12", "€7"))}, refusal: "one unit"},
	} {
		d, err := c.try(Split{})
		if c.refusal != "" {
			wantRefusal(t, err, c.refusal)
		} else if err != nil {
			t.Errorf("%.40q: %v", c.data, err)
		} else if got := matrix(d.Schema, d.Train)[0][0]; got != c.want {
			t.Errorf("%.40q: got %v, want %v", c.data, got, c.want)
		}
	}
}
