#!/usr/bin/env bash
# Finds the tests that use the fixture of pytest-benchmark or pytest-codspeed.
# shellcheck source=harness/adapters/guessing.sh
source "$(dirname "$0")/../guessing.sh"

MOST_FILES=8

declare -a sources
holding sources '\.py$' 'def test\w*\((?:[^)]*[\s,])?(codspeed_)?benchmark\s*[,:)]|pytest\.mark\.(codspeed_)?benchmark\b'
((${#sources[@]})) || exit 0

folder=$(common_folder "${sources[@]}")
targets=("$folder")
[[ ${#sources[@]} -gt $MOST_FILES || ${folder,,} == *bench* ]] || targets=("${sources[@]}")
for source in "${sources[@]}"; do
	# Pytest collects a file of another name only if it is given.
	[[ ${source##*/} == @(test_*|*_test).py ]] || targets=("${sources[@]}")
done
words=(python3 -m pytest)
# An installed copy would be the same on both sides of a comparison.
[[ ! -d src ]] || words=(env PYTHONPATH=src "${words[@]}")

# The project's settings may ask for plug-ins that its benchmarks do not need.
for options in '' '-o addopts=' '-c /dev/null --rootdir=.'; do
	read -ra options <<<"$options"
	run=("${words[@]}" "${options[@]}" "${targets[@]}")
	offer python "${run[@]/#/run+=}"
done
