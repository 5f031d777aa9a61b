#!/usr/bin/env bash
# The wrapper round Catch2's own runner. FOLDER is where discover.sh left what it found.
#
#   own.sh FOLDER SECONDS [NAME...]
#
# It uses the usual reporter, since the XML one makes each assertion in a benchmark many times
# slower. That one's table wraps names, so its rows are known by their order.
set -euo pipefail
adapter=$(dirname "$0") folder=$1 seconds=$2
shift 2
mapfile -d '' words <"$folder/command"
scratch=$(mktemp -d "$folder/own.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

if (($#)); then printf '%s\n' "$@"; else awk -F '\t' '$1 == "timed" { print $4 }' "$folder/found"; fi \
	>"$scratch/names"
LC_ALL=C awk -f "$adapter/plan.awk" "$seconds" "$scratch/names" "$folder/notes" "$folder/found" >"$scratch/plan"
{
	read -r samples warm_up_ms
	IFS= read -r spec
} <"$scratch/plan"

status=0
HOT_PATH_ONLY=$scratch/names "${words[@]}" "$spec" --out "$scratch/table" --benchmark-no-analysis \
	--benchmark-samples "$samples" --benchmark-warmup-time "$warm_up_ms" </dev/null >&2 || status=$?
cat "$scratch/table" >&2
jq -Rn --rawfile plan "$scratch/plan" --argjson status "$status" '
	[inputs] as $lines | ($plan | split("\n")[2:-1]) as $names
	| [$lines[] | capture(" (?<samples>[0-9]+) +(?<size>[0-9]+) +(?<mean>[0-9.e+-]+) (?<unit>[num]?s|m) *$")]
	| if $status != 0 then
		[$names[] | { name: ., failure: "Catch2 exited with \($status):\n\($lines[-20:] | join("\n"))" }]
	elif length != ($names | length) then error("its benchmarks are not those that were listed")
	else [$names, .] | transpose | map(.[1] as $row | { name: .[0],
		iterations: (($row.samples | tonumber) * ($row.size | tonumber)),
		ns_per_op: (($row.mean | tonumber) * { ns: 1, us: 1e3, ms: 1e6, s: 1e9, m: 6e10 }[$row.unit]) })
	end' "$scratch/table"
