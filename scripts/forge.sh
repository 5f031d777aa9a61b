#!/usr/bin/env bash
# Prints the path of a program that comes from conda-forge. Each package has a folder of its own in
# the user's cache; failing that, the program may be on the PATH.
#
#   scripts/forge.sh [--install] PROGRAM PACKAGE
#
# For a library, PROGRAM is the path of one of its files in that folder, such as lib/libz.so.
# If it is missing, --install gets it with micromamba. Otherwise this prints the command, and exits 2.
set -euo pipefail

install=false
if [[ ${1:-} == --install ]]; then
	install=true
	shift
fi
if (($# != 2)); then
	echo "usage: scripts/forge.sh [--install] PROGRAM PACKAGE" >&2
	exit 1
fi
program=$1 package=$2
folder=${XDG_CACHE_HOME:-$HOME/.cache}/profile-hot-path/tools/${package//=/-}

locate() {
	if [[ $program == */* ]]; then
		[[ -e $folder/$program ]] && echo "$folder/$program"
	else
		PATH=$folder/bin:$PATH command -v "$program"
	fi
}

locate && exit
command=(micromamba create -q -y -p "$folder" --override-channels -c conda-forge "$package")
if $install && command -v micromamba >/dev/null; then
	"${command[@]}" >&2 </dev/null && locate && exit
fi
printf '%s is missing. Put it on the PATH, or run this with micromamba installed:\n\n   ' \
	"$program" >&2
printf ' %q' "${command[@]}" >&2
printf '\n\n' >&2
exit 2
