// This file joins package testing. $HOT_PATH_FOUND asks for a line about each benchmark, from a run
// of one iteration. It has, between tabs: the name; how long that run took, how much of that was
// timed, and how much of that came before the loop; the mode; and the stack of the loop. The last
// line is "end".

package testing

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"
)

// What a benchmark does in its run of one iteration.
type hotPathFindings struct {
	b           *B
	loops, open int
	stack       string
	setUp       time.Duration
	needsCount  bool // before its loop is over, so that loop cannot be refilled
	sizesByN    bool // it reads b.N, and not as a loop's bound
}

func (b *B) hotPathProbe() {
	h := &hotPath
	h.parents[b.parent] = true
	h.probe, h.isLooping = hotPathFindings{b: b}, false
	if b.parent != nil {
		_ = os.WriteFile(h.progress, []byte(b.name), 0o666)
	}
	mode := "repeat"
	var took, timed time.Duration
	defer func() {
		_ = recover()
		if b.parent != nil && b.parent.parent != nil {
			_ = os.WriteFile(h.progress, []byte(b.parent.name), 0o666)
		}
		line := fmt.Sprintf("%s\t%v\t%v\t%v\t%s", b.name, took, timed, h.probe.setUp, mode)
		if b.parent == nil {
			line = "end"
		} else if h.parents[&b.common] {
			return
		}
		if file, err := os.OpenFile(h.found, os.O_WRONLY|os.O_APPEND, 0); err == nil {
			fmt.Fprintln(file, line)
			file.Close()
		}
	}()
	took = b.hotPathTimeWhole(1)
	found := h.probe
	timed, h.probe.b = b.duration, nil
	switch {
	case b.parent == nil || h.parents[&b.common] || b.N != 1 || b.Failed():
	case found.loops == 1 && found.open == 0 && !found.needsCount:
		mode = "refill" + found.stack
	case found.loops == 0 && !found.needsCount && b.hotPathIgnoresN(took):
		mode = "skip it never loops over b.N, so it has no time for an iteration"
	case found.sizesByN && b.hotPathOutgrowsN(took):
		mode = "skip it uses b.N as the size of its input, so an iteration has no one time"
	}
}

func (b *B) hotPathTimeWhole(n int) time.Duration {
	began := time.Now()
	b.usualrunN(n)
	return time.Since(began)
}

// Code that was not rewritten may read b.N, so only a trial can tell. A stall can make one run
// long, but hardly three.
func (b *B) hotPathIgnoresN(once time.Duration) bool {
	if once > time.Second/2 {
		return false
	}
	long := 0
	for n := 8; n <= 1<<30 && long < 3 && !b.Failed(); {
		if took := b.hotPathTimeWhole(n); took > time.Second+4*once {
			return false
		} else if took > time.Millisecond+4*once {
			long++
		} else {
			n, long = n*8, 0
		}
	}
	return long < 3 && !b.Failed()
}

// Whether twice the iterations take over three times as long, again and again. A cache that fills,
// or the first collection, does that only once or twice.
func (b *B) hotPathOutgrowsN(once time.Duration) bool {
	const patience = 50 * time.Millisecond
	n := 1
	for spent := once; n < 8 || b.duration < 2*time.Millisecond; {
		if spent > patience || b.N != n || b.Failed() {
			return false
		}
		n *= 2
		spent += b.hotPathTimeWhole(n)
	}
	var least [4]time.Duration
	for try := 0; try < 5; try++ {
		for i := range least {
			if b.usualrunN(n >> i); try == 0 || b.duration < least[i] {
				least[i] = b.duration
			}
		}
		// If the growth is steep, the shortest run is too short to time.
		grows := least[0] >= 3*least[1] && least[1] >= 3*least[2] &&
			(least[2] >= 3*least[3] || least[0] >= 64*least[1])
		// A stall in a shorter run hides the growth, so it gets three tries.
		if try > 1 && !grows {
			return false
		}
	}
	return !b.Failed()
}

// The frames from the benchmark's loop up to its function, each after a tab.
func hotPathStack() (stack string) {
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasPrefix(frame.Function, "testing.") {
			break
		}
		stack += fmt.Sprintf("\t%s:%d", frame.File, frame.Line)
	}
	return stack
}
