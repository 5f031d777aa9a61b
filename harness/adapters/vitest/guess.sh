#!/usr/bin/env bash
# Finds vitest's benchmarks, and the script that runs them.
# shellcheck source=harness/adapters/guessing.sh
source "$(dirname "$0")/../guessing.sh"

declare -a sources
holding sources '(?i)bench[^/]*\.[cm]?[jt]sx?$|(^|/)bench(marks?)?/.*\.[cm]?[jt]sx?$' '\bbench(\.\w+)?\s*\('
((${#sources[@]})) || exit 0
grep -qsw vitest -- package.json "${sources[@]}" || exit 0

folder=$(common_folder "${sources[@]}")
holder package.json "${folder#.}/"
npm=(npm)
[[ $folder == . ]] || npm+=(--prefix "$folder")
script=$(groups '"\K[^"\n]+(?="\s*:\s*"[^"\n]*\bvitest\b[^"\n]* bench\b)' "$folder/package.json" | head -n 1)

builds=('')
if grep -qs '"build" *:' "$folder/package.json"; then
	builds+=("$(quoted "${npm[@]}" run build)")
	# A checkout has no such folder until it is built.
	! grep -qE "[\"'][./]+(dist|build)[/\"']" -- "${sources[@]}" || builds=("${builds[1]}" '')
fi
for build in "${builds[@]}"; do
	[[ -z $script ]] || offer vitest ${build:+"build=$build"} "${npm[@]/#/run+=}" run+=run "run+=$script"
	# With --no, it does not download a vitest that the project lacks.
	offer vitest ${build:+"build=$build"} run+=npx run+=--no run+=vitest run+=bench
done
