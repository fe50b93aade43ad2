package rundir

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/warmchain/warmchain/internal/base/atomicfile"
	"github.com/warmchain/warmchain/internal/base/fault"
)

// CheckFree reports why a new run may not go to path. It changes nothing.
func CheckFree(path string, replace bool) error {
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fault.Input("%s cannot be a run folder (%w): choose another {out}", path, err)
	}
	hasManifest := exists(filepath.Join(path, manifestName))
	switch {
	case len(entries) == 0:
		return nil
	case !IsRun(path):
		return fault.Input("%s holds other files and is not a run, so it is never replaced: choose another {out}", path)
	case !replace && (hasManifest || exists(filepath.Join(path, ModelName))):
		return fault.Input("%s already holds a run: continue it with resume, replace it with {force}, or choose another {out}", path)
	}
	return nil
}

// Create makes an empty, locked run folder. With replace it first clears a run that is there,
// and keeps any file that a user added to it.
func Create(path string, replace bool) (*Dir, error) {
	if err := CheckFree(path, replace); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, fault.Input("cannot create the run folder: %w", err)
	}
	dir := &Dir{WriteFile: atomicfile.Write, path: path, id: rand.Text()}
	if err := dir.Lock(); err != nil {
		return nil, err
	}
	// Another process may have finished a run here before the lock was ours.
	err := CheckFree(path, replace)
	if err == nil {
		err = dir.clear()
	}
	if err != nil {
		dir.Unlock()
		return nil, err
	}
	return dir, nil
}

// clear removes the model and the manifest first, so that a crash leaves no half of the old run to use.
func (d *Dir) clear() error {
	for _, name := range []string{ModelName, manifestName, StudyName, tasksName} {
		if err := os.RemoveAll(d.Path(name)); err != nil {
			return err
		}
	}
	return os.Mkdir(d.Path(tasksName), 0o777)
}

// IsRun reports whether a folder holds a run, however little of it is saved.
func IsRun(path string) bool {
	return exists(filepath.Join(path, lockName)) || exists(filepath.Join(path, manifestName)) && exists(filepath.Join(path, tasksName))
}

// Entries are the names at the top of a run folder that belong to the run.
func Entries() []string { return []string{ModelName, StudyName, manifestName, tasksName, lockName} }
