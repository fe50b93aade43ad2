package dataset

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table"
)

var usual = Split{TestSize: 0.15, ValidationSize: 0.15, Seed: 1}

// csvOf writes a header and n rows. Row i is on line i+2.
func csvOf(header string, n int, row func(i int) string) string {
	lines := []string{header}
	for i := range n {
		lines = append(lines, row(i))
	}
	return strings.Join(lines, "\n") + "\n"
}

// noise is a fixed value in [-1, 1] for each row and stream, with no pattern that a test could pick up.
func noise(i, stream int) float64 {
	return math.Round(1e5*math.Sin(float64((i+1)*(i+stream+7)*(2*stream+3)))) / 1e5
}

// withColumn is a table of 120 rows with the columns x, z and y, of which the test writes x.
func withColumn(x func(i int) string) string {
	return csvOf("x,z,y", 120, func(i int) string { return fmt.Sprintf("%s,%d,%.5f", x(i), i%7, noise(i, 0)) })
}

// withTarget is a table of 120 rows with the columns x and y, of which the test writes y.
func withTarget(y func(i int) string) string {
	return csvOf("x,y", 120, func(i int) string { return fmt.Sprintf("%.5f,%s", noise(i, 1), y(i)) })
}

func cycle(texts ...string) func(int) string {
	return func(i int) string { return texts[i%len(texts)] }
}

func except(row int, text string, others func(int) string) func(int) string {
	return func(i int) string {
		if i == row {
			return text
		}
		return others(i)
	}
}

func measured(i int) string { return fmt.Sprintf("%.5f", noise(i, 2)) }

// job is one reading of a table, and of a test file if there is one.
type job struct {
	data, test string
	format     table.Options
	options    Options
}

func (j job) frame() (*Frame, error) {
	data, err := table.NewReader("data.csv", strings.NewReader(j.data), j.format)
	if err != nil {
		return nil, err
	}
	defer func() { _ = data.Close() }()
	var test *table.Reader
	if j.test != "" {
		if test, err = table.NewReader("test.csv", strings.NewReader(j.test), table.Options{}); err != nil {
			return nil, err
		}
	}
	if j.options.Target == "" {
		j.options.Target = "y"
	}
	return Read(context.Background(), data, test, j.options)
}

func (j job) try(split Split) (*Dataset, error) {
	f, err := j.frame()
	if err != nil {
		return nil, err
	}
	return f.Split(split)
}

func (j job) split(t testing.TB, split Split) *Dataset {
	t.Helper()
	d, err := j.try(split)
	if err != nil {
		t.Fatal(err)
	}
	if err := d.Schema.Validate(); err != nil {
		t.Fatal(err)
	}
	return d
}

// matrix returns each row's features followed by its target.
func matrix(s *Schema, parts ...*Part) [][]float64 {
	var rows [][]float64
	for _, p := range parts {
		for i := range p.Len() {
			row := make([]float64, len(s.Features()))
			p.Features(i, row)
			rows = append(rows, append(row, p.Y[i]))
		}
	}
	return rows
}

func featureNames(s *Schema) string {
	var names []string
	for _, feature := range s.Features() {
		names = append(names, feature.Name)
	}
	return strings.Join(names, " ")
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q does not hold %q", got, part)
		}
	}
}

func wantRefusal(t *testing.T, err error, parts ...string) {
	t.Helper()
	if !fault.IsInput(err) {
		t.Errorf("got %v, want an input error with %q", err, parts)
		return
	}
	wantText(t, err.Error(), parts...)
}
