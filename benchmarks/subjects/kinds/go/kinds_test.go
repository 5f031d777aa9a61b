// Benchmarks whose allocations and waits have known shares. Each has a set-up that would swamp them.
package kinds

import (
	"net"
	"os"
	"strconv"
	"sync"
	"testing"
	"time"
)

var kept []byte

//go:noinline
func setUp() {
	for i := 0; i < 2000; i++ {
		kept = make([]byte, 1<<16)
	}
	time.Sleep(50 * time.Millisecond)
}

//go:noinline
func makeLarge() { kept = make([]byte, 768) }

func makeSmall() {
	for i := 0; i < 4; i++ {
		kept = make([]byte, 64)
	}
}

// Of the bytes, makeLarge has 75%. Of the calls, it has 20%.
func BenchmarkAllocate(b *testing.B) {
	setUp()
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		makeLarge()
		makeSmall()
	}
}

// The same, but it writes the nanoseconds of an iteration in its last batch to the file in $KINDS_TIMES.
func BenchmarkPace(b *testing.B) {
	count, began := int64(b.N), time.Now()
	for i := 0; i < b.N; i++ {
		makeLarge()
		makeSmall()
	}
	pace := float64(time.Since(began)) / float64(count)
	b.StopTimer()
	_ = os.WriteFile(os.Getenv("KINDS_TIMES"), []byte(strconv.FormatFloat(pace, 'f', 1, 64)), 0o666)
}

// The same, but entered again for each batch, and with more set-up in pauses.
func BenchmarkPaused(b *testing.B) {
	inputs := make([]int, b.N)
	setUp()
	b.ResetTimer()
	for i := range inputs {
		makeLarge()
		if i%100 == 0 {
			b.StopTimer()
			prepare()
			b.StartTimer()
		}
		makeSmall()
	}
}

//go:noinline
func prepare() {
	for i := 0; i < 10; i++ {
		kept = make([]byte, 1<<14)
	}
}

func nap() { time.Sleep(2 * time.Millisecond) }

func receive(ask, answer chan bool) {
	ask <- true
	<-answer
}

func takeLock(lock *sync.Mutex, ask chan bool) {
	lock.Lock()
	ask <- true
	lock.Lock()
	lock.Unlock()
}

func fetch(server net.Conn, one []byte) {
	_, _ = server.Write(one)
	_, _ = server.Read(one)
}

func spin() {
	for began := time.Now(); time.Since(began) < 2*time.Millisecond; {
	}
}

// Gives a channel. For each value sent to it, another goroutine sleeps and then does that.
func after(length time.Duration, act func()) chan bool {
	ask := make(chan bool, 1)
	go func() {
		for range ask {
			time.Sleep(length)
			act()
		}
	}()
	return ask
}

func slowEcho(b *testing.B) net.Conn {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	defer listener.Close()
	near, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		b.Fatal(err)
	}
	far, _ := listener.Accept()
	go func() {
		one := make([]byte, 1)
		for _, err := far.Read(one); err == nil; _, err = far.Read(one) {
			time.Sleep(3 * time.Millisecond)
			_, _ = far.Write(one)
		}
	}()
	return near
}

// A sleep's length depends on the machine, so this times each step, and writes the sums to the file
// in $KINDS_TIMES.
func BenchmarkWait(b *testing.B) {
	var lock sync.Mutex
	answer, one, server := make(chan bool), make([]byte, 1), slowEcho(b)
	askAnswer := after(4*time.Millisecond, func() { answer <- true })
	askUnlock := after(time.Millisecond, lock.Unlock)
	names := []string{"nap", "receive", "takeLock", "fetch", "spin"}
	steps := []func(){nap, func() { receive(askAnswer, answer) }, func() { takeLock(&lock, askUnlock) },
		func() { fetch(server, one) }, spin}
	spent := make([]time.Duration, len(steps))
	setUp()
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		for step, run := range steps {
			began := time.Now()
			run()
			spent[step] += time.Since(began)
		}
	}
	b.StopTimer()
	text := ""
	for step, name := range names {
		text += name + " " + strconv.FormatInt(int64(spent[step]), 10) + "\n"
	}
	_ = os.WriteFile(os.Getenv("KINDS_TIMES"), []byte(text), 0o666)
}

// Its goroutines spend most of their time on one lock.
func BenchmarkContend(b *testing.B) {
	var lock sync.Mutex
	b.SetParallelism(4)
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			lock.Lock() // contended
			nap()
			lock.Unlock()
		}
	})
}
