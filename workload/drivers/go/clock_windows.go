package main

import (
	"syscall"
	"time"
	"unsafe"
)

var (
	kernel32  = syscall.NewLazyDLL("kernel32.dll")
	counter   = kernel32.NewProc("QueryPerformanceCounter")
	frequency = read(kernel32.NewProc("QueryPerformanceFrequency"))
	started   = read(counter)
)

func read(function *syscall.LazyProc) (value int64) {
	function.Call(uintptr(unsafe.Pointer(&value)))
	return value
}

// On Windows, Go's own clock moves in ticks of 0.5 to 16 ms, and a turn lasts about one.
func clock() time.Duration {
	return time.Duration(float64(read(counter)-started) / float64(frequency) * float64(time.Second))
}
