#!/usr/bin/env bash
# Checks the layout of C# files, and compiles each folder of them under the SDK's recommended
# analyzers with warnings as errors.
#
#   scripts/lint-dotnet.sh FILE...
set -euo pipefail
cd "$(dirname "$0")/.."
if ! dotnet=$(scripts/find-runtime.sh dotnet); then
	echo "C# is linted by the .NET SDK. Install it with: scripts/setup.sh dotnet" >&2
	exit 2
fi
DOTNET_ROOT=$(dirname "$(readlink -f "$dotnet")")
export DOTNET_ROOT PATH=$DOTNET_ROOT:$PATH HOT_PATH_BINDINGS=$PWD/harness/bindings
export DOTNET_CLI_HOME=$PWD/build/lint DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 \
	DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
mkdir -p build/lint

dotnet format whitespace --folder --verify-no-changes --include "$@"

# CA1016 asks for the version attribute that a project file would supply.
analyzers=$DOTNET_ROOT/sdk/$(dotnet --version)/Sdks/Microsoft.NET.Sdk/analyzers
dirname "$@" | sort -u | grep -vx harness/bindings | while read -r folder; do
	# A folder of the suite is one program; any other file is one by itself.
	if [[ $folder != scenarios/* ]]; then printf '%s\n' "$folder"/*.cs; else echo "$folder"; fi
done | while read -r program; do
	mapfile -t sources < <(find "$program" -maxdepth 1 -name '*.cs')
	scenarios/json/dotnet/compile.sh build/lint/program.dll "${sources[@]}" -warnaserror -warn:9999 \
		-nowarn:CA1016 -define:HOT_PATH_WORKER \
		-analyzer:"$analyzers"/Microsoft.CodeAnalysis.{,CSharp.}NetAnalyzers.dll \
		-analyzerconfig:"$analyzers/build/config/analysislevel_10_recommended.globalconfig"
done
