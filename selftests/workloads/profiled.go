// SPDX-License-Identifier: GPL-2.0-only

// Writes Go's own profiles of itself into the current directory.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"time"
)

var kept [][]byte

func mix(value uint64) uint64 { return value*6364136223846793005 + 1 }

func descend(depth int, value uint64) uint64 {
	if depth > 0 {
		return descend(depth-1, value) + 1
	}
	for i := 0; i < 200000; i++ {
		value = mix(value)
	}
	kept = append(kept, make([]byte, 4096+value%2))
	return value
}

func create(name string) *os.File {
	file, err := os.Create(name)
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	runtime.MemProfileRate = 1024
	runtime.SetBlockProfileRate(1)
	pprof.StartCPUProfile(create("cpu"))
	for i := uint64(0); i < 1500; i++ {
		descend(int(i%3), i)
	}
	pprof.StopCPUProfile()
	<-time.After(time.Millisecond)
	runtime.GC()
	for _, name := range []string{"heap", "block", "goroutine"} {
		pprof.Lookup(name).WriteTo(create(name), 0)
	}
}
