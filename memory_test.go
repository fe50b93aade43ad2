package warmchain_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
)

// threeWays holds the same rows as a frame filled by row, one filled by column, and CSV.
func threeWays(t *testing.T) (byRow, byColumn *warmchain.Frame, text string) {
	t.Helper()
	rng := random.New(1, "frame")
	byRow, byColumn, text = warmchain.NewFrame("x", "site", "day", "wait", "ok", "y"), new(warmchain.Frame), "x,site,day,wait,ok,y\n"
	var (
		xs    []*float64
		sites []string
		days  []time.Time
		waits []time.Duration
		oks   []bool
		ys    []float64
	)
	for row := range 120 {
		// Three decimals could be taken for thousands, were they not typed.
		x, site := new(float64(1001+10*rng.IntN(800))/1000), []string{"hill", "port, north"}[row%2]
		day, wait := time.Date(2024, 1, 1+rng.IntN(300), 0, 0, 0, 0, time.UTC), time.Duration(rng.IntN(9000))*time.Second
		y, cell := *x+rng.NormFloat64(), fmt.Sprint(*x)
		if row%20 == 0 {
			x, cell = nil, ""
		}
		noError(t, byRow.AddRow(x, site, day, wait, row%3 == 0, y))
		xs, sites, days, waits, oks, ys = append(xs, x), append(sites, site), append(days, day), append(waits, wait), append(oks, row%3 == 0), append(ys, y)
		text += fmt.Sprintf("%s,%q,%s,PT%.0fS,%t,%v\n", cell, site, day.Format(time.DateOnly), wait.Seconds(), row%3 == 0, y)
	}
	noError(t, errors.Join(
		byColumn.AddColumn("x", xs), byColumn.AddColumn("site", sites), byColumn.AddColumn("day", days),
		byColumn.AddColumn("wait", waits), byColumn.AddColumn("ok", oks), byColumn.AddColumn("y", ys)))
	return byRow, byColumn, text
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func brief(options warmchain.Options) warmchain.Options {
	options.Target, options.Hidden, options.Chains, options.Epochs, options.Warmup, options.Draws = "y", []int{4}, 2, 20, new(40), 20
	return options
}

func predictionsOf(t *testing.T, model *warmchain.Model, data warmchain.Table) string {
	t.Helper()
	var out strings.Builder
	noError(t, model.PredictCSV(t.Context(), &out, data, warmchain.PredictOptions{}))
	return out.String()
}

func TestAFitInMemoryIsThatOfAFileAndWritesNothing(t *testing.T) {
	byRow, byColumn, text := threeWays(t)
	folder, file, empty := filepath.Join(t.TempDir(), "run"), filepath.Join(t.TempDir(), "model.wcm"), t.TempDir()
	onDisk, _, err := warmchain.FitModel(t.Context(), brief(warmchain.Options{DataReader: strings.NewReader(text), Out: folder}))
	noError(t, err)
	want := predictionsOf(t, onDisk, warmchain.Table{Reader: strings.NewReader(text)})

	t.Chdir(empty)
	t.Setenv("TMPDIR", filepath.Join(empty, "absent"))
	for _, frame := range []*warmchain.Frame{byRow, byColumn} {
		model, result, err := warmchain.FitModel(t.Context(), brief(warmchain.Options{Frame: frame}))
		noError(t, err)
		noError(t, model.Save(file))
		saved, err := warmchain.Open(file)
		noError(t, err)
		for _, m := range []*warmchain.Model{model, saved} {
			if got := predictionsOf(t, m, warmchain.Table{Frame: frame}); got != want || result.Test == nil {
				t.Errorf("got\n%.300s\nwant\n%.300s", got, want)
			}
		}
	}
	if left, _ := os.ReadDir(empty); len(left) > 0 {
		t.Errorf("the fit left %v", left)
	}
	if err := onDisk.Save(filepath.Join(folder, "manifest.wc")); !errors.Is(err, warmchain.ErrBadInput) || !strings.HasPrefix(err.Error(), "Out ") {
		t.Errorf("saving over a manifest: %v", err)
	}
}

func TestAFitInMemoryThatIsCancelledNamesNoFolder(t *testing.T) {
	frame, _, _ := threeWays(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options := brief(warmchain.Options{Frame: frame})
	options.Progress = func(warmchain.Progress) { cancel() }
	_, _, err := warmchain.FitModel(ctx, options)
	if _, saved := errors.AsType[*warmchain.StoppedError](err); saved || !errors.Is(err, context.Canceled) {
		t.Errorf("got %#v", err)
	}
}

func TestAFrameRefusesWhatDoesNotFitAndStaysWhole(t *testing.T) {
	frame := warmchain.NewFrame("x", "y")
	noError(t, frame.AddRow(1, 2))
	fit := func(frame *warmchain.Frame) error {
		_, _, err := warmchain.FitModel(t.Context(), warmchain.Options{Frame: frame, Target: "y"})
		return err
	}
	for phrase, err := range map[string]error{
		"row 2 has 1 values":        frame.AddRow(1),
		`row 2, column "y" holds a`: frame.AddRow(1, []int{2}),
		"give a slice":              frame.AddColumn("z", 3),
		"2 values, and the table":   frame.AddColumn("z", []int{1, 2}),
		`row 1, column "z" holds a`: frame.AddColumn("z", []complex128{1}),
		"has 0 columns":             fit(new(warmchain.Frame)),
		"column 1 has no name":      fit(warmchain.NewFrame(" ", "y")),
		`"y"`:                       fit(warmchain.NewFrame("y", "y")),
	} {
		if !errors.Is(err, warmchain.ErrBadInput) || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want %q", err, phrase)
		}
	}
	if err := frame.AddRow(3, 4); err != nil || frame.Len() != 2 {
		t.Errorf("%d rows, %v", frame.Len(), err)
	}
}
