#!/usr/bin/env bash
# Prints the name, package and path of each library that the portable archive must carry for a
# program. It fails for one that is not known to be compatible with libperf's licence, GPL-2.0-only.
#
#   packaging/libraries.sh PROGRAM
set -euo pipefail

stop() {
	printf 'portable: %s\n  hint: %s\n' "$1" "$2" >&2
	exit 2
}

# By name, since several packages can hold a glibc. The machine that runs the archive has its own.
is_of_glibc() {
	[[ $1 =~ ^(ld-linux.*|ld64|linux-vdso|lib(c|m|mvec|dl|pthread|rt|resolv|util|anl))$ ]]
}

is_compatible() {
	case $1 in
	liblua5.4 | libjansson) ;; # MIT
	libinih | libcapstone | libpcre2-8 | libzstd) ;; # BSD-3-Clause
	libz | libminizip) ;; # Zlib
	libyajl) ;; # ISC
	libbz2) ;; # bzip2-1.0.6
	liblzma) ;; # public domain, or 0BSD
	libglib-2.0) ;; # LGPL-2.1-or-later
	libdw | libelf) ;; # GPL-2.0-or-later, as one of two
	libperf) ;;
	*) false ;;
	esac
}

# dpkg knows a file by only one of /lib and /usr/lib.
package_of() {
	local path
	for path in "$1" "${1#/usr}"; do
		dpkg-query --search "$path" 2>/dev/null | grep -v '^diversion' | sed 's/: .*//; s/:.*//' |
			grep . && return
	done
}

needed=$(ldd "$1")
while read -r name arrow path; do
	name=${name##*/} path=${path% (0x*}
	! is_of_glibc "${name%%.so*}" || continue
	is_compatible "${name%%.so*}" ||
		stop "the program needs $name, whose licence is not known to be compatible with GPL-2.0-only" \
			"build it on Debian 12; or, if the licence is compatible, add it to packaging/libraries.sh"
	[[ $arrow == '=>' && -f $path ]] || stop "$name is not installed" "run scripts/setup.sh"
	package=$(package_of "$(realpath "$path")") ||
		stop "$path is in no package, so its licence is unknown" "build with the system's $name"
	echo "$name $package $path"
done <<<"$needed"
