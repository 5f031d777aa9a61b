#!/usr/bin/env bash
# Checks the layout of Go files, and vets them.
#
#   scripts/lint-go.sh FILE...
set -euo pipefail
cd "$(dirname "$0")/.."
go=$(scripts/forge.sh bin/go go-nocgo=1.26)
PATH=${go%/*}:$PATH

differences=$(gofmt -d "$@")
[[ -z $differences ]] || { echo "$differences" && exit 1; }

go vet harness/adapters/go/discover/*.go
for module in tests/cli/suites/go benchmarks/subjects/{causes,kinds,suites,whole}/go; do
	(cd "$module" && go vet ./...)
done

# The adapter's other files are part of package testing, through the overlay that it makes.
HOT_PATH_PROGRESS=$PWD/build/lint/progress \
	"$PWD/harness/adapters/go/discover.sh" build/lint/go "" go ./benchmarks/subjects/suites/go
go vet -overlay build/lint/go/overlay.json testing
