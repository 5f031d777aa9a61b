#!/usr/bin/env bash
# The steps of action.yml that come by a runner. Each writes its outputs to $GITHUB_OUTPUT.
#
#   scripts/action-runner.sh name   gives `key`, which names this source's archive in a cache, and
#                                   `cached`, the path where that goes
#   scripts/action-runner.sh get    gives `runner`, from $INPUT_ARCHIVE, from the cache or from a
#                                   build; with INPUT_CACHE=true a build leaves an archive
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)
cached=$RUNNER_TEMP/profile-hot-path.tar.gz

if [[ $1 == name ]]; then
	digest=$(cd "$source" && {
		cat /etc/os-release
		find Makefile hot-path.ini harness lua packaging scenarios scripts -type f -print0 |
			LC_ALL=C sort -z | xargs -0 sha256sum
	} | sha256sum)
	printf 'key=profile-hot-path-%s-%.32s\ncached=%s\n' "$(uname -m)" "$digest" "$cached" \
		>>"$GITHUB_OUTPUT"
	exit
fi

archive=${INPUT_ARCHIVE:-}
if [[ -z $archive && ${INPUT_CACHE:-} != true ]]; then
	"$source/scripts/setup.sh" --yes
	make -C "$source" -j"$(nproc)"
	echo "runner=$source/build/profile-hot-path" >>"$GITHUB_OUTPUT"
	exit
fi
if [[ $archive == https://* ]]; then
	curl --fail --silent --show-error --location --output "$cached" -- "$archive"
	archive=
elif [[ -z $archive && ! -e $cached ]]; then
	"$source/scripts/setup.sh" --yes
	make -C "$source" -j"$(nproc)"
	if ! make -C "$source" portable; then
		echo "::notice::No archive of the runner can be made on this system, so it is not cached."
		echo "runner=$source/build/profile-hot-path" >>"$GITHUB_OUTPUT"
		exit
	fi
	cp "$source"/build/profile-hot-path-*-linux-*.tar.gz "$cached"
	echo "built=true" >>"$GITHUB_OUTPUT"
fi
folder=$(mktemp -d "$RUNNER_TEMP/profile-hot-path.XXXXXX")
tar -x --strip-components=1 -C "$folder" -z <"${archive:-$cached}"
echo "runner=$folder/bin/profile-hot-path" >>"$GITHUB_OUTPUT"
