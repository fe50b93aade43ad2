// Package cputime reads the processor time of the calling thread, which other work on the
// machine does not inflate. A caller holds runtime.LockOSThread between two readings.
package cputime
