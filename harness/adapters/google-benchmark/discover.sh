#!/usr/bin/env bash
# Builds a Google Benchmark program with loops that the runner can drive, and lists its benchmarks.
# The arguments run the program.
# shellcheck source=harness/adapters/common.sh
source "$(dirname "$0")/../common.sh"
# shellcheck source=harness/adapters/patched_build.sh
source "$adapter/../patched_build.sh"

no_loop=
touch "$folder/readers"
if [[ ${HOT_PATH_DRIVER-} == framework ]]; then
	no_loop='its suite has driver = "framework"'
	run_build
elif ! HOT_PATH_READERS=$PWD/$folder/readers build_patched "$@"; then
	build_unpatched 'HP_GB_|hot_path_(benchmark|bounded)\.h.*error'
	no_loop="it does not compile with the adapter's loops"
fi

# A case's own flags are in its environment, which a program's main cannot refuse.
words=() filter=${BENCHMARK_FILTER:-.}
for word; do
	[[ $word != --benchmark_filter=* ]] || filter=${word#*=}
	[[ $word == --benchmark_* ]] || words+=("$word")
done

: >"$folder/notes"
HOT_PATH_NOTES=$PWD/$folder/notes BENCHMARK_FILTER=$filter BENCHMARK_LIST_TESTS=true BENCHMARK_MIN_TIME=1s \
	run_listing "${words[@]}" >"$folder/listed" 2>"$folder/output" || {
	cat "$folder/listed" "$folder/output"
	fail "its benchmarks could not be listed" "check that run starts them, from $PWD"
}
! grep -q '^Failed to match any benchmarks' "$folder/output" ||
	fail "$1 has no benchmarks that match the filter \"$filter\"" \
		"check the filter; if they are in a static library, link that with -Wl,--whole-archive"
# Before 1.8, it complains of a time with a unit.
unit=s
! grep -q BENCHMARK_MIN_TIME "$folder/output" || unit=
grep -q patched "$folder/notes" ||
	: "${no_loop:=the adapter cannot get into its build, or does not know its version of Google Benchmark}"
# A build need not compile them again, so the record of these files outlives it.
sort -u -o "$folder/readers" "$folder/readers"
[[ -z $(xargs -r -d '\n' grep -lsE '(\.|->)max_iterations' <"$folder/readers") ]] ||
	echo max_iterations >>"$folder/notes"

# What it prints with no benchmark to name is its main's own.
BENCHMARK_FILTER='^$' BENCHMARK_LIST_TESTS=true run_listing "${words[@]}" >"$folder/other" 2>/dev/null || true
if ! grep -avxF -e '' -f "$folder/other" "$folder/listed" >"$folder/names.new"; then
	# Then only a run tells the names from the rest.
	: "${no_loop:=its main chooses the benchmarks itself}"
	: >"$folder/report"
	BENCHMARK_MIN_TIME=0$unit BENCHMARK_OUT=$PWD/$folder/report BENCHMARK_OUT_FORMAT=json \
		run_listing "${words[@]}" >/dev/null 2>&1 || true
	LC_ALL=C awk -v only_names=1 -f "$adapter/names.awk" -f "$adapter/report.awk" \
		"$folder" "$folder/report" >"$folder/names.new"
fi
mv "$folder/names.new" "$folder/names"
list_with env LC_ALL=C awk -f "$adapter/names.awk" -f "$adapter/cases.awk" \
	"$folder" "$no_loop" "$adapter/own.sh" "$unit" "$filter" "${words[@]}"
