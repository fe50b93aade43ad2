package study

import (
	"context"
	"math"
	"slices"
	"sort"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/fit/ensemble"
)

// The design of Section 5.
const trialCount = 100

var (
	chainCounts = []int{1, 2, 4}
	multipliers = []int{1, 4, 8, 16, 32}
)

const anytimePoints = 32

// experiment holds what the trials draw on.
type experiment struct {
	traces     []*trace
	validation ensemble.Densities
	// final scores all the test rows, and running those that checkpoints keep.
	final, running scoring
	// orders has one shuffle of the runs for each trial. Every cell takes its candidates from the
	// front of the same shuffles, so that cells differ by their method and not by their luck.
	orders [][]int
}

func shuffles(seed uint64, runs int) [][]int {
	orders := make([][]int, trialCount)
	for trial := range orders {
		orders[trial] = random.New(seed, "study trial", trial).Perm(runs)
	}
	return orders
}

// cells runs the trials of every M and c that the runs are enough for.
func (e *experiment) cells(ctx context.Context, threads int) ([]Cell, []CellTrials, error) {
	var all []CellTrials
	for _, chains := range chainCounts {
		for _, multiplier := range multipliers {
			if chains*multiplier <= len(e.traces) {
				all = append(all, CellTrials{Chains: chains, Multiplier: multiplier})
			}
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(threads)
	for i := range all {
		group.Go(func() error { return e.fill(ctx, &all[i]) })
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	return tabulate(all), all, nil
}

func (e *experiment) fill(ctx context.Context, cell *CellTrials) error {
	final := pool{scoring: e.final}
	var teams [][]member
	for _, order := range e.orders {
		if err := ctx.Err(); err != nil {
			return err
		}
		candidates := order[:cell.Chains*cell.Multiplier]
		chosen := choose(e.validation, candidates, cell.Chains)
		var parts []part
		for _, run := range chosen {
			parts = append(parts, part{e.traces[run].final, e.traces[run].Draws})
		}
		cell.Selected, cell.LPPD = append(cell.Selected, chosen), append(cell.LPPD, final.lppd(parts))
		teams = append(teams, e.schedule(candidates, chosen))
	}
	cell.Anytime = e.anytime(teams)
	return nil
}

// choose is the greedy search of Section 4.2, and is given the validation rows alone.
// With no more candidates than chains it is the baseline. The runs come back in ascending order.
func choose(validation ensemble.Densities, candidates []int, chains int) []int {
	if len(candidates) == chains {
		return slices.Sorted(slices.Values(candidates))
	}
	offered := ensemble.Densities{Weight: validation.Weight}
	for _, run := range candidates {
		offered.Log = append(offered.Log, validation.Log[run])
	}
	var chosen []int
	for _, pick := range offered.Greedy(chains) {
		chosen = append(chosen, candidates[pick.Index])
	}
	slices.Sort(chosen)
	return chosen
}

// member is a chosen run, with the time at which its chain starts on a trial's clock.
type member struct {
	*trace
	start float64
}

func (m member) timeOf(checkpoint int) float64 { return m.start + m.Checkpoints[checkpoint].Seconds }

// schedule gives each chain a core. Every candidate is trained, in turn, on the first core to fall
// free, and selection waits for the last. The baseline selects nothing, so no chain of it waits.
func (e *experiment) schedule(candidates, chosen []int) []member {
	cores := make([]float64, len(chosen))
	for _, run := range candidates {
		cores[floats.MinIdx(cores)] += e.traces[run].Seconds.WarmStart
	}
	var team []member
	for _, run := range chosen {
		m := member{e.traces[run], floats.Max(cores)}
		if len(candidates) == len(chosen) {
			m.start = m.Seconds.WarmStart
		}
		team = append(team, m)
	}
	return team
}

// partsAt has each chain's draws up to its last checkpoint at that time.
func partsAt(team []member, seconds float64) []part {
	var parts []part
	for _, m := range team {
		if reached := sort.Search(len(m.Checkpoints), func(i int) bool { return m.timeOf(i) > seconds }); reached > 0 {
			parts = append(parts, part{m.rowsAt(reached - 1), m.Checkpoints[reached-1].Draws})
		}
	}
	return parts
}

// anytime runs from the time at which every trial has a draw to that at which every trial has ended.
func (e *experiment) anytime(teams [][]member) []Moment {
	first, last := 0.0, 0.0
	for _, team := range teams {
		firstDraw := math.Inf(1)
		for _, m := range team {
			firstDraw, last = min(firstDraw, m.timeOf(0)), max(last, m.timeOf(len(m.Checkpoints)-1))
		}
		first = max(first, firstDraw)
	}
	running, lppds := pool{scoring: e.running}, make([]float64, len(teams))
	var moments []Moment
	for _, seconds := range timesBetween(first, last) {
		for trial, team := range teams {
			lppds[trial] = running.lppd(partsAt(team, seconds))
		}
		mean, sd := stat.MeanStdDev(lppds, nil)
		moments = append(moments, Moment{seconds, mean, sd})
	}
	return moments
}

// timesBetween is closest at the start, where a curve is steepest.
func timesBetween(first, last float64) []float64 {
	times := make([]float64, anytimePoints)
	for i := range times {
		times[i] = first + (last-first)*math.Pow(float64(i)/(anytimePoints-1), 2.5)
	}
	times[anytimePoints-1] = last
	return slices.Compact(times)
}

// tabulate expects each M's baseline before its other cells.
func tabulate(all []CellTrials) []Cell {
	var table []Cell
	var baseline []float64
	for _, trials := range all {
		if trials.Multiplier == 1 {
			baseline = trials.LPPD
		}
		cell := Cell{Chains: trials.Chains, Multiplier: trials.Multiplier}
		cell.LPPDMean, cell.LPPDSD = stat.MeanStdDev(trials.LPPD, nil)
		cell.GainMean, cell.GainSD = stat.MeanStdDev(floats.SubTo(make([]float64, len(baseline)), trials.LPPD, baseline), nil)
		table = append(table, cell)
	}
	return table
}
