// This file joins package testing. It polls the stack and the state of every goroutine. Go's own
// profile of blocking would miss sleeps, system calls and the network.

package testing

import (
	"bytes"
	"math/rand"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

const (
	hotPathPollGap = time.Millisecond
	// A poll stops the world, so with many goroutines they thin out.
	hotPathGapsInAPoll = 20
	// Time after that, as on a busy machine, is not laid to what the last poll saw.
	hotPathMostGapsLate = 1
	// Above any real thread's number.
	hotPathFirstGroup = 1 << 22
)

type hotPathWaits struct {
	stretch atomic.Int64 // odd while it is on
	starts  sync.Once
	groups  map[string]int // of goroutines, by the function that started them
	owedNs  int64          // of the batches that no poll fell in

	lock     sync.Mutex
	seen     map[string]*hotPathTally
	polledNs int64
}

// The processor that the poller keeps. Without one of its own, it would run only while others wait.
var hotPathSpareProcs int

func hotPathNewWaits() *hotPathWaits {
	return &hotPathWaits{groups: map[string]int{}, seen: map[string]*hotPathTally{}}
}

func (w *hotPathWaits) setOn(isOn bool) {
	w.stretch.Add(1)
}

// The polls start with the first batch that is sampled.
func (w *hotPathWaits) discard() {
	w.starts.Do(func() {
		hotPathSpareProcs = 1
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + hotPathSpareProcs)
		go w.poll(hotPathOwnHeading())
	})
	w.lock.Lock()
	defer w.lock.Unlock()
	w.seen, w.polledNs = map[string]*hotPathTally{}, 0
}

// Gives "goroutine 7 ".
func hotPathOwnHeading() string {
	text := make([]byte, 64)
	heading, _, _ := bytes.Cut(text[:runtime.Stack(text, false)], []byte("["))
	return string(heading)
}

// Go's timers would wake it together with the benchmark's, and an ordinary call would give up its
// processor.
func hotPathNap(length time.Duration) {
	left := syscall.NsecToTimespec(int64(length))
	for {
		_, _, failure := syscall.RawSyscall(syscall.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&left)),
			uintptr(unsafe.Pointer(&left)), 0)
		if failure != syscall.EINTR {
			return
		}
		// The signal asks it to stop for the collector.
		runtime.Gosched()
	}
}

// A poll that had to wait for the loop's CPU would find the loop waiting. So its thread may use any
// CPU, and asks for a short time slice, which lets it in at once where Linux knows of that.
func hotPathMakePrompt() {
	var everyCPU [128]byte
	for i := range everyCPU {
		everyCPU[i] = 0xff
	}
	syscall.RawSyscall(syscall.SYS_SCHED_SETAFFINITY, 0, uintptr(len(everyCPU)), uintptr(unsafe.Pointer(&everyCPU)))
	nice, _ := syscall.Getpriority(syscall.PRIO_PROCESS, 0)
	attributes := struct {
		size, policy              uint32
		flags                     uint64
		nice, priority            int32
		sliceNs, deadline, period uint64
	}{size: 48, nice: int32(20 - nice), sliceNs: 100000}
	if call, isKnown := map[string]uintptr{"amd64": 314, "arm64": 274}[runtime.GOARCH]; isKnown {
		syscall.RawSyscall(call, 0, uintptr(unsafe.Pointer(&attributes)), 0) // sched_setattr
	}
}

// Polls come late while goroutines run, so each stands for the time until the next.
func (w *hotPathWaits) poll(loopHeading string) {
	random := rand.New(rand.NewSource(1))
	text := make([]byte, 1<<16)
	unseen := []hotPathSighting{{hotPathGoroutine{state: "not seen"}, os.Getpid(), 1}}
	for usualCost, thread := time.Duration(0), 0; ; {
		if syscall.Gettid() != thread {
			thread = syscall.Gettid()
			hotPathMakePrompt()
		}
		gap := hotPathGapsInAPoll * usualCost
		if gap < hotPathPollGap {
			gap = hotPathPollGap
		}
		stretch, began, used := w.stretch.Load(), time.Now(), hotPathClock(hotPathClockThread)
		var found []hotPathSighting
		// What it saw lasted all through that, since it had to wait for each goroutine to stop.
		var reading time.Duration
		if stretch%2 == 1 {
			size := runtime.Stack(text, true)
			reading = time.Since(began)
			if syscall.Gettid() == thread {
				usualCost += (time.Duration(hotPathClock(hotPathClockThread)-used) - usualCost) / 16
			}
			if size == len(text) {
				text = make([]byte, 2*size)
			} else {
				found = w.sort(string(text[:size]), loopHeading)
			}
		}
		w.count(stretch, found, 1, gap+reading)
		// At random, so as not to keep step with the loop.
		nap, asleep := gap/2+time.Duration(random.Int63n(int64(gap))), time.Now()
		hotPathNap(nap)
		late := time.Since(asleep) - nap
		if longest := hotPathMostGapsLate * gap; late > longest {
			w.count(stretch, unseen, 0, late-longest)
			late = longest
		}
		w.count(stretch, found, 0, late)
	}
}

type hotPathGoroutine struct {
	state, creator string
	frames         []hotPathFrame
}

// Reads one goroutine of a traceback:
//
//	goroutine 7 [chan receive, 2 minutes]:
//	example/queue.(*Queue).Take(0xc000010000)
//		/src/queue.go:12 +0x1d
//	created by example/queue.Start in goroutine 6
//		/src/queue.go:30 +0x4f
func hotPathParseGoroutine(text string) (g hotPathGoroutine) {
	lines := strings.Split(text, "\n")
	g.state = lines[0][strings.Index(lines[0], "[")+1:]
	g.state, _, _ = strings.Cut(g.state[:strings.IndexAny(g.state+"]", ",]")], " labels:")
	for i := 2; i < len(lines); i++ {
		call, colon := lines[i-1], strings.LastIndex(lines[i], ":")
		if !strings.HasPrefix(lines[i], "\t") || colon < 0 {
			continue
		}
		if strings.HasPrefix(call, "created by ") {
			g.creator = strings.Fields(call)[2]
			break
		}
		number, _, _ := strings.Cut(lines[i][colon+1:], " ")
		line, _ := strconv.Atoi(number)
		if bracket := strings.LastIndex(call, "("); bracket > 0 {
			g.frames = append(g.frames, hotPathFrame{call[:bracket], lines[i][1:colon], line})
		}
	}
	return g
}

type hotPathSighting struct {
	hotPathGoroutine
	thread  int
	sharers int64 // of that thread's time
}

// The goroutines of RunParallel share the loop's time, and the one that waits for them has none.
func (w *hotPathWaits) sort(traceback, loopHeading string) (found []hotPathSighting) {
	// It is starting or ending a stretch.
	if strings.Contains(traceback, "testing.(*hotPathWorker).") {
		return nil
	}
	var loop, parallel []hotPathGoroutine
	for _, text := range strings.Split(traceback, "\n\n") {
		switch g := hotPathParseGoroutine(text); {
		case strings.HasPrefix(text, loopHeading):
			loop = append(loop, g)
		case strings.HasSuffix(g.creator, ".usualRunParallel"):
			parallel = append(parallel, g)
		case g.creator != "" && !strings.HasPrefix(g.creator, "testing."):
			if w.groups[g.creator] == 0 {
				w.groups[g.creator] = hotPathFirstGroup + len(w.groups)
			}
			found = append(found, hotPathSighting{g, w.groups[g.creator], 1})
		}
	}
	if len(parallel) > 0 {
		loop = parallel
	}
	for _, g := range loop {
		found = append(found, hotPathSighting{g, os.Getpid(), int64(len(loop))})
	}
	return found
}

// Counts nothing if that stretch is over.
func (w *hotPathWaits) count(stretch int64, found []hotPathSighting, samples int64, length time.Duration) {
	w.lock.Lock()
	defer w.lock.Unlock()
	if found == nil || w.stretch.Load() != stretch {
		return
	}
	w.polledNs += int64(length)
	for _, one := range found {
		label := "[wait: " + one.state + "]"
		// The poll has stopped those that were running.
		if one.state == "runnable" || one.state == "running" || one.state == "preempted" {
			label = ""
		}
		key := strconv.AppendInt([]byte(label), int64(one.thread), 10)
		for _, frame := range one.frames {
			key = strconv.AppendInt(append(append(key, ' '), frame.function...), int64(frame.line), 10)
		}
		tally := w.seen[string(key)]
		if tally == nil {
			tally = &hotPathTally{thread: one.thread, label: label, frames: one.frames}
			w.seen[string(key)] = tally
		}
		tally.weight += int64(length) / one.sharers
		tally.samples += samples
	}
}

func (w *hotPathWaits) report(notes *hotPathNotes, figures *[hotPathFigures]int64) {
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.owedNs += figures[hotPathTime]; w.polledNs == 0 {
		return
	}
	for _, tally := range w.seen {
		tally.weight = int64(float64(tally.weight) / float64(w.polledNs) * float64(w.owedNs))
		notes.add(*tally)
	}
	w.owedNs = 0
}
