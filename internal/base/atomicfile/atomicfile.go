// Package atomicfile writes a file so that a reader, or a crash, finds it whole or not at all.
//
// No library does all of this: google/renameio exports nothing on Windows, and moby's atomicwriter and
// natefinch/atomic neither sync the folder nor follow the umask, which a group's shared run needs.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// TempPattern matches, as a glob, what a killed process may leave beside a file that it was writing.
const TempPattern = ".*.writing"

// Write has write fill a temporary file, syncs that, and renames it to path.
// After an error, whatever was at path is still there. No error names the temporary file.
func Write(path string, write func(io.Writer) error) error {
	temp := filepath.Join(filepath.Dir(path), "."+rand.Text()+".writing")
	file, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return Named(path, err)
	}
	if err = write(draft{file, path}); err == nil {
		err = Named(path, file.Sync())
	}
	if closeErr := file.Close(); err == nil {
		err = Named(path, closeErr)
	}
	if err == nil {
		err = Named(path, Rename(temp, path))
	}
	if err != nil {
		_ = os.Remove(temp)
	}
	return err
}

// Rename moves a file or a folder, so that the move outlasts a crash.
func Rename(from, to string) error {
	// Windows refuses to replace a file while a reader, such as status, has it open. This waits for it.
	if err := robustio.Rename(from, to); err != nil {
		return err
	}
	syncFolder(filepath.Dir(to))
	return nil
}

// draft is the temporary file, under the name that it will have.
type draft struct {
	file *os.File
	path string
}

func (d draft) Write(data []byte) (int, error) {
	n, err := d.file.Write(data)
	return n, Named(d.path, err)
}

// Chmod sets the permissions that the file will have.
func (d draft) Chmod(mode os.FileMode) error { return Named(d.path, d.file.Chmod(mode)) }

// Named is the system's reason for a failure, with the path that the user knows in place of a temporary one.
func Named(path string, err error) error {
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return &os.PathError{Op: "write", Path: path, Err: failure.Err}
	}
	if failure, ok := errors.AsType[*os.LinkError](err); ok {
		return &os.PathError{Op: "replace", Path: path, Err: failure.Err}
	}
	return err
}

// syncFolder makes the rename last. Windows and some network file systems cannot sync a folder.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
