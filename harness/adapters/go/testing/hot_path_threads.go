// This file joins package testing. Go's collector and scheduler run on threads of their own, so that
// even one goroutine seems to want several CPUs. The runner is told when it is only one. On a busy
// machine it then keeps all the threads on one CPU, where it can leave out other programs' time.

package testing

import (
	"bytes"
	"math/bits"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

const (
	hotPathMostThreads   = 256
	hotPathPolls         = 1000
	hotPathPollsForAFind = 5
	hotPathPollEvery     = 200 * time.Microsecond
)

type hotPathThreads struct {
	own        int // that runs the loop
	isConfined bool
	cgoCalls   int64
	// Shared with the goroutine that looks for the benchmark's own.
	isWatched, needsNoWatch atomic.Bool
	polls, finds            atomic.Int32

	folder int
	known  [hotPathMostThreads]struct{ id, schedstat int }
	count  int
	names  [8192]byte
}

func hotPathCountCPUs() (cpus int) {
	var mask [128]byte
	syscall.RawSyscall(syscall.SYS_SCHED_GETAFFINITY, 0, uintptr(len(mask)), uintptr(unsafe.Pointer(&mask)))
	for _, eight := range mask {
		cpus += bits.OnesCount8(eight)
	}
	return cpus
}

// Before each batch. The runner may have confined the process since it started.
// Quick batches are timed turns, which the watch would only disturb.
func (t *hotPathThreads) look(isQuick bool) {
	t.isConfined = hotPathCountCPUs() == 1
	if t.isConfined || isQuick {
		t.needsNoWatch.Store(true)
	} else if !t.isWatched.Swap(true) {
		t.cgoCalls = runtime.NumCgoCall()
		// Those of main, of each level of benchmark, and of the watch.
		usual := hotPath.measured.level + 2
		hasBegun := make(chan bool)
		go t.watch(usual, hasBegun)
		<-hasBegun
	}
	t.findThreads()
}

// Goroutines that come and go within an iteration are there for a good part of it, if they matter.
func (t *hotPathThreads) watch(usual int, hasBegun chan bool) {
	// The first sleep allocates, which must not be in a batch.
	time.Sleep(time.Nanosecond)
	t.poll(usual)
	close(hasBegun)
	for t.polls.Load() < hotPathPolls && !t.needsNoWatch.Load() {
		time.Sleep(hotPathPollEvery)
		t.poll(usual)
	}
}

func (t *hotPathThreads) poll(usual int) {
	if runtime.NumGoroutine() > usual {
		t.finds.Add(1)
	}
	t.polls.Add(1)
}

// The count is now and then off, while the runtime starts a goroutine. C code may have threads of its own.
func (t *hotPathThreads) isSerial() bool {
	return hotPathPollsForAFind*t.finds.Load() < t.polls.Load() && runtime.NumCgoCall() == t.cgoCalls
}

// It allocates only when there is a new thread.
func (t *hotPathThreads) findThreads() {
	if t.folder == 0 {
		t.folder, _ = syscall.Open("/proc/self/task", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	}
	syscall.RawSyscall(syscall.SYS_LSEEK, uintptr(t.folder), 0, 0)
	size, _, failure := syscall.RawSyscall(syscall.SYS_GETDENTS64, uintptr(t.folder),
		uintptr(unsafe.Pointer(&t.names)), uintptr(len(t.names)))
	for at := 0; failure == 0 && at < int(size); {
		entry := (*syscall.Dirent)(unsafe.Pointer(&t.names[at]))
		t.add(int(hotPathNumber(t.names[at+int(unsafe.Offsetof(entry.Name)):])))
		at += int(entry.Reclen)
	}
}

func (t *hotPathThreads) add(id int) {
	for _, thread := range t.known[:t.count] {
		if thread.id == id {
			return
		}
	}
	if id > 0 && t.count < hotPathMostThreads {
		t.known[t.count].id = id
		t.known[t.count].schedstat, _ = syscall.Openat(t.folder, strconv.Itoa(id)+"/schedstat",
			syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
		t.count++
	}
}

func hotPathNumber(text []byte) (number int64) {
	for _, digit := range text {
		if digit < '0' || digit > '9' {
			break
		}
		number = number*10 + int64(digit-'0')
	}
	return number
}

// A goroutine may move between threads. Locking it to one would slow its every hand-over.
func (t *hotPathThreads) follow() {
	t.own = syscall.Gettid()
}

// How long the loop's thread has stood in the run queue; or on one CPU, all the threads.
func (t *hotPathThreads) waited() (waited int64) {
	for _, thread := range t.known[:t.count] {
		if t.isConfined || thread.id == t.own {
			var text [96]byte
			syscall.RawSyscall6(syscall.SYS_PREAD64, uintptr(thread.schedstat),
				uintptr(unsafe.Pointer(&text)), uintptr(len(text)), 0, 0, 0)
			waited += hotPathNumber(text[bytes.IndexByte(text[:], ' ')+1:])
		}
	}
	return waited
}
