# shellcheck shell=bash
# The start of every discover.sh, which the runner calls in the project's root as
#
#   discover.sh FOLDER BUILD ARGUMENT...
#
# BUILD is the suite's own line for sh, or empty. The script leaves FOLDER/cases.json, which
# docs/architecture.md describes.
set -euo pipefail
folder=$1 build=$2
shift 2
# shellcheck disable=SC2034 # The scripts use it.
adapter=$(dirname "$0")

mkdir -p "$folder"
echo '*' >"$folder/.gitignore"

# Gives up, with the cause and the remedy. The runner also quotes what was printed.
fail() {
	printf '%s\n%s\n' "$1" "$2" >"$folder/problem"
	exit 1
}

# Shows a command's output only if it fails, so that no later failure quotes it.
quietly() {
	"$@" >"$folder/output" 2>&1 || { cat "$folder/output" && false; }
}

fail_build() {
	fail "the build failed" "it ran in $PWD: $(tr -s ' \n' ' ' <<<"$build")"
}

run_build() {
	[[ -z $build ]] || quietly sh -c "$build" || fail_build
}

# Runs the user's program to learn its cases. From here on the runner's timeout applies, and starts
# again whenever $HOT_PATH_PROGRESS is written: a program puts there what it is about to look at.
# The sides of a comparison take turns, since their benchmarks may want one port or file.
run_listing() {
	if [[ ! -e $HOT_PATH_PROGRESS ]]; then
		exec 8<"${HOT_PATH_PROGRESS%/*}"
		flock 8 || true
	fi
	: >"$HOT_PATH_PROGRESS"
	"$@" 8<&-
}

# Runs a command that writes the listing to $HOT_PATH_LISTING. Other runners never see half of it.
list_with() {
	rm -f "$folder/cases.new"
	if ! HOT_PATH_LISTING=$PWD/$folder/cases.new HOT_PATH_PROBLEM=$PWD/$folder/problem \
		run_listing "$@" || [[ ! -e $folder/cases.new ]]; then
		[[ ! -e $folder/problem ]] || exit 1
		fail "its benchmarks could not be listed" "check that the framework's own runner works"
	fi
	mv "$folder/cases.new" "$folder/cases.json"
}

need() {
	command -v "$1" >/dev/null || fail "$1 is not on the PATH" "$2"
}

# For an adapter that gathers its listing in $folder/entries, as JSON objects one after another.
list_entries() {
	# shellcheck disable=SC2016 # The inner shell expands them.
	list_with sh -c 'jq -s . "$0" >"$HOT_PATH_LISTING"' "$folder/entries"
}

# Lists a PART that failed, with the CAUSE, the end of $folder/output, and the REMEDY.
broken() {
	jq -n --arg part "$1" --arg cause "$2"$'\n'"$(tail -n 20 "$folder/output")" --arg remedy "$3" \
		'{ broken: $cause, $part, $remedy }' >>"$folder/entries"
}

rm -f "$folder/problem" "$folder/entries"
