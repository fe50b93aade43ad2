package pipeline

import (
	"slices"

	"github.com/warmchain/warmchain/internal/fit/record"
)

func (p *Pipeline) cost(chains []*record.Chain, model record.Span) (record.Cost, error) {
	settings := p.Manifest.Settings
	search, err := spansOf(p.Trial, 0, settings.Counts.Trials)
	if err != nil {
		return record.Cost{}, err
	}
	candidates, err := spansOf(p.Candidate, settings.Recycled(), settings.Counts.Candidates)
	if err != nil {
		return record.Cost{}, err
	}
	var selection record.Selection
	if err := p.Need(record.SelectionName, &selection); err != nil {
		return record.Cost{}, err
	}
	var cost record.Cost
	var sampling []record.Span
	for _, chain := range chains {
		sampling = append(sampling, chain.Timing.Spans...)
		cost.Gradients += chain.Gradients
	}
	all := slices.Concat([]record.Span{p.Manifest.Prepared, model}, search, candidates, selection.Timing.Spans, sampling)
	cost.Wall = record.Seconds{
		Search: record.Covered(search), Candidates: record.Covered(candidates), Sampling: record.Covered(sampling),
		Model: model.End - model.Start, Total: record.Covered(all),
	}
	return cost, nil
}

func spansOf(load func(int) (*record.Network, error), from, to int) ([]record.Span, error) {
	var spans []record.Span
	for task := from; task < to; task++ {
		network, err := load(task)
		if err != nil {
			return nil, err
		}
		spans = append(spans, network.Timing.Spans...)
	}
	return spans, nil
}
