// Package record defines what a run saves, and reads it back. It does none of the work.
package record

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/fit/problem"
	"github.com/warmchain/warmchain/internal/fit/rundir"
)

const rowsName = "rows"

// Run is an open run folder.
type Run struct {
	Dir      *rundir.Dir
	Manifest *Manifest
	// OnWarning may be called from several goroutines at once.
	OnWarning func(string)

	problems []*problem.Problem // one for each variant
	winner   atomic.Pointer[int]
	warned   sync.Map
}

// Create starts a run in a new folder, which stays locked until Close. A run that it replaces stays until Dir.MoveHome.
// writeFile, if not nil, stands in for the folder's own WriteFile.
func Create(path string, replace bool, manifest *Manifest, rows *problem.Split, writeFile func(string, func(io.Writer) error) error) (*Run, error) {
	for _, earlier := range []string{path, rundir.Replacement(path)} {
		if replace && earlier != "" {
			if err := QueueOf(earlier).CheckIdle(context.Background()); err != nil {
				return nil, err
			}
		}
	}
	dir, err := rundir.Create(path, replace)
	if err != nil {
		return nil, err
	}
	if writeFile != nil {
		dir.WriteFile = writeFile
	}
	if err = dir.Save(rowsName, rows); err == nil {
		err = dir.SaveManifest(manifest)
	}
	if err != nil {
		_ = dir.Remove() // there is nothing to resume, and the disk may be full
		dir.Unlock()
		return nil, err
	}
	return newRun(dir, manifest, rows), nil
}

// InMemory starts a run that writes to no disk.
func InMemory(manifest *Manifest, rows *problem.Split) *Run {
	return newRun(rundir.InMemory(), manifest, rows)
}

// Open opens a run, finished or not, without locking it.
func Open(path string) (*Run, error) {
	run, err := OpenWithoutRows(path)
	if err != nil {
		return nil, err
	}
	if err := run.Dir.Load(rowsName, run.problems[0].Rows); err != nil {
		return nil, fmt.Errorf("the run's rows cannot be read, so it must be fitted again: %w", err)
	}
	return run, nil
}

// OpenWithoutRows opens a run whose Problem will not be asked for, in memory that does not grow with its table.
func OpenWithoutRows(path string) (*Run, error) {
	manifest := new(Manifest)
	dir, err := rundir.Open(path, manifest)
	if err != nil {
		return nil, err
	}
	return newRun(dir, manifest, new(problem.Split)), nil
}

func newRun(dir *rundir.Dir, manifest *Manifest, rows *problem.Split) *Run {
	design := plan.Design{Network: manifest.Settings.Network, Inputs: manifest.Inputs, Target: manifest.Target}
	first := problem.New(design, rows, manifest.Baseline, manifest.Settings)
	run := &Run{Dir: dir, Manifest: manifest, OnWarning: func(string) {}, problems: []*problem.Problem{first}}
	for i := 1; i < len(manifest.Settings.Variants); i++ {
		design.Network = manifest.Settings.Variants[i].Network
		variant := problem.New(design, rows, manifest.Baseline, manifest.Settings)
		// Variants with one likelihood share their packed rows.
		if at := slices.IndexFunc(run.problems, func(p *problem.Problem) bool { return p.Network.Likelihood == design.Network.Likelihood }); at >= 0 {
			alike := run.problems[at]
			variant.PackedTraining, variant.PackedScoring, variant.PackedSampled = alike.PackedTraining, alike.PackedScoring, alike.PackedSampled
			variant.PackedBeforeTest = alike.PackedBeforeTest
		}
		run.problems = append(run.problems, variant)
	}
	return run
}

// Close releases the folder's lock, if this run holds it.
func (r *Run) Close() { r.Dir.Unlock() }

// Warn gives each warning once, however many tasks meet its cause.
func (r *Run) Warn(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if _, repeated := r.warned.LoadOrStore(text, true); !repeated {
		r.OnWarning(text)
	}
}
