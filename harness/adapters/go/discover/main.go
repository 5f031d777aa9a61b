// Builds each package's test program through an overlay, which changes no file, and has it list its
// benchmarks.
//
//	discover build FOLDER TESTING GOROOT PLACE PATTERN
//	discover list FOLDER
//
// TESTING is the folder of the files that join package testing.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
)

// What `go list` says of a package.
type goPackage struct {
	Dir, ImportPath, Name                        string
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
	Standard                                     bool
	Module                                       *struct {
		Version string
		Replace *struct{ Version string }
	}
}

// What the build leaves for the listing.
type testProgram struct {
	Package      goPackage
	Path, Prefix string
}

// One entry of cases.json.
type listedCase struct {
	Operation string         `json:"operation"`
	Scenario  string         `json:"scenario"`
	Params    map[string]any `json:"params"`
	Run       []string       `json:"run"`
	RunsOnce  bool           `json:"runs_once"`
}

// Files that the compiler gets in place of others.
type overlay struct {
	folder  string
	Replace map[string]string
}

func fail(cause, remedy string) {
	_ = os.WriteFile(os.Getenv("HOT_PATH_PROBLEM"), []byte(cause+"\n"+remedy+"\n"), 0o666)
	os.Exit(1)
}

func check(err error) {
	if err != nil {
		fail(err.Error(), "check that the project's folder can be read and written")
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func run(folder string, argv ...string) ([]byte, error) {
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir, command.Stderr = folder, os.Stderr
	return command.Output()
}

func (o *overlay) put(path string, text []byte) {
	o.Replace[path] = filepath.Join(o.folder, fmt.Sprintf("overlay-%d", len(o.Replace)))
	check(os.WriteFile(o.Replace[path], text, 0o666))
}

// The methods that the added files define again keep their code under another name.
func (o *overlay) extendTesting(added, goroot string) {
	path := filepath.Join(goroot, "src/testing/benchmark.go")
	methods := regexp.MustCompile(`(?m)^func \(b \*B\) (runN|StartTimer|StopTimer|ResetTimer|Loop)\(`)
	o.put(path, methods.ReplaceAll(must(os.ReadFile(path)), []byte("func (b *B) usual$1(")))
	for _, file := range must(os.ReadDir(added)) {
		o.Replace[filepath.Join(goroot, "src/testing", file.Name())] = filepath.Join(added, file.Name())
	}
}

// Says whether the package has benchmarks.
func (o *overlay) addPackage(one goPackage) bool {
	hasBenchmarks := false
	for _, name := range append(append(one.GoFiles, one.TestGoFiles...), one.XTestGoFiles...) {
		path := filepath.Join(one.Dir, name)
		text := must(os.ReadFile(path))
		if rewritten := rewriteLoops(text); rewritten != nil {
			o.put(path, rewritten)
		}
		hasBenchmarks = hasBenchmarks ||
			strings.HasSuffix(name, "_test.go") && bytes.Contains(text, []byte("\nfunc Benchmark"))
	}
	return hasBenchmarks
}

func findPackages(place string, arguments ...string) []goPackage {
	listed, err := run(place, append([]string{"go", "list", "-json"}, arguments...)...)
	if err != nil {
		fail("Go cannot find the packages", fmt.Sprintf("it ran in %s: go list %s", place, strings.Join(arguments, " ")))
	}
	var packages []goPackage
	for decoder := json.NewDecoder(bytes.NewReader(listed)); decoder.More(); {
		var one goPackage
		check(decoder.Decode(&one))
		packages = append(packages, one)
	}
	return packages
}

func build(one goPackage, overlayPath, program string) {
	argv := []string{"go", "test", "-c", "-vet=off", "-overlay", overlayPath, "-o", program}
	// As $HOT_PATH_CFLAGS does, where the linker can.
	if runtime.Version() >= "go1.25" && !strings.Contains(os.Getenv("GOFLAGS"), "-ldflags") {
		argv = append(argv, "-ldflags=-funcalign=64")
	}
	if _, err := run(one.Dir, argv...); err != nil {
		fail("the build failed", "it ran in "+one.Dir+": go test -c")
	}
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

func listCases(one goPackage, program, prefix string) []listedCase {
	found := program + ".found"
	check(os.WriteFile(found, nil, 0o666))
	check(os.WriteFile(os.Getenv("HOT_PATH_PROGRESS"), []byte(one.ImportPath), 0o666))
	// A benchmark that fails is still listed, and fails again when it is run.
	printed, _ := run(one.Dir, "env", "HOT_PATH_FOUND="+found, program,
		"-test.run=^$", "-test.bench=.", "-test.benchtime=1x")
	lines := strings.Split(string(must(os.ReadFile(found))), "\n")
	if len(lines) < 2 || lines[len(lines)-2] != "end" {
		os.Stderr.Write(printed)
		fail("the benchmarks of "+one.ImportPath+" ended their program before all were listed",
			"check that this works in "+one.Dir+": go test -run '^$' -bench . -benchtime 1x")
	}
	var cases []listedCase
	for _, line := range lines {
		mode, name, isCase := strings.Cut(line, " ")
		if !isCase {
			continue
		}
		operation, scenario, _ := strings.Cut(name, "/")
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
		cases = append(cases, listedCase{
			Operation: prefix + operation,
			Scenario:  scenario,
			Params:    paramsOf(scenario),
			RunsOnce:  mode == "repeat",
			Run: []string{"env", "-C", one.Dir, "HOT_PATH_LOOP=" + mode, "HOT_PATH_BENCHMARK=" + name,
				program, "-test.run=^$", "-test.bench=" + pattern, "-test.benchtime=1x"},
		})
	}
	return cases
}

func buildAll(folder, added, goroot, place, pattern string) []testProgram {
	files := overlay{folder, map[string]string{}}
	files.extendTesting(added, goroot)
	var packages []goPackage
	for _, one := range findPackages(place, pattern) {
		if files.addPackage(one) {
			packages = append(packages, one)
		}
	}
	dependencies := findDependencies(place, packages)
	files.defeatCacheOfCgo(dependencies)
	overlayPath := filepath.Join(folder, "overlay.json")
	check(os.WriteFile(overlayPath, must(json.Marshal(files)), 0o666))
	buildShared(place, overlayPath, dependencies)

	var programs []testProgram
	for _, one := range packages {
		prefix := ""
		if strings.HasSuffix(pattern, "...") && one.Dir != place {
			prefix = strings.ReplaceAll(must(filepath.Rel(place, one.Dir)), "/", ".") + "."
		}
		program := filepath.Join(folder, prefix+"test")
		if prefix == "" {
			program = filepath.Join(folder, filepath.Base(one.ImportPath)+".test")
		}
		build(one, overlayPath, program)
		programs = append(programs, testProgram{one, program, prefix})
	}
	return programs
}

func main() {
	folder := must(filepath.Abs(os.Args[2]))
	built := filepath.Join(folder, "programs.json")
	if os.Args[1] == "build" {
		programs := buildAll(folder, os.Args[3], os.Args[4], must(filepath.Abs(os.Args[5])), os.Args[6])
		check(os.WriteFile(built, must(json.Marshal(programs)), 0o666))
		return
	}
	var programs []testProgram
	check(json.Unmarshal(must(os.ReadFile(built)), &programs))
	cases := []listedCase{}
	for _, one := range programs {
		cases = append(cases, listCases(one.Package, one.Path, one.Prefix)...)
	}
	check(os.WriteFile(os.Getenv("HOT_PATH_LISTING"), must(json.Marshal(cases)), 0o666))
}
