package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
)

const (
	trialRows, trialColumns = 500, 10
	// A table with groups or series has trialUnits of them.
	trialUnits = 25
)

// A design says how a generated table's rows are treated. The noise has an sd of 1.
type design struct {
	name   string
	effect float64
	// options name the columns "unit" and "step", or else those are left out.
	options warmchain.Options
	// assign gives a row's treatment, and what it shares with other rows.
	assign func(r trialRow, rng *rand.Rand) (treatment, shared float64)
}

type trialRow struct {
	x          []float64
	unit, step int
	// level is the unit's own, and walk its random walk so far. Both have an sd of about 1.
	level, walk float64
}

func baseline(x []float64) float64 { return x[0] + math.Sin(x[1]) + 0.5*x[2]*x[2] + 0.5*x[3]*x[4] }

// selection favours the rows that would have done well anyway.
func selection(x []float64) float64 { return 1.5*x[0] + x[1] + 0.5*(x[2]*x[2]-1) }

func chance(logOdds float64, rng *rand.Rand) float64 {
	return math.Floor(rng.Float64() + 1/(1+math.Exp(-logOdds)))
}

func confounded(r trialRow, rng *rand.Rand) (treatment, shared float64) {
	return chance(selection(r.x), rng), 0
}

// The first three are run by default.
var designs = []design{
	{name: "randomised", effect: 0.25, assign: func(_ trialRow, rng *rand.Rand) (float64, float64) { return chance(0, rng), 0 }},
	{name: "confounded", effect: 0.25, assign: confounded},
	{name: "no-effect", assign: confounded},
	{name: "dose", effect: 0.25, assign: func(r trialRow, rng *rand.Rand) (float64, float64) { return selection(r.x)/2 + rng.NormFloat64(), 0 }},
	{name: "within-groups", effect: 0.25, options: warmchain.Options{Group: "unit"},
		assign: func(r trialRow, rng *rand.Rand) (float64, float64) { return chance(r.level+r.x[0], rng), r.level }},
	{name: "whole-groups", effect: 0.25, options: warmchain.Options{Group: "unit"},
		assign: func(r trialRow, _ *rand.Rand) (float64, float64) { return float64(r.unit % 2), r.level / 2 }},
	{name: "staggered", effect: 0.25, options: warmchain.Options{Time: "step", Series: []string{"unit"}},
		assign: func(r trialRow, _ *rand.Rand) (float64, float64) {
			return min(float64(r.step/(4+r.unit)), 1), r.level + r.walk/2 + float64(r.step)/10
		}},
}

func (d design) table(seed int) *warmchain.Frame {
	rng, columns := random.New(uint64(seed), "trial "+d.name), []string{"unit", "step", "treated", "y"}
	for i := range trialColumns {
		columns = append(columns, fmt.Sprint("x", i+1))
	}
	frame, r := warmchain.NewFrame(columns...), trialRow{x: make([]float64, trialColumns)}
	const steps = trialRows / trialUnits
	for row := range trialRows {
		if r.unit, r.step = row/steps, row%steps; r.step == 0 {
			r.level, r.walk = rng.NormFloat64(), 0
		}
		r.walk += rng.NormFloat64() / math.Sqrt(steps)
		values := []any{fmt.Sprint("u", r.unit), r.step, nil, nil}
		for i := range r.x {
			r.x[i] = rng.NormFloat64()
			values = append(values, r.x[i])
		}
		treatment, shared := d.assign(r, rng)
		values[2], values[3] = treatment, baseline(r.x)+shared+d.effect*treatment+rng.NormFloat64()
		_ = frame.AddRow(values...) // there is a value for each column
	}
	return frame
}

func (d design) estimate(ctx context.Context, seed int) (warmchain.Estimate, error) {
	options := d.options
	options.Frame, options.Target, options.Treatment, options.Seed, options.Effort, options.Threads = d.table(seed), "y", "treated", uint64(seed), *effort, 1
	if options.Time == "" {
		options.Ignore = []string{"step"}
	}
	if options.Time == "" && options.Group == "" {
		options.Ignore = []string{"step", "unit"}
	}
	model, _, err := warmchain.FitModel(ctx, options)
	if err != nil {
		return warmchain.Estimate{}, err
	}
	effects, err := model.Effect(ctx, warmchain.Table{Frame: options.Frame}, warmchain.EffectOptions{Threads: 1})
	if err != nil {
		return warmchain.Estimate{}, err
	}
	return effects.Effects[0], nil
}

func printEffects(ctx context.Context, names []string) error {
	chosen, err := designsNamed(names)
	if err != nil {
		return err
	}
	fmt.Println("| Design | True effect | Bias | sd of the estimates | Mean width | 90% intervals cover | Exclude zero |\n|---|---|---|---|---|---|---|")
	for _, d := range chosen {
		var errs, widths []float64
		var covered, significant int
		for seed := range *tables {
			e, err := d.estimate(ctx, *first+seed)
			if err != nil {
				return err
			}
			if errs, widths = append(errs, e.Value-d.effect), append(widths, e.High-e.Low); e.Low <= d.effect && d.effect <= e.High {
				covered++
			}
			if e.Low > 0 || e.High < 0 {
				significant++
			}
		}
		fmt.Printf("| %s | %g | %s | %.3f | %.3f | %d%% | %d%% |\n", d.name, d.effect, withError("%.3f", errs), stat.StdDev(errs, nil), stat.Mean(widths, nil),
			100*covered / *tables, 100*significant / *tables)
	}
	return nil
}

func designsNamed(names []string) (chosen []design, err error) {
	if len(names) == 0 {
		return designs[:3], nil
	}
	for i, name := range names {
		for _, d := range designs {
			if d.name == name {
				chosen = append(chosen, d)
			}
		}
		if len(chosen) <= i {
			return nil, fmt.Errorf("there is no design %q", name)
		}
	}
	return chosen, nil
}
