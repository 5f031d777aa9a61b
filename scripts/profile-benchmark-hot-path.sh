#!/usr/bin/env bash
# Sets up what is missing, builds the runner, and passes it the arguments:
#
#   scripts/profile-benchmark-hot-path.sh serialize 120000 person-batch-25
set -euo pipefail

checkout=$(dirname "$(readlink -f "$0")")/..
"$checkout/scripts/setup.sh"
# Stdout is the runner's alone, and two wrappers at once must not both build.
flock "$checkout/scripts" make -s -C "$checkout" -j"$(nproc)" >&2 || exit 2
exec "$checkout/build/profile-hot-path" "$@"
