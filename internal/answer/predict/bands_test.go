package predict

import (
	"fmt"
	"math"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/model/modeltest"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

func TestBandsHoldTheRowsThatTheyName(t *testing.T) {
	rng, m := random.New(1, "bands"), modeltest.Regression()
	for name, value := range map[string]func(row int) float64{
		"ages":   func(int) float64 { return float64(18 + rng.IntN(60)) },
		"sorted": func(row int) float64 { return float64(row) / 7 },
		"skewed": func(int) float64 { return math.Exp(2*rng.NormFloat64()) - 1 },
	} {
		g, mixture := groups{name: name, byValue: map[string]*group{}, spellings: newSpellings(m.Schema, name)}, m.Mixture()
		values := make([]float64, 20_000)
		for row := range values {
			if row%evaluationRows == 0 {
				g.startPart()
			}
			values[row] = value(row)
			if err := g.place(table.Record{Fields: []string{fmt.Sprint(values[row])}}); err != nil {
				t.Fatal(err)
			}
			g.add(row%evaluationRows, &mixture, new(predictive.Scored), 1)
		}
		list, low := g.scores(mixture), math.Inf(-1)
		for _, band := range list {
			high, inside := math.Inf(1), 0
			if _, err := fmt.Sscanf(band.Value, "up to %g", &high); err != nil {
				_, _ = fmt.Sscanf(band.Value, "over %g, to %g", &low, &high) // the last has no end
			}
			for _, x := range values {
				if x > low && x <= high {
					inside++
				}
			}
			if len(list) != 5 || band.Scores.Rows != inside || inside < 3000 || inside > 5000 {
				t.Errorf("%s: %q, one of %d bands, has %d rows, and names %d", name, band.Value, len(list), band.Scores.Rows, inside)
			}
		}
	}
}
