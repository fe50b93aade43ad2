package main

import (
	"math"
	"sync/atomic"
	"time"
)

// histogram counts durations in steps of 1%, so that the measurement's own memory is flat too.
type histogram struct {
	total  atomic.Int64
	counts [3000]atomic.Int64 // up to e³⁰ ns, or three hours
}

func (h *histogram) add(d time.Duration) {
	h.counts[min(int(100*math.Log1p(float64(d))), len(h.counts)-1)].Add(1)
	h.total.Add(1)
}

// milliseconds is the upper edge of the step that holds the quantile p.
func (h *histogram) milliseconds(p float64) float64 {
	step, below := 0, int64(0)
	for ; float64(below) < p*float64(h.total.Load()); step++ {
		below += h.counts[step].Load()
	}
	return math.Expm1(float64(step)/100) / 1e6
}
