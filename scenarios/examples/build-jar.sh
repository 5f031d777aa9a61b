#!/bin/sh
# Builds the JVM example, unless its sources and the compiler are those of the last build.
set -eu

jar=build/workers/regex-scan.jar
set -- scenarios/examples/RegexScan.java "$HOT_PATH_BINDINGS/HotPath.java"
inputs=$({ readlink -f "$(command -v javac)"; cat "$0" "$@"; } | cksum)
[ -e $jar ] && [ "$inputs" = "$(cat $jar.inputs 2>/dev/null)" ] && exit

mkdir -p build/workers
draft=$(mktemp -d $jar.XXXXXX)
trap 'rm -rf "$draft"' EXIT
javac -d "$draft/classes" "$@"
jar --create --no-compress --file "$draft/jar" -C "$draft/classes" .
# Renamed into place, since another run may be starting the old one.
mv -f "$draft/jar" $jar
echo "$inputs" >$jar.inputs
