// SPDX-License-Identifier: MIT

// Goroutines that yield, wait on channels, grow their stacks, panic and are preempted.
package main

import "runtime"

const workers = 4

var sink [64]int
var stop bool

//go:noinline
func grow(depth int) int {
	var frame [64]int

	frame[depth%64] = depth
	if depth == 0 {
		return 0
	}
	return grow(depth-1) + frame[depth*7%64]
}

//go:noinline
func fail() {
	panic(0)
}

//go:noinline
func survive() {
	defer func() { recover() }()
	fail()
}

//go:noinline
func worker(done chan bool) {
	for i := 0; i < 5; i++ {
		runtime.Gosched()
		survive()
	}
	done <- true
}

//go:noinline
func step() {
	sink[0]++
}

// Only a signal can take the processor from this.
//
//go:noinline
func busy(started chan bool) {
	started <- true
	for !stop {
		step()
	}
}

//go:noinline
func collect(done chan bool) {
	for i := 0; i < workers; i++ {
		<-done
	}
}

func main() {
	done := make(chan bool)

	for i := 0; i < workers; i++ {
		go worker(done)
	}
	collect(done)
	grow(99)
	go busy(done)
	<-done
	runtime.GC()
	stop = true
}
