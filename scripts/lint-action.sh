#!/usr/bin/env bash
# actionlint checks an action only where a workflow uses it, so this lays out a project that does.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
actionlint=$("$root/scripts/forge.sh" actionlint actionlint)

project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
mkdir -p "$project"/{.git,.github/workflows,tools/profile-hot-path}
cp "$root"/docs/examples/github-*.yml "$root/harness/bench/init/templates/workflow.yml" \
	"$project/.github/workflows"
cp "$root/action.yml" "$project/tools/profile-hot-path"
cd "$project"
"$actionlint"
