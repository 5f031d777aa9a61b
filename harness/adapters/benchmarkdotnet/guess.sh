#!/usr/bin/env bash
# Finds the .NET projects that have benchmarks, in a program or in a library.
# shellcheck source=harness/adapters/guessing.sh
source "$(dirname "$0")/../guessing.sh"

declare -a users sources projects
holding users '\.([cf]sproj|props|targets)$|(^|/)paket\.references$' '(?im)^\s*BenchmarkDotNet|Include\s*=\s*"BenchmarkDotNet'
((${#users[@]})) || exit 0
holding sources '\.[cf]s$' '(?m)^[^/\n]*[[,<]\s*(\w+\.)*Benchmark(Attribute)?\s*[](,>;]'
named projects '\.[cf]sproj$'

# A source belongs to the projects of the nearest folder that has any.
declare -A in_folder=() owners=()
for project in "${projects[@]}"; do
	folder=./$project
	in_folder[${folder%/*}]+=$project$'\n'
done
for source in "${sources[@]}"; do
	folder=./$source
	until folder=${folder%/*} && [[ $folder == . || ${in_folder[$folder]-} ]]; do :; done
	# Otherwise some project includes it from elsewhere.
	owners[${in_folder[$folder]-$(printf '%s\n' "${users[@]}")}]=1
done
printf '%s\n' "${!owners[@]}" | { grep '\.[cf]sproj$' || true; } | sort -u | while IFS= read -r project; do
	name=${project##*/}
	offer "${name%.*}" "project=$project"
done
