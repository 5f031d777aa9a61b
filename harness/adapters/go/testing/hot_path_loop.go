// This file joins package testing, and takes the place of its loop and its timer.
//
// $HOT_PATH_BENCHMARK names a benchmark to run as a worker, in the mode that $HOT_PATH_LOOP gives:
//
//	refill    It is entered once, and its one loop goes on from batch to batch.
//	repeat    It is entered for each batch, with that b.N, as `go test` would do.
//	skip WHY  It is not run.

package testing

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
)

var hotPath struct {
	found, wanted, mode string
	progress            string // a file for the name of what is being probed
	worker              *hotPathWorker
	measured            *B
	left                int  // of the batch, for Loop
	isLooping           bool // in Loop
	probe               hotPathFindings
	parents             map[*common]bool
}

func init() {
	take := func(name string) string {
		defer os.Unsetenv(name)
		return os.Getenv(name)
	}
	h := &hotPath
	h.found, h.wanted, h.mode = take("HOT_PATH_FOUND"), take("HOT_PATH_BENCHMARK"), take("HOT_PATH_LOOP")
	h.progress = take("HOT_PATH_PROGRESS")
	h.parents = map[*common]bool{}
	if h.wanted != "" {
		h.worker = hotPathConnect()
		if word, reason, _ := strings.Cut(h.mode, " "); word == "skip" {
			h.worker.quit(word, reason)
		}
	}
}

func (b *B) runN(n int) {
	h := &hotPath
	switch {
	case h.wanted != "" && b.name == h.wanted:
		b.hotPathServe()
	case h.found != "" && b.name != "":
		b.hotPathProbe()
	default:
		b.usualrunN(n)
		if h.worker != nil && b.name == "Main" && h.measured == nil {
			h.worker.quit("fail", "the program ended without running "+h.wanted)
		}
	}
}

func (b *B) hotPathServe() {
	h, w := &hotPath, hotPath.worker
	h.measured = b
	// Skip and Fatal end the goroutine.
	defer func() {
		if cause := recover(); cause != nil {
			w.quit("fail", fmt.Sprintf("panic: %v\n%s", cause, debug.Stack()))
		}
		b.hotPathCheck()
		if b.Skipped() {
			w.quit("skip", b.hotPathOutput("it calls Skip"))
		}
		if !w.isStopped {
			w.quit("fail", "the benchmark left its loop early, or never reached it")
		}
		w.end(b.bytes)
	}()
	if h.mode == "refill" {
		b.usualrunN(1)
		return
	}
	b.hotPathRepeat(1)
	w.begin()
	for count := w.next(); count > 0; count = w.next() {
		b.hotPathRepeat(count)
	}
}

func (b *B) hotPathRepeat(count int) {
	b.usualrunN(count)
	b.hotPathCheck()
	if b.N != count {
		hotPath.worker.quit("skip", "it sets b.N itself")
	}
}

func (b *B) hotPathOutput(otherwise string) string {
	if len(b.output) == 0 {
		return otherwise
	}
	return string(b.output)
}

func (b *B) hotPathCheck() {
	if b.Failed() {
		hotPath.worker.quit("wrong", b.hotPathOutput("it calls Fail"))
	}
}

func (b *B) hotPathRefills() bool {
	return b == hotPath.measured && hotPath.mode == "refill"
}

// HotPathN stands for any use of b.N but as a loop's bound. Afterwards, it is the loop's total.
func (b *B) HotPathN() *int {
	if probe := &hotPath.probe; b == probe.b && (probe.loops == 0 || probe.open > 0) {
		probe.needsCount, probe.sizesByN = true, true
	}
	return &b.N
}

// HotPathFixed starts a loop over b.N that cannot be refilled, and gives its first index.
func (b *B) HotPathFixed() int {
	hotPath.probe.needsCount = hotPath.probe.needsCount || b == hotPath.probe.b
	return 0
}

// HotPathBegin starts any other loop over b.N, and gives its first index.
func (b *B) HotPathBegin() int {
	if probe := &hotPath.probe; b == probe.b {
		probe.loops++
		probe.open++
		probe.stack = hotPathStack()
		if b.timerOn {
			b.usualStopTimer()
			b.usualStartTimer()
		}
		probe.setUp = b.duration
	}
	if b.hotPathRefills() {
		b.N = 0
		hotPath.worker.begin()
	}
	return 0
}

// HotPathMore raises b.N by the next batch, if there is one.
func (b *B) HotPathMore() bool {
	count := 0
	if b.hotPathRefills() {
		b.hotPathCheck()
		count = hotPath.worker.next()
	}
	b.N += count
	if count == 0 && b == hotPath.probe.b {
		hotPath.probe.open--
	}
	return count > 0
}

func (b *B) Loop() bool {
	if hotPath.left > 0 {
		hotPath.left--
		return true
	}
	return b.hotPathLoopSlowly()
}

//go:noinline
func (b *B) hotPathLoopSlowly() bool {
	h := &hotPath
	if !h.isLooping {
		b.ResetTimer()
		b.HotPathBegin()
		h.isLooping = true
		if h.left = b.N; h.left > 0 {
			return b.Loop()
		}
	}
	before := b.N
	if h.isLooping = b.HotPathMore(); !h.isLooping {
		b.StopTimer()
		return false
	}
	h.left = b.N - before - 1
	return true
}

func (b *B) RunParallel(body func(*PB)) {
	b.HotPathFixed()
	b.usualRunParallel(body)
}

func (b *B) StartTimer() {
	// It times something after its loop.
	if probe := &hotPath.probe; !b.timerOn && probe.loops > 0 && probe.open == 0 {
		probe.needsCount = true
	}
	b.usualStartTimer()
	if b == hotPath.measured {
		hotPath.worker.setPaused(false)
	}
}

func (b *B) StopTimer() {
	if b == hotPath.measured {
		hotPath.worker.setPaused(true)
	}
	b.usualStopTimer()
}

func (b *B) ResetTimer() {
	// What it has looped over so far was a warm-up.
	hotPath.probe.needsCount = hotPath.probe.needsCount || hotPath.probe.loops > 0
	b.usualResetTimer()
	if b == hotPath.measured {
		hotPath.worker.discard()
		// The runner takes only a worker that has paused to have left anything out.
		if hotPath.worker.isRunning {
			hotPath.worker.pauses = 1
		}
	}
}
