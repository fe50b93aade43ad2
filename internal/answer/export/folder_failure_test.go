package export

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFailedExportNamesItsFolder(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "draws.zarr")
	err := replaceFolder(folder, func(temp string) error { return os.WriteFile(filepath.Join(temp, "absent", "file"), nil, 0o666) })
	if err == nil || !strings.Contains(err.Error(), folder) || strings.Contains(err.Error(), ".writing") {
		t.Errorf("the error is %v", err)
	}
}
