#!/usr/bin/env bash
# Starts vitest on one file, by the SCRIPT that the listing left. With SECONDS, vitest times the
# benchmarks itself. Without, this is a worker.
#
#   start.sh SCRIPT FILE PROJECT [SECONDS [NAME...]]
set -euo pipefail
export HOT_PATH_FILE=$2 HOT_PATH_PROJECT=$3
vitest=(sh "$1" "$(pwd -P)/$2" --no-file-parallelism)
if (($# == 3)); then
	# At once, so that the runner can start the other side meanwhile.
	echo 'hot-path 1' >&4
	# The pool's processes do not inherit the pipes, but can open them here.
	HOT_PATH_MODE=loop HOT_PATH_PIPE_FOLDER=/proc/$$/fd exec "${vitest[@]}"
fi

request=$(mktemp "$PWD/$1.XXXXXX") records=$request.records
trap 'rm -f "$request" "$records"' EXIT
printf '%s\0' "${@:4}" >"$request"
# vitest also fails if one benchmark did.
HOT_PATH_MODE=own HOT_PATH_REQUEST=$request HOT_PATH_RECORDS=$records "${vitest[@]}" >&2 ||
	[[ -s $records ]]
touch "$records"
echo "[$(paste -s -d , "$records")]"
