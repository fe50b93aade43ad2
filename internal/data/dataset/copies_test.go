package dataset

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestOnlyCopiesThatChanceCannotExplainAreLeftOut(t *testing.T) {
	// Row i of a table is the same whenever it is asked for.
	of := func(i int) *rand.Rand { return rand.New(rand.NewPCG(1, mixIn(0, float64(i)))) }
	inputs := func(i int) string {
		r := of(i)
		return fmt.Sprintf("%.4f,%.4f,%.4f", r.Float64(), r.Float64(), r.Float64())
	}
	discrete := func(i int) string { r := of(i); return fmt.Sprintf("%d,%d,%d", r.IntN(3), r.IntN(4), r.IntN(5)) }
	number := func(i int) string { return fmt.Sprintf(",%.4f", of(-1-i).Float64()) }
	class := func(i int, chance float64) string { return fmt.Sprint(",", of(-1-i).Float64() < chance) }
	for _, c := range []struct {
		name   string
		row    func(i int) string
		copies int
	}{
		{"none", func(i int) string { return inputs(i) + number(i) }, 0},
		{"a third", func(i int) string { return inputs(i%800) + number(i%800) }, 400},
		{"two different rows", func(i int) string { return fmt.Sprintf("%d,%[1]d,%[1]d,%[1]d", i%2) }, 0},
		{"three of each", func(i int) string { return inputs(i%400) + class(i%400, 0.5) }, 800},
		{"a class, oversampled", func(i int) string {
			if i < 600 {
				return inputs(i) + ",false"
			}
			return inputs(600+i%31) + ",true"
		}, 569},
		{"discrete columns", func(i int) string { return discrete(i) + class(i, 0.3) }, 0},
		{"discrete columns that decide the target", func(i int) string { return discrete(i) + "," + discrete(i)[:1] }, 0},
		{"discrete columns, twice", func(i int) string { return discrete(i%600) + class(i%600, 0.3) }, 600},
		{"traits, and a rare event", func(i int) string { return inputs(i%101) + class(i, 0.02) }, 0},
		{"repeated measurements", func(i int) string { return inputs(i%300) + number(i) }, 0},
	} {
		for _, numbered := range []bool{false, true} {
			data := csvOf("a,b,c,y", 1200, c.row)
			if numbered {
				data = csvOf("id,a,b,c,y", 1200, func(i int) string { return fmt.Sprint(i, ",", c.row(i)) })
			}
			f, err := job{data: data, options: Options{Share: true}}.frame()
			if err != nil {
				t.Fatal(err)
			}
			said := strings.Contains(strings.Join(f.data.notes, ""), "left out "+count(c.copies, "row")+" of 1200 as copies")
			if f.Copies() != c.copies || f.Rows() != 1200-c.copies || said != (c.copies > 0) {
				t.Errorf("%s (ids: %v): %d copies, want %d: %v", c.name, numbered, f.Copies(), c.copies, f.data.notes)
			}
		}
	}
}

func TestSporadicCopiesStayOnOneSide(t *testing.T) {
	data := csvOf("a,b,y", 600, func(i int) string {
		return fmt.Sprintf("%.4f,%.4f,%.1f", noise(i%520, 1), noise(i%520, 2), float64(i%520*77%520)+0.5)
	})
	d := job{data: data, options: Options{Share: true}}.split(t, Split{TestSize: 0.3, ValidationSize: 0.3})
	wantText(t, strings.Join(d.Notes, ""), "kept 80 repeated rows of 600")
	sides, rows := map[float64]int{}, 0
	for side, part := range []*Part{d.Train, d.Validation, d.Test} {
		for _, y := range part.Y {
			if other, met := sides[y]; met && other != side {
				t.Fatalf("the row with the target %v is in parts %d and %d", y, other, side)
			}
			sides[y], rows = side, rows+1
		}
	}
	if rows != 600 {
		t.Errorf("the parts have %d rows", rows)
	}
}
