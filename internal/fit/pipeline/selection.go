package pipeline

import (
	"github.com/warmchain/warmchain/internal/fit/ensemble"
	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// Rule fills in the candidate that each chain starts from.
type Rule func(*ensemble.Selection) error

// greedily is the selection of Algorithm 2. A cold start has no candidate to choose.
func (p *Pipeline) greedily(selection *ensemble.Selection) error {
	if p.Manifest.Settings.ColdStart {
		return nil
	}
	densities, err := p.CandidateDensities()
	if err != nil {
		return err
	}
	for _, pick := range densities.Greedy(p.Manifest.Settings.Counts.Chains) {
		selection.Candidates = append(selection.Candidates, pick.Index)
		selection.ProxyLPPD = append(selection.ProxyLPPD, pick.LPPD)
	}
	return nil
}

func (p *Pipeline) selectionDone(int) (bool, error) {
	selection, err := p.Selection()
	return selection != nil, err
}

func (p *Pipeline) runSelection(choose Rule, threads executor.Threads) error {
	winner, err := p.Winner()
	if err != nil {
		return err
	}
	selection := &ensemble.Selection{Variant: winner, Candidates: []int{}, Length: p.Manifest.Settings.Variant(winner).Length}
	watch := p.startStopwatch(&selection.Timing)
	defer watch.stop()
	if err := choose(selection); err != nil {
		return err
	}
	if err := p.reviseLength(selection, threads()); err != nil {
		return err
	}
	watch.lap()
	if err := p.Dir.Save(record.SelectionName, selection); err != nil {
		return err
	}
	p.OnAdvance(Advance{Stage: StageSelection, Fraction: 1})
	return nil
}

// reviseLength fits the chains to the time that is left, or to the signal that their starts have found.
func (p *Pipeline) reviseLength(selection *ensemble.Selection, threads int) error {
	if p.Budget == nil && p.Manifest.Settings.MostStretch == 0 {
		return nil
	}
	problem, err := p.Problem()
	if err != nil {
		return err
	}
	if p.Budget != nil {
		selection.Length = p.planSampling(problem, threads)
		return nil
	}
	best, err := p.Candidate(selection.Candidates[0])
	if err != nil {
		return err
	}
	selection.Length = selection.Length.ForSignal(mlp.Information(problem.Network, best.Best, problem.Rows.Training()), p.Manifest.Settings.MostStretch)
	return nil
}
