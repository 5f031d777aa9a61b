#!/usr/bin/env bash
# Finds the programs that have Catch2's benchmarks.
# shellcheck source=harness/adapters/guessing.sh
source "$(dirname "$0")/../guessing.sh"
# shellcheck source=harness/adapters/guessing_cxx.sh
source "$(dirname "$0")/../guessing_cxx.sh"

declare -a sources
# A project may have a macro of its own round BENCHMARK.
holding sources '\.(cc|cpp|cxx)$' '(?m)(TEST_CASE|SCENARIO)\w*\s*\([\s\S]*^[^/#\n]*\b\w*BENCHMARK\w*\s*\('
((${#sources[@]})) || exit 0

# Their tags select them, even if they are hidden. Without one, every test has to run.
tag='\[(?![^]]*nobench)[^]["\n]*(?i:bench|perf)[^]["\n]*\]'
spec=$(groups "\"[^\"\\n]*?\\K$tag" "${sources[@]}" | paste -sd ,)
untagged=$(grep -LaP "$tag" -- "${sources[@]}") || true
[[ -z $spec || -z $untagged ]] || spec+=',~[.]'
framework=catch2 arguments=(${spec:+"$spec"})
libraries=('-lCatch2Main -lCatch2' '-DCATCH_CONFIG_ENABLE_BENCHMARKING')
guess_build 'Catch2|catch'
