package warmchain

import (
	"context"

	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/fit/run"
)

// Diagnosis is the report of [Diagnose]. Its JSON is that of the diagnose command, and its
// WriteText method gives that command's text.
type Diagnosis = diag.Report

// Diagnose judges the convergence and calibration of what a run has saved, finished or not.
func Diagnose(ctx context.Context, folder string, execution Execution) (*Diagnosis, error) {
	diagnosis, err := run.Diagnose(ctx, folder, execution.execution())
	return diagnosis, public(err)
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
	s, err := run.ReadStatus(ctx, folder)
	if err != nil {
		return nil, public(err)
	}
	return &Status{
		State: s.State, Partial: s.Partial, Stage: s.Stage, SecondsLeft: s.SecondsLeft, Warnings: s.Warnings,
		Stages: converted(s.Stages, func(p run.Progress) Progress { return Progress(p) }),
		Queue:  converted(s.Queue, func(q run.QueuedTasks) QueuedTasks { return QueuedTasks(q) }),
	}, nil
}
