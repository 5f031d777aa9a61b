# shellcheck shell=bash
# The start of every guess.sh, which `init` calls in the project's root as
#
#   guess.sh FILES
#
# FILES has the paths of the project's own files, each followed by a NUL. The script calls `offer`
# for each suite that it finds.
set -euo pipefail
shopt -s extglob
export LC_ALL=C
files=$1

# named VARIABLE REGEX makes an array of the files whose paths match.
named() {
	mapfile -d '' "$1" < <(grep -zP "$2" "$files")
}

# holding VARIABLE REGEX TEXT_REGEX keeps those of them whose whole text has a match.
holding() {
	mapfile -d '' "$1" < <(grep -zP "$2" "$files" | xargs -0 -r grep -lZazP -e "$3" -- 2>/dev/null)
}

# groups REGEX FILE... prints each match once, a line each.
groups() {
	(($# > 1)) || return 0
	grep -hoazP -e "$1" -- "${@:2}" 2>/dev/null | tr '\0' '\n' | awk '!seen[$0]++' || true
}

# The deepest folder that holds all of the files, as "." or "./one/two".
common_folder() {
	local folder=./$1 file
	folder=${folder%/*}
	for file; do
		while [[ ./$file != "$folder"/* ]]; do folder=${folder%/*}; done
	done
	echo "$folder"
}

# holder NAME PATH sets `folder` to the nearest folder above the path that has a file of that name,
# or else to ".".
holder() {
	folder=./${2#/}
	until folder=${folder%/*} && [[ $folder == . || -f $folder/$1 ]]; do :; done
}

# For sh.
quoted() {
	local word words=()
	for word; do
		[[ $word == +([[:alnum:]_./=:+,@-]) ]] || word="'${word//\'/\'\\\'\'}'"
		words+=("$word")
	done
	echo "${words[*]}"
}

# offer NAME KEY=VALUE... A key that ends with + is an item of a list. If the offers of one NAME
# follow each other, the first that works is taken. The name is a prefix, if there are other suites.
offer() {
	printf '%s\0' "$@" ''
}
