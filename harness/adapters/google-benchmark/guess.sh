#!/usr/bin/env bash
# Finds the programs that use Google Benchmark.
# shellcheck source=harness/adapters/guessing.sh
source "$(dirname "$0")/../guessing.sh"
# shellcheck source=harness/adapters/guessing_cxx.sh
source "$(dirname "$0")/../guessing_cxx.sh"

declare -a sources
holding sources '\.(cc|cpp|cxx)$' 'benchmark::State\b|benchmark/benchmark\.h[\s\S]*\bBENCHMARK\w*\('
((${#sources[@]})) || exit 0
framework=google-benchmark arguments=() libraries=('-lbenchmark_main -lbenchmark -lpthread')
guess_build '-lbenchmark|libbenchmark'
