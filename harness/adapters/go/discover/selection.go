// Which benchmarks the command wants, so that no other is built or started.

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var benchmarkFunction = regexp.MustCompile(`\bfunc\s+(Benchmark[\pL\pN_]*)\s*\(`)

// Whether a line of the variable is that name, or its start and a star.
func isIn(variable, name string) bool {
	for _, line := range strings.Split(os.Getenv(variable), "\n") {
		if line == name || strings.HasSuffix(line, "*") && strings.HasPrefix(name, line[:len(line)-1]) {
			return true
		}
	}
	return false
}

func (p goPackage) functions() (names []string) {
	for _, file := range append(p.TestGoFiles, p.XTestGoFiles...) {
		for _, found := range benchmarkFunction.FindAllSubmatch(must(os.ReadFile(filepath.Join(p.Dir, file))), -1) {
			names = append(names, string(found[1]))
		}
	}
	return names
}

// Leaves each program with the functions that are wanted. If none is, the name was probably
// mistyped, and all are kept for the hint.
func choose(programs []testProgram) (isPartial bool) {
	for _, one := range programs {
		for _, name := range one.Functions {
			isPartial = isPartial || isIn("HOT_PATH_WANTED", one.Prefix+name)
		}
	}
	for i := range programs {
		one := &programs[i]
		all := one.Functions
		one.Functions = nil
		for _, name := range all {
			if isPartial && !isIn("HOT_PATH_WANTED", one.Prefix+name) {
				continue
			} else if isIn("HOT_PATH_UNWANTED", one.Prefix+name) {
				one.Excluded = append(one.Excluded, name)
			} else {
				one.Functions = append(one.Functions, name)
			}
		}
		one.IsWhole = len(one.Functions) == len(all)
	}
	return isPartial
}

func (p testProgram) pattern() string {
	if p.IsWhole {
		return "."
	}
	return "^(" + strings.Join(p.Functions, "|") + ")$"
}

// What an earlier listing had of the rest: tab completion offers it, and another command may be
// running it.
func unwantedCases(path string) (cases []listedCase) {
	var earlier []listedCase
	loadIfThere(path, &earlier)
	for _, one := range earlier {
		if one.Broken == "" && !isIn("HOT_PATH_WANTED", one.Operation) {
			cases = append(cases, one)
		}
	}
	return cases
}

func (p *testProgram) keepUnwanted() {
	var earlier testProgram
	loadIfThere(p.Plain+".json", &earlier)
	for _, one := range earlier.Benchmarks {
		if !isIn("HOT_PATH_WANTED", p.Prefix+functionOf(one.Name)) {
			p.Benchmarks = append(p.Benchmarks, one)
		}
	}
}
