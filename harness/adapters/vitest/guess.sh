#!/usr/bin/env bash
# Finds the npm packages that have vitest benchmarks.
# shellcheck source=harness/adapters/guessing.sh
source "$(dirname "$0")/../guessing.sh"

declare -a sources
holding sources '\.bench(mark)?\.[cm]?[jt]sx?$|(^|/)bench(marks?)?/.*\.[cm]?[jt]sx?$' '\bbench\b[^;]*from\s*.vitest.|from\s*.vitest.[\s\S]*\bbench\b'
((${#sources[@]})) || exit 0
offer vitest run+=npx run+=vitest run+=bench
