package kernel

import "runtime"

// FloatMode is a thread's floating-point mode, as FlushDenormals found it.
type FloatMode struct{ control uint64 }

// FlushDenormals makes the calling goroutine treat denormal numbers as zero, because they can
// cost a hundred cycles each. Use it as
//
//	defer kernel.FlushDenormals().Restore()
//
// The mode belongs to the thread, so the goroutine is locked to its thread until Restore:
// no other goroutine can see the change.
func FlushDenormals() FloatMode {
	runtime.LockOSThread()
	return FloatMode{flushToZero()}
}

// Restore undoes FlushDenormals.
func (m FloatMode) Restore() {
	setFloatMode(m.control)
	runtime.UnlockOSThread()
}
