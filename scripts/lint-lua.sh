#!/usr/bin/env bash
# Checks the types of every Lua file against its annotations. .luarc.json has the settings.
set -euo pipefail
cd "$(dirname "$0")/.."
server=$(scripts/forge.sh lua-language-server lua-language-server)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
if ! "$server" --check . --checklevel Warning --logpath "$scratch/log" --metapath "$scratch/meta" \
	>"$scratch/report"; then
	cat "$scratch/report"
	exit 1
fi
