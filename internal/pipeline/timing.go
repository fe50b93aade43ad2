package pipeline

import (
	"cmp"
	"runtime"
	"slices"
	"time"

	"github.com/warmchain/warmchain/internal/cputime"
	"github.com/warmchain/warmchain/internal/kernel"
)

// Span is an interval of wall time, in seconds since 1970.
type Span struct {
	Start float64 `json:"start"`
	End   float64 `json:"end"`
}

// SpanSince runs from start to now.
func SpanSince(start time.Time) Span {
	from := float64(start.UnixMicro()) / 1e6
	return Span{from, from + time.Since(start).Seconds()}
}

// covered is the time during which at least one span was open: a stage's wall time, without the
// gaps in which the run was stopped or queued.
func covered(spans []Span) float64 {
	total, reached := 0.0, 0.0
	for _, span := range slices.SortedFunc(slices.Values(spans), func(a, b Span) int { return cmp.Compare(a.Start, b.Start) }) {
		total += max(span.End-max(span.Start, reached), 0)
		reached = max(reached, span.End)
	}
	return total
}

// Timing is what a task has cost.
type Timing struct {
	// CPUSeconds are those of the task's own thread.
	CPUSeconds float64 `json:"cpu_seconds"`
	// Spans has one entry for each process that worked on the task.
	Spans  []Span `json:"spans"`
	Kernel string `json:"kernel"`
}

// stopwatch adds the present process's time to a Timing.
type stopwatch struct {
	timing    *Timing
	started   time.Time
	cpuOffset float64
}

// startStopwatch pins the goroutine to its thread until stop.
func (r *Run) startStopwatch(timing *Timing) *stopwatch {
	r.warnIfOtherKernel(kernel.Name())
	runtime.LockOSThread()
	timing.Kernel = kernel.Name()
	timing.Spans = append(timing.Spans, Span{})
	return &stopwatch{timing, time.Now(), timing.CPUSeconds - cputime.Thread()}
}

// lap brings the Timing up to date, and returns its CPUSeconds.
func (w *stopwatch) lap() float64 {
	w.timing.CPUSeconds = w.cpuOffset + cputime.Thread()
	w.timing.Spans[len(w.timing.Spans)-1] = SpanSince(w.started)
	return w.timing.CPUSeconds
}

func (w *stopwatch) stop() { runtime.UnlockOSThread() }

// Trail holds a network's weights at ever wider intervals, for curves over log time.
type Trail struct {
	Steps      []int     `json:"steps"`
	CPUSeconds []float64 `json:"cpu_seconds"`
	Weights    []float32 `json:"-"`
}

// At is the weights of one snapshot.
func (t *Trail) At(snapshot int) []float32 {
	dim := len(t.Weights) / len(t.Steps)
	return t.Weights[snapshot*dim:][:dim]
}

func (t *Trail) due(step int) bool {
	return len(t.Steps) == 0 || 2*step >= 3*t.Steps[len(t.Steps)-1]
}

func (t *Trail) add(step int, cpuSeconds float64, weights []float32) {
	t.Steps = append(t.Steps, step)
	t.CPUSeconds = append(t.CPUSeconds, cpuSeconds)
	t.Weights = append(t.Weights, weights...)
}
