#!/usr/bin/env bash
# record.sh OUTPUT COMMAND... notes how a file was just linked, in the current folder. COMMAND runs a
# linker; or else it has HOT_PATH_SEED in place of a seed, and takes -o OUTPUT.
#
# A record is a folder in $HOT_PATH_LINKS, named for the file as it is now, so that none can be stale.
# It has `output` and `folder`, which are symbolic links, and `command`, whose words end with NULs.
set -eu
output=$1 words=()
shift
record=$HOT_PATH_LINKS/$(stat -Lc '%d-%i-%.9Y' -- "$output")
mkdir -- "$record"
ln -s -- "$(realpath -- "$output")" "$record/output"
ln -s -- "$PWD" "$record/folder"
# GCC's, Clang's and rustc's.
temporary='cc[[:alnum:]]{6}(\.o)?|[^/]+-[[:xdigit:]]{6}\.(o|txt)|[^/]+\.rcgu\.o|rustc[[:alnum:]]{6}/[^/]+'
for word; do
	# A compiler removes the objects of a one-step build, and its list of arguments.
	if [[ ${word#@} =~ ^/.*/($temporary)$ && -f ${word#@} ]]; then
		cp -- "${word#@}" "$record/${#words[@]}.o"
		word=${word%%/*}$record/${#words[@]}.o
	fi
	words+=("$word")
done
printf '%s\0' "${words[@]}" >"$record/command"
