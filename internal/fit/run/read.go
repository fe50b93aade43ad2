package run

import (
	"context"
	"fmt"
	"os"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/fit/posterior"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/model"
)

// Read opens a run or a study in order to make something of it, and says on how many threads.
func (e Execution) Read(folder string) (run *record.Run, threads int, err error) {
	if err := CheckThreads(e.Threads); err != nil {
		return nil, 0, err
	}
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return nil, 0, fault.Input("%s is a file, but this needs the chains and rows of a run: name the folder that fit wrote", folder)
	}
	e.warnIfOld(folder)
	run, err = e.open(folder)
	return run, e.threads(), err
}

// LoadModel loads a model file or the model of a run, and warns if it is partial.
func (e Execution) LoadModel(ctx context.Context, path string) (*model.Model, error) {
	if err := CheckThreads(e.Threads); err != nil {
		return nil, err
	}
	e.warnIfOld(path)
	loaded, err := posterior.LoadModel(ctx, path, e.threads())
	if err == nil && loaded.Info.Partial {
		e.warn(fmt.Sprintf("%s is partial: its run had not finished, so the model is the %d draws that there were", path, len(loaded.Draws)))
	}
	return loaded, err
}

// Diagnose judges what a run has saved, finished or not.
func Diagnose(ctx context.Context, folder string, execution Execution) (*diag.Report, error) {
	run, threads, err := execution.Read(folder)
	if err != nil {
		return nil, err
	}
	pooled, err := posterior.Of(ctx, run, threads)
	if err != nil {
		return nil, fmt.Errorf("diagnosing %s: %w", folder, err)
	}
	return &pooled.Diagnosis, nil
}
