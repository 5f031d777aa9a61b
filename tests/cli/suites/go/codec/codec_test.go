// A suite with one of each feature. An iteration spins for a known time.
package codec

import (
	"fmt"
	"os"
	"sync"
	"testing"
	"time"
)

const extraSteps = 0

var (
	sink  []byte
	total int
)

func spin(us int) {
	for began := time.Now(); time.Since(began) < time.Duration(us)*time.Microsecond; {
		for i := 0; i < 100; i++ {
			total += i
		}
	}
}

//go:noinline
func prepare(us int) { spin(us) }

//go:noinline
func work(us int) { spin(us) }

//go:noinline
func planted(steps int) {
	for i := 0; i < steps; i++ {
		total = total*total + i
	}
}

func note(event string) {
	file, _ := os.OpenFile("events", os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	fmt.Fprintln(file, event)
	file.Close()
}

// It never resets the timer, as many do not.
func BenchmarkPlain(b *testing.B) {
	note("set-up")
	b.Cleanup(func() { note("clean-up") })
	prepare(20000)
	b.SetBytes(4096)
	count := 0
	for i := 0; i < b.N; i++ {
		work(100)
		planted(extraSteps)
		count++
	}
	if count != b.N {
		b.Fatalf("%d iterations, and b.N is %d", count, b.N)
	}
}

func BenchmarkSub(b *testing.B) {
	for _, us := range []int{100, 200} {
		b.Run(fmt.Sprintf("a (b)/us=%d", us), func(b *testing.B) {
			for i := 0; i < b.N; i++ {
				work(us)
			}
		})
	}
}

func BenchmarkPause(b *testing.B) {
	for i := 0; i < b.N; i++ {
		b.StopTimer()
		prepare(400)
		sink = make([]byte, 4096)
		b.StartTimer()
		work(100)
		sink = make([]byte, 64)
	}
}

func BenchmarkSizedByN(b *testing.B) {
	inputs := make([]int, b.N)
	prepare(5000)
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		b.StopTimer()
		prepare(400)
		b.StartTimer()
		work(100 + inputs[i])
	}
}

func BenchmarkTwoLoops(b *testing.B) {
	for i := 0; i < b.N; i++ {
		work(30)
	}
	for i := 0; i < b.N; i++ {
		work(70)
	}
}

func BenchmarkWaitsAfter(b *testing.B) {
	var group sync.WaitGroup
	queued := 0
	for i := 0; i < b.N; i++ {
		queued++
	}
	group.Add(1)
	go func() {
		// One long spin by the clock would do less work whenever it was preempted.
		for ; queued > 0; queued-- {
			work(100)
		}
		group.Done()
	}()
	group.Wait()
}

func BenchmarkParallel(b *testing.B) {
	var lock sync.Mutex
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			lock.Lock()
			work(100)
			lock.Unlock()
		}
	})
}

func BenchmarkSkipped(b *testing.B) {
	b.Skip("this CPU has no warp drive")
}

func BenchmarkWrong(b *testing.B) {
	for i := 0; i < b.N; i++ {
		work(100)
	}
	b.Error("the sum is wrong")
}

func BenchmarkPanics(b *testing.B) {
	panic("out of cheese")
}
