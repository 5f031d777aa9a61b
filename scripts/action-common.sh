# shellcheck shell=bash
# For the steps of action.yml, which gives its inputs as INPUT_* variables.
set -euo pipefail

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

is_true() {
	local value
	value=$(lines_of "$1")
	[[ ${value,,} =~ ^(true|false|)$ ]] || stop "$1 is \"$value\"" "give true or false"
	[[ ${value,,} == true ]]
}
