package dataset

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/warmchain/warmchain/internal/data/table"
)

// encodeAll returns each row's features, followed by its target if it has one, and its flags.
func encodeAll(s *Schema, text string) (rows [][]float64, flags []string, err error) {
	reader, err := table.NewReader("new.csv", strings.NewReader(text), table.Options{})
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = reader.Close() }()
	e, err := s.NewEncoder("new.csv", reader.Columns(), reader.Dialect())
	if err != nil {
		return nil, nil, err
	}
	for {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return rows, flags, nil
		} else if err != nil {
			return nil, nil, err
		}
		row := slices.Repeat([]float64{99}, len(s.Features()))
		rowFlags, err := e.Encode(record, row)
		y, ok, targetErr := e.Target(record)
		if err = errors.Join(err, targetErr); err != nil {
			return nil, nil, err
		} else if ok {
			row = append(row, y)
		}
		rows, flags = append(rows, row), append(flags, strings.Join(rowFlags, ";"))
	}
}

func sitesSchema(t testing.TB) *Schema {
	return job{data: csvOf("id,x,site,w,y", 120, func(i int) string {
		return fmt.Sprintf("%05d,%s,%s,2,%s", i, except(3, "NA", cycle("0", "1", "2"))(i), except(5, "moor", cycle("hill", `"Port, east"`))(i), cycle("u", "u", "v", "v")(i))
	}), options: Options{Ignore: []string{"id"}, Weight: "w"}}.split(t, Split{}).Schema
}

func TestEncoderMatchesNamesAndFlagsRows(t *testing.T) {
	rows, flags, err := encodeAll(sitesSchema(t), " SITE ,note,X,y\nHill,a,2.9,v\nmoor,b,1,\nvalley,c,1,u\n,d,,u\nhill,e,1e300,w\n")
	if err != nil {
		t.Fatal(err)
	}
	// x, x:missing, site=Port, site=hill, site:other, and the class.
	want := [][]float64{{2.9, 0, 0, 1, 0, 1}, {1, 0, 0, 0, 1}, {1, 0, -13810 * NameStep, 0, 1, 0}, {1, 1, 0, 1, 0, 0}, {2000002, 0, 0, 1, 0}}
	if !reflect.DeepEqual(rows, want) {
		t.Errorf("got %v", rows)
	}
	if !slices.Equal(flags, []string{"out_of_range:x", "", "unseen:site", "imputed:x;imputed:site", "out_of_range:x;unseen:y"}) {
		t.Errorf("flags: %q", flags)
	}
}

func TestEncoderRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"x,place\n1,hill\n":       `new.csv has no column "site", which the model needs`,
		"1,hill\n":                "no header",
		"x,site\n1,a\n2kg,hill\n": `new.csv, line 3, column "x": "2kg" is not a number`,
		"x;site\n1,234;hill\n":    "could be 1234 or 1.234",
		"x,site,x\n1,hill,2\n":    `both named "x"`,
	} {
		_, _, err := encodeAll(sitesSchema(t), text)
		wantRefusal(t, err, want)
	}
}

func TestDateOrderWhenPredicting(t *testing.T) {
	trained := func(days ...string) *Schema {
		return job{data: withColumn(cycle(days...)), options: Options{Ignore: []string{"z"}}}.split(t, Split{}).Schema
	}
	iso, british := trained("2024-01-20", "2024-01-25"), trained("20/01/2024", "25/01/2024")
	for text, want := range map[string]float64{"x\n01/02/2024\n": 19754, "x\n01/02/2024\n01/13/2024\n": 19724, "x\n20240201": 19754} {
		if rows, _, err := encodeAll(british, text); err != nil || rows[0][0] != want {
			t.Errorf("%q: got %v, %v; want day %v", text, rows, err, want)
		}
	}
	_, _, err := encodeAll(iso, "x\n01/02/2024\n")
	wantRefusal(t, err, "could be 1 February 2024 or 2 January 2024")
	_, _, err = encodeAll(british, "x\n"+strings.Repeat("01/02/2024\n", 2000)+"01/13/2024\n")
	wantRefusal(t, err, "line 2002", "has the month first")
}

func TestHeaderlessFilesMatchByPosition(t *testing.T) {
	data := csvOf("", 30, func(i int) string { return fmt.Sprintf("%v %d %d 5", noise(i, 0), i%3, i%7) })
	s := job{data: data, options: Options{Target: "c1"}}.split(t, Split{}).Schema
	for text, want := range map[string][]float64{"9 1 2 5": {1, 2, 9}, "1 2 5": {1, 2}, "c3,c2\n2,1": {1, 2}} {
		if rows, _, err := encodeAll(s, text); err != nil || !slices.Equal(rows[0], want) {
			t.Errorf("%q: got %v, %v", text, rows, err)
		}
	}
	_, _, err := encodeAll(s, "1 2")
	wantRefusal(t, err, "the 4 columns of the training file")
}

func TestEncoderOnPlainValuesFromManyGoroutines(t *testing.T) {
	s := sitesSchema(t)
	weighted, err := s.NewEncoder("request", []string{"x", "site", "W"}, table.Dialect{})
	bare, bareErr := s.NewEncoder("request", []string{"x", "site"}, table.Dialect{})
	if err != nil || bareErr != nil || weighted.HasTarget() {
		t.Fatal(err, bareErr)
	}
	record := func(fields ...string) table.Record { return table.Record{Line: 1, Fields: fields} }
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			features := make([]float64, 5)
			_, err := weighted.Encode(record("1.234", "hill", "0.5"), features)
			half, _ := weighted.Weight(record("1", "hill", "0.5"))
			one, _ := bare.Weight(record("1", "hill"))
			if err != nil || features[0] != 1.234 || half != 0.5 || one != 1 {
				t.Error(err, features, half, one)
			}
		})
	}
	group.Wait()
	_, err = weighted.Weight(record("1", "hill", "-2"))
	wantRefusal(t, err, `"-2" is not a weight`)
	_, err = weighted.Encode(record("1"), nil)
	wantRefusal(t, err, "1 fields")
}

// storedSchema is what released model files hold: it must keep its meaning.
const storedSchema = `{"target":"y","task":"classification","classes":["u","v"],"columns":[` +
	`{"name":"x","kind":"number","min":-1,"max":2,"fill":1,"has_gaps":true},` +
	`{"name":"site","kind":"category","fill":1,"levels":["a","b"],"rare":["c"]},` +
	`{"name":"day","kind":"date","max":864000,"calendar":["weekend"],"date_order":"dmy"},` +
	`{"name":"y","kind":"target"}]}`

func TestStoredSchema(t *testing.T) {
	var s Schema
	if err := errors.Join(json.Unmarshal([]byte(storedSchema), &s), s.Validate()); err != nil {
		t.Fatal(err)
	}
	if again, _ := json.Marshal(s); string(again) != storedSchema {
		t.Errorf("written as %s", again)
	}
	if rows, _, err := encodeAll(&s, "x,site,day\nNA,,03/01/1970\n"); err != nil || !slices.Equal(rows[0], []float64{1, 1, 0, 1, 0, 2, 1}) {
		t.Errorf("got %v, %v", rows, err)
	}
	if got, want := s.Features()[2], (Feature{"site=a", "site", true, `1 if "site" is "a", else 0; a missing value counts as "b".`}); got != want {
		t.Errorf("got %v", got)
	}
	for _, damage := range [][2]string{
		{`"target":"y"`, `"target":"w"`}, {"classification", "regression"}, {"classification", "other"}, {`"u",`, ""}, {`"u"`, `"v"`},
		{`"number"`, `"blob"`}, {`"max":2`, `"max":0`}, {`1,"levels"`, `2,"levels"`}, {`["c"]`, `["a"]`}, {"864000", "1e30"},
		{"weekend", "moon"}, {"dmy", "ymd"}, {`"site"`, `"x"`}, {`"date"`, `"number"`}, {`"has_gaps":true`, `"levels":["a"]`},
	} {
		var damaged Schema
		if err := json.Unmarshal([]byte(strings.Replace(storedSchema, damage[0], damage[1], 1)), &damaged); err != nil || damaged.Validate() == nil {
			t.Errorf("%q passed (%v)", damage, err)
		}
	}
}

// FuzzSchema requires that whatever Validate passes can be described and can encode any row.
func FuzzSchema(f *testing.F) {
	f.Add(storedSchema, "x,site,day,y\n1.5,c,1970-01-05,u\n")
	f.Fuzz(func(t *testing.T, stored, data string) {
		var s Schema
		if json.Unmarshal([]byte(stored), &s) != nil || s.Validate() != nil {
			return
		}
		if len(s.Describe()) != len(s.Columns) || len(s.Features()) != s.width() {
			t.Fatalf("%d features, but a width of %d", len(s.Features()), s.width())
		}
		rows, _, _ := encodeAll(&s, data)
		requireFinite(t, rows)
	})
}
