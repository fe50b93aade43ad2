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
	switch {
	case len(entries) == 0:
		return nil
	case !IsRun(path):
		return fault.Input("%s holds other files and is not a run, so it is never replaced: choose another {out}", path)
	case !replace && holdsWork(path):
		return fault.Input("%s already holds a run: continue it with resume, replace it with {force}, or choose another {out}", path)
	}
	return nil
}

func holdsWork(path string) bool {
	return exists(entry(path, manifestName)) || exists(entry(path, ModelName)) || Replacement(path) != ""
}

// Create makes an empty, locked run folder. With replace, a run that is at path stays whole until
// MoveHome, and any file that a user added to it stays for good.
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

// clear makes room for the new run: inside the old one, if there is one.
func (d *Dir) clear() error {
	if holdsWork(d.path) {
		d.path = d.Path(nextName)
	}
	if err := d.Remove(); err != nil {
		return err
	}
	return os.MkdirAll(d.Path(tasksName), 0o777)
}

// Remove deletes what a locked run has saved: the manifest first, so that a crash leaves no half of a run to use.
func (d *Dir) Remove() error {
	err := removeEach(d.path, manifestName, ModelName, StudyName, tasksName)
	if err == nil {
		err = removeEach(d.Home(), nextName)
	}
	return err
}

// IsRun reports whether a folder holds a run, however little of it is saved.
func IsRun(path string) bool {
	return exists(filepath.Join(path, lockName)) || exists(filepath.Join(path, manifestName)) && exists(filepath.Join(path, tasksName))
}

// Entries are the names at the top of a run folder that belong to the run.
func Entries() []string {
	return []string{ModelName, StudyName, manifestName, tasksName, lockName, nextName, wholeName}
}
