#!/usr/bin/env bash
# The wrapper round Catch2's own runner. FOLDER is where discover.sh left what it found.
#
#   own.sh FOLDER SECONDS [NAME...]
set -euo pipefail
adapter=$(dirname "$0") folder=$1 seconds=$2
shift 2
# shellcheck source=harness/adapters/catch2/catch2.sh
source "$adapter/catch2.sh"
mapfile -d '' words <"$folder/command"
scratch=$(mktemp -d "$folder/own.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

(($#)) && printf '%s\n' "$@" >"$scratch/names" && export HOT_PATH_ONLY=$scratch/names
# It takes one number of samples for all, so they share their time.
{
	read -r samples warm_up_ms
	IFS= read -r spec
} < <(LC_ALL=C awk -F '\t' -v seconds="$seconds" '
	BEGIN { while (ENVIRON["HOT_PATH_ONLY"] && (getline name <ENVIRON["HOT_PATH_ONLY"]) > 0) wanted[name] }
	$1 == "timed" && ($4 in wanted || !ENVIRON["HOT_PATH_ONLY"]) {
		count++
		sample_ns += $7
		gsub(/[][\\,"~]/, "\\\\&", $2)
		sub(/^-/, "*-", $2)
		spec = spec (tests[$2]++ ? "" : "," $2)
	}
	END { print 2 + int(count * seconds * 1e9 / (sample_ns + 1)), int(seconds * 250) "\n" substr(spec, 2) }
	' "$folder/found")

run_catch "$scratch/report" "$samples" "$warm_up_ms" "${words[@]}" "$spec" || [[ -s $scratch/report ]]
jq -Rn --rawfile found "$folder/found" '
	[inputs | split("\t")] | (map(select(.[0] == "failed") | { (.[1]): .[2] }) | add) as $failed
	| map(select(.[0] == "timed")
		| { name: .[3], ns_per_op: (.[4] | tonumber), iterations: (.[5] | tonumber) })
	+ [$found | split("\n")[] | split("\t") | select(.[0] == "timed" and $failed[.[1]])
		| { name: .[3], failure: "its test case fails: \($failed[.[1]])" }]' "$scratch/report"
