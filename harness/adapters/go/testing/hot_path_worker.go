// This file joins package testing. It is the worker's side of the protocol (docs/workers.md), and
// allocates nothing while batches run.

package testing

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unsafe"
)

const (
	hotPathClockMonotonic = 1
	hotPathClockProcess   = 2
	hotPathClockThread    = 3
	hotPathUsageOfThread  = 1
	hotPathLongestMessage = 8000
	hotPathHandOverNs     = 200000
	// What the runtime's own threads may allocate during a batch, and the fewest iterations for each
	// allocation by which that can be told from the benchmark's.
	hotPathStrayAllocations   = 200
	hotPathStrayBytes         = 64 << 10
	hotPathIterationsPerStray = 1000
)

// The figures of a batch, in the order of hotPathKeys. Those from hotPathThreadCPU on are one
// thread's.
const (
	hotPathTime = iota
	hotPathCPU
	hotPathFaults
	hotPathSwitches
	hotPathAllocated
	hotPathAllocations
	hotPathCollections
	hotPathThreadCPU
	hotPathWaited
	hotPathBlocked
	hotPathFigures
)

var hotPathKeys = [hotPathFigures]string{"done ", " cpu=", " faults=", " switches=", " allocated=",
	" allocations=", " collections=", " thread-cpu=", " waited=", " blocked="}

type hotPathWorker struct {
	from, to       int
	buffer         [256]byte
	unread, unsent []byte
	memory         runtime.MemStats
	epoch          time.Time
	endCPU         int64
	epochNs        int64
	threads        hotPathThreads
	sampler        hotPathSampler // or nil
	notes          *hotPathNotes
	isSampling     bool

	isRunning, isPaused, isTracing, isQuick, isStopped, changedThread bool
	start, total                                                      [hotPathFigures]int64
	pauses, pausedAt, untimed, iterations                             int64
}

func hotPathConnect() *hotPathWorker {
	w := &hotPathWorker{isPaused: true}
	if _, err := fmt.Sscanf(os.Getenv("HOT_PATH_PIPES"), "%d,%d", &w.from, &w.to); err != nil {
		fmt.Fprintln(os.Stderr, "This is a worker: profile-hot-path runs it.")
		os.Exit(1)
	}
	syscall.CloseOnExec(w.from)
	syscall.CloseOnExec(w.to)
	w.unsent = make([]byte, 0, 1<<16)
	w.setEpoch()
	if w.sampler = hotPathChooseSampler(); w.sampler != nil {
		w.notes = hotPathNewNotes()
	}
	w.send("hot-path 1")
	for order := byte(0); order != 'S'; {
		order, _ = w.receive()
	}
	return w
}

// The calls are raw, so that the scheduler does not take the wait as a time to finish other work.
func (w *hotPathWorker) transfer(call uintptr, fd int, data []byte) int {
	for {
		size, _, failure := syscall.RawSyscall(call, uintptr(fd), uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)))
		if failure == 0 && size > 0 {
			return int(size)
		}
		if failure != syscall.EINTR {
			syscall.Exit(1)
		}
	}
}

// Gives a line's first letter, or S for "start", and the number in it.
func (w *hotPathWorker) receive() (order byte, count int) {
	for length := 0; ; length++ {
		if len(w.unread) == 0 {
			w.unread = w.buffer[:w.transfer(syscall.SYS_READ, w.from, w.buffer[:])]
		}
		letter := w.unread[0]
		w.unread = w.unread[1:]
		switch {
		case letter == '\n':
			return order, count
		case length == 0:
			order = letter
		case length == 2 && order == 's' && letter == 'a':
			order = 'S'
		case letter >= '0' && letter <= '9':
			count = count*10 + int(letter-'0')
		}
	}
}

func (w *hotPathWorker) append(key string, figure int64) {
	w.unsent = strconv.AppendInt(append(w.unsent, key...), figure, 10)
}

func (w *hotPathWorker) send(rest string) {
	w.unsent = append(append(w.unsent, rest...), '\n')
	for left := w.unsent; len(left) > 0; {
		left = left[w.transfer(syscall.SYS_WRITE, w.to, left):]
	}
	w.unsent = w.unsent[:0]
}

func (w *hotPathWorker) quit(word, message string) {
	if message = strings.TrimSpace(message); len(message) > hotPathLongestMessage {
		message = message[:hotPathLongestMessage]
	}
	w.send(word + " " + strings.NewReplacer("%", "%25", "\n", "%0A", "\x00", " ").Replace(message))
	syscall.Exit(1)
}

func (w *hotPathWorker) begin() {
	if w.sampler != nil {
		w.send("ready quick=1 traces=1")
	} else {
		w.send("ready quick=1")
	}
}

func (w *hotPathWorker) end(bytesEach int64) {
	w.append("end iterations=", 1)
	if bytesEach > 0 {
		w.append(" bytes=", bytesEach)
	}
	w.send("")
}

// Ends a batch, if one is running, and waits for the next. Gives its size, or 0 for no more.
func (w *hotPathWorker) next() int {
	wasPaused := w.isPaused
	for !w.isStopped {
		if w.isRunning {
			w.endBatch()
		}
		order, count := w.receive()
		w.isStopped, w.isRunning, w.isTracing = order == 's', order != 's', order == 't'
		// A trial of pauses must cost what those of the batches around it do.
		w.isQuick = order == 'q' || order == 'p' && w.isQuick
		if w.isStopped {
			break
		}
		w.threads.look(w.isQuick)
		w.iterations = int64(count)
		w.isPaused = false
		w.discard()
		w.addSpill()
		for ; order == 'p' && count > 0; count-- {
			w.setPaused(true)
			w.setPaused(false)
		}
		if count > 0 {
			w.setPaused(wasPaused)
			return count
		}
	}
	w.isPaused = wasPaused
	return 0
}

// On one CPU, the collector may have had a whole time slice since the last batch ended.
func (w *hotPathWorker) addSpill() {
	spill := w.start[hotPathCPU] - w.endCPU
	if w.threads.isConfined && w.isQuick && w.endCPU > 0 && spill > hotPathHandOverNs {
		w.total[hotPathTime] += spill
		w.total[hotPathCPU] += spill
	}
}

// Forgets the batch so far.
func (w *hotPathWorker) discard() {
	if !w.isRunning {
		return
	}
	w.unsent = w.unsent[:0]
	w.total = [hotPathFigures]int64{}
	w.changedThread = false
	w.pauses, w.untimed = 0, 0
	if w.isSampled() {
		w.setSampling(false)
		w.sampler.discard()
	}
	if w.isPaused {
		w.pausedAt = w.now()
	} else {
		w.startStretch()
	}
}

func (w *hotPathWorker) isSampled() bool {
	return w.isTracing && w.sampler != nil
}

func (w *hotPathWorker) setSampling(isOn bool) {
	if w.isSampled() && isOn != w.isSampling {
		w.isSampling = isOn
		w.sampler.setOn(isOn)
	}
}

func (w *hotPathWorker) setPaused(isPaused bool) {
	changes := w.isRunning && isPaused != w.isPaused
	w.isPaused = isPaused
	if changes && isPaused {
		w.pauses++
		w.pausedAt = w.endStretch()
	} else if changes {
		w.startStretch()
		w.untimed += w.start[hotPathTime] - w.pausedAt
	}
}

func (w *hotPathWorker) endBatch() {
	w.setPaused(false)
	w.endStretch()
	if count := w.total[hotPathAllocations]; count <= hotPathStrayAllocations &&
		count*hotPathIterationsPerStray < w.iterations && w.total[hotPathAllocated] <= hotPathStrayBytes {
		w.total[hotPathAllocations], w.total[hotPathAllocated] = 0, 0
	}
	if w.isSampled() {
		w.notes.timeNs = w.start[hotPathTime]
		w.sampler.report(w.notes, &w.total)
		if err := w.notes.save(); err != nil {
			w.quit("fail", "cannot keep its samples: "+err.Error())
		}
	}
	known := hotPathFigures
	if w.threads.isConfined {
		// How often a thread slept says more of the collector than of the benchmark.
		if w.changedThread || w.total[hotPathBlocked] > 0 {
			known = hotPathBlocked
		}
		w.total[hotPathThreadCPU] = w.total[hotPathCPU]
	} else if w.changedThread {
		known = hotPathThreadCPU
	}
	for i, figure := range w.total[:known] {
		if !w.isQuick || i < hotPathAllocated || i > hotPathCollections {
			w.append(hotPathKeys[i], figure)
		}
	}
	if w.threads.isSerial() {
		w.append(" serial=", 1)
	}
	w.append(" pauses=", w.pauses)
	w.append(" untimed=", w.untimed)
	w.send("")
}

// Samples are picked by these times, so a delay between reading the two clocks would pick others.
func (w *hotPathWorker) setEpoch() {
	for tries, leastNs := 0, int64(0); tries < 10; tries++ {
		before, now, after := hotPathClock(hotPathClockMonotonic), time.Now(), hotPathClock(hotPathClockMonotonic)
		if tries == 0 || after-before < leastNs {
			w.epochNs, w.epoch, leastNs = (before+after)/2, now, after-before
		}
	}
}

func (w *hotPathWorker) now() int64 {
	return w.epochNs + int64(time.Since(w.epoch))
}

func hotPathClock(clock uintptr) int64 {
	var now syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, clock, uintptr(unsafe.Pointer(&now)), 0)
	return now.Nano()
}

func (w *hotPathWorker) readHeap(into *[hotPathFigures]int64) {
	if w.isQuick {
		return
	}
	runtime.ReadMemStats(&w.memory)
	into[hotPathAllocated], into[hotPathAllocations] = int64(w.memory.TotalAlloc), int64(w.memory.Mallocs)
	into[hotPathCollections] = int64(w.memory.NumGC)
}

func hotPathReadUsage(into *[hotPathFigures]int64) {
	var thread, self, children syscall.Rusage
	_ = syscall.Getrusage(hotPathUsageOfThread, &thread)
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &self)
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &children)
	into[hotPathBlocked] = thread.Nvcsw
	into[hotPathFaults] = self.Minflt + self.Majflt + children.Minflt + children.Majflt
	into[hotPathSwitches] = self.Nvcsw + self.Nivcsw + children.Nvcsw + children.Nivcsw
	into[hotPathCPU] = children.Utime.Nano() + children.Stime.Nano()
}

func hotPathReadCPU(into *[hotPathFigures]int64) {
	into[hotPathThreadCPU] = hotPathClock(hotPathClockThread)
	into[hotPathCPU] += hotPathClock(hotPathClockProcess)
}

// The CPU clocks are read outside the wait, so that no wait is reported that the time does not hold.
func (w *hotPathWorker) startStretch() {
	w.setSampling(true)
	w.readHeap(&w.start)
	w.threads.follow()
	hotPathReadUsage(&w.start)
	hotPathReadCPU(&w.start)
	w.start[hotPathWaited] = w.threads.waited()
	w.start[hotPathTime] = w.now()
}

// Gives the time at which it ended.
func (w *hotPathWorker) endStretch() int64 {
	var end [hotPathFigures]int64
	end[hotPathTime] = w.now()
	end[hotPathWaited] = w.threads.waited()
	hotPathReadUsage(&end)
	hotPathReadCPU(&end)
	w.endCPU = end[hotPathCPU]
	w.changedThread = w.changedThread || syscall.Gettid() != w.threads.own
	w.readHeap(&end)
	w.setSampling(false)
	for i := range end {
		// Otherwise it moved while it was taking the readings.
		if end[i] >= w.start[i] {
			w.total[i] += end[i] - w.start[i]
		} else {
			w.changedThread = true
		}
	}
	// The CPU clocks also hold the time of reading them, which many pauses would add up.
	reading := end[hotPathThreadCPU] - w.start[hotPathThreadCPU] - (end[hotPathTime] - w.start[hotPathTime])
	if w.pauses > 0 && reading > 0 && !w.changedThread {
		w.total[hotPathThreadCPU] -= reading
		if w.total[hotPathCPU] -= reading; w.total[hotPathCPU] < 0 {
			w.total[hotPathCPU] = 0
		}
	}
	// These wait for the batch's end, since ResetTimer may yet discard them.
	if w.isTracing {
		w.append("timed ", w.start[hotPathTime])
		w.append(" ", end[hotPathTime])
		w.unsent = append(w.unsent, '\n')
	}
	return end[hotPathTime]
}
