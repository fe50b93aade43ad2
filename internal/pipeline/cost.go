package pipeline

import "slices"

// Seconds is a time for each stage. Total also has reading and selection in it.
type Seconds struct {
	Search     float64 `json:"search"`
	Candidates float64 `json:"candidates"`
	Sampling   float64 `json:"sampling"`
	Model      float64 `json:"model"`
	Total      float64 `json:"total"`
}

// Cost is what a run has spent, discarded candidates included.
type Cost struct {
	Wall      Seconds `json:"seconds"`
	Gradients int     `json:"gradients"`
}

func (r *Run) cost(chains []*Chain, model Span) (Cost, error) {
	settings := r.Manifest.Settings
	search, err := spansOf(r.Trial, 0, settings.Counts.Trials)
	if err != nil {
		return Cost{}, err
	}
	candidates, err := spansOf(r.Candidate, settings.Recycled(), settings.Counts.Candidates)
	if err != nil {
		return Cost{}, err
	}
	var selection Selection
	if err := r.need(selectionName, &selection); err != nil {
		return Cost{}, err
	}
	var cost Cost
	var sampling []Span
	for _, chain := range chains {
		sampling = append(sampling, chain.Timing.Spans...)
		cost.Gradients += chain.Gradients
	}
	all := slices.Concat([]Span{r.Manifest.Prepared, model}, search, candidates, selection.Timing.Spans, sampling)
	cost.Wall = Seconds{covered(search), covered(candidates), covered(sampling), model.End - model.Start, covered(all)}
	return cost, nil
}

func spansOf(load func(int) (*Network, error), from, to int) ([]Span, error) {
	var spans []Span
	for task := from; task < to; task++ {
		network, err := load(task)
		if err != nil {
			return nil, err
		}
		spans = append(spans, network.Timing.Spans...)
	}
	return spans, nil
}
