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
		if b.Skipped() && !b.Failed() {
			mode = "skip " + strings.Join(strings.Fields(b.hotPathOutput("it calls Skip")), " ")
		}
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
	began := time.Now()
	first := b.hotPathTry(1)
	took = time.Since(began)
	found := h.probe
	timed, h.probe.b = b.duration, nil
	switch {
	case b.parent == nil || h.parents[&b.common] || b.N != 1 || b.Failed():
	case found.loops == 1 && found.open == 0 && !found.needsCount:
		mode = "refill" + found.stack
	case found.loops == 0 && !found.needsCount && b.hotPathIgnoresN(first):
		mode = "skip it never loops over b.N, so it has no time for an iteration"
	case found.sizesByN && b.hotPathOutgrowsN(first):
		mode = "skip it uses b.N as the size of its input, so an iteration has no one time"
	}
}

// The frames from the benchmark's loop up to its function, each after a tab.
func hotPathStack() (stack string) {
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasPrefix(frame.Function, "testing.(*B).") {
			break
		}
		stack += fmt.Sprintf("\t%s:%d", frame.File, frame.Line)
	}
	return stack
}
