// This file joins package testing. It takes the timed stretches' part of Go's own heap profile.

package testing

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/metrics"
	"strconv"
	"strings"
)

// Go packs objects of under 16 bytes with no pointers into blocks, and its profile sees only the
// one that opens a block.
const hotPathPackedName = "[packed tiny objects]"

// The samples of one stack and size.
type hotPathBucket struct {
	stack          []uintptr
	objects, bytes int64
}

type hotPathHeap struct {
	rate   int // the mean bytes between samples; 1 takes them all
	before map[string]hotPathBucket
	packed int64
	metric [1]metrics.Sample
}

var hotPathDecoy *[32]byte

func hotPathNewHeap() *hotPathHeap {
	h := &hotPathHeap{metric: [1]metrics.Sample{{Name: "/gc/heap/tiny/allocs:objects"}}}
	h.rate, _ = strconv.Atoi(os.Getenv("HOT_PATH_SAMPLE_BYTES"))
	runtime.MemProfileRate = 0
	return h
}

// Newer versions of Go always sample the first allocation on a processor after a change of rate.
//
//go:noinline
func hotPathSetRate(rate int) {
	runtime.MemProfileRate = rate
	hotPathDecoy = new([32]byte)
}

func (h *hotPathHeap) setOn(isOn bool) {
	// This gathers the counts of all processors, and may move the goroutine to another.
	runtime.ReadMemStats(&hotPath.worker.memory)
	metrics.Read(h.metric[:])
	if count := int64(h.metric[0].Value.Uint64()); isOn {
		h.packed -= count
		hotPathSetRate(h.rate)
	} else {
		h.packed += count
		hotPathSetRate(0)
	}
}

// The profile tells only of what was allocated before the last collection.
func hotPathSnapshot() map[string]hotPathBucket {
	runtime.GC()
	buckets := map[string]hotPathBucket{}
	for _, one := range hotPathReadBuckets() {
		if one.objects > 0 {
			key := fmt.Sprint(one.bytes/one.objects, one.stack)
			buckets[key] = hotPathBucket{one.stack, buckets[key].objects + one.objects, buckets[key].bytes + one.bytes}
		}
	}
	return buckets
}

func (h *hotPathHeap) discard() {
	h.before, h.packed = hotPathSnapshot(), 0
}

// Gives nil for an allocation of the adapter's own, or of the runtime's own goroutines.
func hotPathFramesOf(stack []uintptr) (frames []hotPathFrame) {
	isOfRuntime := true
	for each, more := runtime.CallersFrames(stack), len(stack) > 0; more; {
		var frame runtime.Frame
		frame, more = each.Next()
		if strings.HasPrefix(frame.Function, "testing.(*hotPath") || frame.Function == "testing.hotPathSetRate" {
			return nil
		}
		isOfRuntime = isOfRuntime && strings.HasPrefix(frame.Function, "runtime.")
		if !strings.HasPrefix(frame.Function, "runtime.mallocgc") {
			frames = append(frames, hotPathFrame{frame.Function, frame.File, frame.Line})
		}
	}
	if isOfRuntime {
		return nil
	}
	return frames
}

func (h *hotPathHeap) report(notes *hotPathNotes, figures *[hotPathFigures]int64) {
	if figures[hotPathAllocations] == 0 {
		return
	}
	for key, now := range hotPathSnapshot() {
		samples, size := now.objects-h.before[key].objects, now.bytes/now.objects
		frames := hotPathFramesOf(now.stack)
		if samples == 0 || frames == nil {
			continue
		}
		calls := float64(samples)
		if h.rate > 1 {
			calls /= -math.Expm1(-float64(size) / float64(h.rate))
		}
		notes.add(hotPathTally{thread: os.Getpid(), weight: int64(calls * float64(size)),
			calls: int64(math.Round(calls)), samples: samples, frames: frames})
	}
	if h.packed > 0 {
		notes.add(hotPathTally{thread: os.Getpid(), calls: h.packed, samples: 1 + (h.packed-1)/int64(h.rate),
			frames: []hotPathFrame{{function: hotPathPackedName}}})
	}
}
