#!/usr/bin/env bash
# Cargo runs this in place of rustc, whose path is the first argument. It compiles criterion from a
# copy whose loops the runner can drive, and no file of the user's changes.
set -euo pipefail
adapter=$(dirname "$0")
rustc=(${HOT_PATH_RUSTC_WRAPPER:+"$HOT_PATH_RUSTC_WRAPPER"} "$1")
shift
[[ -n ${CARGO_CRATE_NAME-} ]] || exec "${rustc[@]}" "$@"

# As $HOT_PATH_CFLAGS does.
set -- "$@" -C llvm-args=-align-all-functions=6
# The system's linker can link a benchmark again in another order, and Rust's own cannot.
if [[ $* == *'--cfg test'* && $* != *link-self-contained* && $* != *linker* ]] &&
	"${rustc[-1]}" -C linker-features=-lld --print sysroot &>/dev/null; then
	set -- "$@" -C linker-features=-lld
fi

compile_patched() {
	local file copy
	# It stays, since cargo looks for it when it next asks what has changed.
	copy=$(mktemp -d "$CARGO_TARGET_DIR/criterion.XXXXXX")
	cp -r "$CARGO_MANIFEST_DIR/src" "$copy" && chmod -R u+w "$copy" || return
	for file in "$CARGO_MANIFEST_DIR"/src/*.rs; do
		awk -f "$adapter/patch.awk" "$file" >"$copy/src/${file##*/}" || return
	done
	echo '#[allow(warnings)] mod hot_path;' >>"$copy/src/lib.rs"
	cp "$adapter/hot_path.rs" "$copy/src"
	grep -q 'hot_path::batches' "$copy"/src/*.rs && grep -q 'hot_path::leave' "$copy"/src/*.rs &&
		cc -O2 -fPIC -c "$adapter/routine.c" -o "$copy/routine.o" &&
		ar rc "$copy/libhot_path.a" "$copy/routine.o" || return
	local word words=()
	for word; do
		[[ $word != src/lib.rs && $word != */src/lib.rs ]] || word=$copy/src/lib.rs
		words+=("$word")
	done
	"${rustc[-1]}" "${words[@]}" -L "native=$copy" -l static=hot_path \
		"--remap-path-prefix=$copy=$CARGO_MANIFEST_DIR" 2>"$copy/messages" || return
	cat "$copy/messages" >&2
}

if [[ $CARGO_PKG_NAME/$CARGO_CRATE_NAME != criterion/criterion ]] || ! compile_patched "$@"; then
	"${rustc[@]}" "$@"
fi

# As if the project's own crates had read that variable, so that a new checkout compiles them again.
folder='' suffix='' previous=''
for word; do
	[[ $previous != --out-dir ]] || folder=$word
	[[ $word != extra-filename=* ]] || suffix=${word#*=}
	previous=$word
done
if [[ $folder == "$CARGO_TARGET_DIR"/* && $CARGO_MANIFEST_DIR/ == "$HOT_PATH_ROOT"/* ]]; then
	printf '\n# env-dep:HOT_PATH_CHECKOUT=%s\n' "$HOT_PATH_CHECKOUT" >>"$folder/$CARGO_CRATE_NAME$suffix.d"
fi
