package warmchain_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
)

// wavy rises with up and falls with down on the whole, but not everywhere, and its noise grows with up.
// So a model that was free to would move against both.
func wavy(t *testing.T, rows int, outcome func(amount float64) any) *warmchain.Frame {
	t.Helper()
	rng, frame := random.New(1, "wavy"), warmchain.NewFrame("up", "down", "free", "site", "shop", "day", "hours", "ended", "y")
	for row := range rows {
		up, down, free := rng.Float64(), rng.Float64(), rng.Float64()
		amount := math.Exp(free*(up+math.Sin(9*up)) - down + up*down + (0.1+up)*rng.NormFloat64()/2)
		noError(t, frame.AddRow(up, down, free, []string{"hill", "port"}[rng.IntN(2)], fmt.Sprint("shop ", row%8), row/8, 1+rng.IntN(3), min(rng.IntN(3), 1), outcome(amount)))
	}
	return frame
}

func constrained(frame *warmchain.Frame) warmchain.Options {
	return brief(warmchain.Options{
		Frame: frame, Increasing: []string{"up"}, Decreasing: []string{"down"}, Group: "none", Ignore: []string{"shop", "day"}, Trials: new(0), Candidates: 2,
	})
}

// wantMonotone moves one column of random rows, in range and far beyond it, and returns how many pairs moved the right way.
func wantMonotone(t *testing.T, name string, m *warmchain.Model, rng *rand.Rand) (moved int) {
	t.Helper()
	const steps, rounding = 12, 2e-4
	value := func() float64 { return 0.5 + (rng.Float64()-0.5)*[]float64{1, 1, 3, 60}[rng.IntN(4)] }
	options := warmchain.PredictOptions{Samples: 40}
	if m.Describe().Classes == nil {
		// Far out the draws part. A level that is a multiple of their weight would lie anywhere in a gap between two.
		options.Quantiles = []float64{0.001, 0.04, 0.31, 0.51, 0.69, 0.96, 0.999}
	}
	for sweep := range 24 {
		column, values, rows := []string{"up", "down"}[sweep%2], make([]float64, steps), make([]warmchain.Row, steps)
		for i := range values {
			values[i] = value()
		}
		if slices.Sort(values); column == "down" {
			slices.Reverse(values)
		}
		up, down, free, site, shop, day := value(), value(), value(), []string{"hill", "moon"}[rng.IntN(2)], fmt.Sprint("shop ", rng.IntN(16)), rng.IntN(40)
		for i := range rows {
			rows[i] = warmchain.Row{"up": up, "down": down, "free": free, "site": site, "shop": shop, "day": day, "hours": 2, "ended": 1}
			rows[i][column] = values[i]
		}
		got, err := m.Predict(t.Context(), rows, options)
		noError(t, err)
		figures := func(p warmchain.Prediction) []float64 {
			if p.Probabilities != nil {
				return p.Probabilities[1:]
			}
			return slices.Concat([]float64{p.Mean}, p.Samples, p.Quantiles)
		}
		for i := 1; i < steps; i++ {
			lower, higher := figures(got[i-1]), figures(got[i])
			for k := range lower {
				if !(higher[k] >= lower[k]-rounding*(math.Abs(lower[k])+got[i].SD+0.01)) {
					t.Fatalf("%s: figure %d falls from %v at %v to %v at %v", name, k, lower[k], rows[i-1], higher[k], rows[i])
				}
			}
			if higher[0] > lower[0] {
				moved++
			}
		}
	}
	return moved
}

func TestNoMeanOrQuantileMovesAgainstAConstraint(t *testing.T) {
	type options = warmchain.Options
	amount := func(y float64) any { return y }
	zeros, count := func(y float64) any { return max(y-0.8, 0) }, func(y float64) any { return int(2 * y) }
	for name, c := range map[string]struct {
		likelihood string
		outcome    func(float64) any
		change     func(*options)
	}{
		"gaussian":  {"gaussian", amount, nil},
		"linear":    {"gaussian", amount, func(o *options) { o.Hidden = []int{} }},
		"log":       {"gaussian", amount, func(o *options) { o.Transform = "log" }},
		"effects":   {"gaussian", amount, func(o *options) { o.Ignore, o.Group, o.Time = nil, "shop", "day" }},
		"student-t": {"student-t", amount, nil},
		"three heaps": {"gaussian", func(y float64) any {
			if y > 1 && y < 1.3 {
				return 1.1
			}
			return min(max(y, 0.6), 2)
		}, nil},
		"mixture":           {"mixture", func(y float64) any { return math.Log(y) }, nil},
		"rounded mixture":   {"mixture", func(y float64) any { return math.Ceil(3 * y) }, nil},
		"gamma":             {"gamma", func(y float64) any { return math.Ceil(3 * y) }, nil},
		"hurdle":            {"hurdle", zeros, nil},
		"exposed hurdle":    {"hurdle", zeros, func(o *options) { o.Exposure = "hours" }},
		"poisson":           {"poisson", count, func(o *options) { o.Exposure = "hours" }},
		"negative-binomial": {"negative-binomial", count, nil},
		"ordinal":           {"ordinal", func(y float64) any { return min(int(2*y), 4) }, nil},
		"lifetimes":         {"", amount, func(o *options) { o.Event = "ended" }},
		"classes":           {"", func(y float64) any { return y > 1 }, nil},
	} {
		o := constrained(wavy(t, 160, c.outcome))
		if o.Likelihood = c.likelihood; c.change != nil {
			c.change(&o)
		}
		m, _, err := warmchain.FitModel(t.Context(), o)
		noError(t, err)
		if moved := wantMonotone(t, name, m, random.New(1, name)); moved < 150 {
			t.Errorf("%s: only %d of 264 steps move the prediction", name, moved)
		}
	}
}

func TestFitSaysWhenTheRowsContradictAConstraint(t *testing.T) {
	rng, frame := random.New(1, "contrary"), warmchain.NewFrame("rises", "falls", "humps", "idle", "y")
	for range 400 {
		a, b, c := rng.Float64(), rng.Float64(), rng.Float64()
		noError(t, frame.AddRow(a, b, c, rng.Float64(), a-b+math.Sin(math.Pi*c)+0.2*rng.NormFloat64()))
	}
	o := brief(warmchain.Options{Frame: frame, Increasing: []string{"rises", "falls", "humps", "idle"}, Likelihood: "gaussian", Trials: new(0), Candidates: 2})
	o.Warmup = new(200)
	_, result, err := warmchain.FitModel(t.Context(), o)
	noError(t, err)
	said := strings.Join(result.Findings, "\n")
	for column, want := range map[string]bool{"rises": false, "falls": true, "humps": true, "idle": false} {
		if strings.Contains(said, fmt.Sprintf("y falls as %q rises", column)) != want {
			t.Errorf("%s: want a finding to be %v, got\n%s", column, want, said)
		}
	}
}

// A column that nearly repeats a constrained one could bring it back to the layers, in their difference.
func TestANearCopyDoesNotGetRoundAConstraint(t *testing.T) {
	rng, frame := random.New(1, "near copy"), warmchain.NewFrame("up", "down", "free", "y")
	for range 300 {
		up, gap := rng.Float64(), 0.05*rng.NormFloat64()
		noError(t, frame.AddRow(up, rng.Float64(), up+gap, 20*gap+0.1*rng.NormFloat64()))
	}
	o := constrained(frame)
	o.Ignore, o.Likelihood = nil, "gaussian"
	m, _, err := warmchain.FitModel(t.Context(), o)
	noError(t, err)
	wantMonotone(t, "near copy", m, rng)
}

func TestImpossibleConstraintsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*warmchain.Options){
		"the table lacks":        func(o *warmchain.Options) { o.Increasing = []string{"height"} },
		"the sign of the effect": func(o *warmchain.Options) { o.Treatment = "up" },
		"read as labels":         func(o *warmchain.Options) { o.Increasing = []string{"site"} },
		"its role is target":     func(o *warmchain.Options) { o.Increasing = []string{"y"} },
		"both name column":       func(o *warmchain.Options) { o.Increasing = []string{"DOWN"} },
		"which is the time":      func(o *warmchain.Options) { o.Increasing, o.Ignore, o.Time = []string{"day"}, nil, "day" },
		"3 classes, which have":  func(o *warmchain.Options) { o.Task = "classification" },
	} {
		o := constrained(wavy(t, 160, func(y float64) any { return min(int(y), 2) }))
		change(&o)
		if _, _, err := warmchain.FitModel(t.Context(), o); !errors.Is(err, warmchain.ErrBadInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAContinuedRunKeepsItsConstraints(t *testing.T) {
	amount := func(y float64) any { return y }
	first := constrained(wavy(t, 160, amount))
	first.Likelihood, first.Out = "gaussian", filepath.Join(t.TempDir(), "run")
	_, err := warmchain.Fit(t.Context(), first)
	noError(t, err)
	next := warmchain.Options{Frame: wavy(t, 200, amount), From: first.Out, Warmup: new(20), Draws: 20}
	m, _, err := warmchain.FitModel(t.Context(), next)
	noError(t, err)
	wantMonotone(t, "continued", m, random.New(1, "continued"))
	next.Increasing = []string{"free"}
	if _, _, err := warmchain.FitModel(t.Context(), next); err == nil || !strings.Contains(err.Error(), "no such constraint") {
		t.Errorf("a new constraint gives %v", err)
	}
}
