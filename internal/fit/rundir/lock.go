package rundir

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/warmchain/warmchain/internal/base/atomicfile"
	"github.com/warmchain/warmchain/internal/base/fault"
)

// lockPatience outlasts the moment for which InUse, or a process that was just killed, holds the lock.
const lockPatience = 500 * time.Millisecond

// Lock claims the run for this process, until Unlock or the process's end. Readers and cluster
// tasks need no lock, since files appear whole. So where the file system has no locks, the run goes on without one.
func (d *Dir) Lock() error {
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	lock := flock.New(filepath.Join(d.Home(), lockName), flock.SetPermissions(0o666))
	_, err := lock.TryLockContext(ctx, lockPatience/20)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fault.Input("another warmchain process is working on %s: wait for it, or stop it first", d.Home())
	case errors.Is(err, errors.ErrUnsupported), errors.Is(err, syscall.ENOLCK):
		lock = nil
	case err != nil:
		return fmt.Errorf("cannot lock the run: %w", err)
	}
	d.lock = lock
	if err = settle(d.Home()); err != nil {
		d.Unlock()
	}
	return err
}

// Unlock gives the run up. It does nothing if the run is not locked.
func (d *Dir) Unlock() {
	if d.lock != nil {
		_ = d.lock.Close()
		d.lock = nil
	}
}

// InUse reports whether some process holds the lock.
func (d *Dir) InUse() bool {
	probe := flock.New(filepath.Join(d.Home(), lockName), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = probe.Close() }()
	free, err := probe.TryRLock()
	return err == nil && !free
}

// RemoveHalfWritten clears away what killed processes left. No task may be running.
func (d *Dir) RemoveHalfWritten() {
	for _, folder := range []string{d.path, d.Path(tasksName), d.Path(StudyName)} {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if leftover, _ := filepath.Match(atomicfile.TempPattern, entry.Name()); leftover {
				_ = os.Remove(filepath.Join(folder, entry.Name()))
			}
		}
	}
}
