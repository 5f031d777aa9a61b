#!/usr/bin/env bash
# Tries the last commit on systems that have nothing installed. It needs root, and changes nothing
# outside .artifacts/hosts, where it leaves a system on which a check failed.
#
#   scripts/check-hosts.sh [bookworm | trixie | aarch64]...
#
# On Debian 12 (bookworm) and 13 (trixie), it runs the README's two commands. For aarch64, it
# cross-builds on Debian 13, and runs the unit tests under qemu-user.
set -euo pipefail
cd "$(dirname "$0")/.."

readme() {
	scripts/profile-benchmark-hot-path.sh serialize 120000 person-batch-25
	make test
}

cross_build() {
	dpkg --add-architecture arm64
	apt-get update -qq
	apt-get install -y -qq --no-install-recommends make xz-utils gcc libc6-dev qemu-user \
		locales gcc-aarch64-linux-gnu pkgconf:arm64 \
		{libc6,liblua5.4,libglib2.0,libinih,libjansson,libdw,libcapstone,libzstd}-dev:arm64 \
		{libminizip,zlib1g,libyajl,libiberty,libcmocka}-dev:arm64 >/dev/null
	PKG_CONFIG_LIBDIR=/usr/lib/aarch64-linux-gnu/pkgconfig:/usr/share/pkgconfig \
		CROSS_COMPILE=aarch64-linux-gnu- \
		make CC=aarch64-linux-gnu-gcc EMULATOR=qemu-aarch64 check-unit
}

check() {
	local root=.artifacts/hosts/$1 suite=$1 job=readme
	[[ $1 != aarch64 ]] || suite=trixie job=cross_build
	rm -rf --one-file-system "$root"
	mkdir -p "$root/checkout"
	debootstrap --variant=minbase "$suite" "$root" ${MIRROR:+"$MIRROR"} >"$root.log"
	git archive HEAD | tar -x -C "$root/checkout"
	# The mounts end with their namespace, so removing the folder can never reach through them.
	# Under a plain chroot, stock perf could not find the programs that it samples.
	# shellcheck disable=SC2016
	unshare --mount bash -ec '
		mount --bind "$1" "$1" && cd "$1"
		for tree in dev proc sys; do mount --rbind "/$tree" "$tree"; done
		pivot_root . mnt
		exec /usr/bin/env -i HOME=/root PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive \
			bash -ec "cd /checkout; $2"' - "$root" "$(declare -f "$job"); $job" </dev/null
	rm -rf --one-file-system "$root"
}

((EUID == 0)) || { echo "check-hosts needs root: sudo make check-hosts" >&2 && exit 2; }
(($#)) || set -- bookworm trixie aarch64
for host; do
	[[ $host =~ ^(bookworm|trixie|aarch64)$ ]] || { echo "no host $host" >&2 && exit 1; }
	echo "== $host"
	check "$host"
done
