#!/usr/bin/env bash
# Compiles C# files and HotPath.cs as a Release build does, with the newest SDK's own compiler and
# its own Newtonsoft.Json. Unlike `dotnet build`, that restores nothing, starts no server, sends no
# telemetry, and writes only beside PROGRAM.dll.
#
#   compile.sh PROGRAM.dll SOURCE... [COMPILER-OPTION...]
set -euo pipefail
program=$1
shift

newest=$(dotnet --list-sdks | tail -n 1) # VERSION [FOLDER]
version=${newest%% *} sdks=${newest#* [} sdks=${sdks%]}
major=${version%%.*}
if ((${major:-0} < 8)); then
	echo "The .NET SDK is missing, or older than 8. Install it with: scripts/setup.sh dotnet" >&2
	exit 2
fi
sdk=$sdks/$version
pack=$(printf '%s\n' "$sdks/../packs/Microsoft.NETCore.App.Ref/$major".* | sort -V | tail -n 1)
references=("$pack"/ref/*/*.dll "$sdk/Newtonsoft.Json.dll")

folder=$(dirname "$program") name=$(basename "$program" .dll)
mkdir -p "$folder"
staging=$(mktemp -d "$folder/staging.XXXXXX")
trap 'rm -rf "$staging"' EXIT

DOTNET_EnableDiagnostics=0 DOTNET_PerfMapEnabled=0 DOTNET_TieredPGO=0 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
	dotnet exec "$sdk/Roslyn/bincore/csc.dll" -nologo -noconfig -nostdlib -optimize -deterministic \
	-debug:embedded -nullable:enable -nowarn:1701,1702 "${references[@]/#/-reference:}" \
	-out:"$staging/$name.dll" "$HOT_PATH_BINDINGS/HotPath.cs" "$@"
cp "$sdk/Newtonsoft.Json.dll" "$staging"
cat >"$staging/$name.runtimeconfig.json" <<END
{
  "runtimeOptions": {
    "framework": { "name": "Microsoft.NETCore.App", "version": "$major.0.0" },
    "configProperties": { "System.Globalization.Invariant": true }
  }
}
END
# Renamed into place, the program last, since another run may be starting the old one.
mv -f "$staging"/{Newtonsoft.Json.dll,"$name.runtimeconfig.json","$name.dll"} "$folder"
