// This file joins package testing. In a process that is sampled for allocations or waits, it writes
// what the samplers found as notes (docs/formats.md).

package testing

import (
	"fmt"
	"os"
	"reflect"
	"runtime"
	"strings"
)

// A sampler is on only in the timed stretches of a batch.
type hotPathSampler interface {
	setOn(isOn bool)
	// Forgets what it has so far.
	discard()
	// Adds to the notes what it has since then, given the batch's figures.
	report(notes *hotPathNotes, figures *[hotPathFigures]int64)
}

// Gives nil unless the runner asks for a kind of profile that it cannot take from outside.
func hotPathChooseSampler() hotPathSampler {
	// A program that the benchmark starts must not sample itself.
	defer os.Unsetenv("HOT_PATH_SAMPLE")
	switch os.Getenv("HOT_PATH_SAMPLE") {
	case "allocations":
		return hotPathNewHeap()
	case "wall":
		return hotPathNewWaits()
	}
	return nil
}

type hotPathFrame struct {
	function, file string
	line           int
}

// What some samples with one stack stand for.
type hotPathTally struct {
	thread                 int
	weight, calls, samples int64
	label                  string
	frames                 []hotPathFrame // the innermost first
}

type hotPathNotes struct {
	path    string
	timeNs  int64 // a moment in a timed stretch
	numbers map[string]int
	rows    strings.Builder
}

func hotPathNewNotes() *hotPathNotes {
	path := fmt.Sprintf("%s/jit-%d.notes", os.Getenv("HOT_PATH_MAPS"), os.Getpid())
	return &hotPathNotes{path: path, numbers: map[string]int{"name ": 0, "file ": 0}}
}

func (n *hotPathNotes) numberOf(word, text string) int {
	number, isKnown := n.numbers[word+" "+text]
	if !isKnown {
		number = len(n.numbers)
		n.numbers[word+" "+text] = number
		fmt.Fprintln(&n.rows, word, number, text)
	}
	return number
}

// Whether it comes with Go. A build with -trimpath has no root, but only Go's own packages then
// have no dot in the first part of their path.
func (f hotPathFrame) isStandard() bool {
	entry := reflect.ValueOf(runtime.Gosched).Pointer()
	own, _ := runtime.FuncForPC(entry).FileLine(entry)
	root := own[:strings.LastIndex(own, "runtime/")]
	first, _, _ := strings.Cut(f.file, "/")
	return root != "" && strings.HasPrefix(f.file, root) || root == "" && !strings.Contains(first, ".")
}

func (n *hotPathNotes) add(tally hotPathTally) {
	frames := make([]string, len(tally.frames))
	for i, frame := range tally.frames {
		prefix := "go::"
		if frame.isStandard() {
			prefix = "go::std "
		}
		frames[i] = fmt.Sprintf("%d:%d:%d", n.numberOf("name", prefix+frame.function),
			n.numberOf("file", frame.file), frame.line)
	}
	label := n.numberOf("name", tally.label)
	fmt.Fprintln(&n.rows, "tally", n.timeNs, tally.thread, tally.weight, tally.calls, tally.samples, label,
		strings.Join(frames, ","))
}

func (n *hotPathNotes) save() error {
	file, err := os.OpenFile(n.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	defer n.rows.Reset()
	_, err = file.WriteString(n.rows.String())
	return err
}
