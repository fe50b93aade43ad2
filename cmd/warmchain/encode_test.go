package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestEncodeGivesTheSameFeaturesFromARunAndFromItsGraph(t *testing.T) {
	flags := slices.Concat(smallStart, shortestFrom, []string{"--ignore", "day,farm"})
	run, graph := fitWith(t, siteTable(t, siteRows(0, 60, "hill", "port")), flags...), filepath.Join(t.TempDir(), "model.onnx")
	succeed(t, "export", run.folder, "--format", "onnx", "--out", graph)
	rows := textFile(t, "new.csv", "x;site\n0,5;Port\n-1;lake\n")
	const want = "feature_site=hill,feature_site=port,feature_x,flags\n0,1,0.5,\n-0.003926992416381836,0,-1,unseen:site\n"
	for _, path := range []string{run.folder, run.modelFile(), graph} {
		if got := succeed(t, "encode", path, rows).stdout; got != want {
			t.Errorf("from %s:\n%s\nwant:\n%s", path, got, want)
		}
	}
	refuse(t, []string{"encode", graph, textFile(t, "bad.csv", "x,site\n1,hill\nlarge,hill\n")}, "line 3", `"large" is not a number`)
	whole, err := os.ReadFile(graph)
	check(t, err)
	for _, length := range []int{0, len(whole) / 2, len(whole) - 1} {
		refuse(t, []string{"encode", textFile(t, "cut.onnx", string(whole[:length])), rows}, "export it again")
	}
}
