#!/usr/bin/env bash
# The step of action.yml that measures. Its base is the one that action-base.sh gave.
#
#   scripts/action.sh RUNNER
# shellcheck source=scripts/action-common.sh
source "$(dirname "$0")/action-common.sh"
runner=$1

options=()
add_options() {
	local name value
	for name; do
		while IFS= read -r value; do
			options+=("--$name=$value")
		done < <(lines_of "$name")
	done
}

add_switches() {
	local name
	for name; do
		! is_true "$name" || options+=("--$name")
	done
}

# Listing a suite builds it, which fills the caches of its tools.
! is_true build-only || exec "$runner" list

add_options markdown junit save
add_switches strict all
if is_true comment; then
	rm -f "$RUNNER_TEMP/profile-hot-path-comment.md"
	options+=("--comment=$RUNNER_TEMP/profile-hot-path-comment.md")
fi

folder=$(lines_of merge)
if [[ -n $folder ]]; then
	mapfile -d '' files < <(find "$(realpath -- "$folder")" -name '*.json' -type f -print0)
	((${#files[@]})) || stop "no shard is in $folder" "download the shards' files there first"
	exec "$runner" merge "${options[@]}" -- "${files[@]}"
fi

add_options threshold budget time-limit jobs horizon metric accept set shard
add_switches changed-only current-benchmarks
if [[ $(lines_of metric) == *instructions* ]] && ! command -v valgrind >/dev/null; then
	"$(dirname "$0")/setup.sh" --yes instructions
fi
mapfile -t patterns < <(lines_of patterns)
# A pattern may also be the name of a folder, which would be taken for HEAD.
exec "$runner" compare "${options[@]}" -- "$INPUT_BASE" ${patterns[0]:+-} "${patterns[@]}"
