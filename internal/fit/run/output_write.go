package run

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/warmchain/warmchain/internal/base/atomicfile"
	"github.com/warmchain/warmchain/internal/base/fault"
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
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
		return atomicfile.Write(path, func(w io.Writer) error {
			if file, ok := w.(*os.File); ok {
				_ = file.Chmod(existing.Mode().Perm()) // some file systems have no permissions
			}
			return write(w)
		})
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
