package rundir

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"sync"
)

// InMemory makes a run folder that is on no disk, and goes with its last reference. It needs no lock.
func InMemory() *Dir {
	d := &Dir{memory: new(sync.Map)}
	d.WriteFile = func(path string, write func(io.Writer) error) error {
		var contents bytes.Buffer
		if err := write(&contents); err != nil {
			return err
		}
		d.memory.Store(path, contents.Bytes())
		return nil
	}
	return d
}

// OnDisk is false for a folder from InMemory.
func (d *Dir) OnDisk() bool { return d.memory == nil }

// ReadFile returns what was published at path.
func (d *Dir) ReadFile(path string) ([]byte, error) {
	if d.OnDisk() {
		return os.ReadFile(path)
	}
	if contents, ok := d.memory.Load(path); ok {
		return contents.([]byte), nil
	}
	return nil, fs.ErrNotExist
}

func (d *Dir) readRecord(path string, file *stamped) error {
	if d.OnDisk() {
		return format.ReadFile(path, file, file.Record.Arrays())
	}
	contents, err := d.ReadFile(path)
	if err != nil {
		return err
	}
	return format.Read(path, contents, file, file.Record.Arrays())
}
