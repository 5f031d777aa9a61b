#!/usr/bin/env bash
# The wrapper round criterion's own runner.
#
#   own.sh PROGRAM SECONDS [NAME...]
set -euo pipefail
adapter=$(dirname "$0") program=$1 seconds=$2
shift 2
scratch=$(mktemp -d "$program.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

if (($#)); then printf '%s\n' "$@"; else cat "$program.names"; fi >"$scratch/names"
filter=$(sed 's/[][\\.+*?()|{}^$]/\\&/g; s/.*/^&$/' "$scratch/names" | paste -sd '|')
# Linux allows an argument 128 KiB.
(($# && ${#filter} < 100000)) || filter=.
# The flags are the least that an old version takes. hot_path.rs makes it briefer.
status=0
HOT_PATH_SECONDS=$seconds CRITERION_HOME=$scratch/reports "$program" --bench --noplot --color never \
	--warm-up-time 1 --measurement-time 1 --sample-size 10 --nresamples 100 "$filter" \
	&>"$scratch/output" || status=$?
cat "$scratch/output" >&2

is_time=true
! LC_ALL=C grep -aqP 'time: +\[\S+ (?!([pnum]|\xc2\xb5)?s )' "$scratch/output" || is_time=false
cause=$(grep -a -m 1 -A 1 'panicked at' "$scratch/output" || echo "exit status $status")
# In the order in which they ran.
find "$scratch" -path '*/new/sample.json' -printf '%T@ %h\0' | sort -zn | cut -z -d ' ' -f 2- |
	while IFS= read -rd '' one; do cat "$one/benchmark.json" "$one/sample.json"; done |
	jq -n -f "$adapter/own.jq" --rawfile names "$scratch/names" --argjson status "$status" \
		--argjson is_time "$is_time" --arg cause "${cause//$'\n'/ }"
