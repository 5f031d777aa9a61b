#!/usr/bin/env bash
# Builds a BenchmarkDotNet project as it is, compiles the adapter against its references, and lists
# its benchmarks. The arguments are "dotnet" and the project.
# shellcheck source=harness/adapters/common.sh
source "$(dirname "$0")/../common.sh"
project=$2

run_build
[[ -f $project ]] || fail "there is no project file $project" \
	"give the path of a .csproj or .fsproj file, from $PWD"
properties=$(dotnet msbuild "$project" -p:Configuration=Release \
	-getProperty:TargetFramework,TargetFrameworks,NETCoreSdkVersion,MSBuildToolsPath) ||
	fail "the project could not be read: $(head -n 1 <<<"$properties")" \
		"check that the .NET SDK, version 8 or later, can build it"
property() {
	sed -n "s/^ *\"$1\": \"\(.*\)\",\?\$/\1/p" <<<"$properties"
}

# The newest target that a runtime here can run, or else the newest.
targets=$(property 'TargetFrameworks\?' | grep -oP '\bnet([89]|\d\d)\.\d(?![\w-])' | sort -V) ||
	fail "$project does not target .NET 8 or later" "add net8.0, or a later one, to its targets"
runtimes=$(dotnet --list-runtimes | sed -n 's/^Microsoft.NETCore.App \([0-9]*\.[0-9]*\).*/net\1/p')
target=$({ grep -Fx "$runtimes" <<<"$targets" || echo "$targets"; } | tail -n 1)

# Settings for publishing turn off start-up hooks and generated code, even in a plain build.
# BenchmarkDotNet leaves them out of the program that it generates too.
HotPathProject=$(realpath -s "$project") HotPathFolder=$PWD/$folder \
	CustomAfterMicrosoftCommonTargets=$adapter/describe.targets \
	quietly dotnet build "$project" -c Release -f "$target" -v quiet -clp:ErrorsOnly \
	-p:PublishAot=false -p:PublishTrimmed=false -p:StartupHookSupport=true ||
	fail "the build failed" "it ran in $PWD: dotnet build $project -c Release -f $target"
{
	read -r assembly
	read -r version || true
} <"$folder/project.txt"
version=${version#*Version=} version=${version%%,*}
[[ -n $version ]] || fail "$project does not use BenchmarkDotNet" \
	"name the project that has the benchmarks and their Main"
[[ -e ${assembly%.*}.runtimeconfig.json ]] || fail "$project is a library" \
	"name the project that has the benchmarks' Main"

hook=$PWD/$folder/HotPath.Adapter.dll
sources=("$adapter"/*.cs "$HOT_PATH_BINDINGS/HotPath.cs")
[[ $version == 0.1[345].* ]] || echo -define:AFTER_0_15 >>"$folder/references.rsp"
key=$(cat "${sources[@]}" "$folder/references.rsp" | sha256sum)
if [[ ! -e $hook || $key != "$(cat "$folder/compiled" 2>/dev/null)" ]]; then
	mkdir -p "$folder/new"
	dotnet exec "$(property MSBuildToolsPath)/Roslyn/bincore/csc.dll" -nologo -noconfig -nostdlib \
		-target:library -optimize -deterministic -nullable:enable -warn:0 \
		-out:"$folder/new/${hook##*/}" "@$folder/references.rsp" "${sources[@]}" ||
		fail "the adapter does not compile against BenchmarkDotNet $version" "use 0.13 to 0.16"
	mv "$folder/new/${hook##*/}" "$hook"
	echo "$key" >"$folder/compiled"
fi
[[ $hook != *:* ]] || fail ".NET cannot load the adapter from a path with a colon" \
	"move the project out of $PWD"
list_with env DOTNET_STARTUP_HOOKS="$hook" dotnet "$assembly"
