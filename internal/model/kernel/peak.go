package kernel

import (
	"sync"
	"sync/atomic"
	"time"
)

// PeakGFLOPS measures the rate at which threads goroutines together can multiply and add with the
// kernel's instructions, using enough independent full-width chains to fill the
// multipliers, for about d.
func PeakGFLOPS(threads int, d time.Duration) float64 {
	const rounds = 1 << 15
	var (
		calls   atomic.Int64
		workers sync.WaitGroup
	)
	start := time.Now()
	for range max(threads, 1) {
		workers.Go(func() {
			for more := true; more; more = time.Since(start) < d {
				active.spin(rounds)
				calls.Add(1)
			}
		})
	}
	workers.Wait()
	elapsed := max(time.Since(start), time.Nanosecond)
	return float64(calls.Load()) * rounds * active.spinFLOPs / float64(elapsed.Nanoseconds())
}
