#!/usr/bin/env bash
# Makes an archive that runs from any folder, of what `make install PREFIX= DESTDIR=ROOT` left. It
# carries every library but the C library, and their licences.
#
#   packaging/portable.sh ROOT RUNNER ARCHIVE [LIBPERF-ORIGIN]
#
# RUNNER is a build that looks for its libraries in libraries/, beside itself.
set -euo pipefail
umask 022
root=$1 archive=$3
home=$root/lib/profile-hot-path licences=$root/licenses
oldest_glibc=2.36 # Debian 12's

if ! command -v dpkg-query >/dev/null; then
	printf 'portable: %s\n  hint: %s\n' "the licences come from dpkg, which this system lacks" \
		"build it on Debian 12, or use: make install" >&2
	exit 2
fi
install -m 755 "$2" "$home/profile-hot-path"
strip --strip-debug "$home"/{profile-hot-path,hot-path-*}
rm -r "$root/share/pkgconfig"
mkdir "$home/libraries" "$licences"

libraries=$("$(dirname "$0")/libraries.sh" "$2")
packages=(libiberty-dev)
while read -r name package path; do
	install -m 644 "$path" "$home/libraries/$name"
	packages+=("$package")
done <<<"$libraries"

for package in "${packages[@]}"; do
	cp "/usr/share/doc/$package/copyright" "$licences/$package"
done
# Those files refer to these, and do not repeat them.
cp -RL /usr/share/common-licenses "$licences"
cp LICENSE "$licences/profile-hot-path"
{
	cat <<END
The sources of profile-hot-path are under the MIT licence. Its program also holds code from libperf
and libiberty, so version 2 of the GNU General Public License applies when you distribute it. Each
library in lib/profile-hot-path/libraries is under the licence that its package's file here gives.

That code came from these source packages of $(sed -n 's/^PRETTY_NAME="\(.*\)"/\1/p' /etc/os-release). If you
distribute this archive, offer them with it.

END
	dpkg-query -W -f '${source:Package} (= ${source:Version})\n' "${packages[@]}" | sort -u
	[[ -z ${4:-} ]] || cat "$4"
} >"$licences/README"

needed=$(objdump -p "$home"/{profile-hot-path,hot-path-*,libraries/*} |
	grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -n 1)
dpkg --compare-versions "$needed" le $oldest_glibc ||
	echo "This archive needs glibc $needed. For one that runs on Debian 12, build it there." >&2
tar -c -C "${root%/*}" --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" \
	"${root##*/}" | gzip -n >"$archive.new"
mv "$archive.new" "$archive"
echo "Wrote $archive"
