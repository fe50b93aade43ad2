package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/warmchain/warmchain/internal/base/random"
)

// fitAndPredict returns a column of the predictions by its name.
func fitAndPredict(t *testing.T, table, rows string, flags ...string) func(name string) []float64 {
	t.Helper()
	run := filepath.Join(t.TempDir(), "run")
	succeed(t, append([]string{"fit", tableFile(t, table), "--target", "y", "--out", run}, flags...)...)
	records, err := csv.NewReader(strings.NewReader(succeed(t, "predict", run, tableFile(t, rows)).stdout)).ReadAll()
	check(t, err)
	return func(name string) (values []float64) {
		for _, record := range records[1:] {
			value, err := strconv.ParseFloat(record[slices.Index(records[0], name)], 64)
			check(t, err)
			values = append(values, value)
		}
		return values
	}
}

func TestUntoldGroupsAreKnownByTheirPastAndNewOnesAreNot(t *testing.T) {
	const sites, size, noise = 40, 12, 0.3
	rng, table, first := random.New(1, "sites"), "site,area,x,y\n", 0.0
	for site := range sites {
		effect := []float64{1, -1}[site%2] * (0.5 + rng.Float64()) // the sd is 1.04
		area := rng.NormFloat64()
		if site == 0 {
			first, area = effect, 0
		}
		for range size {
			x := rng.NormFloat64()
			table += fmt.Sprintf("s%d,%.3f,%.3f,%.3f\n", site, area, x, x+effect+noise*rng.NormFloat64())
		}
	}
	got := fitAndPredict(t, table, "site,area,x\ns0,0,0\nnew,0,0\n", "--effort", "0.4")
	// A site's mean has a standard error of 0.09, and the spread of 40 sites one of 0.12.
	if mean, sd := got("mean"), got("sd"); math.Abs(mean[0]-first) > 0.3 || math.Abs(sd[0]-noise) > 0.1 || math.Abs(mean[1]) > 0.5 || math.Abs(sd[1]-1.1) > 0.35 {
		t.Errorf("the known site, whose effect is %.2f, and a new one get the means %.2f and the sds %.2f", first, mean, sd)
	}
}

func TestAnUntoldRandomWalkGoesOnFromItsEnd(t *testing.T) {
	const days, noise = 300, 0.5
	day := func(i int) string { return time.Date(2024, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }
	rng, table, level := random.New(1, "walk"), "day,y\n", 0.0
	for i := range days {
		level += rng.NormFloat64()
		table += fmt.Sprintf("%s,%.3f\n%[1]s,%.3[3]f\n", day(i), level+noise*rng.NormFloat64(), level+noise*rng.NormFloat64())
	}
	got := fitAndPredict(t, table, "day\n"+day(days)+"\n"+day(days+24)+"\n", "--effort", "0.4")
	// The true sds are 1.2 and 5. Doubt about how the walk is made adds to them, and its late steps alone set their size.
	if mean, sd := got("mean"), got("sd"); math.Abs(mean[0]-level) > 1.2 || sd[0] < 0.8 || sd[0] > 1.7 || sd[1] < 3 || sd[1] > 9 {
		t.Errorf("from the level %.2f, 1 and 25 days ahead get the means %.2f and the sds %.2f", level, mean, sd)
	}
}

func TestColumnsInAnotherOrderGiveTheSameDraws(t *testing.T) {
	rng, rows := random.New(1, "order"), [][]string{append(strings.Split("a,b,c,d,e,f,g,h,i,j,k,l,m,near,kind,town", ","), "y")}
	for range 300 {
		var x []float64
		var row []string
		for range 13 {
			x = append(x, rng.NormFloat64())
			row = append(row, fmt.Sprintf("%.3f", x[len(x)-1]))
		}
		gap, kind := rng.NormFloat64(), rng.IntN(3)
		rows = append(rows, append(row, fmt.Sprintf("%.3f", x[0]+gap/20), fmt.Sprint("k", kind), fmt.Sprint("t", rng.IntN(5)),
			fmt.Sprintf("%.3f", gap+math.Abs(x[4])+x[2]*x[9]+float64(kind)+rng.NormFloat64()/3)))
	}
	var means [2][]float64
	for i := range means {
		var table strings.Builder
		for _, row := range rows {
			table.WriteString(strings.Join(row, ",") + "\n")
			slices.Reverse(row)
		}
		means[i] = fitAndPredict(t, table.String(), table.String(), "--effort", "0.1")("mean")
	}
	if !slices.Equal(means[0], means[1]) {
		t.Errorf("the means start %v and %v", means[0][:3], means[1][:3])
	}
}
