package pipeline

import (
	"runtime"
	"time"

	"github.com/warmchain/warmchain/internal/fit/timing"

	"github.com/warmchain/warmchain/internal/model/kernel"
)

// stopwatch adds the present process's time to a Timing.
type stopwatch struct {
	timing  *timing.Timing
	started time.Time
	thread  float64 // its clock at the last lap
	// blocks, if set, counts the work that this thread has done, and all that it has shared out.
	blocks   func() (own, all int)
	own, all int // at the last lap
}

// startStopwatch pins the goroutine to its thread until stop.
func (p *Pipeline) startStopwatch(spent *timing.Timing) *stopwatch {
	p.WarnIfOtherKernel(kernel.Name())
	runtime.LockOSThread()
	spent.Kernel = kernel.Name()
	spent.Spans = append(spent.Spans, timing.Span{})
	return &stopwatch{timing: spent, started: time.Now(), thread: threadSeconds()}
}

// lap brings the Timing up to date, and returns its CPUSeconds.
func (w *stopwatch) lap() float64 {
	now := threadSeconds()
	w.timing.CPUSeconds, w.thread = w.timing.CPUSeconds+(now-w.thread)*w.teamFactor(), now
	w.timing.Spans[len(w.timing.Spans)-1] = timing.SpanSince(w.started)
	return w.timing.CPUSeconds
}

// teamFactor scales this thread's time since the last lap to that of its whole team. Helpers move
// between threads and so have no clock, but a block takes them as long as it takes this one.
func (w *stopwatch) teamFactor() float64 {
	if w.blocks == nil {
		return 1
	}
	own, all := w.blocks()
	factor := float64(max(all-w.all, 1)) / float64(max(own-w.own, 1))
	w.own, w.all = own, all
	return factor
}

func (w *stopwatch) stop() { runtime.UnlockOSThread() }
