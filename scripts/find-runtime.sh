#!/usr/bin/env bash
# Prints the path of a runtime's program, or exits 2 if the runtime is missing or too old.
# Like the runner, it tries the PATH and then the copy that setup.sh puts in the user's cache.
#
#   scripts/find-runtime.sh dotnet|node|jvm|python|go
set -euo pipefail

runtime=${1:-}
case $runtime in
dotnet | node | go) name=$runtime ;;
jvm) name=javac ;;
python) name=python3 ;;
*)
	echo "usage: scripts/find-runtime.sh dotnet|node|jvm|python|go" >&2
	exit 1
	;;
esac

will_do() {
	case $runtime in
	dotnet) [[ $("$1" --list-sdks) =~ (^|$'\n')[1-9][0-9]\. ]] ;;
	node) [[ $("$1" --version) =~ ^v(1[89]|[2-9][0-9])\. ]] ;;
	jvm) [[ $("$1" -version) =~ ^javac\ (1[7-9]|[2-9][0-9]) ]] ;;
	go) [[ $("$1" version) =~ \ go1\.(19|[2-9][0-9]) ]] ;;
	python) "$1" -c 'import sys; sys.exit(sys.version_info < (3, 13))' ;;
	esac
} >/dev/null 2>&1

tools=${XDG_CACHE_HOME:-$HOME/.cache}/profile-hot-path/tools/$runtime
for folders in "$PATH" "$tools/bin:$tools/lib/dotnet"; do
	if path=$(PATH=$folders command -v "$name") && will_do "$path"; then
		echo "$path"
		exit
	fi
done
exit 2
