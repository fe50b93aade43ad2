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
// After an error, whatever was at path is still there.
func Write(path string, write func(io.Writer) error) error {
	folder := filepath.Dir(path)
	temp := filepath.Join(folder, "."+rand.Text()+".writing")
	file, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return named(path, err)
	}
	if err = write(file); err == nil {
		err = named(path, file.Sync())
	}
	if closeErr := file.Close(); err == nil {
		err = named(path, closeErr)
	}
	if err == nil {
		// Windows refuses to replace a file while a reader, such as status, has it open. This waits for it.
		err = robustio.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp)
		return err
	}
	syncFolder(folder)
	return nil
}

// named puts the path that the user knows in place of the temporary one.
func named(path string, err error) error {
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		failure.Path = path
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
