package pipeline

import (
	"slices"

	"github.com/warmchain/warmchain/internal/fit/chainlog"
	"github.com/warmchain/warmchain/internal/fit/ensemble"
	"github.com/warmchain/warmchain/internal/fit/timing"
	"github.com/warmchain/warmchain/internal/fit/train"

	"github.com/warmchain/warmchain/internal/fit/record"
)

func (p *Pipeline) cost(chains []*chainlog.Chain, model timing.Span) (timing.Cost, error) {
	settings := p.Manifest.Settings
	search, err := spansOf(p.Trial, 0, settings.Counts.Trials)
	if err != nil {
		return timing.Cost{}, err
	}
	candidates, err := spansOf(p.Candidate, settings.Recycled(), settings.Counts.Candidates)
	if err != nil {
		return timing.Cost{}, err
	}
	var selection ensemble.Selection
	if err := p.Need(record.SelectionName, &selection); err != nil {
		return timing.Cost{}, err
	}
	var cost timing.Cost
	var sampling []timing.Span
	for _, chain := range chains {
		sampling = append(sampling, chain.Timing.Spans...)
		cost.Gradients += chain.Gradients
	}
	all := slices.Concat([]timing.Span{p.Manifest.Prepared, model}, search, candidates, selection.Timing.Spans, sampling)
	cost.Wall = timing.Seconds{
		Search: timing.Covered(search), Candidates: timing.Covered(candidates), Sampling: timing.Covered(sampling),
		Model: model.End - model.Start, Total: timing.Covered(all),
	}
	return cost, nil
}

func spansOf(load func(int) (*train.Network, error), from, to int) ([]timing.Span, error) {
	var spans []timing.Span
	for task := from; task < to; task++ {
		network, err := load(task)
		if err != nil {
			return nil, err
		}
		spans = append(spans, network.Timing.Spans...)
	}
	return spans, nil
}
