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

// What the build leaves for the listing, and that for the wrapper.
type testProgram struct {
	Package                goPackage
	Plain, Patched, Prefix string
	NoLoop                 string // why there is no patched one
	Benchmarks             []benchmark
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
	o.put(path, methods.ReplaceAll(must(os.ReadFile(path)), []byte("func (b *B) usual$1(")))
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

var benchmarkFunction = regexp.MustCompile(`\bfunc\s+Benchmark`)

func (p goPackage) hasBenchmarks() bool {
	for _, name := range append(p.TestGoFiles, p.XTestGoFiles...) {
		if benchmarkFunction.Match(must(os.ReadFile(filepath.Join(p.Dir, name)))) {
			return true
		}
	}
	return false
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

// Gives what the compiler printed, if it fails.
func (p *testProgram) build(plainFlags, patchedFlags []string, recorder string) {
	if printed, err := build(p.Package, plainFlags, p.Plain); err != nil {
		os.Stderr.Write(printed)
		fail("the build failed", "it ran in "+p.Package.Dir+": go test -c")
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

func buildAll(folder, added, goroot, place, pattern, noLoop string) []testProgram {
	plain := overlay{filepath.Join(folder, "plain-overlay"), map[string]string{}}
	patched := overlay{filepath.Join(folder, "overlay"), map[string]string{}}
	var packages []goPackage
	for _, one := range findPackages(place, pattern) {
		patched.rewritePackage(one)
		if one.hasBenchmarks() {
			packages = append(packages, one)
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
	var programs []testProgram
	for _, one := range packages {
		prefix, name := "", filepath.Base(one.ImportPath)+".test"
		if strings.HasSuffix(pattern, "...") && one.Dir != place {
			prefix = strings.ReplaceAll(must(filepath.Rel(place, one.Dir)), "/", ".") + "."
			name = prefix + "test"
		}
		program := testProgram{Package: one, Prefix: prefix, NoLoop: noLoop,
			Plain: filepath.Join(folder, "plain", name), Patched: filepath.Join(folder, name)}
		program.build(plainFlags, patchedFlags, filepath.Join(added, "../../link/record.sh"))
		programs = append(programs, program)
	}
	return programs
}

func listAll(programs []testProgram) []listedCase {
	cases := []listedCase{}
	for _, one := range programs {
		cases = append(cases, one.list()...)
		save(one.Plain+".json", one)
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
		var programs []testProgram
		load(built, &programs)
		save(os.Getenv("HOT_PATH_LISTING"), listAll(programs))
	case "own":
		var program testProgram
		load(path+".json", &program)
		check(json.NewEncoder(os.Stdout).Encode(program.runOwn(os.Args[3], os.Args[4:])))
	}
}
