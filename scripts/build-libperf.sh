#!/usr/bin/env bash
# Builds libperf into a folder, from the distribution's kernel source package, for systems that do
# not package it. The package is downloaded and unpacked there; nothing is installed.
set -euo pipefail

fail() {
	printf 'build-libperf: %s\n  hint: %s\n' "$1" "$2" >&2
	exit 2
}

mkdir -p "${1:?usage: build-libperf.sh FOLDER}"
out=$(cd "$1" && pwd)
# The kernel's makefiles cannot work under a path with a space, which a checkout's may have.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

command -v apt-get >/dev/null ||
	fail "pkg-config does not know libperf" "install it: scripts/setup.sh prints the command"

# The oldest is the one that the release was built with.
package=$(apt-cache pkgnames linux-source- | grep -E '^linux-source-[0-9.]+$' | sort -V | sed -n 1p) ||
	fail "apt knows no linux-source package" "run scripts/setup.sh, or: sudo apt-get update"

echo "Building libperf from $package (a download of about 150 MB, once)" >&2
apt-get download "$package" >log 2>&1 ||
	fail "cannot download $package: $(tail -n 1 log)" "run: sudo apt-get update"
dpkg-deb --extract ./*.deb package
archive=$(find package -type f -name 'linux-source-*.tar.*')
mkdir source
XZ_DEFAULTS=-T0 tar -xf "$archive" -C source --strip-components=1 \
	--wildcards --no-wildcards-match-slash \
	'*/tools/'{lib,include,build,scripts,arch} '*/scripts'

# Flags meant for the runner, such as a sanitizer's, must not reach these makefiles.
for library in perf api; do
	env -i PATH="$PATH" ${CROSS_COMPILE:+CROSS_COMPILE="$CROSS_COMPILE" ARCH="${CROSS_COMPILE%%-*}"} \
		make -C "source/tools/lib/$library" -j"$(nproc)" WERROR=0 \
		EXTRA_CFLAGS='-O2 -g -Wno-error' "lib$library.a" >>log 2>&1 ||
		fail "lib$library did not build: $(tail -n 20 log)" "check that scripts/setup.sh passes"
done

rm -rf "$out/include"
mkdir "$out/include"
cp -R source/tools/lib/perf/include/perf "$out/include"
ar rcs libperf.a source/tools/lib/perf/libperf-in.o source/tools/lib/api/libapi-in.o
# As a Debian package's Built-Using field would name it.
dpkg-deb --show --showformat="\${source:Package} (= \${source:Version})\n" ./*.deb >"$out/origin"
mv libperf.a "$out/libperf.a"
