package export

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/warmchain/warmchain/internal/base/fault"
)

func TestADesktopsLitterDoesNotProtectAStore(t *testing.T) {
	fill := func(temp string) error {
		return (&zarrStore{folder: temp, nodes: object{}}).close(object{"inference_library": library})
	}
	replaced := map[string]bool{
		".DS_Store": true, "posterior/.DS_Store": true, "posterior/w/._c.0": true, "._posterior": true,
		"Thumbs.db": true, "posterior/Desktop.ini": true, ".directory": true,
		".env": false, "posterior/.DS_Store/notes.txt": false, "my.DS_Store": false, ".git/config": false,
	}
	if runtime.GOOS != "windows" {
		replaced["Icon\r"], replaced["zarr.json:Zone.Identifier"] = true, true
	}
	for name, want := range replaced {
		folder := filepath.Join(t.TempDir(), "draws.zarr")
		path := filepath.Join(folder, name)
		noError(t, replaceFolder(folder, fill))
		noError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		noError(t, os.WriteFile(path, nil, 0o666))
		err := replaceFolder(folder, fill)
		if _, lost := os.Stat(path); (err == nil) != want || (lost != nil) != want || !want && !fault.IsInput(err) {
			t.Errorf("a store with %q gives %v, and the file %v", name, err, lost)
		}
	}
	empty := t.TempDir()
	noError(t, os.WriteFile(filepath.Join(empty, ".DS_Store"), nil, 0o666))
	noError(t, replaceFolder(empty, fill))
}
