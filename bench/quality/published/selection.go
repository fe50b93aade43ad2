package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/bench/suite"
	"github.com/warmchain/warmchain/internal/fit/ensemble"
	"github.com/warmchain/warmchain/internal/fit/posterior"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// Every rule picks from the same runs, so their differences are not the luck of the chains.
const (
	poolSize = 12
	picked   = 4
	// levelled is the gain in validation LPPD, over a quarter of the draws, below which a chain stops.
	levelled = 0.002
)

// pool holds what each run makes of each row at the moments when a rule may look.
type pool struct {
	// On the validation rows: the network at a quarter of its epochs and when trained, and the
	// chain after a tenth of its draws and after all.
	early, trained, pilot, sampled ensemble.Densities
	// On the held-out rows: the whole chain, and the chain stopped once it has levelled off.
	whole, stopped ensemble.Densities
	drawsUsed      sample
}

type rule struct {
	name string
	lppd func(p *pool) float64
}

// The first rule is the one in use.
var rules = []rule{
	{"greedy (LPPD)", func(p *pool) float64 { return p.whole.LPPD(greedy(p.trained)) }},
	{"no selection", func(p *pool) float64 { return p.whole.LPPD([]int{0, 1, 2, 3}) }},
	{"swaps after the greedy pass", func(p *pool) float64 { return p.whole.LPPD(swap(p.trained, greedy(p.trained))) }},
	{"racing: half dropped at a quarter of the epochs", (*pool).raced},
	{"selecting on pilot chains", func(p *pool) float64 { return p.whole.LPPD(greedy(p.pilot)) }},
	{"stacking weights", (*pool).stacked},
	{"stopping chains that have levelled off", func(p *pool) float64 { return p.stopped.LPPD(greedy(p.trained)) }},
}

func greedy(densities ensemble.Densities) (members []int) {
	for _, pick := range densities.Greedy(picked) {
		members = append(members, pick.Index)
	}
	return members
}

func (p *pool) raced() float64 {
	var order []int
	for run := range poolSize {
		order = append(order, run)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(p.early.LPPD([]int{b}), p.early.LPPD([]int{a})) })
	var trained, whole ensemble.Densities
	for _, run := range order[:poolSize/2] {
		trained.Log, whole.Log = append(trained.Log, p.trained.Log[run]), append(whole.Log, p.whole.Log[run])
	}
	return whole.LPPD(greedy(trained))
}

func (p *pool) stacked() float64 {
	members := greedy(p.trained)
	weighted := ensemble.Densities{Log: make([][]float32, poolSize)}
	copy(weighted.Log, p.whole.Log)
	for i, weight := range stack(p.sampled, members) {
		rows := slices.Clone(p.whole.Log[members[i]])
		for row := range rows {
			rows[row] += float32(math.Log(weight * picked))
		}
		weighted.Log[members[i]] = rows
	}
	return weighted.LPPD(members)
}

func (p *pool) add(spec mlp.Spec, network *record.Network, draws [][]float32, validation, heldOut *mlp.Data) {
	record := func(densities *ensemble.Densities, rows *mlp.Data, draws ...[]float32) {
		mean := posterior.NewMeanDensity(spec, rows)
		mean.Add(draws...)
		densities.Log = append(densities.Log, mean.RowLPPD())
	}
	quarter, _ := slices.BinarySearch(network.Trail.Steps, network.MaxEpochs/4)
	record(&p.early, validation, network.Trail.At(quarter))
	record(&p.trained, validation, network.Best)
	record(&p.pilot, validation, draws[:len(draws)/10+1]...)
	record(&p.sampled, validation, draws...)
	record(&p.whole, heldOut, draws...)

	running, before := posterior.NewMeanDensity(spec, validation), math.Inf(-1)
	for part := range slices.Chunk(draws, (len(draws)+3)/4) {
		running.Add(part...)
		if running.LPPD(nil)-before < levelled {
			break
		}
		before = running.LPPD(nil)
	}
	record(&p.stopped, heldOut, draws[:running.Count()]...)
	p.drawsUsed = append(p.drawsUsed, float64(running.Count())/float64(len(draws)))
}

func newPool(ctx context.Context, options warmchain.Options) (*pool, error) {
	p := new(pool)
	return p, suite.InScratch(func(folder string) error {
		options.Out = folder
		if _, err := warmchain.Study(ctx, options, poolSize); err != nil {
			return err
		}
		run, err := record.Open(folder)
		if err != nil {
			return err
		}
		chains, err := run.Chains()
		if err != nil {
			return err
		}
		problem, err := run.Problem()
		if err != nil {
			return err
		}
		validation, heldOut := problem.PackedScoring(), problem.Rows.Test().Pack(problem.Network)
		for _, chain := range chains {
			network, err := run.Candidate(chain.Index)
			if err != nil {
				return err
			}
			p.add(problem.Network, network, chain.Draws.Spread(chain.Draws.Len()), validation, heldOut)
		}
		return nil
	})
}

// printSelection compares ways to choose four of twelve runs, by their gain in LPPD over the greedy choice.
func printSelection(ctx context.Context, folder string) error {
	chosen, names := tuningTasks()
	rows := make([][]string, len(rules)+1)
	for _, t := range chosen {
		gains := make([]sample, len(rules))
		var drawsUsed sample
		for repeat := range *repeats {
			options := t.tuningOptions(folder, repeat)
			options.Effort /= 2
			p, err := newPool(ctx, options)
			if err != nil {
				return err
			}
			gains[0], drawsUsed = append(gains[0], rules[0].lppd(p)), append(drawsUsed, p.drawsUsed...)
			for i := 1; i < len(rules); i++ {
				gains[i] = append(gains[i], rules[i].lppd(p)-gains[0][repeat])
			}
		}
		for i := range rules {
			rows[i] = append(rows[i], gains[i].withError("%+.3f"))
		}
		rows[len(rules)] = append(rows[len(rules)], fmt.Sprintf("%.0f%%", 100*drawsUsed.mean()))
	}
	suite.PrintHeader(append([]string{"Rule"}, names...)...)
	for i, r := range rules {
		suite.PrintRow(append([]string{r.name}, rows[i]...)...)
	}
	suite.PrintRow(append([]string{"… which then used, of their draws"}, rows[len(rules)]...)...)
	return nil
}
