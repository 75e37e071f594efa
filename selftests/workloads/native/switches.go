// SPDX-License-Identifier: GPL-2.0-only

// Allocates large objects, for which Go's runtime changes to the thread's own stack.
package main

import "time"

var kept []byte

func main() {
	for start := time.Now(); time.Since(start) < 400*time.Millisecond; {
		kept = make([]byte, 40000)
	}
}
