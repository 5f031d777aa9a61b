#!/usr/bin/env bash
# Tries the last commit on systems that have nothing installed. It needs root, and changes nothing
# outside .artifacts/hosts, where it leaves a system on which a check failed.
#
#   scripts/check-hosts.sh [bookworm | trixie | aarch64]...
#
# On Debian 12 (bookworm) and 13 (trixie), it runs the README's two commands. For aarch64, it
# cross-builds on Debian 13, and runs the unit tests under qemu-user. Then it boots Debian's kernel
# on an emulated CPU that has hardware counters, and runs tests/hosts/guest.py there.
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
		git locales gcc-aarch64-linux-gnu pkgconf:arm64 \
		{libc6,liblua5.4,libglib2.0,libinih,libjansson,libdw,libcapstone,libzstd}-dev:arm64 \
		{libminizip,zlib1g,libyajl,libiberty,libcmocka}-dev:arm64 >/dev/null
	PKG_CONFIG_LIBDIR=/usr/lib/aarch64-linux-gnu/pkgconfig:/usr/share/pkgconfig \
		CROSS_COMPILE=aarch64-linux-gnu- \
		make CC=aarch64-linux-gnu-gcc EMULATOR=qemu-aarch64 check-unit
}

# The packages are only unpacked, because their scripts cannot run on this CPU.
unpack_guest() {
	local kernel package
	kernel=$(apt-cache depends linux-image-cloud-arm64:arm64 | grep -oP 'Depends: \K.*')
	mkdir -p /packages/partial
	apt-get install -y -qq --no-install-recommends --download-only -o APT::Architecture=arm64 \
		-o Dir::State::status=/dev/null -o Dir::Cache::archives=/packages \
		base-files busybox dash python3 linux-perf liblua5.4-0 libglib2.0-0t64 libinih1 \
		libjansson4 libdw1t64 libcapstone5 libminizip1t64 libyajl2
	(cd /packages && apt-get download -qq -o APT::Sandbox::User=root "$kernel")
	for package in /packages/*.deb; do dpkg -x "$package" /guest; done
	mv /guest/boot/vmlinuz-* /vmlinuz
	rm -r /guest/usr/lib/modules /guest/usr/share/{doc,locale,man}
}

fill_guest() {
	local side steps=2000 workers=tests/cli/workers
	mkdir -p /guest/work/{base,head} /guest/opt
	cp -RL build/{profile-hot-path,hot-path-*,include,bindings,adapters} tests/hosts/guest.py /guest/opt
	for side in base head; do
		sed "s/SPIN(2000)/SPIN($steps)/" $workers/split.c >/guest/work/$side/split.c
		aarch64-linux-gnu-gcc -O2 -g -Iharness/include -I$workers /guest/work/$side/split.c \
			$workers/addresses.c -o /guest/work/$side/worker
		steps=4000
	done
	install /dev/stdin /guest/init <<-'END'
		#!/bin/sh
		export PATH=/usr/bin:/opt HOME=/work NO_COLOR=1
		busybox mount -t proc proc /proc
		busybox mount -t sysfs sysfs /sys
		busybox mount -t devtmpfs dev /dev
		python3 /opt/guest.py && echo 'The guest passed.'
		busybox poweroff -f
	END
}

# QEMU counts instructions only under -icount, and then those of all CPUs together: so there is one.
# The kernel's self-tests would take half of it.
boot_guest() {
	apt-get install -y -qq --no-install-recommends qemu-system-arm cpio >/dev/null
	(cd /guest && find . | cpio --quiet -o -H newc >/initrd)
	timeout --foreground 20m qemu-system-aarch64 -M virt -cpu max,pauth-impdef=on -smp 1 -m 2G \
		-icount shift=1,sleep=off -nic none -nographic -no-reboot -kernel /vmlinuz \
		-initrd /initrd -append 'quiet panic=-1 cryptomgr.notests' | tee /guest.log
	grep -q '^The guest passed' /guest.log
}

check() {
	local root=.artifacts/hosts/$1 suite=$1 job=readme
	[[ $1 != aarch64 ]] || suite=trixie job='cross_build; unpack_guest; fill_guest; boot_guest'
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
			bash -ec "cd /checkout; $2"' - "$root" "$(declare -f); $job" </dev/null
	rm -rf --one-file-system "$root"
}

((EUID == 0)) || { echo "check-hosts needs root: sudo make check-hosts" >&2 && exit 2; }
(($#)) || set -- bookworm trixie aarch64
for host; do
	[[ $host =~ ^(bookworm|trixie|aarch64)$ ]] || { echo "no host $host" >&2 && exit 1; }
	echo "== $host"
	check "$host"
done
