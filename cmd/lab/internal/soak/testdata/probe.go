// This file is laid over cmd/steward for the soak alone. It lets the soak move the process's wall clock and list its goroutines.
package main

/*
#include <stdint.h>
#include <time.h>

volatile int64_t *skew;

int skewed_gettime(clockid_t clock, struct timespec *now) {
	int status = clock_gettime(clock, now);
	if (clock == CLOCK_REALTIME) now->tv_sec += *skew;
	return status;
}
*/
import "C"

import (
	"errors"
	"os"
	"os/signal"
	"runtime/pprof"
	"syscall"
	"unsafe"

	"go.mau.fi/util/exerrors"
)

// gettime is the C function through which the runtime reads both clocks. Only the wall clock is skewed, as when a
// machine's clock is set.
//
//go:linkname gettime runtime.vdsoClockgettimeSym
var gettime uintptr

func init() {
	clock := exerrors.Must(os.Open(os.Getenv("SOAK_CLOCK")))
	defer clock.Close()
	seconds := exerrors.Must(syscall.Mmap(int(clock.Fd()), 0, 8, syscall.PROT_READ, syscall.MAP_SHARED))
	C.skew = (*C.int64_t)(unsafe.Pointer(&seconds[0]))
	gettime = uintptr(C.skewed_gettime)

	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGUSR1)
	go func() {
		for range asked {
			path := os.Getenv("SOAK_GOROUTINES")
			file := exerrors.Must(os.Create(path + ".part"))
			exerrors.PanicIfNotNil(errors.Join(pprof.Lookup("goroutine").WriteTo(file, 2), file.Close(), os.Rename(file.Name(), path)))
		}
	}()
}
