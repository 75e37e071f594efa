// SPDX-License-Identifier: GPL-2.0-only

// Spends 60, 30 and 10% of its time in three functions of a goroutine. Takes SECONDS.
package main

import (
	"os"
	"strconv"
	"syscall"
)

var result uint64

func stir(x uint64) uint64 {
	return (x*x*x+7)*(x*x+3)*x + 1 // line of stir
}

//go:noinline
func sixty(unit uint64) {
	for i := 6 * unit; i > 0; i-- {
		result = stir(result) // line of sixty
	}
}

//go:noinline
func thirty(unit uint64) {
	for i := 3 * unit; i > 0; i-- {
		result = stir(result) // line of thirty
	}
}

//go:noinline
func ten(unit uint64) {
	for i := unit; i > 0; i-- {
		result = stir(result) // line of ten
	}
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

// Rounds vary, or they could keep step with the sampling.
func split(seconds float64, done chan bool) {
	for unit := uint64(0); cpuSeconds() < seconds; {
		unit = 10000 + (unit+4517)%20000
		sixty(unit)
		thirty(unit)
		ten(unit)
	}
	done <- true
}

func main() {
	seconds, _ := strconv.ParseFloat(os.Args[1], 64)
	done := make(chan bool)
	go split(seconds, done)
	<-done
}
