#!/usr/bin/env bash
# Has pytest-benchmark time some tests, or all. COMMAND is the file in which discover.sh left the
# words that run pytest.
#
#   own_run.sh COMMAND SECONDS [NAME...]
set -euo pipefail
mapfile -d '' words <"$1"
report=$(mktemp "$1.XXXXXX")
trap 'rm -f "$report"' EXIT
printf '%s\0' "${@:2}" >"$report"
# pytest also fails if one test did.
HOT_PATH_REPORT=$report "${words[@]}" >&2 || true
[[ $(head -c 1 "$report") == '[' ]] && cat "$report"
