//go:build unix

package pipeline

import "golang.org/x/sys/unix"

// threadSeconds returns the seconds of processor time that this thread has used, or 0 if that is unknown.
func threadSeconds() float64 {
	var now unix.Timespec
	if unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) != nil {
		return 0
	}
	return float64(now.Nano()) / 1e9
}
