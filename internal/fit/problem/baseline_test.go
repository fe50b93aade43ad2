package problem

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// tested is the problem of a likelihood that the search tries after the Gaussian, on 300 training and 200 test rows.
func tested(t *testing.T, name likelihood.Name, target func(latent float64) float64) *Problem {
	t.Helper()
	rng, rows := random.New(1, "rows"), &Split{Counts: plan.RowCounts{Train: 300, Test: 200}}
	for range 500 {
		x := rng.NormFloat64()
		rows.all.Append([]float32{float32(x)}, outcome.Of(target(3+x+0.5*rng.NormFloat64())))
	}
	var planned plan.Plan
	for _, tried := range []likelihood.Name{likelihood.Gaussian, name} {
		choice, err := likelihood.Configure(tried, likelihood.Targets{Outcomes: rows.Training().Outcomes, Training: 300}, likelihood.Request{Plain: true})
		if err != nil {
			t.Fatal(err)
		}
		planned.Settings.Variants = append(planned.Settings.Variants, plan.Variant{Network: mlp.Spec{Inputs: 1, Activation: mlp.CubicSiLU, Likelihood: tried, Settings: choice.Settings}})
	}
	design := plan.Design{Network: planned.Settings.Variants[0].Network, Target: planned.Settings.Variants[0].Network.Target}
	planned.Design = design
	baseline, err := NewBaseline(rows, planned)
	if err != nil {
		t.Fatal(err)
	}
	design.Network = planned.Settings.Variants[1].Network
	return New(design, rows, baseline, plan.Settings{})
}

func grade(latent float64) float64 { return min(max(math.Round(latent), 1), 5) }

func TestTheTargetsUnitChangesNeitherTheStandardisedLPPDNorTheLead(t *testing.T) {
	for name, target := range map[likelihood.Name]func(float64) float64{
		likelihood.Ordinal: grade, likelihood.Gaussian: math.Exp,
		likelihood.Hurdle: func(latent float64) float64 { return max(latent-2.5, 0) },
	} {
		figures := func(unit float64) []float64 {
			p := tested(t, name, func(latent float64) float64 { return unit * target(latent) })
			m := model.Model{Spec: p.Network, Draws: [][]float32{make([]float32, p.Network.Dim())}, Weights: []float64{1}}
			own, err := m.Score(t.Context(), p.Rows.Test(), 1)
			if err != nil {
				t.Fatal(err)
			}
			return []float64{own.LPPDStandardized, p.Baseline.Linear.LPPDStandardized, own.LPPD - p.Baseline.Linear.LPPD, own.LPPD - p.Baseline.Constant.LPPD}
		}
		whole, small := figures(1), figures(0.001)
		for i := range whole {
			if !(math.Abs(whole[i]-small[i]) < 1e-3) {
				t.Errorf("%s: figure %d is %g, and %g in another unit", name, i, whole[i], small[i])
			}
		}
	}
}

func TestTheConstantIsScoredOnTheCellsOfTheGrades(t *testing.T) {
	p := tested(t, likelihood.Ordinal, grade)
	var normal distuv.Normal
	normal.Mu, normal.Sigma = stat.PopMeanStdDev(p.Rows.Training().Y, nil)
	atMost := []float64{0, normal.CDF(1.5), normal.CDF(2.5), normal.CDF(3.5), normal.CDF(4.5), 1}
	var want float64
	for _, y := range p.Rows.Test().Y {
		want += math.Log(atMost[int(y)]-atMost[int(y)-1]) / 200
	}
	if got := p.Baseline.Constant.LPPD; !(math.Abs(got-want) < 2e-3) {
		t.Errorf("the LPPD is %g, want %g", got, want)
	}
}
