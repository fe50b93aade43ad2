package run

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/rundir"
)

// Sources are what a result is made from. Every path that a user names for output is checked against them.
type Sources struct {
	// Paths are tables, model files and runs. A run stands for the tables that it was fitted to as well.
	Paths []string
	// Stream is a table that is already open, or nil.
	Stream io.Reader
}

// Check refuses a path that is any run or a part of one, or one of the sources under whatever name or link.
// It changes nothing.
func (s Sources) Check(path string) error {
	if rundir.IsRun(path) {
		return fault.Input("{out} %s already holds a run: name another place", path)
	}
	return s.checkOverlap(path)
}

// CheckNewRun is Check for the folder of a run, which with replace may hold an earlier one.
func (s Sources) CheckNewRun(path string, replace bool) error {
	if err := cmp.Or(s.checkOverlap(path), rundir.CheckFree(path, replace)); err != nil {
		return err
	}
	for _, source := range s.Paths {
		if owner := runOwning(source); owner != "" && same(owner, path) {
			return fault.Input("{out} %s would replace what it is made from, %s: copy that elsewhere first", path, source)
		}
	}
	return nil
}

func (s Sources) checkOverlap(path string) error {
	if s.include(path) {
		return fault.Input("{out} %s would replace what it is made from: name another file", path)
	}
	if owner := runOwning(path); owner != "" {
		return fault.Input("{out} %s is among the files that the run at %s keeps for itself: name another place", path, owner)
	}
	return nil
}

// include reports whether path is one of the sources' files.
func (s Sources) include(path string) (found bool) {
	target, err := os.Stat(path)
	if err != nil || !target.Mode().IsRegular() {
		return false // a device or a pipe loses nothing by being written to
	}
	isTarget := func(info fs.FileInfo, err error) bool { return err == nil && os.SameFile(info, target) }
	if file, ok := s.Stream.(*os.File); ok && isTarget(file.Stat()) {
		return true
	}
	for _, source := range s.Paths {
		for _, root := range partsOf(source) {
			// What cannot be listed cannot be shown to be a source.
			_ = filepath.WalkDir(resolved(root), func(name string, _ fs.DirEntry, _ error) error {
				found = found || isTarget(os.Stat(name))
				return nil
			})
		}
	}
	return found
}

// partsOf lists the files and folders behind a source: those of its run and that run's tables, or else itself.
func partsOf(source string) []string {
	folder := source
	if !rundir.IsRun(folder) {
		if folder = runOwning(source); folder == "" {
			return []string{source}
		}
	}
	var parts []string
	for _, name := range rundir.Entries() {
		parts = append(parts, filepath.Join(folder, name))
	}
	run, err := record.OpenWithoutRows(folder)
	if err != nil {
		return parts // whoever reads the run says what is wrong with it
	}
	parts = append(parts, run.Manifest.Tables...)
	// A run that was moved with its table, or that recorded no Tables, has the name as it was typed.
	for _, from := range []string{"", filepath.Dir(resolved(folder))} {
		if typed := filepath.Join(from, run.Manifest.Source); isFile(typed) {
			parts = append(parts, typed)
		}
	}
	return parts
}

// runOwning is the run that has, or could come to have, a file of its own at path. It is "" if there is none.
func runOwning(path string) string {
	// After a link, ".." means one thing to the system and another to filepath.Join, and writers use both.
	for _, place := range []string{resolved(path), resolved(filepath.Clean(path))} {
		for ; filepath.Dir(place) != place; place = filepath.Dir(place) {
			named := func(entry string) bool { return strings.EqualFold(entry, filepath.Base(place)) }
			if slices.ContainsFunc(rundir.Entries(), named) && rundir.IsRun(filepath.Dir(place)) {
				return filepath.Dir(place)
			}
		}
	}
	return ""
}

// resolved is the absolute path with every link followed, as far as the path exists.
func resolved(path string) string {
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		path = here + string(filepath.Separator) + path
	}
	if followed, err := filepath.EvalSymlinks(path); err == nil {
		return followed
	}
	folder, name := filepath.Split(strings.TrimRightFunc(path, func(r rune) bool { return r < utf8.RuneSelf && os.IsPathSeparator(byte(r)) }))
	if folder == "" || name == "" {
		return path
	}
	return filepath.Join(resolved(folder), name)
}

func same(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
