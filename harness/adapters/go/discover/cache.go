// Gets the most from Go's build cache, and nothing stale.

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Whether it is Go's own or a published one, and so the same for both sides of a comparison.
func (p goPackage) isShared() bool {
	m := p.Module
	return p.Standard || m != nil && m.Version != "" && (m.Replace == nil || m.Replace.Version != "")
}

// Go does not notice an edit to a C header outside a package's folder. So the project's packages
// that use cgo get a file that is new each time.
func (o *overlay) defeatCacheOfCgo(dependencies map[string]goPackage) {
	for _, one := range dependencies {
		if len(one.CgoFiles) > 0 && !one.isShared() {
			o.put(filepath.Join(one.Dir, "hot_path_fresh.go"),
				[]byte(fmt.Sprintf("package %s // %d\n", one.Name, time.Now().UnixNano())))
		}
	}
}

// What the packages and their tests import, directly or not, by import path.
func findDependencies(place string, packages []goPackage) map[string]goPackage {
	dependencies := map[string]goPackage{}
	if len(packages) == 0 {
		return dependencies
	}
	arguments := []string{"-e", "-deps", "-test"}
	for _, one := range packages {
		arguments = append(arguments, one.ImportPath)
	}
	for _, one := range findPackages(place, arguments...) {
		// One that is compiled again for a test is "PATH [TESTED.test]".
		path, _, _ := strings.Cut(one.ImportPath, " ")
		dependencies[path] = one
	}
	return dependencies
}

// The sides take turns at this, so the second finds in the cache what the first compiled. A failure
// is left for the build of the test programs to report.
func buildShared(place string, flags []string, dependencies map[string]goPackage) {
	argv := append([]string{filepath.Dir(os.Getenv("HOT_PATH_PROGRESS")), "go", "build"}, flags...)
	argv = append(argv, "testing")
	for path, one := range dependencies {
		if one.isShared() {
			argv = append(argv, path)
		}
	}
	command := exec.Command("flock", argv...)
	command.Dir = place
	_ = command.Run()
}
