package warmchain_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/modeltest"
)

// The line in x is well known. The columns u and v hardly varied in training, so one label of each teaches most.
func TestSuggestCoversEachDoubtOnceAndSeeksTheBestOutcome(t *testing.T) {
	rng, seen := random.New(1, "suggest"), warmchain.NewFrame("x", "u", "v", "y")
	for range 60 {
		x := rng.NormFloat64()
		noError(t, seen.AddRow(x, 0.01*rng.NormFloat64(), 0.01*rng.NormFloat64(), 2*x+0.3*rng.NormFloat64()))
	}
	m, _, err := warmchain.FitModel(t.Context(), warmchain.Options{
		Frame: seen, Target: "y", Hidden: []int{}, Noise: 0.3, Standardize: new(false), Init: "prior", Sampler: "nuts", Chains: 2, Warmup: new(200), Draws: 128,
	})
	noError(t, err)
	var rows [][3]float64
	for i := range 20 {
		rows = append(rows, [3]float64{float64(i)/4 - 2.4, 0, 0}, [3]float64{float64(i) / 20, 1, 0}, [3]float64{float64(i) / 20, 0, 0.8})
	}
	pool := "x,u,v\n"
	for _, row := range rows {
		pool += fmt.Sprintf("%v,%v,%v\n", row[0], row[1], row[2])
	}
	suggest := func(goal string, count int) []warmchain.Suggestion {
		batch, err := m.Suggest(t.Context(), textTable(pool), warmchain.SuggestOptions{Goal: goal, Count: count})
		noError(t, err)
		for i, s := range batch {
			if s.Line != s.Index+2 || i > 0 && s.Score > batch[i-1].Score {
				t.Errorf("%s gives %+v", goal, batch)
			}
		}
		return batch
	}
	if batch := suggest("learn", 2); batch[0].Index%3*(batch[1].Index%3) != 2 || batch[0].Score+batch[1].Score < 0.7 {
		t.Errorf("to learn, it chose %+v, and not one row with u and one with v", batch)
	}
	if most, least := rows[suggest("max", 3)[0].Index], rows[suggest("min", 3)[0].Index]; most != rows[57] || least != rows[0] {
		t.Errorf("the best is %v and the least %v", most, least)
	}
	if all := suggest("max", 100); len(all) != len(rows) {
		t.Errorf("a pool of %d gave %d rows", len(rows), len(all))
	}
}

func TestABatchHoldsNoNearCopies(t *testing.T) {
	m := openSaved(t, modeltest.Regression())
	var pool strings.Builder
	pool.WriteString("x,z,site\n")
	for i := range 200 { // ten rows, each twenty times but for a trifle
		fmt.Fprintf(&pool, "%.5f,%d,hill\n", float64(i%10)+float64(i)*1e-5, i*3%10)
	}
	for _, goal := range []string{"learn", "max", "min"} {
		batch, err := m.Suggest(t.Context(), textTable(pool.String()), warmchain.SuggestOptions{Goal: goal, Count: 8})
		noError(t, err)
		var originals []int
		for _, s := range batch {
			originals = append(originals, s.Index%10)
		}
		if slices.Sort(originals); len(slices.Compact(originals)) != 8 {
			t.Errorf("%s chose %+v", goal, batch)
		}
	}
}

func TestSuggestScoresRowsForEveryLikelihood(t *testing.T) {
	const pool = "x,site,hours\n0.1,hill,1\n0.5,port,2\n0.9,hill,3\n"
	for name, m := range everyLikelihood(t) {
		batch, err := m.Suggest(t.Context(), textTable(pool), warmchain.SuggestOptions{Count: 2})
		if err != nil || len(batch) != 2 || !(batch[1].Score > 0 && batch[0].Score+batch[1].Score < 1) {
			t.Errorf("%s: to learn gives %+v, %v", name, batch, err)
		}
		options := warmchain.SuggestOptions{Count: 1, Goal: "max"}
		if name == "three classes" {
			options.Class = "c"
		}
		if batch, err = m.Suggest(t.Context(), textTable(pool), options); err != nil || !(batch[0].Score > 0) || math.IsInf(batch[0].Score, 0) {
			t.Errorf("%s: max gives %+v, %v", name, batch, err)
		}
	}
}

// Three parts add up to 100, and more of each is better, so the best corner of their ranges is no mix at all.
func TestSuggestKeepsToUsualMixesOrFlagsThem(t *testing.T) {
	rng, seen := random.New(1, "mixes"), warmchain.NewFrame("a", "b", "c", "y")
	for range 90 {
		a, b := 20+20*rng.Float64(), 20+20*rng.Float64()
		noError(t, seen.AddRow(a, b, 100-a-b, 3*a+b+rng.NormFloat64()))
	}
	m, _, err := warmchain.FitModel(t.Context(), warmchain.Options{
		Frame: seen, Target: "y", Hidden: []int{}, Likelihood: "gaussian", Trials: new(0), Candidates: 2, Chains: 2, Warmup: new(100), Draws: 16, Thin: 4,
	})
	noError(t, err)
	for ranges, wantUsual := range map[string]bool{"": true, "a=25:35": true, "a=30:35 b=30:35 c=45:50": false} {
		batch, _, err := m.SuggestSettings(t.Context(), warmchain.SuggestOptions{Goal: "max", Within: &warmchain.Limits{Ranges: strings.Fields(ranges)}})
		noError(t, err)
		for _, s := range batch {
			total := s.Values["a"].(float64) + s.Values["b"].(float64) + s.Values["c"].(float64)
			if isUsual := math.Abs(total-100) < 1.5; isUsual != wantUsual || !isUsual && s.Flags == "" || isUsual && s.Flags == "unusual_mix" {
				t.Errorf("%q gives %+v", ranges, s)
			}
		}
	}
	batch, err := m.Suggest(t.Context(), textTable("a,b,c\n30,30,40\n30,30,44\n"), warmchain.SuggestOptions{})
	noError(t, err)
	for _, s := range batch {
		if (s.Flags == "unusual_mix") != (s.Index == 1) {
			t.Errorf("the pool gives %+v", s)
		}
	}
}
