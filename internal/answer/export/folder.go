package export

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/warmchain/warmchain/internal/base/atomicfile"
	"github.com/warmchain/warmchain/internal/base/fault"
)

const library = "warmchain"

// zarrFile matches the files of a store, relative to its root.
var zarrFile = regexp.MustCompile(`^((posterior|sample_stats|log_likelihood|observed_data|constant_data)/(\w+/)?)?(zarr\.json|c(\.\d+)+)$`)

// litter matches the names of files that a desktop leaves in a folder that it has shown or copied:
// those of macOS's Finder and AppleDouble, Windows' Explorer and its mark on downloads, and KDE's Dolphin.
var litter = regexp.MustCompile(`(?i)^(\.DS_Store|\._.+|\.localized|Icon\r|(eh)?thumbs\.db|desktop\.ini|.+:Zone\.Identifier|\.directory)$`)

func isLitter(entry fs.DirEntry) bool { return !entry.IsDir() && litter.MatchString(entry.Name()) }

// checkReplaceable accepts nothing at all, an empty folder, and an earlier export that has no other file in it.
// Litter does not count.
func checkReplaceable(folder string) error {
	entries, err := os.ReadDir(folder)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && len(slices.DeleteFunc(entries, isLitter)) == 0:
		return nil
	case err != nil:
		return fault.Input("%s cannot be a Zarr folder (%w): choose another {out}", folder, err)
	case !isOurStore(folder):
		return fault.Input("%s holds other files and is not an export, so it is never replaced: choose another {out}", folder)
	}
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !isLitter(entry) && !zarrFile.MatchString(name) {
			return fault.Input("%s is not part of the export in %s, which is therefore not replaced: move it, or choose another {out}", name, folder)
		}
		return err
	})
}

func isOurStore(folder string) bool {
	var root struct {
		Attributes struct {
			Library string `json:"inference_library"`
		} `json:"attributes"`
	}
	contents, err := os.ReadFile(filepath.Join(folder, zarrMetadata))
	return err == nil && json.Unmarshal(contents, &root) == nil && root.Attributes.Library == library
}

// replaceFolder has fill write a new folder beside the old one, which gives way only to a whole new one.
func replaceFolder(folder string, fill func(temp string) error) (err error) {
	if err := checkReplaceable(folder); err != nil {
		return err
	}
	place, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	if linked, err := filepath.EvalSymlinks(place); err == nil {
		place = linked
	}
	temp := filepath.Join(filepath.Dir(place), "."+rand.Text()+".writing")
	if err := os.Mkdir(temp, 0o777); err != nil {
		return fault.Input("cannot create %s (%w): choose another {out}", folder, errors.Unwrap(err))
	}
	defer func() {
		_ = os.RemoveAll(temp)
		if err != nil && strings.Contains(err.Error(), temp) {
			err = atomicfile.Named(folder, err)
		}
	}()
	fresh, old := filepath.Join(temp, "new"), filepath.Join(temp, "old")
	if err := fill(fresh); err != nil {
		return err
	}
	// Writing takes time, in which someone may have put a file there.
	if err := checkReplaceable(folder); err != nil {
		return err
	}
	if _, err := os.Lstat(place); err == nil {
		if err := robustio.Rename(place, old); err != nil {
			return err
		}
	}
	if err = robustio.Rename(fresh, place); err != nil {
		_ = robustio.Rename(old, place)
	}
	return err
}
