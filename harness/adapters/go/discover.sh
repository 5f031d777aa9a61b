#!/usr/bin/env bash
# Builds Go's test programs with loops that the runner can drive, and lists their benchmarks. The
# arguments are "go" and a pattern of packages.
# shellcheck source=harness/adapters/common.sh
source "$(dirname "$0")/../common.sh"
pattern=$2

run_build
# Go is run in the pattern's folder, so that the module may lie below the project's root.
place=${pattern%...}
place=${place%/}
if [[ -d $place ]]; then
	pattern=.${pattern#"$place"}
elif [[ $place == .* ]]; then
	fail "there is no folder $place" "give package a path from $PWD, such as ./codec or ./..."
else
	place=.
fi

# A go.mod may ask for another toolchain than the one on the PATH.
version=$(cd "$place" && go env GOVERSION) ||
	fail "Go does not run here" "check that this works in $place: go version"
root=$(cd "$place" && go env GOROOT)
[[ ! $version =~ ^go1\.(1[0-8]|[0-9])([^0-9]|$) ]] ||
	fail "this version of Go is too old: $version" "use 1.19 or later"
no_loop=
[[ $version =~ ^go1\.(19|2[0-6])([^0-9]|$) ]] || no_loop="the adapter does not know $version"
[[ ${HOT_PATH_DRIVER-} != framework ]] || no_loop='its suite has driver = "framework"'
# Go refuses to overlay files in its module cache, where a toolchain that it fetched is.
if [[ $root == "$(go env GOMODCACHE)"/* ]]; then
	ln -sfn "$root" "$folder/goroot"
	root=$PWD/$folder/goroot
fi
[[ ! -x $root/bin/go ]] || export GOROOT=$root PATH=$root/bin:$PATH GOTOOLCHAIN=local

# In turns, so that the sides of a comparison do not both compile the standard library.
GOFLAGS='' GO111MODULE=off flock "${HOT_PATH_PROGRESS%/*}" \
	go build -o "$folder/discover" "$adapter"/discover/*.go ||
	fail "the adapter does not compile with $version" "use a released Go, 1.19 or later"
HOT_PATH_PROBLEM=$PWD/$folder/problem \
	"$folder/discover" build "$folder" "$adapter/testing" "$root" "$place" "$pattern" "$no_loop"
list_with "$folder/discover" list "$folder"
