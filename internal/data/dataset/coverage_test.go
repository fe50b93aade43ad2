package dataset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/table"
)

// encodeRows gives the flags and the features of rows whose fields are joined by commas.
func encodeRows(t *testing.T, s *Schema, header string, rows ...string) (flags []string, features [][]float64) {
	t.Helper()
	e, err := s.NewEncoder("new.csv", strings.Split(header, ","), table.Dialect{})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		own := make([]float64, s.width())
		found, err := e.Encode(table.Record{Fields: strings.Split(row, ",")}, own)
		if err != nil {
			t.Fatal(err)
		}
		flags, features = append(flags, strings.Join(found, ";")), append(features, own)
	}
	return flags, features
}

func wantFlags(t *testing.T, s *Schema, header string, want map[string]string) {
	t.Helper()
	for row, flag := range want {
		if got, _ := encodeRows(t, s, header, row); got[0] != flag {
			t.Errorf("%s has the flags %q, want %q", row, got[0], flag)
		}
	}
}

func TestATypingErrorDoesNotWidenTheRange(t *testing.T) {
	even := func(i int) string { return fmt.Sprint(float64(i*37%400) / 40) }
	for _, typo := range []string{"5", "13.5", "95", "-40", "1e9"} {
		x := except(7, typo, even)
		s := job{data: csvOf("x,y", 400, func(i int) string { return fmt.Sprintf("%s,%.5f", x(i), noise(i, 0)) })}.split(t, Split{}).Schema
		wantFlags(t, s, "x", map[string]string{"0": "", "9.975": "", "10.3": "out_of_range:x", "-0.3": "out_of_range:x"})
		if got := s.Edges(); len(got) != 1 || got[0].Low != 0 || got[0].High != 9.975 || got[0].Tails[1] > 0.03 {
			t.Errorf("with %s, the edges are %v", typo, got)
		}
	}
}

func TestFewOrdinaryRowsAreFlagged(t *testing.T) {
	for _, size := range []struct{ rows, columns int }{{120, 60}, {500, 3}, {1500, 40}} {
		header := "y"
		for column := range size.columns {
			header += fmt.Sprint(",x", column)
		}
		row := func(rng *rand.Rand) string {
			shared, text := rng.NormFloat64(), fmt.Sprintf("%.4f", rng.NormFloat64())
			for column := range size.columns {
				z := 0.9*shared + 0.4*rng.NormFloat64()
				text += fmt.Sprintf(",%.4f", []float64{z, math.Exp(z), math.Floor(math.Exp(z - 1)), math.Erf(z)}[column%4])
			}
			return text
		}
		const tables, fresh = 6, 500
		var flagged float64
		for seed := range tables {
			rng := random.New(1, "ordinary", size.rows, seed)
			s := job{data: csvOf(header, size.rows, func(int) string { return row(rng) })}.split(t, Split{}).Schema
			flags, _ := encodeRows(t, s, header, strings.Fields(csvOf("", fresh, func(int) string { return row(rng) }))...)
			flagged += float64(countFunc(flags, func(flag string) bool { return strings.Contains(flag, "out_of_range") })) / tables / fresh
		}
		if t.Logf("%v: %.2f%%", size, 100*flagged); flagged > 0.03 || flagged < 0.001 {
			t.Errorf("with %v, %.2f%% of ordinary rows are flagged", size, 100*flagged)
		}
	}
}

func TestNewPairsAreFlagged(t *testing.T) {
	rng := random.New(1, "pairs")
	s := job{data: csvOf("a,b,kind,size,y", 1000, func(i int) string {
		angle, kind, size := 2*math.Pi*rng.Float64(), "van", 5+5*rng.Float64()
		if i%2 == 0 {
			kind, size = "car", 5*rng.Float64()
		}
		return fmt.Sprintf("%.3f,%.3f,%s,%.2f,%.3f", math.Cos(angle), math.Sin(angle), kind, size, rng.NormFloat64())
	})}.split(t, Split{}).Schema
	wantFlags(t, s, "a,b,kind,size", map[string]string{
		"0.6,0.8,car,2": "", "0,0,car,2": "out_of_range:a+b", "0.6,0.8,car,9": "out_of_range:kind+size",
		"0,,car,2": "imputed:b", "3,0.6,car,9": "out_of_range:a", "0.6,0.8,bus,9": "unseen:kind",
	})
	s.Covered.Holes[0].Second = len(s.Covered.Axes)
	if s.Validate() == nil {
		t.Error("a hole on an axis that does not exist was accepted")
	}
}

func TestALaterTimeIsOrdinary(t *testing.T) {
	s := job{data: csvOf("t,y", 101, func(i int) string { return fmt.Sprintf("%d,%.5f", i, noise(i, 0)) }), options: Options{Time: "t", Share: true}}.split(t, Split{}).Schema
	wantFlags(t, s, "t", map[string]string{"101": "", "190": "", "210": "out_of_range:t"})
}

func TestANewLevelHasOneNameInEveryReader(t *testing.T) {
	d := job{data: withColumn(cycle("hill", "port")), test: "x,z,y\nBay,1,0.5\n"}.split(t, Split{})
	_, features := encodeRows(t, d.Schema, "x,z", "bay,1", "cove,1", "port,1")
	bay, cove := features[0][0], features[1][0]
	if held := matrix(d.Schema, d.Test)[0][0]; held != bay || bay == cove || max(bay, cove) >= 0 || min(bay, cove) < -0.01 || features[2][0] != 0 {
		t.Errorf("the features are %v, and the test row starts with %v", features, held)
	}
}
