package refit

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// open makes a table whose target names its row. Rows from 200 on have a level of their own.
func open(t *testing.T, rows int) *table.Reader {
	var text strings.Builder
	text.WriteString("town,x,y\nash,1,\n") // a row without a target shifts the others
	for row := range rows {
		fmt.Fprintf(&text, "%s,%d,%d.5\n", []string{"ash", "birch", "cedar"}[max(row%2, row/200*2)], row*7%31, row)
	}
	path := filepath.Join(t.TempDir(), "rows.csv")
	if err := os.WriteFile(path, []byte(text.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	reader := must(table.Open(path, table.Options{}))
	t.Cleanup(func() { _ = reader.Close() })
	return reader
}

func TestAGrownTableKeepsSeenRowsOutOfTheTestAndFeaturesInPlace(t *testing.T) {
	split := dataset.Split{TestSize: 0.2, ValidationSize: 0.2, Seed: 1}
	earlier := must(must(dataset.Read(t.Context(), open(t, 200), nil, dataset.Options{Target: "y"})).Split(split))
	history := History{Key: func(_ []float64, y float64) uint64 { return uint64(y) }}
	used := map[float64]Use{}
	must(0, must(dataset.Read(t.Context(), open(t, 200), nil, dataset.Options{Target: "y"})).EachRow(earlier.Schema, func(row int32, _ []float64, y float64) {
		for use, part := range []*dataset.Part{earlier.Train, earlier.Validation, earlier.Test} {
			if slices.Contains(part.Lines, row+2) {
				used[y] = Use(use)
				history.Add(uint64(y), Use(use))
			}
		}
	}))

	grown := must(Read(t.Context(), earlier.Schema, open(t, 300), nil, dataset.Options{}, Growth{}))
	if got, want := must(grown.Recall(history)), (Tally{Seen: 160, Tested: 40, New: 100}); got != want {
		t.Fatalf("the tally is %+v, want %+v", got, want)
	}
	split.Seed = 2
	data := must(grown.Split(split))
	for _, line := range data.Test.Lines {
		if use, met := used[float64(line-3)+0.5]; met && use != Tested {
			t.Errorf("line %d is a test row, though the earlier run saw it", line)
		}
	}
	if data.Test.Len() != 60 || !slices.Equal(data.Schema.Columns[0].Levels[2:], []string{"cedar"}) {
		t.Errorf("there are %d test rows and the levels %v", data.Test.Len(), data.Schema.Columns[0].Levels)
	}
	if places := Places(data.Schema, earlier.Schema); !slices.Equal(places, []int{0, 1, 3}) {
		t.Errorf("the earlier features are at %v", places)
	}
}
