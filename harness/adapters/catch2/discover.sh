#!/usr/bin/env bash
# Builds a Catch2 program with benchmarks that the runner can drive, and lists them by a brief run.
# The arguments run the program.
# shellcheck source=harness/adapters/common.sh
source "$(dirname "$0")/../common.sh"
# shellcheck source=harness/adapters/patched_build.sh
source "$adapter/../patched_build.sh"
need jq "install it with: sudo apt-get install jq"

build_patched "$@" || build_unpatched 'HP_CATCH_|hot_path_catch2\.h.*error'

# Catch2 refuses an option that is given twice, and a case's name takes the place of the user's tags.
words=() tags=()
while (($#)); do
	case $1 in
	-r | --reporter | -o | --out | --order) shift ;;
	--benchmark-samples | --benchmark-resamples | --benchmark-warmup-time | --benchmark-confidence-interval) shift ;;
	--reporter=* | --out=* | --order=* | --benchmark-*) ;;
	[[~]* | *'*'*) tags+=("$1") ;;
	*) words+=("$1") ;;
	esac
	shift || true
done
words+=(--order decl)
[[ ${words[*]} == *--rng-seed* ]] || words+=(--rng-seed 1)

list_tagged() {
	status=0
	: >"$folder/notes.new"
	: >"$folder/found.xml"
	HOT_PATH_NOTES=$PWD/$folder/notes.new run_listing "${words[@]}" "$@" --reporter xml --out "$folder/found.xml" \
		--benchmark-no-analysis --benchmark-samples 1 --benchmark-warmup-time 0 </dev/null \
		&>"$folder/output" || status=$?
	LC_ALL=C awk -f "$adapter/report.awk" "$folder/found.xml" >"$folder/found.new"
}

list_tagged "${tags[@]}"
# The usual tag for benchmarks hides them.
[[ -s $folder/found.new || ${#tags[@]} != 0 ]] || list_tagged '[!benchmark],[benchmark]'
if ((status > 128)) || [[ ! -s $folder/found.new ]]; then
	tail -n 20 "$folder/output"
	! grep -q 'Unrecognised token.*--benchmark' "$folder/output" ||
		fail "its version of Catch2 is too old" "use 2.11.3 or later"
	[[ -s $folder/found.xml && $status -lt 126 ]] ||
		fail "its benchmarks could not be listed" "check that run starts them, from $PWD"
	fail "the suite has no benchmarks" "if they are hidden, add their tag to run; with version 2, define \
CATCH_CONFIG_ENABLE_BENCHMARKING"
fi
mv "$folder/found.new" "$folder/found"
mv "$folder/notes.new" "$folder/notes"
printf '%s\0' "${words[@]}" >"$folder/command"
jq -Rn -f "$adapter/cases.jq" --rawfile notes "$folder/notes" --arg wrapper "$adapter/own.sh" \
	--arg folder "$PWD/$folder" --rawfile command "$folder/command" <"$folder/found" >"$folder/entries"
list_entries
