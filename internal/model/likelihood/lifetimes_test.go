package likelihood

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// eachLifetimeExample has each family on exact times, and on times in steps. Both have zeros, seen and cut short.
func eachLifetimeExample(t *testing.T, test func(*testing.T, example)) {
	for _, step := range []float64{0, 5} {
		rng, o := random.New(1, "lifetimes"), outcome.Outcomes{Y: []float64{0, 0}, Censored: []float64{0, 1}}
		for range kernel.TileRows {
			y, watched := amounts(rng), 60*rng.Float64()
			row := outcome.Of(min(y, watched))
			if y > watched {
				row.Censored = 1
			}
			if step > 0 {
				row.Y = step * math.Floor(row.Y/step)
			}
			o.Y, o.Censored = append(o.Y, row.Y), append(o.Censored, row.Censored)
		}
		for _, name := range []Name{LogNormal, Weibull, LogLogistic, LifetimeMixture} {
			targets := Targets{Outcomes: o, Training: o.Len()}
			choice, err := Configure(name, targets, Request{})
			if err != nil || choice.Resolution != step {
				t.Fatal(name, err, choice.Resolution)
			}
			t.Run(fmt.Sprint(name, step), func(t *testing.T) { test(t, example{Choice: choice, targets: targets}) })
		}
	}
}

// twinSurvival is the textbook's S(t) and f(t), before any recording in steps.
func (e example) twinSurvival(o []float64, time float64) (survival, density float64) {
	median, scale := twinMean(e.Settings, o[0]), e.Link.Scale*math.Exp(bend(o[1], math.Log(e.Narrowest), math.Log(2.5), 0.3))
	logLogistic := func(median, scale float64) (survival, density float64) {
		odds := math.Pow(time/median, 1/scale)
		return 1 / (1 + odds), odds / (scale * time * (1 + odds) * (1 + odds))
	}
	switch e.Name {
	case LogNormal:
		return math.Erfc(math.Log(time/median)/scale/math.Sqrt2) / 2, distuv.LogNormal{Mu: math.Log(median), Sigma: scale}.Prob(time)
	case Weibull:
		d := distuv.Weibull{K: 1 / scale, Lambda: median}
		return d.Survival(time), d.Prob(time)
	case LogLogistic:
		return logLogistic(median, scale)
	}
	share := 1 / (1 + math.Exp(-bend(o[4]-1, -8, 8, 2)))
	s1, f1 := logLogistic(median, scale)
	s2, f2 := logLogistic(median*math.Exp(scale*bend(o[2]-0.6, -8, 8, 2)), scale*math.Exp(bend(o[3]+0.3, -1.5, 1.5, 0.5)))
	return (1-share)*s1 + share*s2, (1-share)*f1 + share*f2
}

// twinAbove is the chance that the recorded time exceeds y.
func (e example) twinAbove(o []float64, y float64) float64 {
	if y += e.Resolution; y <= 0 { // the examples' first step is called 0
		return 1
	}
	survival, _ := e.twinSurvival(o, y)
	return survival
}

func (e example) twinScore(o []float64, row outcome.Outcome) float64 {
	switch {
	case row.Censored > 0:
		return math.Log(e.twinAbove(o, row.Y))
	case e.Resolution > 0:
		return math.Log(e.twinAbove(o, row.Y-e.Resolution) - e.twinAbove(o, row.Y))
	}
	_, density := e.twinSurvival(o, max(row.Y, e.ZeroTime))
	return math.Log(density)
}

func (e example) scoreLifetimes(outputs [][]float64) (logp, derivatives []float32) {
	family := e.family()
	layout := kernel.Layout{Targets: family.Columns()}
	tile := kernel.Aligned(layout.Size())
	for i, value := range family.Observe(e.targets.Slice(0, len(outputs))) {
		layout.Target(tile, i%layout.Targets)[i/layout.Targets], layout.Weights(tile)[i/layout.Targets] = value, 1
	}
	logp, derivatives = make([]float32, kernel.Padded(len(outputs))), outputTile(outputs)
	family.NewTile().Score(logp, derivatives, tile)
	return logp, derivatives
}

func TestLifetimesMatchTheTextbookAndItsFiniteDifferences(t *testing.T) {
	eachLifetimeExample(t, func(t *testing.T, e example) {
		const step = 1e-4
		outputs := randomOutputs(e.family(), testRows, 0.4)
		logp, derivatives := e.scoreLifetimes(outputs)
		for row, o := range outputs {
			one := e.targets.At(row)
			if got, want := float64(logp[row])+e.family().LogJacobian(one.Y), e.twinScore(o, one); !near(got, want, 3e-4*(1+math.Abs(want))) {
				t.Fatalf("%+v with outputs %v scores %g, want %g", one, o, got, want)
			}
			for i := range o {
				up, down := slices.Clone(o), slices.Clone(o)
				up[i], down[i] = o[i]+step, o[i]-step
				got, want := float64(derivatives[i*kernel.TileRows+row]), (e.twinScore(up, one)-e.twinScore(down, one))/(2*step)
				if !near(got, want, 3e-3*(1+math.Abs(want))) {
					t.Fatalf("%+v with outputs %v: derivative %d is %g, want %g", one, o, i, got, want)
				}
			}
		}
	})
}

func TestAnEventPullsBackAModelThatGivesItNoChance(t *testing.T) {
	eachLifetimeExample(t, func(t *testing.T, e example) {
		outputs := slices.Repeat([][]float64{[]float64{e.High, -4, 0, 0, 0}[:len(e.family().Outputs())]}, testRows)
		_, derivatives := e.scoreLifetimes(outputs)
		for row := range outputs {
			if e.targets.Censored[row] == 0 && !(derivatives[row] < -1) {
				t.Fatalf("%+v pulls by %g", e.targets.At(row), derivatives[row])
			}
		}
	})
}

func TestFarOutputsLeaveLifetimesFinite(t *testing.T) {
	eachLifetimeExample(t, func(t *testing.T, e example) {
		for _, sd := range []float64{3, 10, 1e4} {
			outputs := randomOutputs(e.family(), kernel.TileRows-3, sd)
			logp, derivatives := e.scoreLifetimes(outputs)
			heads := e.family().NewTile().Heads(outputTile(outputs), kernel.TileRows)
			if slices.ContainsFunc(slices.Concat(logp, derivatives, heads), func(x float32) bool { return !near(float64(x), 0, 1e18) }) {
				t.Fatalf("outputs of sd %g give a number that is not finite, or whose square is not", sd)
			}
		}
	})
}

func TestALifetimesCurveMomentsAndDrawsAgreeWithTheTextbook(t *testing.T) {
	eachLifetimeExample(t, func(t *testing.T, e example) {
		family, longest, rng := e.family(), e.FollowUp.Longest, random.New(1, "simulated")
		summarizer := predictive.NewSummarizer(family.Predictive([]float64{1}), []float64{0.5})
		for _, o := range randomOutputs(family, 8, 0.7) {
			columns, heads := family.NewTile().Heads(outputTile([][]float64{o}), kernel.Lanes), make([]float32, family.Heads())
			for i := range heads {
				heads[i] = columns[i*kernel.TileRows]
			}
			var got predictive.Summary
			summarizer.Summarize(heads, outcome.Outcome{Y: 20, Weight: 1, Censored: 1}, &got)
			above := e.twinAbove(o, 20)
			if !near(summarizer.Above(20), above, 1e-5) || !near(math.Exp(got.LogDensity), above, 1e-5) || !near(got.Below, 1-above, 1e-5) || got.AtMost != 1 {
				t.Errorf("outputs %v give %+v, and the chance of outlasting 20 is %g", o, got, above)
			}
			if median := got.Quantiles[0]; e.twinAbove(o, median) > 0.5001 || e.twinAbove(o, median-e.Resolution) < 0.4999 {
				t.Errorf("outputs %v give a median of %g", o, median)
			}
			// The moments of times in steps are those of a smooth time, and so are off by a little of a step.
			step, tolerance := max(e.Resolution, longest/2000), 0.003*longest+0.1*e.Resolution
			var mean, square float64
			for y := 0.0; y < longest-step/2; y += step {
				chance := e.twinAbove(o, y+(step-e.Resolution)/2)
				mean, square = mean+step*chance, square+step*(2*y+step)*chance
			}
			if sd := math.Sqrt(square - mean*mean); !near(got.Mean, mean, tolerance) || !near(got.SD, sd, 2*tolerance) {
				t.Errorf("outputs %v give a mean of %g and an sd of %g, want %g and %g", o, got.Mean, got.SD, mean, sd)
			}
			const simulated = 4000
			var share float64
			for range simulated {
				if summarizer.Simulate(0, rng) > 20 {
					share += 1.0 / simulated
				}
			}
			if !near(share, above, 4*0.5/math.Sqrt(simulated)) {
				t.Errorf("outputs %v: %g of the simulated times outlast 20, want %g", o, share, above)
			}
		}
	})
}
