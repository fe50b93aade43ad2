package explore

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/answer/browsertest"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/mcmc"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

var recordOnce = sync.OnceValues(func() ([]*scene, error) {
	scenes, err := allScenes(context.Background())
	if err != nil {
		return nil, err
	}
	return scenes, recordAll(context.Background(), scenes, 1)
})

func recorded(t *testing.T) []*scene {
	t.Helper()
	scenes, err := recordOnce()
	if err != nil {
		t.Fatal(err)
	}
	return scenes
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	rng := random.New(1, "gradients")
	for _, s := range recorded(t) {
		position, got := make([]float64, s.target.Dim()), make([]float64, s.target.Dim())
		for range 20 {
			for i := range position {
				position[i] = rng.NormFloat64()
			}
			s.target.LogDensity(position, got)
			logDensity := func(p []float64) float64 { return s.target.LogDensity(p, nil) }
			if want := fd.Gradient(nil, logDensity, position, &fd.Settings{Formula: fd.Central}); !floats.EqualApprox(got, want, 1e-5) {
				t.Fatalf("%s at %v: %v, want %v", s.Name, position, got, want)
			}
		}
	}
}

func TestTrueSpreadsMatchQuadrature(t *testing.T) {
	for _, s := range planeScenes() {
		var grid columns
		for _, x := range floats.Span(make([]float64, 1000), -25, 25) {
			for _, y := range floats.Span(make([]float64, 300), -8, 14) {
				grid.add([]float64{x, y, math.Exp(s.target.LogDensity([]float64{x, y}, nil))})
			}
		}
		for i, got := range s.sd {
			if want := stat.PopStdDev(grid[i], grid[2]); math.Abs(got/want-1) > 0.005 {
				t.Errorf("%s, coordinate %d: sd %.4f, want %.4f", s.Name, i, got, want)
			}
		}
	}
}

func TestFramesAreTheDrawsOfOurSamplers(t *testing.T) {
	s := recorded(t)[1]
	for i, card := range samplerCards {
		draws, _, err := mcmc.Sample(t.Context(), s.target, s.start, s.config(card.ID, s.StepSizes[3], 1), replayedIterations)
		if err != nil {
			t.Fatal(err)
		}
		frames := s.Runs[i][3].Frames[4:]
		for j, want := range slices.Concat(draws...) {
			fraction := float64(binary.LittleEndian.Uint16(frames[2*j:]))/math.MaxUint16*4 - 1.5
			if got := []interval{{-3.4, 3.4}, {-1.8, 5}}[j%2].at(fraction); math.Abs(got-want) > 1e-3 {
				t.Fatalf("%s, draw %d: %v, want %v", card.ID, j/2, got, want)
			}
		}
	}
}

func TestEverySamplerIsShownAndTheGridBracketsItsBestStep(t *testing.T) {
	// The page's targets have no rows to take batches of.
	shown := slices.DeleteFunc(mcmc.Samplers(), func(s mcmc.Sampler) bool { return s.Traits().Minibatch })
	if len(samplerCards) != len(shown) {
		t.Errorf("the page has %d of %d samplers", len(samplerCards), len(shown))
	}
	for _, s := range recorded(t) {
		for i, runs := range s.Runs {
			first, last := runs[0], runs[len(runs)-1]
			faithful := slices.ContainsFunc(runs, func(r run) bool { return math.Abs(r.Spread-1) < 0.3 })
			overshoots := last.Accept < 0.5 || samplerCards[i].ID == mcmc.MCLMC // which rejects nothing
			if first.Accept < 0.85 || !faithful || !overshoots {
				t.Errorf("%s, %s: acceptance %.2f to %.2f, last spread %.2f, some spread right: %v",
					s.Name, samplerCards[i].ID, first.Accept, last.Accept, last.Spread, faithful)
			}
		}
	}
}

func TestWriteStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Write(ctx, io.Discard, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func openPage(t *testing.T) *browsertest.Page {
	t.Helper()
	var html bytes.Buffer
	if err := render(&html, recorded(t)); err != nil {
		t.Fatal(err)
	}
	if html.Len() > 4<<20 {
		t.Errorf("the page has %d bytes", html.Len())
	}
	path := filepath.Join(t.TempDir(), "explore.html")
	if err := os.WriteFile(path, html.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
	return browsertest.Open(t, path)
}

func TestControlsInABrowser(t *testing.T) {
	page := openPage(t)
	expect := func(selector, want string) {
		t.Helper()
		if got := page.Text(selector); got != want {
			t.Errorf("%s says %q, want %q", selector, got, want)
		}
	}
	press := func(selector, keys string) { page.Do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys)) }
	picture := func() string {
		return browsertest.Eval[string](page, `document.querySelector("#mclmc canvas").toDataURL()`)
	}

	page.Click("#step") // also pauses
	page.Click("#restart")
	expect("#iteration-value", "0")
	before := picture()
	page.Click("#step")
	expect("#iteration-value", "1")
	if picture() == before {
		t.Error("a step did not change the picture")
	}
	page.Click("#play")
	page.WaitFor(`document.querySelector("#iteration").value > 3`)
	page.Click("#play")
	expect("#play", "Play")
	press("#speed", kb.End)
	press("#iteration", kb.End+strings.Repeat(kb.ArrowLeft, 3))
	page.Click("#play")
	page.WaitFor(`document.querySelector("#play").innerText == "Play"`)
	expect("#iteration-value", fmt.Sprint(replayedIterations))

	for i, s := range recorded(t) {
		page.Click(fmt.Sprintf("#scenes button:nth-child(%d)", i+1))
		expect("#about", s.About)
		press("#iteration", kb.End)
		page.Screenshot(fmt.Sprint("explore-", i))
		press("#size", kb.End+kb.Home)
		for j, stepSize := range s.StepSizes {
			expect("#size-value", fmt.Sprint(stepSize))
			expect("#metropolis [data-show=accept]", fmt.Sprintf("%.0f%%", math.Round(100*s.Runs[0][j].Accept)))
			if text := page.Text("main"); strings.Contains(text, "NaN") || strings.Contains(text, "undefined") {
				t.Errorf("%s at step size %v:\n%s", s.Name, stepSize, text)
			}
			press("#size", kb.ArrowRight)
		}
		page.Click("#best")
		expect("#size-value", "varies")
	}

	page.ExpectClean()
}

func TestThePageCanBeReadAnywhere(t *testing.T) {
	page := openPage(t)
	page.Click("#scenes button:nth-child(2)")
	page.Click("#step")
	page.ExpectReadable("explore")
	page.ExpectAccessible()
}

func TestTheBananasCaptionAgreesWithItsRuns(t *testing.T) {
	gain := func(s *scene) float64 {
		best := make([]float64, len(s.Runs))
		for i, runs := range s.Runs {
			for _, r := range runs {
				if r.ESSPerEvaluation != nil && r.Divergent < 0.01 && math.Abs(r.Spread-1) <= 0.15 {
					best[i] = max(best[i], *r.ESSPerEvaluation)
				}
			}
		}
		return slices.Max(best[1:]) / best[0]
	}
	if scenes := recorded(t); gain(scenes[1]) > 2 || gain(scenes[len(scenes)-1]) < 4 {
		t.Errorf("gradients beat a random walk by a factor of %.1f on the banana, and %.1f on the network", gain(scenes[1]), gain(scenes[len(scenes)-1]))
	}
}
