// Builds each package's test program twice: as it is, and through an overlay, which changes no file.
//
//	discover build FOLDER TESTING GOROOT PLACE PATTERN NO_LOOP
//	discover list FOLDER
//	discover own PROGRAM SECONDS [NAME...]
//
// TESTING is the folder of the files that join package testing. NO_LOOP is empty, or the reason to
// build with no overlay at all. `own` is the wrapper round Go's own runner.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const quotedLines = 20

// What `go list` says of a package.
type goPackage struct {
	Dir, ImportPath, Name                        string
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
	Standard                                     bool
	Error                                        *struct{ Err string }
	Module                                       *struct {
		Version string
		Replace *struct{ Version string }
	}
}

// What the build leaves for the listing, and that for the wrapper.
type testProgram struct {
	Package                goPackage
	Plain, Patched, Prefix string
	NoLoop                 string // why there is no patched one
	Functions, Excluded    []string
	IsWhole                bool // Functions has all of the package's
	Benchmarks             []benchmark
	Cause, Remedy          string // if it could not be built or listed
}

type builtSuite struct {
	Programs  []testProgram
	IsPartial bool
}

// Files that the compiler gets in place of others.
type overlay struct {
	path    string
	Replace map[string]string
}

func fail(cause, remedy string) {
	problem := []byte(cause + "\n" + remedy + "\n")
	if os.WriteFile(os.Getenv("HOT_PATH_PROBLEM"), problem, 0o666) != nil {
		os.Stderr.Write(problem)
	}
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

func save(path string, value any) {
	// Another command may be reading it.
	draft := fmt.Sprintf("%s.%d", path, os.Getpid())
	check(os.WriteFile(draft, must(json.Marshal(value)), 0o666))
	check(os.Rename(draft, path))
}

func load(path string, value any) {
	check(json.Unmarshal(must(os.ReadFile(path)), value))
}

func loadIfThere(path string, value any) {
	if text, err := os.ReadFile(path); err == nil {
		_ = json.Unmarshal(text, value)
	}
}

// Saves it, and gives the flags with which Go reads it.
func (o *overlay) flags() []string {
	if len(o.Replace) == 0 {
		return nil
	}
	save(o.path+".json", o)
	return []string{"-overlay", o.path + ".json"}
}

func (o *overlay) put(path string, text []byte) {
	o.Replace[path] = fmt.Sprintf("%s-%d", o.path, len(o.Replace))
	check(os.WriteFile(o.Replace[path], text, 0o666))
}

// The methods that the added files define again keep their code under another name.
func (o *overlay) extendTesting(added, goroot string) {
	path := filepath.Join(goroot, "src/testing/benchmark.go")
	methods := regexp.MustCompile(`(?m)^func \(b \*B\) (runN|RunParallel|StartTimer|StopTimer|ResetTimer|Loop)\(`)
	text := methods.ReplaceAll(must(os.ReadFile(path)), []byte("func (b *B) usual$1("))
	// RunParallel must not count the processor that is added to poll for waits.
	o.put(path, bytes.Replace(text, []byte("b.parallelism * runtime.GOMAXPROCS(0)"),
		[]byte("b.parallelism * (runtime.GOMAXPROCS(0) - hotPathSpareProcs)"), 1))
	for _, file := range must(os.ReadDir(added)) {
		o.Replace[filepath.Join(goroot, "src/testing", file.Name())] = filepath.Join(added, file.Name())
	}
}

func (o *overlay) rewritePackage(one goPackage) {
	for _, name := range append(append(one.GoFiles, one.TestGoFiles...), one.XTestGoFiles...) {
		path := filepath.Join(one.Dir, name)
		if rewritten := rewriteLoops(must(os.ReadFile(path))); rewritten != nil {
			o.put(path, rewritten)
		}
	}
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

func (p *testProgram) markBroken(cause string, printed []byte, remedy string) {
	lines := strings.Split(strings.TrimSpace(string(printed)), "\n")
	if len(lines) > quotedLines {
		lines = lines[:quotedLines]
	}
	p.Cause, p.Remedy = cause+"\n"+strings.Join(lines, "\n"), remedy
}

func (p *testProgram) build(plainFlags, patchedFlags []string, recorder string) {
	if printed, err := build(p.Package, plainFlags, p.Plain); err != nil {
		p.markBroken("the build failed", printed, "it ran in "+p.Package.Dir+": go test -c")
		return
	}
	if p.NoLoop != "" {
		return
	}
	if _, err := build(p.Package, patchedFlags, p.Patched); err != nil {
		p.NoLoop = "its package does not compile with the adapter's loops"
	} else {
		recordLink(p.Package, patchedFlags, p.Patched, recorder)
	}
}

// A package that is faulty matters only if it has benchmarks, or they import it.
func findPrograms(folder, place, pattern, noLoop string, patched *overlay) (programs []testProgram) {
	for _, one := range findPackages(place, "-e", pattern) {
		if one.Dir == "" && one.Error != nil {
			fail("Go cannot find the packages: "+strings.ReplaceAll(one.Error.Err, "\n", " "),
				"it ran in "+place+": go list "+pattern)
		}
		patched.rewritePackage(one)
		prefix, name := "", filepath.Base(one.ImportPath)+".test"
		if strings.HasSuffix(pattern, "...") && one.Dir != place {
			prefix = strings.ReplaceAll(must(filepath.Rel(place, one.Dir)), "/", ".") + "."
			name = prefix + "test"
		}
		programs = append(programs, testProgram{Package: one, Prefix: prefix, NoLoop: noLoop, Functions: one.functions(),
			Plain: filepath.Join(folder, "plain", name), Patched: filepath.Join(folder, name)})
	}
	return programs
}

func buildAll(folder, added, goroot, place, pattern, noLoop string) builtSuite {
	plain := overlay{filepath.Join(folder, "plain-overlay"), map[string]string{}}
	patched := overlay{filepath.Join(folder, "overlay"), map[string]string{}}
	programs := findPrograms(folder, place, pattern, noLoop, &patched)
	isPartial := choose(programs)
	var packages []goPackage
	for _, one := range programs {
		if one.Functions != nil {
			packages = append(packages, one.Package)
		}
	}
	dependencies := findDependencies(place, packages)
	plain.defeatCacheOfCgo(dependencies)
	plainFlags, patchedFlags := plain.flags(), []string(nil)
	buildShared(place, plainFlags, dependencies)
	if noLoop == "" {
		patched.extendTesting(added, goroot)
		for path, replacement := range plain.Replace {
			patched.Replace[path] = replacement
		}
		patchedFlags = patched.flags()
		buildShared(place, patchedFlags, dependencies)
	}

	check(os.MkdirAll(filepath.Join(folder, "plain"), 0o777))
	for i := range programs {
		if programs[i].Functions != nil {
			programs[i].build(plainFlags, patchedFlags, filepath.Join(added, "../../link/record.sh"))
		}
	}
	return builtSuite{programs, isPartial}
}

func listAll(folder string, suite builtSuite) []listedCase {
	cases := []listedCase{}
	for _, one := range suite.Programs {
		cases = append(cases, one.list()...)
		if suite.IsPartial {
			one.keepUnwanted()
		}
		if one.Functions != nil {
			save(one.Plain+".json", one)
		}
	}
	if suite.IsPartial {
		cases = append(cases, unwantedCases(filepath.Join(folder, "cases.json"))...)
	}
	return cases
}

func (p testProgram) runOwn(seconds string, names []string) []outcome {
	for i := range names {
		names[i] = strings.TrimPrefix(names[i], p.Prefix)
	}
	runner := ownRunner{dir: p.Package.Dir, program: p.Plain, known: p.Benchmarks}
	outcomes := runner.time(names, must(time.ParseDuration(seconds+"s")))
	for i := range outcomes {
		outcomes[i].Name = p.Prefix + outcomes[i].Name
	}
	return outcomes
}

func main() {
	path := must(filepath.Abs(os.Args[2]))
	built := filepath.Join(path, "programs.json")
	switch os.Args[1] {
	case "build":
		save(built, buildAll(path, os.Args[3], os.Args[4], must(filepath.Abs(os.Args[5])), os.Args[6], os.Args[7]))
	case "list":
		var suite builtSuite
		load(built, &suite)
		save(os.Getenv("HOT_PATH_LISTING"), listAll(path, suite))
	case "own":
		var program testProgram
		load(path+".json", &program)
		check(json.NewEncoder(os.Stdout).Encode(program.runOwn(os.Args[3], os.Args[4:])))
	}
}
