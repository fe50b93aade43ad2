package study

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/fit/chainlog"

	"github.com/warmchain/warmchain/internal/fit/timing"
	"github.com/warmchain/warmchain/internal/fit/train"

	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/pipeline"
	"github.com/warmchain/warmchain/internal/fit/posterior"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

const (
	traceKind       = "trace"
	mostCheckpoints = 32
	// mostCurveRows bounds the memory behind Figures 2 and 3. The table always uses every test row.
	mostCurveRows = 10_000
	// mostHealthDraws is as many as the diagnostics of a fit read.
	mostHealthDraws = 256
)

// trace is all that the trials need of one run. Its densities are on the network's scale.
type trace struct {
	Draws   int          `json:"draws"`
	Seconds PhaseSeconds `json:"cpu_seconds"`
	Curve   []Point      `json:"curve"`
	// StartLPPD is the test LPPD of the network that the chain started from.
	StartLPPD   float64      `json:"start_lppd"`
	Checkpoints []checkpoint `json:"checkpoints"`

	Failure string `json:"failure"`
	Steps   int    `json:"steps"`
	Moves   int    `json:"moves"`

	// Each holds the log of a row's mean density. running is [checkpoint][curve row], final has
	// every test row under every draw, and check has the rows that judge the chain's health.
	running, final, check []float32
}

// checkpoint says that a chain had so many draws so many CPU seconds after its start.
type checkpoint struct {
	Draws   int     `json:"draws"`
	Seconds float64 `json:"cpu_seconds"`
}

func (t *trace) Arrays() envelope.Arrays {
	return envelope.Arrays{"running": &t.running, "final": &t.final, "check": &t.check}
}

func (t *trace) rowsAt(checkpoint int) []float32 {
	rows := len(t.running) / len(t.Checkpoints)
	return t.running[checkpoint*rows:][:rows]
}

// trace is nil unless the run has one for the chains' present length.
func (s study) trace(run int) (*trace, error) {
	length, _, err := s.Length()
	if err != nil {
		return nil, err
	}
	saved, err := record.Find[trace](s.Run, record.TaskName(traceKind, run))
	if saved == nil || saved.Draws != length.Draws {
		return nil, err
	}
	return saved, nil
}

func (s study) traceDone(run int) (bool, error) {
	saved, err := s.trace(run)
	return saved != nil, err
}

func errUnreadable(what string, run int) error {
	return fmt.Errorf("the %s of run %d cannot be read; resume computes it again", what, run)
}

// history is a run as the pipeline saved it.
type history struct {
	network *train.Network
	chain   *chainlog.Chain
	draws   int
}

func (s study) history(run int) (history, error) {
	length, _, err := s.Length()
	if err != nil {
		return history{}, err
	}
	network, err := s.Candidate(run)
	if err != nil {
		return history{}, err
	}
	chain, err := s.Chain(run)
	if err == nil && (chain == nil || chain.Failure == "" && chain.Draws.Len() < length.Draws) {
		err = errUnreadable("chain", run)
	}
	return history{network, chain, length.Draws}, err
}

// draw has a chain that could not start stay where it is, so that it counts like any other stuck chain.
func (h history) draw(i int) (weights []float32, seconds float64) {
	if h.chain.Failure != "" {
		return h.network.Best, h.chain.Timing.CPUSeconds
	}
	return h.chain.Draws.At(i), h.chain.Draws.CPUSeconds[i]
}

func (s study) runTrace(ctx context.Context, run int, _ executor.Threads) (err error) {
	if s.problem, err = s.Problem(); err != nil {
		return err
	}
	h, err := s.history(run)
	if err != nil {
		return err
	}
	_, lastDraw := h.draw(h.draws - 1)
	t := &trace{
		Draws: h.draws, Failure: h.chain.Failure, Steps: h.chain.Steps, Moves: h.chain.Moves,
		Seconds: PhaseSeconds{h.network.Timing.CPUSeconds, h.chain.WarmupCPUSeconds, lastDraw - h.chain.WarmupCPUSeconds},
	}
	spec, test := s.problem.Network, s.problem.Rows.Test()
	tracer := tracer{t, spec, test.Pack(spec), s.scoring(test)}
	tracer.addTrail(WarmStart, &h.network.Trail, 0)
	t.StartLPPD = tracer.lppdOf(h.network.Best)
	tracer.addTrail(Warmup, &h.chain.Trail, t.Seconds.WarmStart)
	if err := tracer.addDraws(ctx, h, s.Manifest.Settings.Counts.Thin); err != nil {
		return err
	}
	health := posterior.NewMeanDensity(spec, s.problem.Rows.Check().Pack(spec))
	for _, draw := range pick.Spread(h.draws, mostHealthDraws) {
		weights, _ := h.draw(draw)
		health.Add(weights)
	}
	t.check = health.RowLPPD()
	if err := s.Dir.Save(record.TaskName(traceKind, run), t); err != nil {
		return err
	}
	s.OnAdvance(pipeline.Advance{Stage: StageTraces, Task: run, Fraction: 1})
	return nil
}

// tracer scores a run's weights on the test rows.
type tracer struct {
	*trace
	spec    mlp.Spec
	test    *mlp.Data
	scoring scoring
}

func (t tracer) lppdOf(weights []float32) float64 {
	one := posterior.NewMeanDensity(t.spec, t.test)
	one.Add(weights)
	return t.scoring.lppd(one.RowLPPD())
}

// addTrail scores each state alone, as Section 3.1 does before sampling.
func (t tracer) addTrail(phase Phase, trail *timing.Trail, began float64) {
	for i, step := range trail.Steps {
		t.Curve = append(t.Curve, Point{phase, step, began + trail.CPUSeconds[i], t.lppdOf(trail.At(i))})
	}
}

// addDraws scores all the draws so far at each checkpoint.
func (t tracer) addDraws(ctx context.Context, h history, thin int) error {
	mean := posterior.NewMeanDensity(t.spec, t.test)
	for _, draws := range checkpointCounts(h.draws) {
		for mean.Count() < draws {
			if err := ctx.Err(); err != nil {
				return err
			}
			weights, _ := h.draw(mean.Count())
			mean.Add(weights)
		}
		_, seconds := h.draw(draws - 1)
		t.final = mean.RowLPPD()
		for _, row := range pick.Spread(len(t.final), mostCurveRows) {
			t.running = append(t.running, t.final[row])
		}
		t.Checkpoints = append(t.Checkpoints, checkpoint{draws, seconds})
		t.Curve = append(t.Curve, Point{Sampling, draws * thin, t.Seconds.WarmStart + seconds, t.scoring.lppd(t.final)})
	}
	return nil
}

// checkpointCounts runs from 1 to draws, evenly on a log scale.
func checkpointCounts(draws int) []int {
	counts := make([]int, mostCheckpoints)
	for i := range counts {
		counts[i] = int(math.Round(math.Pow(float64(draws), float64(i)/(mostCheckpoints-1))))
	}
	return slices.Compact(counts)
}
