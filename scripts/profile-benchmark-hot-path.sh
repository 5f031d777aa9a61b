#!/usr/bin/env bash
# Sets up what is missing, builds the runner, and passes it the arguments:
#
#   scripts/profile-benchmark-hot-path.sh serialize 120000 person-batch-25
set -euo pipefail

checkout=$(dirname "$(readlink -f "$0")")/..
"$checkout/scripts/setup.sh"
# Stdout is the runner's alone, and two wrappers at once must not both build.
flock "$checkout/scripts" make -s -C "$checkout" -j"$(nproc)" >&2 || exit 2
runner=$checkout/build/profile-hot-path

# Prints the runtime of the operation that the arguments would profile, if there is one.
runtime_needed() {
	local folder=. operands=()
	while (($#)); do
		case $1 in
		-h | --help | --version) return 1 ;;
		--) operands+=("${@:2}") && break ;;
		-C | --directory) folder=${2:-} && shift ;;
		-C*) folder=${1#-C} ;;
		--directory=*) folder=${1#*=} ;;
		--json | --*=* | -[!-]?*) ;;
		-?*) shift ;; # Any other option has a value.
		*) operands+=("$1") ;;
		esac
		shift || break
	done
	[[ ${operands[0]:-} != profile ]] || operands=("${operands[@]:1}")
	local operation=${operands[0]:-}
	# `list` takes patterns, and a profile does not.
	[[ $operation != *[*?[]* ]] || return
	"$runner" -C "$folder" list --json -- "${operation%%/*}/*" 2>/dev/null |
		sed -n 's/^      "runtime": "\(.*\)",\?$/\1/p' | sort -u | grep -vx native
}

# If it cannot be installed, the runner still has the last word: an argument may be wrong too.
if runtime=$(runtime_needed "$@"); then
	"$checkout/scripts/setup.sh" "$runtime" || true
fi
exec "$runner" "$@"
