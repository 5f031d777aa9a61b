#!/bin/sh
# Runs a compile command that makes ./worker from the C files of this folder. If the same command
# has compiled the same files before, copies that result instead. Results are kept beside this script.
#
#   cached-cc.sh cc -O2 knobs.c -o worker
set -eu

key=$({ printf '%s\n' "$@" ./*.[ch] && cat ./*.[ch]; } 2>/dev/null | sha1sum)
entry=${0%/*}/$(id -u)-${key%% *}
if [ ! -e "$entry" ]; then
	# The debug information names the folder of the compile, which must outlive this project.
	folder=$(mktemp -d "$entry.XXXXXX")
	# A command that fails there may need other files of the project, or be meant to fail.
	(cp ./*.[ch] "$folder" && cd "$folder" && "$@") >/dev/null 2>&1 || exec "$@"
	ln -sT "$folder" "$entry" 2>/dev/null || [ -e "$entry" ]
fi
exec cp --remove-destination "$entry/worker" worker
