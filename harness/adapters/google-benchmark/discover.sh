#!/usr/bin/env bash
# Builds a Google Benchmark program with loops that the runner can drive, and lists its benchmarks.
# The arguments run the program.
# shellcheck source=harness/adapters/common.sh
source "$(dirname "$0")/../common.sh"

describe_program() {
	for word; do
		[[ ! -f $word || ! -x $word ]] || stat -c '%n %i %y' -- "$word"
	done
}

# Whoever else built it left objects with the usual loops, which make takes to be up to date.
found=$(describe_program "$@")
if [[ -n $found && $found != "$(cat "$folder/built" 2>/dev/null)" ]]; then
	export MAKEFLAGS=B
fi
(
	# By descriptor, since LD_PRELOAD cannot take a path with a space.
	exec 9<"${adapter%/adapters/*}/hot-path-header-patch.so"
	export LD_PRELOAD=/proc/$BASHPID/fd/9${LD_PRELOAD:+:$LD_PRELOAD} CPATH=$adapter:$CPATH
	# ccache may stay on: the runner has it go by the preprocessor's output, which has the patch.
	run_build
)
describe_program "$@" >"$folder/built"

# A case's own flags are in its environment, which a program's main cannot refuse.
words=()
for word; do
	[[ $word == --benchmark_* ]] || words+=("$word")
done

: >"$folder/notes"
export BENCHMARK_LIST_TESTS=true
HOT_PATH_NOTES=$PWD/$folder/notes run_listing "$@" >"$folder/names" || {
	cat "$folder/names"
	fail "its benchmarks could not be listed" "check that run starts them, from $PWD"
}
grep -q patched "$folder/notes" ||
	fail "$1 was not compiled against Google Benchmark by the suite's build" \
		"give a build that compiles it with GCC or Clang, in a folder that no other build uses"
# What it prints with no benchmark to name is its main's own.
BENCHMARK_FILTER='^$' run_listing "${words[@]}" >"$folder/other" 2>/dev/null || true
if [[ -s $folder/names ]] && cmp -s "$folder/names" "$folder/other"; then
	fail "the program has no benchmarks, or cannot be told which to run" \
		"its main must call benchmark::RunSpecifiedBenchmarks with no filter of its own"
fi
list_with env LC_ALL=C awk -f "$adapter/cases.awk" "$folder" "${words[@]}"
