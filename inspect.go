package warmchain

import (
	"context"
	"fmt"

	"github.com/warmchain/warmchain/internal/diag"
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
	// State is "finished", "running" or "stopped".
	State   string `json:"state"`
	Partial bool   `json:"partial"`
	// Stage is the first with work left, and empty once the run is finished.
	Stage  string     `json:"stage"`
	Stages []Progress `json:"stages"`
	// SecondsLeft is nil while there is too little to judge the pace by.
	SecondsLeft *float64 `json:"seconds_left"`
	// Warnings name damaged files.
	Warnings []string `json:"warnings"`
}

// ReadStatus checks every saved result of a run, and says what is left to do.
func ReadStatus(_ context.Context, folder string) (*Status, error) {
	status := &Status{State: "finished", SecondsLeft: new(0.0), Warnings: []string{}}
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
	status.SecondsLeft, err = run.SecondsLeft(fractions)
	return status, err
}
