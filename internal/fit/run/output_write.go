package run

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/warmchain/warmchain/internal/base/atomicfile"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/base/terminal"
)

// Write checks path, and then replaces a plain file whole or not at all, through any link and keeping
// its permissions. A device or a named pipe is written as it is.
func (s Sources) Write(path string, write func(io.Writer) error) error {
	if err := s.Check(path); err != nil {
		return err
	}
	existing, err := os.Stat(path)
	switch {
	case err != nil:
		if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
			return fault.Input("{out} %s: there is no folder %s: create it first", path, filepath.Dir(path))
		}
		return atomicfile.Write(path, write)
	case existing.IsDir():
		return fault.Input("{out} %s is a folder: name a file", path)
	case existing.Mode().IsRegular():
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
		err = atomicfile.Write(target, func(w io.Writer) error {
			if file, ok := w.(interface{ Chmod(mode os.FileMode) error }); ok {
				_ = file.Chmod(existing.Mode().Perm()) // some file systems have no permissions
			}
			return write(w)
		})
		if failure, ok := errors.AsType[*os.PathError](err); ok && failure.Path == target && target != filepath.Clean(path) {
			return fault.Errorf("{out} %s: %w", path, err)
		}
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(write(terminal.Guard(file)), file.Close())
}
