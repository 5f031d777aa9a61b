#!/usr/bin/env bash
# For `make install` and `make uninstall`, which give PREFIX and DESTDIR in the environment.
#
#   packaging/install.sh install VERSION RUNNER [WHAT GOES BESIDE IT...]
#   packaging/install.sh uninstall
set -euo pipefail
umask 022

# Only bash expands the ~ in `make PREFIX=~/.local`.
prefix=${PREFIX?}
prefix=${prefix/#\~\//"$HOME"/}
[[ -z $prefix || $prefix == /* ]] || prefix=$PWD/$prefix
root=${DESTDIR/#\~\//"$HOME"/}$prefix

home=lib/profile-hot-path
program=bin/profile-hot-path
header=include/hot_path.h
docs=share/doc/profile-hot-path
manual=share/man/man1/profile-hot-path.1
pkgconfig=share/pkgconfig/profile-hot-path.pc
for_bash=share/bash-completion/completions/profile-hot-path
for_zsh=share/zsh/site-functions/_profile-hot-path
paths=("$home" "$program" "$header" "$docs" "$manual" "$pkgconfig" "$for_bash" "$for_zsh")

if [[ $1 == uninstall ]]; then
	rm -rf -- "${paths[@]/#/"$root"/}"
	exit
fi

version=$2 runner=$3
commands=$("$runner" --manual)
for path in "${paths[@]}"; do
	mkdir -p -- "$root/${path%/*}" && [[ -w $root/${path%/*} ]] && continue
	printf 'install: cannot write to %s\n  hint: %s\n' "$root/${path%/*}" \
		'use sudo, or: make install PREFIX=~/.local' >&2
	exit 1
done
rm -rf -- "${paths[@]/#/"$root"/}"

mkdir -- "$root/$home" "$root/$docs"
cp -RL -- "${@:3}" "$root/$home"
cp -R -- README.md CHANGELOG.md CONTRIBUTING.md LICENSE docs results "$root/$docs"
chmod -R u+w,go=rX -- "$root/$home" "$root/$docs"
ln -s -- "../$home/profile-hot-path" "$root/$program"
ln -s -- "../$home/include/hot_path.h" "$root/$header"
install -m 644 -- packaging/completion.bash "$root/$for_bash"
install -m 644 -- packaging/completion.zsh "$root/$for_zsh"

sed -e "s/@VERSION@/$version/; s/@DATE@/$(date -u -d "@$SOURCE_DATE_EPOCH" +%F)/" \
	-e '/^@COMMANDS@$/{r /dev/stdin' -e 'd}' packaging/manual.1.in <<<"$commands" >"$root/$manual"
{
	printf 'prefix=%s\n' "$prefix" | sed 's/[\\ "#\x27]/\\&/g'
	sed "s/@VERSION@/$version/" packaging/profile-hot-path.pc.in
} >"$root/$pkgconfig"
echo "Installed $root/$program"
