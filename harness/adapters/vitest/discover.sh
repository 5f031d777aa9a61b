#!/usr/bin/env bash
# Lists vitest's benchmarks. The arguments run `vitest bench`, perhaps through a package manager.
# shellcheck source=harness/adapters/common.sh
source "$(dirname "$0")/../common.sh"

HOT_PATH_NODE=$(command -v node) || fail "node is not on the PATH" "install Node 18 or later"
export HOT_PATH_NODE
quietly node "$adapter/dependencies.js" "$build" ||
	fail "its dependencies could not be installed" "give it a \`build\` that installs them"
run_build
list_with node "$adapter/listing.js" "$folder" "$@"
