package report

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/warmchain/warmchain/internal/fit/chainlog"

	"github.com/warmchain/warmchain/internal/answer/browsertest"
	"github.com/warmchain/warmchain/internal/base/random"
	tables "github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/run"
)

const (
	script      = "<script>alert(1)</script>"
	markup      = "</text><img src=x>"
	largestPage = 3_000_000
)

func TestMain(m *testing.M) { browsertest.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// madeTable has y = 100 + 3·script + 10·[site is markup] + 0.02·days + 8·[weekend] + noise. The column idle does nothing.
func madeTable(target func(y float64) string) io.Reader {
	rng, text := random.New(1, "report table"), new(bytes.Buffer)
	fmt.Fprintf(text, "%s,site,day,idle,%s\n", script, "<b>y</b>")
	for range 500 {
		x, site, days := 10*rng.Float64(), rng.IntN(3), rng.IntN(300)
		day := time.Date(2024, 1, 1+days, 0, 0, 0, 0, time.UTC)
		y := 100 + 3*x + []float64{0, 10, 0}[site] + 0.02*float64(days) + rng.NormFloat64()
		if day.Weekday() == time.Saturday || day.Weekday() == time.Sunday {
			y += 8
		}
		fmt.Fprintf(text, "%.3f,%s,%s,%.3f,%s\n", x, []string{"hill", markup, "port"}[site], day.Format(time.DateOnly), rng.Float64(), target(y))
	}
	return text
}

func asNumber(y float64) string { return fmt.Sprintf("%.3f", y) }

func asClass(y float64) string { return []string{"low", script, "high"}[min(max(int(y-105)/14, 0), 2)] }

func smallOptions(t *testing.T, target func(float64) string) run.Job {
	job := run.Job{Out: filepath.Join(t.TempDir(), "run")}
	job.Data, job.Columns.Target = script+".csv", "<b>y</b>"
	job.OpenData = func() (*tables.Reader, error) {
		return tables.NewReader(script+".csv", madeTable(target), tables.Options{})
	}
	job.Hidden, job.Trials, job.Candidates, job.Chains, job.Epochs = []int{8}, new(2), 6, 3, 60
	job.Warmup, job.Draws, job.Thin = new(200), 60, 4
	return job
}

func fitted(t *testing.T, options run.Job) *record.Run {
	t.Helper()
	if _, err := run.Create(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	return must(record.Open(options.Out))
}

func questioned(t *testing.T, options run.Job) *subject {
	t.Helper()
	s := must(load(t.Context(), fitted(t, options), 1))
	if err := s.question(); err != nil {
		t.Fatal(err)
	}
	return s
}

func studied(t *testing.T) *record.Run {
	options := smallOptions(t, asNumber)
	options.Candidates, options.Chains, options.Warmup, options.Draws = 0, 0, new(60), 20
	options.Runs = new(8)
	return fitted(t, options)
}

// rendered also checks what holds of every page.
func rendered(t *testing.T, run *record.Run) string {
	t.Helper()
	var text strings.Builder
	if err := HTML(t.Context(), &text, run, 1); err != nil {
		t.Fatal(err)
	}
	if text.Len() > largestPage {
		t.Errorf("the page has %d bytes", text.Len())
	}
	for _, fault := range []string{"NaN,", ",NaN", ">NaN", "+Inf,", "-Inf", "%!", "ZgotmplZ", "<script>", "<img src=x"} {
		if at := strings.Index(text.String(), fault); at >= 0 {
			t.Errorf("the page has %s: %.200s", fault, text.String()[max(at-100, 0):])
		}
	}
	return text.String()
}

func opened(t *testing.T, html string) *browsertest.Page {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(html), 0o666); err != nil {
		t.Fatal(err)
	}
	return browsertest.Open(t, path)
}

func wantSections(t *testing.T, html, ids string) {
	t.Helper()
	found := mapped(strings.Split(html, `<section id="`)[1:], func(rest string) string { return rest[:strings.Index(rest, `"`)] })
	if !slices.Equal(found, strings.Fields(ids)) {
		t.Errorf("the sections are %v, want %s", found, ids)
	}
}

const allSections = "opening verdict scores forecast predictions worst calibration groups effects anytime candidates chains time about"

func TestPagesInABrowser(t *testing.T) {
	for _, c := range []struct {
		name, sections string
		run            func(*testing.T) *record.Run
		phrases        []string
	}{
		{"regression", allSections, func(t *testing.T) *record.Run { return fitted(t, smallOptions(t, asNumber)) },
			[]string{"Predicted against observed", "Linear baseline", "Constant baseline", "for always guessing the average", "By site", "</text><img"}},
		{"classification", allSections, func(t *testing.T) *record.Run { return fitted(t, smallOptions(t, asClass)) },
			[]string{"Confusion matrix", "Reliability diagram", "ROC curve", "Precision and recall"}},
		{"study", "verdict scores claims figures about", studied, []string{"Baseline", "c = 8", "(Figure 2)"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			html := rendered(t, c.run(t))
			wantSections(t, html, c.sections)
			page := opened(t, html)
			page.ExpectReadable("report-" + c.name)
			if text := page.Text("#about"); !strings.Contains(text, script) {
				t.Errorf("the column's name is not shown as text:\n%s", text)
			}
			for _, phrase := range append(c.phrases, "<b>y</b>") {
				if !strings.Contains(page.Text("body"), phrase) {
					t.Errorf("the page does not show %q", phrase)
				}
			}
			for fault, expression := range map[string]string{
				"elements from users' text": "document.querySelectorAll('script, b, img[src=x]').length",
				"figures with no sentence":  "document.querySelectorAll('.figures:not(.panels) figure:not(:has(figcaption))').length",
				"empty drawings":            "[...document.querySelectorAll('svg')].filter(s => s.querySelectorAll('path').length < 10).length",
			} {
				if n := browsertest.Eval[int](page, expression); n != 0 {
					t.Errorf("%d %s", n, fault)
				}
			}
			page.ExpectClean()
			page.ExpectAccessible()
		})
	}
}

func TestEffectsRecoverTheTruthInUsersUnits(t *testing.T) {
	e := questioned(t, smallOptions(t, asNumber)).newEffects()
	effects := e.ranked()
	if names := mapped(effects, func(f effect) string { return f.Name }); len(names) != 4 || names[0] != script || names[3] != "idle" {
		t.Fatalf("the columns rank %q", names)
	}
	for _, f := range effects {
		e.trace(&f)
		b := f.curves[0]
		// The noise has sd 1 and there are some 400 rows, so 1 is several standard errors.
		for i, value := range f.values {
			truth := map[string]float64{script: 3, "day": 0.02}[f.Name] * (value - f.values[0])
			if f.levels != nil {
				truth = 10 * (share(f.levels[i] == markup) - share(f.levels[0] == markup))
			}
			if got := b.middle[i] - b.middle[0]; math.Abs(got-truth) > 1.2 {
				t.Errorf("%s at %v moves y by %.2f, want %.2f", f.Name, value, got, truth)
			}
			if !(b.low[i] < b.middle[i] && b.middle[i] < b.high[i]) || b.low[i] < 100 || b.high[i]-b.low[i] > 3 {
				t.Errorf("%s at %v has the band %.2f, %.2f, %.2f", f.Name, value, b.low[i], b.middle[i], b.high[i])
			}
		}
	}
}

func TestAnytimeCurvePassesThroughTheScores(t *testing.T) {
	for _, transform := range []string{"", "log"} {
		options := smallOptions(t, asNumber)
		options.Transform, options.KeepDraws = transform, 180
		options.TestSize, options.Columns.Time = new(0.15), "none" // so that the same draws predict the test rows in both
		s := must(load(t.Context(), fitted(t, options), 1))
		curves := must(s.anytimeCurves())
		// Only the model has its biases drawn again, which moves a score by thousandths.
		if got, want := curves.pooled.lppd[len(curves.pooled.lppd)-1], s.summary.Test.LPPD; math.Abs(got-want) > 0.01 {
			t.Errorf("with transform %q the curve ends at %v, and the posterior scores %v", transform, got, want)
		}
		if !slices.IsSorted(curves.pooled.seconds) || curves.trained > curves.warmedUp {
			t.Errorf("time runs backwards: %+v", curves)
		}
	}
}

func TestRunsWithPartsMissing(t *testing.T) {
	withoutCandidates := func(o *run.Job) { o.Init, o.Trials, o.Candidates, o.Epochs = "prior", nil, 0, 0 }
	for name, c := range map[string]struct {
		change func(*run.Job)
		phrase string
	}{
		"no test rows":  {func(o *run.Job) { o.TestSize = new(0.0) }, "There are no test rows"},
		"no other rows": {func(o *run.Job) { o.TestSize, o.ValidationSize = new(0.0), new(0.0) }, "training rows (which the chains have seen)"},
		"one test row":  {func(o *run.Job) { o.TestSize, o.Columns.Time = new(1.0), "none" }, "On 1 test row,"},
		"cold start":    {withoutCandidates, "started from a draw of the prior"},
		"one draw":      {func(o *run.Job) { o.Candidates, o.Chains, o.Draws, o.Hidden = 1, 1, 1, []int{} }, "no hidden layer"},
	} {
		t.Run(name, func(t *testing.T) {
			options := smallOptions(t, asNumber)
			c.change(&options)
			html := rendered(t, fitted(t, options))
			switch name {
			case "one test row":
				wantSections(t, html, strings.NewReplacer("forecast", "", "groups", "").Replace(allSections))
			case "one draw": // a linear model assumes no time
				wantSections(t, html, strings.Replace(allSections, "forecast", "", 1))
			default:
				wantSections(t, html, allSections)
			}
			if !strings.Contains(html, c.phrase) {
				t.Errorf("the page does not say %q", c.phrase)
			}
		})
	}
}

func remove(t *testing.T, run *record.Run, pattern string) {
	t.Helper()
	paths := must(filepath.Glob(run.Dir.TaskPath(pattern)))
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	for _, path := range paths {
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
	}
}

func TestPartialWork(t *testing.T) {
	run := fitted(t, smallOptions(t, asNumber))
	for _, step := range [][2]string{
		{"chain*1.wc", strings.Replace(allSections, "scores", "progress scores", 1)},
		{"summary*", strings.Replace(allSections, "scores", "progress scores", 1)},
		{"chain*", "verdict progress scores candidates time about"},
		{"selection*", "verdict progress scores time about"},
		{"[ct][ar]*", "verdict progress scores about"},
	} {
		remove(t, run, step[0])
		wantSections(t, rendered(t, run), step[1])
	}
	run = studied(t)
	remove(t, run, "study*")
	wantSections(t, rendered(t, run), "verdict progress about")
}

func TestARunWithNoHealthyChainShowsItsChains(t *testing.T) {
	run := fitted(t, smallOptions(t, asNumber))
	remove(t, run, "summary*")
	for _, chain := range must(run.Chains()) {
		chain.Moves = 0
		if chain.Index == 0 {
			chain.Failure, chain.Draws = "its start is not finite", chainlog.Draws{}
		}
		if err := run.Dir.Save(record.TaskName("chain", chain.Index), chain); err != nil {
			t.Fatal(err)
		}
	}
	html := rendered(t, run)
	wantSections(t, html, "verdict scores candidates chains time about")
	if !strings.Contains(html, "verdict fail") || !strings.Contains(html, ">stuck<") {
		t.Error("the page does not say that the chains are stuck")
	}
	if err := PNG(t.Context(), io.Discard, run, 1); err == nil {
		t.Error("there is a picture of no model")
	}
}

func TestManyColumnsClassesAndChainsStaySmall(t *testing.T) {
	const columns, classes = 150, 40
	rng, text := random.New(1, "wide table"), new(bytes.Buffer)
	for column := range columns {
		fmt.Fprintf(text, "%s%d,", strings.Repeat("long name ", 200), column)
	}
	text.WriteString("y")
	for row := range 10 * classes {
		text.WriteString("\n")
		for column := range columns {
			fmt.Fprintf(text, "%.2f,", rng.NormFloat64()+5*share(column == row%classes))
		}
		fmt.Fprintf(text, "class %d", row%classes)
	}
	options := smallOptions(t, asNumber)
	options.OpenData = func() (*tables.Reader, error) { return tables.NewReader("wide", text, tables.Options{}) }
	options.Columns.Target, options.Hidden = "y", []int{}
	options.Candidates, options.Chains, options.Epochs, options.Warmup, options.Draws, options.Thin = 110, 105, 2, new(2), 4, 1
	html := rendered(t, fitted(t, options))
	for _, phrase := range []string{"11 strongest of 150 columns", "all others", "first 100 of 105 chains"} {
		if !strings.Contains(html, phrase) {
			t.Errorf("the page does not say %q", phrase)
		}
	}
}

func TestPictureAndCancelling(t *testing.T) {
	for _, target := range []func(float64) string{asNumber, asClass} {
		run, picture := fitted(t, smallOptions(t, target)), new(bytes.Buffer)
		if err := PNG(t.Context(), picture, run, 1); err != nil {
			t.Fatal(err)
		}
		if size := must(png.Decode(picture)).Bounds().Size(); size.X < 3*size.Y {
			t.Errorf("the picture is %v", size)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if err := HTML(ctx, io.Discard, run, 1); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled report gives %v", err)
		}
	}
}
