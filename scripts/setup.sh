#!/usr/bin/env bash
# Says which packages are missing, and installs them with apt. Asks first on a terminal.
# The few that apt lacks go in the user's cache, with micromamba.
#
#   scripts/setup.sh [--yes] [GROUP...]
#
# The groups are build (always included), test, lint, fuzz, bench, browser (to test the pages), deb,
# install and hosts (to check the packages, and bare systems), instructions (for that metric),
# frameworks (the oldest and newest of each that `suite` runs), and the optional
# runtimes: dotnet, node, jvm, python and go.
set -euo pipefail

# A row: the group, how to tell that it is there, the package for apt, the package for dnf.
needs='
build  command:cc                     build-essential  gcc
build  command:make                   make             make
build  header:stdio.h                 libc6-dev        glibc-devel
build  command:pkg-config             pkg-config       pkgconf-pkg-config
build  command:xz                     xz-utils         xz
build  command:jq                     jq               jq
build  command:bzip2                  bzip2            bzip2
build  lua:lua5.4,lua-5.4,lua         liblua5.4-dev    lua-devel
build  library:glib-2.0               libglib2.0-dev   glib2-devel
build  library:inih                   libinih-dev      inih-devel
build  library:jansson                libjansson-dev   jansson-devel
build  library:libdw                  libdw-dev        elfutils-devel
build  library:capstone               libcapstone-dev  capstone-devel
build  library:libzstd                libzstd-dev      libzstd-devel
build  library:minizip                libminizip-dev   minizip-ng-compat-devel
build  library:zlib                   zlib1g-dev       zlib-devel
build  library:yajl                   libyajl-dev      yajl-devel
build  header:libiberty/demangle.h,demangle.h  libiberty-dev  binutils-devel
test   library:cmocka                 libcmocka-dev    libcmocka-devel
test   python:pytest                  python3-pytest   python3-pytest
test   python:xdist                   python3-pytest-xdist python3-pytest-xdist
test   python:cmarkgfm                python3-cmarkgfm python3-cmarkgfm
test   python:jsonschema              python3-jsonschema python3-jsonschema
test   python:yaml                    python3-yaml     python3-pyyaml
test   command:c++                    g++              gcc-c++
test   command:clang                  clang            clang
test   command:cmake                  cmake            cmake
test   command:ccache                 ccache           ccache
test   command:ld.lld                 lld              lld
test   command:rustc                  rustc            rust
test   file:/usr/share/i18n/locales/de_DE  locales  glibc-locale-source
test   command:valgrind               valgrind         valgrind
test   command:gdb                    gdb              gdb
test   library:benchmark              libbenchmark-dev google-benchmark-devel
test   command:git                    git              git
test   command:curl                   curl             curl
test   command:zsh                    zsh              zsh
test   command:man                    man-db           man-db
test   perf:                          linux-perf       perf
lint   command:clang-format           clang-format     clang-tools-extra
lint   command:clang-tidy             clang-tidy       clang-tools-extra
lint   command:shellcheck             shellcheck       ShellCheck
lint   command:luacheck               lua-check        luacheck
lint   command:checkstyle             checkstyle       checkstyle
lint   command:rustfmt                rustfmt          rustfmt
lint   command:clippy-driver          rust-clippy      clippy
lint   command:npm                    npm              nodejs-npm
lint   python:flake8                  flake8           python3-flake8
lint   python:mypy                    mypy             python3-mypy
fuzz   command:clang                  clang            clang
fuzz   fuzzer:                        libclang-rt-dev  compiler-rt
fuzz   command:valgrind               valgrind         valgrind
browser command:chromium              chromium         chromium
browser command:firefox-esr           firefox-esr      firefox
browser command:npm                   npm              nodejs-npm
frameworks python:pytest_benchmark    python3-pytest-benchmark python3-pytest-benchmark
frameworks library:benchmark          libbenchmark-dev google-benchmark-devel
frameworks file:/usr/include/catch2/catch.hpp  catch2  catch2-devel
frameworks command:cargo              cargo            cargo
frameworks file:/usr/share/doc/librust-criterion-dev  librust-criterion-dev  rust-criterion-devel
deb    command:dpkg-shlibdeps         dpkg-dev         dpkg-dev
install command:lintian               lintian          lintian
hosts  file:/usr/sbin/debootstrap     debootstrap      debootstrap
hosts  command:git                    git              git
instructions command:valgrind         valgrind         valgrind
bench  perf:                          linux-perf       perf
bench  command:heaptrack              heaptrack        heaptrack
bench  command:hyperfine              hyperfine        hyperfine
bench  command:lua5.4,lua             lua5.4           lua
bench  command:c++                    g++              gcc-c++
bench  command:valgrind               valgrind         valgrind
bench  library:benchmark              libbenchmark-dev google-benchmark-devel
bench  library:sqlite3                libsqlite3-dev   sqlite-devel
bench  file:/usr/bin/time             time             time
bench  python:json                    python3          python3
'

# What apt lacks. A row: the group, the program, its package in conda-forge.
forge_needs='
lint   actionlint   actionlint
lint   lua-language-server  lua-language-server
lint   bin/go       go-nocgo=1.26
bench  samply       samply
bench  py-spy       py-spy
bench  memray       memray
bench  bin/go       go-nocgo=1.26
frameworks bin/go                go-nocgo=1.19
frameworks bin/go                go-nocgo=1.26
frameworks lib/libbenchmark.so   benchmark=1.9
frameworks lib/libCatch2.so      catch2=3
frameworks bin/node              nodejs=24
frameworks bin/pytest-benchmark  pytest-benchmark=5
frameworks bin/pytest            pytest-codspeed=4
'

# A row: the runtime, the package for apt, its oldest useful version, those for dnf and conda-forge.
runtime_needs='
dotnet  dotnet-sdk-10.0       0       dotnet-sdk-10.0            dotnet-sdk=10
node    nodejs                18      nodejs                     nodejs
jvm     default-jdk-headless  2:1.17  java-latest-openjdk-devel  openjdk
python  python3               3.13    python3                    python=3.13
go      golang-go             2:1.19  golang                     go-nocgo
'

is_there() {
	local kind=${1%%:*} names=${1#*:} name
	if [[ $kind == perf ]]; then
		# Ubuntu's perf is a script that fails unless it has the running kernel's package.
		perf --version || compgen -G '/usr/lib/linux-tools/*/perf'
		return
	fi
	if [[ $kind == fuzzer ]]; then
		compgen -G "$(clang -print-resource-dir)/lib/*/libclang_rt.fuzzer*.a"
		return
	fi
	for name in ${names//,/ }; do
		case $kind in
		command) command -v "$name" ;;
		file) [[ -e $name ]] ;;
		library) pkg-config --exists "$name" ;;
		lua) pkg-config --exists "$name >= 5.4" "$name < 5.5" ;;
		header) cc -E -include "$name" - </dev/null ;;
		python) "${PYTHON:-/usr/bin/python3}" -c "import $name" ;;
		esac && return
	done
	return 1
} >/dev/null 2>&1

has_libperf() {
	is_there library:libperf || [[ -e $(dirname "$0")/../build/libperf/libperf.a ]]
}

stop_with_command() {
	printf '%s Run this, then try again:\n\n    %s\n\n' "$1" "$2" >&2
	exit 2
}

install_from_forge() {
	local group program package status=0
	while read -r group program package; do
		if [[ -n $group && $groups == *" $group "* ]]; then
			"$(dirname "$0")/forge.sh" --install "$program" "$package" >/dev/null || status=2
		fi
	done <<<"$forge_needs"
	return $status
}

can_be_root() {
	((EUID == 0)) || { is_there command:sudo && { [[ -t 0 ]] || sudo -n true 2>/dev/null; }; }
}

agrees() {
	local answer
	$ask && [[ -t 0 && -t 2 ]] || return 0
	read -r -p "$1 [Y/n] " answer && [[ $answer =~ ^([Yy].*)?$ ]]
}

# With no packages, it only fetches apt's lists.
install_with_apt() {
	local command="apt-get update${*:+ && apt-get install -y --no-install-recommends $*}" as_root=()
	((EUID == 0)) || as_root=(sudo)
	can_be_root || stop_with_command "Installing needs root." "sudo sh -c '$command'"
	agrees "Install with apt?" || stop_with_command "Nothing was installed." "sudo sh -c '$command'"

	# One unreachable source fails the update, though the others may hold all that is needed.
	"${as_root[@]}" apt-get update -qq >&2 || true
	(($# == 0)) || "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y -qq --no-install-recommends "$@" >&2 </dev/null ||
		stop_with_command "apt failed." "sudo sh -c '$command'"
}

apt_offers() {
	local version
	version=$(LC_ALL=C apt-cache policy "$1" | grep -oP 'Candidate: \K[0-9].*') &&
		dpkg --compare-versions "$version" ge "$2"
}

install_runtime() {
	local runtime=$1 for_apt oldest for_dnf for_forge
	"$(dirname "$0")/find-runtime.sh" "$runtime" >/dev/null && return
	read -r _ for_apt oldest for_dnf for_forge < <(grep "^$runtime " <<<"$runtime_needs")
	local folder=${XDG_CACHE_HOME:-$HOME/.cache}/profile-hot-path/tools/$runtime command
	local forge=(micromamba create -q -y -p "$folder" --override-channels -c conda-forge "$for_forge")
	printf -v command '%q ' "${forge[@]}"

	echo "Missing: the runtime $runtime" >&2
	if $has_apt && apt_offers "$for_apt" "$oldest" && { can_be_root || ! is_there command:micromamba; }; then
		install_with_apt "$for_apt"
	elif is_there command:micromamba; then
		agrees "Install it from conda-forge, in $folder?" ||
			stop_with_command "Nothing was installed." "${command% }"
		"${forge[@]}" >&2 </dev/null || stop_with_command "micromamba failed." "${command% }"
	elif $has_apt; then
		stop_with_command "apt offers none that will do, and micromamba is not installed." "${command% }"
	else
		stop_with_command "This system has no apt; the names are Fedora's." "sudo dnf install $for_dnf"
	fi
}

# What tests/package-lock.json names, unless that very file was installed last.
install_from_npm() (
	cd "$(dirname "$0")/../tests"
	cmp -s package-lock.json node_modules/installed-lock.json && return
	npm ci --ignore-scripts --no-audit --no-fund >&2 </dev/null ||
		stop_with_command "npm failed." "npm ci --prefix tests"
	cp package-lock.json node_modules/installed-lock.json
)

# Into NuGet's own cache, from which the tests' projects then build.
install_from_nuget() (
	cd "$(dirname "$0")/.."
	local version dotnet
	dotnet=$(scripts/find-runtime.sh dotnet)
	for version in 0.13.1 0.15.8 0.16.0-preview.2; do
		[[ -e ${NUGET_PACKAGES:-$HOME/.nuget/packages}/benchmarkdotnet/$version ]] && continue
		local command=(env "BENCHMARKDOTNET=$version" "$dotnet" restore -v quiet
			--artifacts-path build/nuget tests/cli/suites/fsharp)
		"${command[@]}" >&2 </dev/null || stop_with_command "NuGet failed." "${command[*]}"
	done
)

# Each has a folder of its own in the user's cache. The newest needs a later Node than apt has.
install_vitest() {
	local version folder node
	node=$("$(dirname "$0")/forge.sh" bin/node nodejs=24)
	for version in 2.1.9 5.1.2; do
		folder=${XDG_CACHE_HOME:-$HOME/.cache}/profile-hot-path/tools/vitest-$version
		[[ -e $folder/package-lock.json ]] && continue
		local command=(npm install --ignore-scripts --no-audit --no-fund --save-exact
			--prefix "$folder" "vitest@$version")
		PATH=${node%/*}:$PATH "${command[@]}" >&2 </dev/null ||
			stop_with_command "npm failed." "${command[*]}"
	done
}

ask=true
runtimes=()
groups=' build '
for argument; do
	if [[ $argument == --yes || $argument == -y ]]; then
		ask=false
	elif grep -q -- "^$argument " <<<"$needs"; then
		groups+="$argument "
	elif grep -q -- "^$argument " <<<"$runtime_needs"; then
		runtimes+=("$argument")
	else
		echo "usage: scripts/setup.sh [--yes] [GROUP...]" >&2
		echo "The groups: $(grep -o '^[a-z]\+' <<<"$needs$runtime_needs" | sort -u | xargs)" >&2
		exit 1
	fi
done

# The linters for C#, JavaScript and Java need their runtimes.
[[ $groups != *' lint '* ]] || runtimes+=(dotnet node jvm)
[[ $groups != *' frameworks '* ]] || runtimes+=(dotnet go)
[[ $groups != *' browser '* ]] || runtimes+=(node)

has_apt=false
is_there command:apt-get && has_apt=true

missing=()
while read -r group probe for_apt for_dnf; do
	if [[ -n $group && $groups == *" $group "* ]] && ! is_there "$probe"; then
		[[ $for_apt == linux-perf ]] && grep -qi ubuntu /etc/os-release && for_apt=linux-tools-generic
		package=$for_dnf
		$has_apt && package=$for_apt
		[[ " ${missing[*]} " == *" $package "* ]] || missing+=("$package")
	fi
done <<<"$needs"

# With apt, make builds libperf from the kernel's source package, which the lists must name.
lists_wanted=false
if ! has_libperf; then
	if ! $has_apt; then
		missing+=(libperf-devel)
	elif [[ -z $(apt-cache pkgnames linux-source-) ]]; then
		lists_wanted=true
	fi
fi

if ((${#missing[@]})); then
	# It names memcpy and the like in a profile: worth having, but no reason to stop for root.
	is_there command:dpkg-query && ! dpkg-query -s libc6-dbg &>/dev/null && missing+=(libc6-dbg)
	echo "Missing: ${missing[*]}" >&2
	$has_apt || stop_with_command "This system has no apt; the names are Fedora's." \
		"sudo dnf install ${missing[*]}"
	install_with_apt "${missing[@]}"
elif $lists_wanted; then
	echo "Missing: apt's package lists, to find libperf's source" >&2
	install_with_apt
fi
for runtime in "${runtimes[@]}"; do
	install_runtime "$runtime"
done
install_from_forge
[[ $groups != *' lint '* && $groups != *' frameworks '* ]] || install_from_nuget
[[ $groups != *' lint '* && $groups != *' browser '* ]] || install_from_npm
[[ $groups != *' frameworks '* ]] || install_vitest
# From 1.24, Go compiles pprof when it is first asked for. Several tests would do that at once.
[[ $groups != *' frameworks '* ]] || "$("$(dirname "$0")/find-runtime.sh" go)" tool -n pprof >/dev/null
