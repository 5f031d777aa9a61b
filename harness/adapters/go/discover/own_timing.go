// Gets from short runs of Go's own runner the figures that the user's longer one would give.

package main

import (
	"fmt"
	"strings"
	"time"
)

const (
	usualBenchtime  = time.Second
	mostForSiblings = time.Second
)

// Go raises b.N until the timed part is long enough. That never ends if the benchmark caps b.N, and
// takes minutes if it is mostly paused. Such a one is given counts, while the whole run is short.
func (r ownRunner) runByCount(name string, duration time.Duration) outcome {
	r.starting = nil
	for count := int64(1); ; count *= 10 {
		outcomes, _ := r.runOnce(patternOf([]string{name}), fmt.Sprintf("%dx", count))
		result := outcome{Name: name, Failure: "go test did not run it"}
		for _, one := range outcomes {
			if one.Name == name {
				result = one
			}
		}
		if result.Iterations != count || count >= 1e9 || result.NsPerOp*float64(count) > float64(duration)/3 ||
			result.took > 3*duration+3*r.find(name).Once {
			return result
		}
	}
}

func (r ownRunner) find(name string) benchmark {
	for _, one := range r.known {
		if one.Name == name {
			return one
		}
	}
	return benchmark{}
}

// The first iteration may be cold, or follow a set-up that never resets the timer. Only a run of
// several times its length hides that.
func (b benchmark) leastTime() time.Duration {
	if 4*b.First > usualBenchtime {
		return usualBenchtime
	}
	return 4 * b.First
}

func (r ownRunner) runFor(names []string, duration time.Duration) []outcome {
	r.starting = func(name string) time.Duration {
		if one := r.find(name); one.Name != "" {
			return time.Second + 10*(duration+one.Once)
		}
		return 0
	}
	outcomes := r.run(names, duration.String())
	for i, one := range outcomes {
		if one.isOverdue && r.find(one.Name).Refusal == "" {
			outcomes[i] = r.runByCount(one.Name, duration)
		}
	}
	return outcomes
}

// Of one function's outcomes, replaces those whose run was too short. Their siblings run again too,
// if that is quick, since they may leave something behind.
func (r ownRunner) lengthen(outcomes []outcome, given time.Duration) {
	var all, names []string
	var duration time.Duration
	short := map[string]*outcome{}
	for i, one := range outcomes {
		all = append(all, one.Name)
		known, timed := r.find(one.Name), time.Duration(one.NsPerOp*float64(one.Iterations))
		isShort := timed > 0 && timed < known.leastTime()*3/4 && given < known.leastTime()
		isSteady := one.Iterations > 1 && known.SetUp > 0 && 4*known.SetUp < timed
		if isShort && !isSteady && known.Refusal == "" && !known.isMostlySetUp() {
			names, short[one.Name] = append(names, one.Name), &outcomes[i]
			if known.leastTime() > duration {
				duration = known.leastTime()
			}
		}
	}
	if names == nil {
		return
	}
	if duration*time.Duration(len(all)) < mostForSiblings {
		names = all
	}
	for _, one := range r.runFor(names, duration) {
		if short[one.Name] != nil {
			*short[one.Name] = one
		}
	}
}

// Then even the user's run does not show what an iteration takes.
func (b benchmark) isMostlySetUp() bool {
	return 4*b.SetUp > usualBenchtime
}

func functionOf(name string) string {
	function, _, _ := strings.Cut(name, "/")
	return function
}

func (r ownRunner) time(names []string, duration time.Duration) []outcome {
	// The last is the one that is wanted, and it may need all those before it.
	if len(names) > 0 {
		least := r.find(names[len(names)-1]).leastTime()
		if least > duration && least*time.Duration(len(names)) < mostForSiblings {
			duration = least
		}
	}
	outcomes, from := r.runFor(names, duration), 0
	for i, one := range outcomes {
		if i+1 == len(outcomes) || functionOf(outcomes[i+1].Name) != functionOf(one.Name) {
			r.lengthen(outcomes[from:i+1], duration)
			from = i + 1
		}
	}
	report := []outcome{}
	for _, one := range outcomes {
		if known := r.find(one.Name); known.Refusal != "" {
			report = append(report, outcome{Name: one.Name, Skip: known.Refusal})
		} else if known.isMostlySetUp() && one.Failure == "" {
			report = append(report, outcome{Name: one.Name, Skip: "go test times its long set-up too"})
		} else {
			report = append(report, one)
		}
	}
	return report
}
