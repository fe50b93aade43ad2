package likelihood

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCandidatesFollowTheValues(t *testing.T) {
	for _, c := range []struct {
		label   string
		draw    sampler
		rows    int
		exposed bool
		want    []Name
	}{
		{"locationScale", normal, 600, false, []Name{Gaussian, Mixture, StudentT}},
		{"amounts", amounts, 600, false, []Name{Mixture, Gamma, Gaussian}},
		{"few amounts", amounts, 100, false, []Name{Gamma, Gaussian, StudentT}},
		{"positive by chance", amounts, 20, false, []Name{Gaussian, StudentT}},
		{"exposed amounts", amounts, 600, true, []Name{Gamma, Hurdle}},
		{"zeros and amounts", spending, 600, false, []Name{Hurdle, Gaussian, StudentT}},
		{"rare events", counts(0.5), 600, false, []Name{Poisson, NegativeBinomial, Gaussian}},
		{"visits", visits, 600, false, []Name{NegativeBinomial, Hurdle, Gaussian}},
		{"whole hours", whole(hours), 600, false, []Name{Hurdle, NegativeBinomial, Gaussian}},
		{"grades", grades, 600, false, []Name{Ordinal, Gaussian}},
		{"whole and of either sign", whole(func(rng *rand.Rand) float64 { return normal(rng) - 50 }), 600, false, []Name{Gaussian, Mixture, StudentT}},
	} {
		choices, err := Candidates(sample(c.draw, c.rows, c.exposed), Request{})
		var got []Name
		for _, choice := range choices {
			got = append(got, choice.Name)
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, %v; want %v", c.label, got, err, c.want)
		}
	}
}

func TestNoScaleFallsBelowTheResolution(t *testing.T) {
	const step = 5
	targets := sample(func(rng *rand.Rand) float64 { return step * math.Round(normal(rng)/step) }, 600, false)
	for _, name := range []Name{Gaussian, StudentT, Mixture, Gamma} {
		choice, err := Configure(name, targets, Request{})
		if err != nil {
			t.Fatal(err)
		}
		family := New(name, choice.Settings)
		outputs := make([]float64, len(family.Outputs()))
		for i, output := range family.Outputs() {
			if output.Shape && !slices.Contains([]string{"offset", "log_od"}, output.Name[:6]) {
				outputs[i] = -1000
			}
		}
		// A Gaussian whose sd is half a step peaks at 0.8 over a step.
		logs, _ := score(family, [][]float64{outputs}, []float64{50}, nil)
		if peak := math.Exp(logs[0]) * step; peak > 0.85 || peak < 0.6 {
			t.Errorf("%s: at its narrowest, the density is %g over a step", name, peak)
		}
	}
}

func TestCellsHoldEachValueOnce(t *testing.T) {
	for label, draw := range map[string]sampler{"grades": grades, "amounts": amounts, "hours": hours} {
		targets := sample(draw, 600, false)
		cells := NewCells(targets.Outcomes)
		for _, y := range targets.Y {
			low, high := cells.Around(y)
			if next, _ := cells.Around(high + cells.Width/2); !(low < y && y <= high) || !near(next, high, 1e-9) || label == "grades" && high-y != 0.5 {
				t.Fatalf("%s: %g lies in (%g, %g], and the next cell starts at %g", label, y, low, high, next)
			}
		}
	}
}
