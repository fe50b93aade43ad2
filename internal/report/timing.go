package report

import (
	"github.com/warmchain/warmchain/internal/pipeline"
)

// spending is processor seconds, over the finished networks and all saved chains.
type spending struct{ search, candidates, selection, warmup, sampling float64 }

func (s *subject) spending() (spent spending, err error) {
	for _, stage := range pipeline.New(s.run).Stages() {
		load, total, from := s.run.Trial, &spent.search, 0
		if stage.Name == pipeline.StageCandidates {
			load, total, from = s.run.Candidate, &spent.candidates, s.manifest.Settings.Recycled()
		} else if stage.Name != pipeline.StageSearch {
			continue
		}
		for task := from; task < stage.Tasks; task++ {
			done, err := stage.Done(task)
			if err != nil {
				return spent, err
			}
			if !done {
				continue
			}
			network, err := load(task)
			if err != nil {
				return spent, err
			}
			*total += network.Timing.CPUSeconds
		}
	}
	if s.selection != nil {
		spent.selection = s.selection.Timing.CPUSeconds
	}
	for _, chain := range s.chains {
		spent.warmup += chain.WarmupCPUSeconds
		spent.sampling += max(chain.Timing.CPUSeconds-chain.WarmupCPUSeconds, 0)
	}
	return spent, nil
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
