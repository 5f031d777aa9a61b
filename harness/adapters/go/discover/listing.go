// Has each test program list its benchmarks, by running them for one iteration.

package main

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// One entry of cases.json.
type listedCase struct {
	Operation string         `json:"operation"`
	Scenario  string         `json:"scenario"`
	Params    map[string]any `json:"params"`
	Run       []string       `json:"run,omitempty"`
	RunsOnce  bool           `json:"runs_once"`
	OwnRun    []string       `json:"own_run"`
	OwnName   string         `json:"own_name"`
	NoLoop    string         `json:"no_loop,omitempty"`
	Skip      string         `json:"skip,omitempty"`
	Part      string         `json:"part"`
	Broken    string         `json:"broken,omitempty"`
	Remedy    string         `json:"remedy,omitempty"`
	Prefix    string         `json:"prefix,omitempty"`
}

// By Go's convention, a part of a name such as size=64 is a parameter.
func paramsOf(scenario string) map[string]any {
	params := map[string]any{}
	for i, part := range strings.Split(scenario, "/") {
		key, value, isNamed := strings.Cut(part, "=")
		if !isNamed {
			key, value = fmt.Sprintf("arg%d", i), part
		}
		if number, err := strconv.ParseInt(value, 10, 64); err == nil {
			params[key] = number
		} else if part != "" {
			params[key] = value
		}
	}
	return params
}

func showProgress(name string) {
	check(os.WriteFile(os.Getenv("HOT_PATH_PROGRESS"), []byte(name), 0o666))
}

func (p *testProgram) add(one benchmark) listedCase {
	p.Benchmarks = append(p.Benchmarks, one)
	operation, scenario, _ := strings.Cut(one.Name, "/")
	return listedCase{
		Operation: p.Prefix + operation,
		Scenario:  scenario,
		Params:    paramsOf(scenario),
		OwnRun:    []string{must(os.Executable()), "own", p.Plain},
		OwnName:   p.Prefix + one.Name,
		NoLoop:    p.NoLoop,
		Skip:      one.Refusal,
		Part:      p.Package.ImportPath,
	}
}

func (p *testProgram) failToList(printed []byte) {
	p.markBroken("the benchmarks of "+p.Package.ImportPath+" ended their program before all were listed", printed,
		"check that this works in "+p.Package.Dir+": go test -run '^$' -bench . -benchtime 1x")
}

func (p *testProgram) runQuietly(argv ...string) ([]byte, error) {
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir = p.Package.Dir
	return command.CombinedOutput()
}

func (p *testProgram) listPlain() (cases []listedCase) {
	functions, err := p.runQuietly(p.Plain, "-test.list="+p.pattern())
	if err != nil {
		p.failToList(functions)
		return nil
	}
	runner := ownRunner{dir: p.Package.Dir, program: p.Plain, starting: func(name string) time.Duration {
		showProgress(name)
		return 0
	}}
	var names []string
	for _, name := range strings.Split(string(functions), "\n") {
		if startLine.MatchString(name) {
			runner.known, names = append(runner.known, benchmark{Name: name}), append(names, name)
		}
	}
	for _, one := range runner.run(names, "1x") {
		cases = append(cases, p.add(benchmark{Name: one.Name, Once: one.took, First: time.Duration(one.NsPerOp)}))
	}
	return cases
}

// hot_path_probe.go describes the lines that it reads.
func (p *testProgram) listPatched() (cases []listedCase) {
	found := p.Patched + ".found"
	check(os.WriteFile(found, nil, 0o666))
	// A benchmark that fails is still listed, and fails again when it is run.
	printed, _ := p.runQuietly("env", "HOT_PATH_FOUND="+found, p.Patched,
		"-test.run=^$", "-test.bench="+p.pattern(), "-test.benchtime=1x")
	lines := strings.Split(string(must(os.ReadFile(found))), "\n")
	if len(lines) < 2 || lines[len(lines)-2] != "end" {
		p.failToList(printed)
		return nil
	}
	sources := sequels{}
	for _, line := range lines {
		fields := strings.Split(line, "\t")
		if len(fields) < 5 {
			continue
		}
		duration := func(index int) time.Duration { return must(time.ParseDuration(fields[index])) }
		one, mode := benchmark{Name: fields[0], Once: duration(1), First: duration(2)}, fields[4]
		if word, reason, _ := strings.Cut(mode, " "); word == "skip" {
			one.Refusal = reason
		} else if mode == "refill" && !sources.timesWorkAfter(p.Package, fields[5:]) {
			one.SetUp = duration(3) + time.Nanosecond
		} else {
			mode = "repeat"
		}
		listed := p.add(one)
		listed.RunsOnce = mode == "repeat"
		listed.Run = []string{"env", "-C", p.Package.Dir, "HOT_PATH_LOOP=" + mode, "HOT_PATH_BENCHMARK=" + one.Name,
			p.Patched, "-test.run=^$", "-test.bench=" + patternOf([]string{one.Name}), "-test.benchtime=1x"}
		cases = append(cases, listed)
	}
	return cases
}

func (p *testProgram) list() (cases []listedCase) {
	showProgress(p.Package.ImportPath)
	if p.Functions != nil && p.Cause == "" && p.NoLoop != "" {
		cases = p.listPlain()
	} else if p.Functions != nil && p.Cause == "" {
		cases = p.listPatched()
	}
	if p.Cause != "" {
		return []listedCase{{Broken: p.Cause, Remedy: p.Remedy, Part: p.Package.ImportPath, Prefix: p.Prefix}}
	}
	for _, name := range p.Excluded {
		cases = append(cases, p.add(benchmark{Name: name + "/(unlisted)", Refusal: "it is excluded"}))
	}
	return cases
}
