// Runs a test program that has no overlay, as `go test -bench` would, and reads what it prints.

package main

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	longestPattern = 100_000 // Linux allows an argument 128 KiB
	deletedNsPerOp = 0.02    // as the runner's own limit
)

// What the listing found of a benchmark.
type benchmark struct {
	Name    string
	Once    time.Duration // a run of one iteration
	First   time.Duration // the part of that which Go timed
	SetUp   time.Duration // the part of that which our loop leaves out, if it is known
	Refusal string        // why no figure of it means anything
}

// One entry of the report.
type outcome struct {
	Name       string              `json:"name"`
	NsPerOp    float64             `json:"ns_per_op,omitempty"`
	Iterations int64               `json:"iterations,omitempty"`
	Skip       string              `json:"skip,omitempty"`
	Failure    string              `json:"failure,omitempty"`
	Reported   map[string]*float64 `json:"reported,omitempty"`
	took       time.Duration
	isOverdue  bool
}

type ownRunner struct {
	dir, program string
	known        []benchmark // in the order in which they run
	// Told of each benchmark as it starts. Gives the time that it may take, or 0 for any.
	starting func(name string) time.Duration
}

var (
	startLine   = regexp.MustCompile(`^Benchmark\S*$`)
	verdictLine = regexp.MustCompile(`--- (FAIL|SKIP): (Benchmark\S*)$`)
	// What follows the name: GOMAXPROCS, the iterations, and the time unless it is hidden.
	figures = regexp.MustCompile(`^(?:-\d+)? *\t *(\d+)(?:\t *(\S+) ns/op)?`)
)

func patternOf(names []string) string {
	var exact, functions []string
	for _, name := range names {
		exact = append(exact, "^"+strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^")+"$")
		if function := "^" + functionOf(name) + "$"; functions == nil || functions[len(functions)-1] != function {
			functions = append(functions, function)
		}
	}
	if pattern := strings.Join(exact, "|"); len(pattern) < longestPattern {
		return pattern
	}
	return strings.Join(functions, "|")
}

// Says whether the line ended the benchmark. Other lines are what it logged.
func (o *outcome) read(line string, logged []string) bool {
	message := func(otherwise string) string {
		if text := strings.TrimSpace(strings.Join(logged, "\n")); text != "" {
			return text
		}
		return otherwise
	}
	// A failure after the first iteration is named with GOMAXPROCS.
	if verdict := verdictLine.FindStringSubmatch(line); verdict != nil && strings.HasPrefix(verdict[2], o.Name) {
		if verdict[1] == "SKIP" {
			o.Skip = message("it calls Skip")
		} else {
			o.Failure = message("it calls Fail")
		}
		return true
	}
	_, rest, _ := strings.Cut(line, o.Name)
	found := figures.FindStringSubmatch(rest)
	if found == nil {
		return false
	}
	o.Iterations, _ = strconv.ParseInt(found[1], 10, 64)
	o.NsPerOp, _ = strconv.ParseFloat(found[2], 64)
	o.Reported = reportedIn(rest)
	if !(o.NsPerOp >= deletedNsPerOp) || math.IsInf(o.NsPerOp, 0) {
		*o = outcome{Name: o.Name, Skip: "go test gives it no time for an iteration"}
	}
	return true
}

// One process. If that ends in the middle of a benchmark, it is the last outcome, and isCut is true.
func (r ownRunner) runOnce(pattern, benchtime string) (outcomes []outcome, isCut bool) {
	// Only with -test.v does it name a benchmark that skips, and keep each result on one line.
	command := exec.Command(r.program, "-test.run=^$", "-test.v", "-test.bench="+pattern, "-test.benchtime="+benchtime)
	command.Dir, command.Stderr = r.dir, os.Stderr
	lines := bufio.NewReader(must(command.StdoutPipe()))
	check(command.Start())

	var running *outcome
	var logged []string
	var began time.Time
	var limit time.Duration
	watchdog := time.AfterFunc(math.MaxInt64, func() { _ = command.Process.Kill() })
	defer watchdog.Stop()
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			break
		}
		os.Stderr.WriteString(line)
		if line = line[:len(line)-1]; startLine.MatchString(line) {
			running, logged, began = &outcome{Name: line}, nil, time.Now()
			if watchdog.Stop(); r.starting != nil {
				if limit = r.starting(line); limit > 0 {
					watchdog.Reset(limit)
				}
			}
		} else if running != nil && running.read(line, logged) {
			watchdog.Stop()
			running.took = time.Since(began)
			outcomes, running = append(outcomes, *running), nil
		} else if strings.HasPrefix(line, "    ") && len(logged) < 20 {
			logged = append(logged, line)
		}
	}
	err := command.Wait()
	if err != nil && running != nil {
		running.Failure = fmt.Sprintf("it ended its program: %v", err)
		running.isOverdue = limit > 0 && time.Since(began) >= limit
		return append(outcomes, *running), true
	}
	if err != nil && outcomes == nil {
		fail(fmt.Sprintf("the test program ran no benchmark: %v", err),
			"check that this works in "+r.dir+": go test -run '^$' -bench . -benchtime 1x")
	}
	return outcomes, false
}

// With no names, it runs all. After a benchmark that ends the program, it goes on with the next.
func (r ownRunner) run(names []string, benchtime string) []outcome {
	pattern, isWanted := ".", map[string]bool{}
	for _, name := range names {
		isWanted[name] = true
	}
	if len(names) > 0 {
		pattern = patternOf(names)
	}
	all, left := []outcome{}, r.known
	for {
		outcomes, isCut := r.runOnce(pattern, benchtime)
		if all = append(all, outcomes...); !isCut {
			return all
		}
		var rest []string
		last := all[len(all)-1].Name + "/"
		for i, one := range left {
			if strings.HasPrefix(last, one.Name+"/") || strings.HasPrefix(one.Name, last) {
				rest, left = []string{}, left[i+1:]
				break
			}
		}
		for _, one := range left {
			if rest != nil && (len(names) == 0 || isWanted[one.Name]) && !strings.HasPrefix(one.Name, last) {
				rest = append(rest, one.Name)
			}
		}
		if len(rest) == 0 {
			return all
		}
		pattern = patternOf(rest)
	}
}
