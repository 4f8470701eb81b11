// Runs on each kind of stack that Go has, until its input ends or for as many rounds as its argument says.
package main

import (
	"os"
	"strconv"
	"time"
)

var sink uint64
var kept []byte

func mix(x uint64) uint64 { return x*6364136223846793005 + x>>7 }

//go:noinline
func compute[Count int | uint](steps Count) {
	x := sink
	for step := Count(0); step < steps; step++ {
		x = mix(x) // computes
	}
	sink = x
}

// The vDSO runs on the thread's system stack.
//
//go:noinline
func readClock() {
	for i := 0; i < 10000; i++ {
		sink += uint64(time.Now().UnixNano())
	}
}

// So do the allocation of large objects, and the collector.
//
//go:noinline
func allocate() {
	for i := 0; i < 20; i++ {
		kept = make([]byte, 100000)
	}
}

//go:noinline
func handOver() {
	values := make(chan int)
	go func() {
		for i := 0; i < 500; i++ {
			values <- i
		}
		close(values)
	}()
	for range values {
	}
}

//go:noinline
func awaitInput() {
	os.Stdin.Read(make([]byte, 1)) // waits
	os.Exit(0)
}

func main() {
	rounds := 1 << 30
	if len(os.Args) > 1 {
		rounds, _ = strconv.Atoi(os.Args[1])
	} else {
		go awaitInput()
	}
	os.Stdout.WriteString("ready\n")
	for round := 0; round < rounds; round++ {
		compute(500000)
		readClock()
		allocate()
		handOver()
		callC()
	}
	os.Exit(3)
}
