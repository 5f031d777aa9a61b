#!/usr/bin/env bash
# Packs the files that git tracks, as they stand. The same files and SOURCE_DATE_EPOCH give the
# same bytes, whoever runs it and wherever.
#
#   packaging/dist.sh FOLDER/NAME.tar.gz
set -euo pipefail
archive=$1

if [[ ! -e .git ]]; then
	printf 'dist: %s\n  hint: %s\n' 'this folder is not a git checkout' \
		'run make dist in a clone, where git says which files are the sources' >&2
	exit 1
fi
mkdir -p "$(dirname "$archive")"
trap 'rm -f "$archive.part"' EXIT
git ls-files -z |
	tar --create --format=gnu --null --no-recursion --files-from=- --hard-dereference \
		--transform="s,^,$(basename "$archive" .tar.gz)/,S" --mtime="@$SOURCE_DATE_EPOCH" \
		--owner=0 --group=0 --numeric-owner --mode=u+w,go=rX |
	gzip -9n >"$archive.part"
mv "$archive.part" "$archive"
echo "Wrote $archive"
