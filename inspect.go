package warmchain

import (
	"context"
	"fmt"

	"github.com/warmchain/warmchain/internal/diag"
	"github.com/warmchain/warmchain/internal/executor"
)

// Diagnosis is the report of [Diagnose]. Its JSON is that of the diagnose command, and its
// WriteText method gives that command's text.
type Diagnosis = diag.Report

// Diagnose judges the convergence and calibration of what a run has saved, finished or not.
func Diagnose(ctx context.Context, folder string, execution Execution) (*Diagnosis, error) {
	if err := execution.validate(); err != nil {
		return nil, err
	}
	run, err := execution.open(folder)
	if err != nil {
		return nil, err
	}
	posterior, err := run.Posterior(ctx, execution.threads())
	if err != nil {
		return nil, fmt.Errorf("diagnosing %s: %w", folder, err)
	}
	return &posterior.Diagnosis, nil
}

// Status says where a run stands.
type Status struct {
	// State is "finished", "running", "queued" or "stopped".
	State   string `json:"state"`
	Partial bool   `json:"partial"`
	// Stage is the first with work left, and empty once the run is finished.
	Stage  string     `json:"stage"`
	Stages []Progress `json:"stages"`
	// SecondsLeft is nil while there is too little to judge the pace by.
	SecondsLeft *float64 `json:"seconds_left"`
	// Queue has the tasks that wait or run in Slurm.
	Queue []QueuedTasks `json:"queue"`
	// Warnings name damaged files, and a queue that cannot be read.
	Warnings []string `json:"warnings"`
}

// QueuedTasks are those of one Slurm job that are in the same state, for the same reason.
type QueuedTasks struct {
	Job   string `json:"job"`
	Stage string `json:"stage"`
	// State and Reason are Slurm's own words, such as "PENDING" and "Dependency".
	State  string `json:"state"`
	Reason string `json:"reason"`
	Tasks  int    `json:"tasks"`
}

// ReadStatus checks every saved result of a run, and says what is left to do.
func ReadStatus(ctx context.Context, folder string) (*Status, error) {
	status := &Status{State: "finished", SecondsLeft: new(0.0), Queue: []QueuedTasks{}, Warnings: []string{}}
	listener := Execution{Notify: func(notice Notice) { status.Warnings = append(status.Warnings, notice.Text) }}
	run, err := listener.open(folder)
	if err != nil {
		return nil, err
	}
	fractions := map[string][]float64{}
	for _, stage := range stagesOf(run) {
		if fractions[stage.Name], err = run.Fractions(stage); err != nil {
			return nil, err
		}
		progress := newProgress(stage.Name, fractions[stage.Name])
		status.Stages = append(status.Stages, progress)
		if progress.Done < progress.Tasks && !status.Partial {
			status.Partial, status.Stage = true, stage.Name
		}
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
	status.SecondsLeft, err = run.SecondsLeft(fractions)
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
