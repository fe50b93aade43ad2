package report

import (
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/train"
)

// spending is processor seconds, over all the work that is saved.
type spending struct{ search, candidates, selection, warmup, sampling float64 }

func (s *subject) spending() (spent spending, err error) {
	counts := s.manifest.Settings.Counts
	if spent.search, err = s.trainingSeconds(record.TrialKind, counts.Trials); err != nil {
		return spent, err
	}
	// A recycled trial has no record as a candidate, and so counts once.
	if spent.candidates, err = s.trainingSeconds(record.CandidateKind, counts.Candidates); err != nil {
		return spent, err
	}
	if s.selection != nil {
		spent.selection = s.selection.Timing.CPUSeconds
	}
	chains, err := s.run.Chains()
	for _, chain := range chains {
		warmup := chain.Timing.CPUSeconds
		if chain.WarmedUp {
			warmup = chain.WarmupCPUSeconds
		}
		spent.warmup, spent.sampling = spent.warmup+warmup, spent.sampling+max(chain.Timing.CPUSeconds-warmup, 0)
	}
	return spent, err
}

func (s *subject) trainingSeconds(kind string, tasks int) (seconds float64, err error) {
	for task := range tasks {
		network, err := record.Find[train.Network](s.run, record.TaskName(kind, task))
		if network == nil && err == nil {
			network, err = record.Find[train.Network](s.run, record.CheckpointName(record.TaskName(kind, task)))
		}
		if err != nil {
			return 0, err
		}
		if network != nil {
			seconds += network.Timing.CPUSeconds
		}
	}
	return seconds, nil
}

func (s *subject) timing() (section, error) {
	spent, err := s.spending()
	total := spent.search + spent.candidates + spent.selection + spent.warmup + spent.sampling
	if err != nil || total == 0 {
		return section{}, err
	}
	stages := table{
		Head: []string{"Stage", "Processor time", "Share"}, Class: "bars",
		Reading: "The longest bar is where more cores, or less work, would save most. Processor time is summed over the tasks, discarded networks included.",
	}
	add := func(name string, seconds float64) {
		if seconds > 0 {
			stages.Rows = append(stages.Rows, []cell{{Text: name}, {Text: duration(seconds)}, {Text: percent(seconds / total), Bar: max(seconds/total, 1e-3)}})
		}
	}
	add("Search", spent.search)
	add("Candidates", spent.candidates)
	add("Selection", spent.selection)
	add("Warm-up", spent.warmup)
	add("Sampling", spent.sampling)
	built := section{ID: "time", Title: "Time", Lead: duration(total) + " of processor time.", Tables: []table{stages}}
	if s.summary != nil {
		cost := s.summary.Cost
		built.Lead = duration(cost.Wall.Total) + " on the clock from reading to scores, " + duration(total) +
			" of processor time in the stages below, and " + count(cost.Gradients, "gradient") + " in the chains."
	}
	return built, nil
}
