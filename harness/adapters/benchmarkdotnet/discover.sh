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
	-getProperty:TargetFramework,TargetFrameworks,NETCoreSdkVersion,MSBuildToolsPath,OutputType,AssemblyName) ||
	fail "the project could not be read: $(head -n 1 <<<"$properties")" \
		"check that the .NET SDK, version 8 or later, can build it"
property() {
	sed -n "s/^ *\"$1\": \"\(.*\)\",\?\$/\1/p" <<<"$properties"
}

# The newest target that a runtime here can run, or else the newest. A library runs on any later one.
runtimes=$(dotnet --list-runtimes | sed -n 's/^Microsoft.NETCore.App \([0-9]*\.[0-9]*\).*/net\1/p')
recent() {
	grep -oP '\bnet([89]|\d\d)\.\d(?![\w-])' <<<"$1" | sort -V
}
targets=$(recent "$(property 'TargetFrameworks\?')") || true
program=$project
if [[ $(property OutputType) != *[Ee]xe || (-z $targets && -n ${DOTNET_ROLL_FORWARD-}) ]]; then
	targets=$(recent "$runtimes") program=$folder/host/HotPathHost.csproj
fi
[[ -n $targets ]] || fail "$project does not target .NET 8 or later" \
	"add net8.0, or a later one, to its targets; or set DOTNET_ROLL_FORWARD=Major"
target=$({ grep -Fx "$runtimes" <<<"$targets" || echo "$targets"; } | tail -n 1)
if [[ $program != "$project" ]]; then
	mkdir -p "$folder/host"
	cp -u "$adapter"/host/* "$folder/host"
	HotPathLibrary=$(realpath -s "$project") HotPathLibraryName=$(property AssemblyName)
	export HotPathLibrary HotPathLibraryName HotPathTarget=$target
fi

# Settings for publishing turn off start-up hooks and generated code, even in a plain build.
# BenchmarkDotNet leaves them out of the program that it generates too. Analyzers change no code.
HotPathProject=$(realpath -s "$program") HotPathFolder=$PWD/$folder \
	CustomAfterMicrosoftCommonTargets=$adapter/describe.targets \
	quietly dotnet build "$program" -c Release -f "$target" -v quiet -clp:ErrorsOnly \
	-p:PublishAot=false -p:PublishTrimmed=false -p:StartupHookSupport=true \
	-p:RunAnalyzers=false ||
	fail "the build failed" "it ran in $PWD: dotnet build $project -c Release -f $target"
{
	read -r assembly
	read -r version || true
} <"$folder/project.txt"
version=${version#*Version=} version=${version%%,*}
[[ -n $version ]] || fail "$project does not use BenchmarkDotNet" \
	"name the project that has the benchmarks"

hook=$PWD/$folder/HotPath.Adapter.dll
[[ $hook != *:* ]] || fail ".NET cannot load the adapter from a path with a colon" \
	"move the project out of $PWD"
compiler=$(property MSBuildToolsPath)/Roslyn/bincore/csc.dll
options=(-nologo -noconfig -nostdlib -target:library -optimize -deterministic -nullable:enable -warn:0)
[[ $version == 0.1[345].* ]] || options+=(-define:AFTER_0_15)
sources=("$adapter"/*.cs "$HOT_PATH_BINDINGS/HotPath.cs")
mapfile -t references <"$folder/references.txt"

# The key has no paths, so one compilation serves both sides, and later commands.
key=$({
	echo "$(property NETCoreSdkVersion) ${options[*]}"
	sha256sum -z "$compiler" "${sources[@]}" "${references[@]}" | cut -z -c -64
} | sha256sum)
kept=${HOT_PATH_CACHE:-$folder}/benchmarkdotnet-${key::32}
mkdir -p "$kept/new"
{
	flock 7
	touch "$kept"
	if [[ ! -s $kept/${hook##*/} ]]; then
		printf -- '-reference:"%s"\n' "${references[@]}" >"$folder/references.rsp"
		dotnet exec "$compiler" "${options[@]}" -out:"$kept/new/${hook##*/}" \
			"@$folder/references.rsp" "${sources[@]}" ||
			fail "the adapter does not compile against BenchmarkDotNet $version" "use 0.13 to 0.16"
		mv "$kept/new/${hook##*/}" "$kept"
	fi
} 7>"$kept/lock"
# Another command's workers may have the old one open.
cmp -s "$kept/${hook##*/}" "$hook" || { cp "$kept/${hook##*/}" "$hook.new" && mv "$hook.new" "$hook"; }
list_with env HOT_PATH_ROOT="$(pwd -P)" DOTNET_STARTUP_HOOKS="$hook" dotnet "$assembly"
