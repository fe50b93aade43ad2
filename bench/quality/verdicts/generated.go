package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/bench/quality/suite"
	"github.com/warmchain/warmchain/internal/base/random"
)

const (
	mostShareWarned = 0.05
	columns         = 5
)

// A kind draws an outcome from five standard normal columns, in a way that some likelihood describes.
type kind struct {
	name, flags string
	outcome     func(x []float64, rng *rand.Rand) float64
}

func signal(x []float64) float64 { return math.Sin(1.5*x[0]) + 0.5*x[1] + 0.3*x[0]*x[2] }

func chance(logit float64) float64 { return 1 / (1 + math.Exp(-logit)) }

func gamma(shape, mean float64, rng *rand.Rand) float64 {
	return distuv.Gamma{Alpha: shape, Beta: shape / mean, Src: rng}.Rand()
}

var kinds = []kind{
	{"line", "", func(x []float64, rng *rand.Rand) float64 { return x[0] - 0.5*x[1] + 0.5*rng.NormFloat64() }},
	{"curve", "", func(x []float64, rng *rand.Rand) float64 { return signal(x) + 0.2*rng.NormFloat64() }},
	{"noise", "", func(_ []float64, rng *rand.Rand) float64 { return 50 + 3*rng.NormFloat64() }},
	{"fan", "", func(x []float64, rng *rand.Rand) float64 { return signal(x) + (0.2+chance(2*x[3]))*rng.NormFloat64() }},
	{"outliers", "", func(x []float64, rng *rand.Rand) float64 {
		return signal(x) + distuv.StudentsT{Sigma: 0.3, Nu: 4, Src: rng}.Rand()
	}},
	{"counts", "", func(x []float64, rng *rand.Rand) float64 {
		return distuv.Poisson{Lambda: gamma(3, math.Exp(1+0.5*signal(x)), rng), Src: rng}.Rand()
	}},
	{"amounts", "", func(x []float64, rng *rand.Rand) float64 { return gamma(2, 100*math.Exp(0.5*signal(x)), rng) }},
	{"claims", "", func(x []float64, rng *rand.Rand) float64 {
		if rng.Float64() < chance(x[3]-0.5) {
			return 0
		}
		return gamma(2, 100*math.Exp(0.5*signal(x)), rng)
	}},
	{"grades", "--task regression", func(x []float64, rng *rand.Rand) float64 {
		return min(max(math.Round(3+signal(x)+0.6*rng.NormFloat64()), 1), 5)
	}},
	{"two-classes", "--task classification", func(x []float64, rng *rand.Rand) float64 {
		return math.Floor(rng.Float64() + chance(2*signal(x)-1))
	}},
	{"three-classes", "--task classification", func(x []float64, rng *rand.Rand) float64 {
		return distuv.NewCategorical([]float64{1, math.Exp(2 * signal(x)), math.Exp(x[3])}, rng).Rand()
	}},
}

// The numbers of kinds, sizes and splits have no common factor, so the fits run through their combinations.
var (
	sizes  = []int{60, 120, 200, 350, 600}
	splits = []string{"", "", "--test-size 0"}
)

// hours are 0 or 40 in about 35% of the rows each, and otherwise whole numbers around 30.
func hours(x []float64, rng *rand.Rand) float64 {
	switch u, idle := rng.Float64(), 0.7*chance(2*x[0]); {
	case u < idle:
		return 0
	case u < 0.7:
		return 40
	}
	return max(math.Round(30+6*x[1]+8*rng.NormFloat64()), 1)
}

func generate(path string, rows int, outcome func([]float64, *rand.Rand) float64, rng *rand.Rand) error {
	var text strings.Builder
	text.WriteString("a,b,c,d,e,y\n")
	x := make([]float64, columns)
	for range rows {
		for i := range x {
			x[i] = rng.NormFloat64()
			fmt.Fprintf(&text, "%.4f,", x[i])
		}
		fmt.Fprintf(&text, "%.6g\n", outcome(x, rng))
	}
	return os.WriteFile(path, []byte(text.String()), 0o666)
}

// printGenerated lists the false alarms.
func printGenerated(p *program) error {
	fmt.Println("| Fit | Kind | Rows | Flags | Likelihood | Verdict | First finding |\n|---|---|---|---|---|---|---|")
	var warned, all int
	t := suite.Table{Target: "y", Train: p.path("generated.csv")}
	for i := range *fits {
		k, rows := kinds[i%len(kinds)], sizes[i%len(sizes)]
		if !wanted(k.name) {
			continue
		}
		if err := generate(t.Train, rows, k.outcome, random.New(*seed, "generated", i)); err != nil {
			return err
		}
		flags := strings.Fields(k.flags + " " + splits[i%len(splits)])
		result, err := p.fit(t, flags...)
		if err != nil {
			return err
		}
		if all++; result.Verdict != "ok" {
			warned++
			fmt.Printf("| %d | %s | %d | %s | %s | %s | %s |\n", i, k.name, rows, strings.Join(flags, " "), result.Likelihood, result.Verdict, firstFinding(result))
		}
	}
	fmt.Printf("\n%d of %d are not ok\n", warned, all)
	if float64(warned) > mostShareWarned*float64(all) {
		return fmt.Errorf("over %.0f%% of the sound fits are not ok", 100*mostShareWarned)
	}
	return nil
}
