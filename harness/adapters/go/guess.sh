#!/usr/bin/env bash
# Finds the Go modules that have benchmarks.
# shellcheck source=harness/adapters/guessing.sh
source "$(dirname "$0")/../guessing.sh"

declare -a sources
holding sources '_test\.go$' '\nfunc Benchmark\w*\('
declare -A modules=()
for source in "${sources[@]}"; do
	holder go.mod "$source"
	# Go passes over these folders.
	[[ /$source == */testdata/* || ./$source == "$folder"*/_*/* ]] || modules[$folder]+=$source$'\n'
done
((${#modules[@]})) || exit 0

if ((${#modules[@]} == 1)); then
	mapfile -t sources < <(printf %s "${modules[@]}")
	offer go "package=$(common_folder "${sources[@]}")/..."
else
	mapfile -t packages < <(printf 'package+=%s/...\n' "${!modules[@]}" | sort)
	offer go "${packages[@]}"
fi
