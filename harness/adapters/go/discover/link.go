// Builds a test program, and notes how to link it again in another order.

package main

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// A flag of ours would replace all of the user's.
func mayFlagLinker(since string) bool {
	return runtime.Version() >= since && !strings.Contains(os.Getenv("GOFLAGS"), "-ldflags")
}

func buildArguments(flags []string, linkerFlags ...string) []string {
	// As $HOT_PATH_CFLAGS does.
	if mayFlagLinker("go1.25") {
		linkerFlags = append(linkerFlags, "-funcalign=64")
	}
	argv := append([]string{"test", "-c", "-vet=off"}, flags...)
	if linkerFlags != nil {
		argv = append(argv, "-ldflags="+strings.Join(linkerFlags, " "))
	}
	return argv
}

func build(one goPackage, flags []string, program string) ([]byte, error) {
	command := exec.Command("go", append(buildArguments(flags), "-o", program)...)
	command.Dir = one.Dir
	return command.CombinedOutput()
}

// With no record, a verdict says that it rests on one layout. Go's cache has all but the link.
func recordLink(one goPackage, flags []string, program, recorder string) {
	if !mayFlagLinker("go1.23") {
		return
	}
	argv := []string{program, "env"}
	for _, name := range []string{"PATH", "GOROOT", "GOTOOLCHAIN"} {
		argv = append(argv, name+"="+os.Getenv(name))
	}
	argv = append(append(argv, "go"), buildArguments(flags, "-s", "-w", "-randlayout=HOT_PATH_SEED")...)
	command := exec.Command(recorder, argv...)
	command.Dir = one.Dir
	_ = command.Run()
}
