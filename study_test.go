package warmchain_test

import (
	"context"
	"errors"
	"fmt"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/fit/chainlog"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/fit/problem"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/study"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// studyTable writes rows with a positive target y and a weight w.
func studyTable(t *testing.T, seed uint64, rows int) string {
	t.Helper()
	rng, text := random.New(seed, "study table"), "x,w,y\n"
	for range rows {
		x := rng.NormFloat64()
		text += fmt.Sprintf("%.4f,%d,%.4f\n", x, 1+rng.IntN(2), 50*math.Exp(math.Sin(2*x)+0.3*rng.NormFloat64()))
	}
	path := filepath.Join(t.TempDir(), "table.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func smallStudy(t *testing.T) warmchain.Options {
	t.Helper()
	return warmchain.Options{
		Data: studyTable(t, 1, 200), Test: studyTable(t, 2, 50), Target: "y", Weight: "w", Transform: "log", Out: t.TempDir(),
		Hidden: []int{8}, Trials: new(2), Epochs: 60, Warmup: new(60), Draws: 12, Thin: 3,
	}
}

func runStudy(t *testing.T, options warmchain.Options, runs int) (*record.Run, *study.Results) {
	t.Helper()
	if _, err := warmchain.Study(t.Context(), options, runs); err != nil {
		t.Fatal(err)
	}
	return loadStudy(t, options.Out)
}

func loadStudy(t *testing.T, folder string) (*record.Run, *study.Results) {
	t.Helper()
	run, err := record.Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	results, err := study.Load(run)
	if err != nil {
		t.Fatal(err)
	}
	return run, results
}

func resumeStudy(t *testing.T, folder string, draws int) *warmchain.StudyResult {
	t.Helper()
	result, err := warmchain.Resume(t.Context(), folder, warmchain.ResumeOptions{Draws: draws})
	if err != nil {
		t.Fatal(err)
	}
	return result.Study
}

// scoreAsAModel takes the path of evaluate, which shares none of the study's arithmetic.
func scoreAsAModel(problem *problem.Problem, draws [][]float32, rows mlp.Rows) float64 {
	predictor := mlp.NewPredictor(problem.Network, draws, nil)
	scorer := predictive.NewScorer(predictive.Mixture{Kind: predictive.Noise{}, Target: problem.Target, Weights: predictive.EqualWeights(len(draws))})
	heads := make([]float32, 2*len(draws))
	for row, y := range rows.Y {
		predictor.Heads(rows.Row(row), heads)
		scorer.Add(heads, outcome.Outcome{Y: y, Weight: rows.Weight[row]})
	}
	return scorer.Scores().LPPDStandardized
}

const studyRuns = 8

// finishedStudy is shared by several checks, since each study draws its figures.
type finishedStudy struct {
	options warmchain.Options
	run     *record.Run
	want    *study.Results
}

func TestStudy(t *testing.T) {
	s := finishedStudy{options: smallStudy(t)}
	s.options.Threads = 1
	s.run, s.want = runStudy(t, s.options, studyRuns)
	t.Run("scores as a model of the same draws does", s.scoresAsAModel)
	t.Run("selection never sees test rows", s.selectsWithoutTestRows)
	t.Run("threads, stopping and extending change no result", s.repeats)
	// These change the folder.
	t.Run("resume writes a damaged figure again", s.mendsAFigure)
	t.Run("a chain that could not start counts as its start and is reported", s.countsAFailedChain)
	t.Run("a fit that replaces the study leaves none of its figures", s.goesWhenReplaced)
}

func (s finishedStudy) scoresAsAModel(t *testing.T) {
	chains, err := s.run.Chains()
	if err != nil {
		t.Fatal(err)
	}
	problem, err := s.run.Problem()
	if err != nil {
		t.Fatal(err)
	}
	agree := func(what string, got float64, draws [][]float32, rows mlp.Rows) {
		if want := scoreAsAModel(problem, draws, rows); !(math.Abs(got-want) < 1e-4) {
			t.Errorf("%s is %v, want %v", what, got, want)
		}
	}
	for _, cell := range s.want.Trials {
		var draws [][]float32
		for _, selected := range cell.Selected[0] {
			draws = append(draws, chains[selected].Draws.Spread(s.options.Draws)...)
		}
		agree("a trial's LPPD", cell.LPPD[0], draws, problem.Rows.Test())
	}
	network, err := s.run.Candidate(3)
	if err != nil {
		t.Fatal(err)
	}
	agree("the proxy LPPD", s.want.Each[3].ProxyLPPD, [][]float32{network.Best}, problem.Rows.Scoring())
	agree("the start's LPPD", s.want.Each[3].StartLPPD, [][]float32{network.Best}, problem.Rows.Test())
	agree("the final LPPD", s.want.Each[3].FinalLPPD, chains[3].Draws.Spread(s.options.Draws), problem.Rows.Test())
}

func (s finishedStudy) selectsWithoutTestRows(t *testing.T) {
	other := smallStudy(t)
	other.Test = studyTable(t, 3, 5)
	_, got := runStudy(t, other, studyRuns)
	for i, cell := range got.Trials {
		if !reflect.DeepEqual(cell.Selected, s.want.Trials[i].Selected) || slices.Equal(cell.LPPD, s.want.Trials[i].LPPD) {
			t.Errorf("other test rows should change the scores of cell %d and not its choices", i)
		}
	}
}

func (s finishedStudy) repeats(t *testing.T) {
	other := smallStudy(t)
	other.Threads, other.Draws = 5, 7
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	other.Progress = func(p warmchain.Progress) {
		if p.Stage == study.StageTraces {
			cancel()
		}
	}
	if _, err := warmchain.Study(ctx, other, studyRuns); !errors.Is(err, context.Canceled) {
		t.Fatalf("the study did not stop: %v", err)
	}
	if status, err := warmchain.ReadStatus(t.Context(), other.Out); err != nil || status.Stage != study.StageTraces {
		t.Fatalf("the status is %+v: %v", status, err)
	}
	if short := resumeStudy(t, other.Out, 0); reflect.DeepEqual(short.Table, s.want.Table) {
		t.Error("shorter chains gave the same table")
	}
	got := resumeStudy(t, other.Out, s.options.Draws)
	got.CPUSeconds, got.SearchCPUSeconds = s.want.CPUSeconds, s.want.SearchCPUSeconds
	if !reflect.DeepEqual(*got, s.want.Summary) {
		t.Errorf("got %+v\nwant %+v", *got, s.want.Summary)
	}
}

func (s finishedStudy) mendsAFigure(t *testing.T) {
	path := filepath.Join(s.options.Out, "study-results", "curves.png")
	if err := os.Truncate(path, 100); err != nil {
		t.Fatal(err)
	}
	resumeStudy(t, s.options.Out, 0)
	content, _ := os.ReadFile(path)
	if _, err := png.Decode(strings.NewReader(string(content))); err != nil {
		t.Error(err)
	}
}

func (s finishedStudy) countsAFailedChain(t *testing.T) {
	if err := s.run.Dir.Save("chain-002", &chainlog.Chain{Index: 2, Failure: "no finite density"}); err != nil {
		t.Fatal(err)
	}
	s.run.Dir.Discard("trace-002")
	s.run.Dir.Discard("study")
	warnings := strings.Join(resumeStudy(t, s.options.Out, 0).Warnings, "\n")
	_, got := loadStudy(t, s.options.Out)
	if failed := got.Each[2]; failed.Status != "stuck" || math.Abs(failed.FinalLPPD-failed.StartLPPD) > 1e-6 {
		t.Errorf("the run is %s, and went from %v to %v", failed.Status, failed.StartLPPD, failed.FinalLPPD)
	}
	if !strings.Contains(warnings, "run 2 is stuck") || got.Table[0] == s.want.Table[0] {
		t.Errorf("the baseline is %+v, with the warnings %q", got.Table[0], warnings)
	}
}

func (s finishedStudy) goesWhenReplaced(t *testing.T) {
	s.options.Force, s.options.Chains = true, 1
	if _, err := warmchain.Fit(t.Context(), s.options); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(s.options.Out, "study-results")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the figures are still there: %v", err)
	}
}

func TestAStudysRunsAreAsLongAsTheChainsOfAFit(t *testing.T) {
	options := warmchain.Options{Data: studyTable(t, 1, 200), Target: "y", Out: t.TempDir(), Hidden: []int{8}, Effort: 0.02, Likelihood: "gaussian"}
	options.Thin = 4 // so that the fit keeps to its plan, whatever signal it finds
	fit, err := warmchain.Fit(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	options.Out = t.TempDir()
	run, got := runStudy(t, options, fit.Chains/8+3)
	if got.Epochs != fit.Epochs || got.Warmup != fit.Warmup || got.Draws != fit.Draws || got.Thin != fit.Thin {
		t.Errorf("the study is %+v, and the fit %+v", got.Summary, fit.Counts)
	}
	if settings := run.Manifest.Settings; settings.SampleOnValidation || settings.Recycled() > 0 {
		t.Errorf("the runs see validation rows or reuse the search: %+v", settings)
	}
}
