#!/usr/bin/env bash
# Runs fuzz targets in turn, from the repository's root, and prints a line for each.
#
#   tests/fuzz/run.sh BUILD SECONDS|seeded TARGET...
set -euo pipefail

build=$1 length=$2
shift 2

# A seeded run gives each target a few seconds' worth.
declare -A runs=([artifact_json]=1500 [saved_json]=1500 [perf_data]=3000 [elf]=5000 [proc]=1000
	[folded]=1000 [crash_note]=1000 [callgrind]=1000 [typed]=2000 [ini]=2000 [worker]=2000
	[perf_script]=1000 [speedscope]=1000 [cpuprofile]=1000 [pprof]=1000 [nettrace_samples]=1000)

TMPDIR=$(mktemp -d)
trap 'rm -rf "$TMPDIR"' EXIT
export TMPDIR G_SLICE=always-malloc UBSAN_OPTIONS=print_stacktrace=1

failed=0
for target; do
	options=(-max_len=32768 -malloc_limit_mb=256 -rss_limit_mb=2048 -print_final_stats=1
		"-artifact_prefix=$build/findings/$target-")
	if [[ $length == seeded ]]; then
		# Comparisons see addresses, which change from run to run. The time limit is for a hang.
		corpus=$TMPDIR/$target
		options+=(-seed=1 "-runs=${runs[$target]:-10000}" -use_cmp=0 -reload=0 -timeout=300)
		# In order of name, and not as the folder happens to list them.
		options+=("-seed_inputs=$(LC_ALL=C && printf '%s,' "tests/fuzz/seeds/$target"/*)")
		folders=("$corpus")
	else
		corpus=$build/corpus/$target
		options+=("-max_total_time=$length" -timeout=20)
		folders=("$corpus" "tests/fuzz/seeds/$target")
	fi
	mkdir -p "$corpus" "$build/findings"
	log=$build/$target.log
	if "$build/${target}_fuzz" "${options[@]}" "${folders[@]}" >"$log" 2>&1; then
		awk -v target="$target" '$2 == "DONE" {
			printf "  %-14s %9d inputs, %5d edges reached\n", target, substr($1, 2), $4 }' "$log"
	else
		grep -av '^#[0-9]' "$log" | tail -n 80 >&2
		echo "  $target FAILED. To repeat it: $build/${target}_fuzz $build/findings/$target-..." >&2
		failed=1
	fi
done
exit $failed
