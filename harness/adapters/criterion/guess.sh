#!/usr/bin/env bash
# Finds the Rust packages that have criterion benchmarks.
# shellcheck source=harness/adapters/guessing.sh
source "$(dirname "$0")/../guessing.sh"

declare -a sources
holding sources '\.rs$' '\bcriterion_(main|group)!|\bCriterion::default\b'
declare -A packages=()
for source in "${sources[@]}"; do
	holder Cargo.toml "$source"
	[[ ! -f $folder/Cargo.toml ]] || packages[$folder]=1
done
mapfile -t folders < <(printf '%s\n' "${!packages[@]}" | sort)
if ((${#packages[@]} == 1)); then
	offer rust "package=${folders[0]}"
elif ((${#packages[@]})); then
	offer rust "${folders[@]/#/package+=}"
fi
