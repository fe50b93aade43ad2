//go:build !amd64 && !arm64

package kernel

func vectorRoutines() []*routines { return nil }

func flushToZero() (previous uint64) { return 0 }

func setFloatMode(uint64) {}
