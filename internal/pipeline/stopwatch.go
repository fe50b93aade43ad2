package pipeline

import (
	"runtime"
	"time"

	"github.com/warmchain/warmchain/internal/cputime"
	"github.com/warmchain/warmchain/internal/kernel"
	"github.com/warmchain/warmchain/internal/record"
)

// stopwatch adds the present process's time to a Timing.
type stopwatch struct {
	timing    *record.Timing
	started   time.Time
	cpuOffset float64
}

// startStopwatch pins the goroutine to its thread until stop.
func (p *Pipeline) startStopwatch(timing *record.Timing) *stopwatch {
	p.WarnIfOtherKernel(kernel.Name())
	runtime.LockOSThread()
	timing.Kernel = kernel.Name()
	timing.Spans = append(timing.Spans, record.Span{})
	return &stopwatch{timing, time.Now(), timing.CPUSeconds - cputime.Thread()}
}

// lap brings the Timing up to date, and returns its CPUSeconds.
func (w *stopwatch) lap() float64 {
	w.timing.CPUSeconds = w.cpuOffset + cputime.Thread()
	w.timing.Spans[len(w.timing.Spans)-1] = record.SpanSince(w.started)
	return w.timing.CPUSeconds
}

func (w *stopwatch) stop() { runtime.UnlockOSThread() }
