#!/usr/bin/env bash
# The gate of action.yml, which gives its inputs as INPUT_* variables.
#
#   scripts/action.sh RUNNER
set -euo pipefail
runner=$1

stop() {
	printf 'profile-hot-path: %s\n  hint: %s\n' "$1" "$2" >&2
	exit 1
}

# The lines of an input, less blank ones and the space round them.
lines_of() {
	local variable=INPUT_${1^^}
	variable=${variable//-/_}
	sed -E 's/^\s+|\s+$//g; /^$/d' <<<"${!variable:-}"
}

options=()
add_options() {
	local name value
	for name; do
		while IFS= read -r value; do
			options+=("--$name=$value")
		done < <(lines_of "$name")
	done
}

commit_of() {
	git rev-parse --quiet --verify --end-of-options "$1^{commit}"
}

# A checkout has one commit and no other branch, unless the workflow asked for more.
find_base() {
	if [[ $(git rev-parse --is-shallow-repository) == true ]]; then
		git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)" || return
	fi
	commit_of "$1" || commit_of "origin/$1" ||
		{ git fetch --quiet --no-tags --end-of-options origin "$1" && commit_of FETCH_HEAD; }
}

is_true() {
	local value
	value=$(lines_of "$1")
	[[ ${value,,} =~ ^(true|false|)$ ]] || stop "$1 is \"$value\"" "give true or false"
	[[ ${value,,} == true ]]
}

add_switches() {
	local name
	for name; do
		! is_true "$name" || options+=("--$name")
	done
}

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
base=$(lines_of base)
# The first push of a branch has a commit of zeros before it: use the default branch.
[[ $base =~ ^0{40,}$ ]] && base=$(git ls-remote origin HEAD | cut -f1)
[[ -n $base ]] || stop "there is no base to compare with" "give the input \"base\""
if [[ ! -e $base ]]; then
	commit=$(find_base "$base") ||
		stop "cannot fetch the base \"$base\"" "check its name, or check out with fetch-depth: 0"
	# The event may name an older commit than the one that GitHub merged the pull request into.
	if [[ $base == "${PULL_REQUEST_BASE:-}" && $(commit_of HEAD) == "${GITHUB_SHA:-}" ]] &&
		commit_of HEAD^2 >/dev/null; then
		commit=$(commit_of HEAD^1)
	fi
	base=$(git merge-base "$commit" HEAD) ||
		stop "the base $commit shares no history with HEAD" "give another as the input \"base\""
fi
mapfile -t patterns < <(lines_of patterns)
# Patterns can only follow a HEAD.
exec "$runner" compare "${options[@]}" -- "$base" ${patterns[0]:+.} "${patterns[@]}"
