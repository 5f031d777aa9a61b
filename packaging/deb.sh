#!/usr/bin/env bash
# Makes a Debian package of what `make install PREFIX=/usr DESTDIR=ROOT` left. It needs no root.
#
#   packaging/deb.sh VERSION ROOT OUTPUT-FOLDER [LIBPERF-ORIGIN]
set -euo pipefail
umask 022
templates=$PWD/packaging/debian
version=$1
architecture=$(dpkg --print-architecture)
package=$3/profile-hot-path_${version}_$architecture.deb
output=$(realpath "$package")
maintainer="${DEBFULLNAME:-The profile-hot-path authors} <${DEBEMAIL:-nobody@profile-hot-path.invalid}>"

# Linked statically, so the GPL's source is these very versions.
built_using=$(dpkg-query -W -f '${source:Package} (= ${source:Version})' libiberty-dev)
[[ -z ${4:-} ]] || built_using+=", $(<"$4")"

cd "$2"
docs=usr/share/doc/profile-hot-path
mv usr/share/zsh/{site-functions,vendor-completions}
{
	cat "$templates/copyright"
	sed '1,/^Copyright/d' $docs/LICENSE | sed '1d; s/^$/./; s/^/ /'
} >$docs/copyright
rm $docs/LICENSE
ln -s copyright $docs/LICENSE
cat >$docs/changelog <<EOF
profile-hot-path ($version) unstable; urgency=medium

  * Built from the sources of version $version.

 -- $maintainer  $(date -u -R -d "@$SOURCE_DATE_EPOCH")
EOF
gzip -9n $docs/changelog usr/share/man/man1/*
install -D -m 644 "$templates/lintian-overrides" usr/share/lintian/overrides/profile-hot-path

# Symbols and unwind tables stay, so that a profile can name the runner's own functions.
binaries=("$PWD"/usr/lib/profile-hot-path/{profile-hot-path,hot-path-*})
strip --strip-debug --remove-section=.comment "${binaries[@]}"
chmod 644 usr/lib/profile-hot-path/*.so

# dpkg-shlibdeps insists on a debian/control, even an empty one.
mkdir debian DEBIAN
touch debian/control
libraries=$(dpkg-shlibdeps -O "${binaries[@]}")
rm -r debian

{
	cat <<EOF
Package: profile-hot-path
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size usr | cut -f1)
Built-Using: $built_using
EOF
	sed "/^#/d; s/@LIBRARIES@/${libraries#*=}/" "$templates/control"
} >DEBIAN/control
find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums
find . -exec touch --no-dereference -d "@$SOURCE_DATE_EPOCH" {} +
chmod -R g-s .
dpkg-deb --root-owner-group -Zxz --build . "$output" >/dev/null
echo "Wrote $package"
