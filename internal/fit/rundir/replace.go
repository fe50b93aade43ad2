package rundir

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/warmchain/warmchain/internal/base/atomicfile"
)

// A run that replaces another is made in a folder inside it, and under its lock. When it is whole, one rename
// of that folder makes it the run that readers see. Its entries then move up, each found in either place.
const (
	nextName  = "warmchain.next"
	wholeName = "warmchain.whole"
)

// Replacement is the folder of the unfinished run that is to replace the one at path, or "" if there is none.
func Replacement(path string) string {
	if next := filepath.Join(path, nextName); exists(filepath.Join(next, manifestName)) {
		return next
	}
	return ""
}

// DropUnsaved clears away, from a locked run, a replacement that was killed before it had a manifest. It reports whether there was one.
func (d *Dir) DropUnsaved() bool {
	return exists(d.Path(nextName)) && Replacement(d.path) == "" && removeEach(d.path, nextName) == nil
}

// Home is where the run will be when it is whole.
func (d *Dir) Home() string {
	if outer := filepath.Dir(filepath.Clean(d.path)); filepath.Base(d.path) == nextName && IsRun(outer) {
		return outer
	}
	return d.path
}

// Replaces reports whether another run is at Home until MoveHome.
func (d *Dir) Replaces() bool { return d.Home() != d.path }

// MoveHome puts a finished, locked run in place of the one that it replaces, if any.
func (d *Dir) MoveHome() error {
	if !d.Replaces() {
		return nil
	}
	home := d.Home()
	if err := rename(d.path, filepath.Join(home, wholeName)); err != nil {
		return fmt.Errorf("cannot replace the run at %s: %w", home, err)
	}
	d.path = home
	return settle(home)
}

// Tests replace these, to fail at each step.
var rename, removeAll = atomicfile.Rename, os.RemoveAll

// entry is the present place of one of the Entries of the run at path.
func entry(path, name string) string {
	if moving := filepath.Join(path, wholeName, name); exists(moving) {
		return moving
	}
	return filepath.Join(path, name)
}

// settle moves up the entries of a whole replacement, from wherever an earlier try ended. It needs the lock.
func settle(path string) (err error) {
	whole := filepath.Join(path, wholeName)
	if !exists(whole) {
		return nil
	}
	// The tasks move first, so until they have, all that is above is the old run's.
	if exists(filepath.Join(whole, tasksName)) {
		old := []string{tasksName, StudyName}
		if !exists(filepath.Join(whole, ModelName)) { // else there is a model file at every moment
			old = append(old, ModelName)
		}
		err = removeEach(path, old...)
	}
	for _, name := range []string{tasksName, StudyName, ModelName, manifestName} {
		if err == nil && exists(filepath.Join(whole, name)) {
			err = rename(filepath.Join(whole, name), filepath.Join(path, name))
		}
	}
	if err == nil {
		err = removeAll(whole)
	}
	if err != nil {
		return fmt.Errorf("the new run at %s is whole, but its files are not all in place: %w", path, err)
	}
	return nil
}

func removeEach(folder string, names ...string) error {
	for _, name := range names {
		if err := removeAll(filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return nil
}
