// Package rundir stores the records of a run in its folder. docs/internals/formats.md gives the layout.
package rundir

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"github.com/warmchain/warmchain/internal/base/atomicfile"
	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/base/fault"
)

// The entries at the top of a run folder. Nothing else in it is ours.
const (
	ModelName    = "model.wcm"
	StudyName    = "study-results"
	manifestName = "manifest.wc"
	tasksName    = "tasks"
	lockName     = "warmchain.lock"
)

var format = envelope.Format{Kind: "run", Version: 3}

// Record is a value that is stored as its JSON and the arrays that it names.
type Record interface {
	Arrays() envelope.Arrays
}

// Dir is a run folder.
type Dir struct {
	// WriteFile publishes one file. Tests replace it to inject failures.
	WriteFile func(path string, write func(io.Writer) error) error

	path   string
	id     string
	lock   *flock.Flock
	memory *sync.Map // from path to contents; nil on disk
}

// stamped ties a record to its run and its place, so that a file from elsewhere is noticed.
type stamped struct {
	Run    string `json:"run"`
	Name   string `json:"name"`
	Record Record `json:"record"`
}

// Open reads the manifest of the run at path. It takes no lock.
func Open(path string, manifest Record) (*Dir, error) {
	file := stamped{Record: manifest}
	manifestPath := entry(path, manifestName)
	err := format.ReadFile(manifestPath, &file, manifest.Arrays())
	switch {
	case err == nil && file.Name != manifestName:
		return nil, envelope.Damaged(manifestPath, errors.New("it is not a manifest"))
	case err == nil:
		return &Dir{WriteFile: atomicfile.Write, path: path, id: file.Run}, nil
	case fault.IsInput(err):
		return nil, err
	case !errors.Is(err, fs.ErrPermission) && !exists(path):
		return nil, fault.Input("there is no run at %s", path)
	case errors.Is(err, fs.ErrNotExist) && exists(filepath.Join(path, lockName)):
		return nil, fault.Input("the run at %s has saved nothing yet: if it was stopped, start it again", path)
	}
	return nil, fault.Input("%s is not a run folder: %w", path, err)
}

// Path is the folder as the user named it, joined with any further elements.
func (d *Dir) Path(elements ...string) string {
	if len(elements) == 0 || !d.OnDisk() {
		return filepath.Join(d.path, filepath.Join(elements...))
	}
	return filepath.Join(entry(d.path, elements[0]), filepath.Join(elements[1:]...))
}

// TasksFolder holds the files of the tasks of the run at path.
func TasksFolder(path string) string { return filepath.Join(path, tasksName) }

// TaskPath is the place of a file that belongs to the run's tasks and goes when the run is replaced.
func (d *Dir) TaskPath(name string) string { return d.Path(tasksName, name) }

// SaveManifest completes a folder from Create: only now does Open accept it.
func (d *Dir) SaveManifest(manifest Record) error {
	return d.save(d.Path(manifestName), manifestName, manifest)
}

// Save publishes a record, in place of any other of that name.
func (d *Dir) Save(name string, record Record) error {
	return d.save(d.recordPath(name), name, record)
}

func (d *Dir) save(path, name string, record Record) error {
	return d.Publish(path, func(w io.Writer) error {
		return format.Write(w, stamped{d.id, name, record}, record.Arrays())
	})
}

// Publish writes any file of the run, whole or not at all.
func (d *Dir) Publish(path string, write func(io.Writer) error) error {
	if err := d.WriteFile(path, write); err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	return nil
}

// Load fills record. The error matches fs.ErrNotExist, envelope.ErrDamaged or envelope.ErrNewer where one applies.
func (d *Dir) Load(name string, record Record) error {
	file := stamped{Record: record}
	path := d.recordPath(name)
	if err := d.readRecord(path, &file); err != nil {
		return err
	}
	if file.Run != d.id || file.Name != name {
		return envelope.Damaged(path, errors.New("it belongs to another run or task"))
	}
	return nil
}

// Discard removes a record that a later one has made useless. One that stays does no harm.
func (d *Dir) Discard(name string) {
	if d.OnDisk() {
		_ = os.Remove(d.recordPath(name))
	} else {
		d.memory.Delete(d.recordPath(name))
	}
}

func (d *Dir) recordPath(name string) string { return d.TaskPath(name + ".wc") }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
