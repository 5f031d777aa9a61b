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

packages=${NUGET_PACKAGES:-$HOME/.nuget/packages}
framework=("$packages"/benchmarkdotnet/0.15.8/lib/net8.0/*.dll
	"$packages"/benchmarkdotnet.annotations/0.15.8/lib/netstandard2.0/*.dll
	"$packages"/perfolizer/0.6.1/lib/netstandard2.0/*.dll)

# CA1016 asks for the version attribute that a project file would supply.
analyzers=$DOTNET_ROOT/sdk/$(dotnet --version)/Sdks/Microsoft.NET.Sdk/analyzers
dirname "$@" | sort -u | grep -vx harness/bindings | while read -r folder; do
	# A folder of the suite, an adapter, or a benchmark with its library is one program; any other
	# file is one by itself.
	case $folder in
	scenarios/* | harness/adapters/*) echo "$folder" ;;
	benchmarks/subjects/whole/*) dirname "$folder" ;;
	*) printf '%s\n' "$folder"/*.cs ;;
	esac
done | uniq | while read -r program; do
	mapfile -t sources < <(find "$program" -maxdepth 2 -name '*.cs')
	if grep -q '^using BenchmarkDotNet' "${sources[@]}"; then
		# CA1822 asks for static methods, which a benchmark cannot be. CA1805 objects to
		# the zero that a benchmark's driver replaces.
		sources+=("${framework[@]/#/-reference:}" -target:library -nowarn:CA1822 -nowarn:CA1805)
	fi
	scenarios/json/dotnet/compile.sh build/lint/program.dll "${sources[@]}" -warnaserror -warn:9999 \
		-nowarn:CA1016 -define:HOT_PATH_WORKER \
		-analyzer:"$analyzers"/Microsoft.CodeAnalysis.{,CSharp.}NetAnalyzers.dll \
		-analyzerconfig:"$analyzers/build/config/analysislevel_10_recommended.globalconfig"
done
