package run

import (
	"cmp"
	"context"
	"fmt"

	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/pipeline"
	"github.com/warmchain/warmchain/internal/fit/record"
)

// Status says where a run stands, as the public type of that name documents.
type Status struct {
	State, Stage string
	Partial      bool
	Stages       []Progress
	SecondsLeft  *float64
	Queue        []QueuedTasks
	Warnings     []string
}

// QueuedTasks are those of one Slurm job that are in the same state, for the same reason.
type QueuedTasks struct {
	Job, Stage, State, Reason string
	Tasks                     int
}

// ReadStatus checks every saved result of a run, and says what is left to do.
func ReadStatus(ctx context.Context, folder string) (*Status, error) {
	status := &Status{State: "finished", SecondsLeft: new(0.0), Warnings: []string{}}
	listener := Execution{Notify: func(notice Notice) { status.Warnings = append(status.Warnings, notice.Text) }}
	run, err := listener.open(newest(folder))
	if err != nil {
		return nil, err
	}
	tasks := pipeline.New(run)
	var fractions map[string][]float64
	if status.Stages, fractions, err = progressOf(tasks); err != nil {
		return nil, err
	}
	for _, progress := range status.Stages {
		if progress.Done < progress.Tasks && !status.Partial {
			status.Partial, status.Stage = true, progress.Stage
		}
	}
	if run.Dir.Replaces() {
		listener.warn(fmt.Sprintf("this is the status of the new run: until it is whole and in place, other commands use the earlier one at %s", run.Dir.Home()))
		// Slurm's jobs may have finished it alone.
		status.Partial, status.Stage = true, cmp.Or(status.Stage, status.Stages[len(status.Stages)-1].Stage)
	}
	if !status.Partial {
		return status, nil
	}
	status.State = "stopped"
	if run.Dir.InUse() {
		status.State = "running"
	}
	live, err := run.Queue().Live(ctx)
	if err != nil {
		listener.warn(err.Error())
	}
	status.addQueue(live)
	status.SecondsLeft, err = tasks.SecondsLeft(fractions)
	return status, err
}

func (s *Status) addQueue(live []executor.Job) {
	if len(live) > 0 {
		s.State = "queued"
	}
	places := map[QueuedTasks]int{}
	for _, job := range live {
		if job.State != "PENDING" {
			s.State = "running"
		}
		group := QueuedTasks{Job: job.Array, Stage: job.Stage, State: job.State, Reason: job.Reason}
		if _, seen := places[group]; !seen {
			places[group] = len(s.Queue)
			s.Queue = append(s.Queue, group)
		}
		s.Queue[places[group]].Tasks++
	}
}

// ProgressOf says, from what is saved, how far each stage of a run has come.
func ProgressOf(run *record.Run) ([]Progress, error) {
	stages, _, err := progressOf(pipeline.New(run))
	return stages, err
}

func progressOf(tasks *pipeline.Pipeline) (stages []Progress, fractions map[string][]float64, err error) {
	fractions = map[string][]float64{}
	for _, stage := range stagesOf(tasks) {
		if fractions[stage.Name], err = tasks.Fractions(stage); err != nil {
			return nil, nil, err
		}
		stages = append(stages, newProgress(stage.Name, fractions[stage.Name]))
	}
	return stages, fractions, nil
}
