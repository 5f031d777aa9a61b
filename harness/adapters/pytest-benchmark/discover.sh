#!/usr/bin/env bash
# Lists the tests that use pytest-benchmark's fixture. The arguments run pytest.
# shellcheck source=harness/adapters/common.sh
source "$(dirname "$0")/../common.sh"

run_build
# The declaration may set PYTHONPATH itself, and then the plug-in's folders must still be on it.
words=(env PYTEST_PLUGINS="hot_path_pytest${PYTEST_PLUGINS:+,$PYTEST_PLUGINS}"
	PYTHONPATH="$PYTHONPATH:$adapter")
[[ $1 != env ]] || [[ ${2:-} != *=* ]] || shift
while [[ $1 == *=* ]]; do
	[[ $1 != PYTHONPATH=* ]] || set -- "$1:$HOT_PATH_BINDINGS:$adapter" "${@:2}"
	words+=("$1")
	shift
done
printf '%s\0' "${words[@]}" "$@" >"$folder/command"
list_with "${words[@]}" "$@"
