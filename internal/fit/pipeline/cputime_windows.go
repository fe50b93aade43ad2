package pipeline

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

var getThreadTimes = windows.NewLazySystemDLL("kernel32.dll").NewProc("GetThreadTimes")

// threadSeconds returns the seconds of processor time that this thread has used, or 0 if that is unknown.
func threadSeconds() float64 {
	var created, exited, kernel, user uint64 // each a FILETIME, in units of 100 ns
	ok, _, _ := getThreadTimes.Call(uintptr(windows.CurrentThread()),
		uintptr(unsafe.Pointer(&created)), uintptr(unsafe.Pointer(&exited)),
		uintptr(unsafe.Pointer(&kernel)), uintptr(unsafe.Pointer(&user)))
	if ok == 0 {
		return 0
	}
	return float64(kernel+user) / 1e7
}
