#!/usr/bin/env bash
# The wrapper round Google Benchmark's own runner. Its flags go in the environment, which a
# program's main cannot refuse.
#
#   own.sh FOLDER UNIT COUNT WORD... SECONDS [NAME...]
#
# UNIT is what this version wants after a time. COUNT words run the program.
set -euo pipefail
adapter=$(dirname "$0") folder=$1 unit=$2 words=("${@:4:$3}")
shift $(($3 + 3))

filter=$(LC_ALL=C awk -f "$adapter/names.awk" -f "$adapter/filter.awk" "$folder" "$@")
[[ -z $filter ]] || export BENCHMARK_FILTER=$filter
report=$(mktemp "$PWD/$folder/report.XXXXXX")
trap 'rm -f "$report"' EXIT
status=0
HOT_PATH_OWN_RUN=1 BENCHMARK_MIN_TIME=$1$unit BENCHMARK_REPETITIONS=1 BENCHMARK_OUT=$report \
	BENCHMARK_OUT_FORMAT=json "${words[@]}" >&2 || status=$?
[[ -s $report || $status == 0 ]] || exit "$status"
STATUS=$status FILTER=$filter LC_ALL=C awk -f "$adapter/names.awk" -f "$adapter/report.awk" "$folder" "$report"
