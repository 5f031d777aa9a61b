#!/usr/bin/env bash
# Builds a package's criterion benchmarks with loops that the runner can drive, and lists them. The
# arguments are "cargo", and a package's folder or name.
# shellcheck source=harness/adapters/common.sh
source "$(dirname "$0")/../common.sh"
package=$2
need cargo "install Rust, as with: sudo apt-get install cargo"
need jq "install it with: sudo apt-get install jq"

run_build
# Cargo is run in the folder, whose settings and toolchain then apply.
place=${package%/...} name=
[[ -d $place ]] || { [[ $package != .* ]] && place=. name=$package; } ||
	fail "there is no folder $place" "give package a path from $PWD, or a workspace member's name"
metadata=$(cd "$place" && cargo metadata --no-deps --format-version 1) ||
	fail "cargo cannot read the package" "check that this works in $place: cargo bench --no-run"
here=$(realpath "$place")
# A line for each bench target: its package, folder, name, source and features.
targets=$(jq -r --arg name "$name" --arg here "$here/" --arg given "$package" '
	(.packages | any(.manifest_path == $here + "Cargo.toml")) as $is_package
	| .packages[] | . as $package | (.manifest_path | rtrimstr("Cargo.toml")) as $folder
	| select(if $name != "" then .name == $name
		elif $is_package and ($given | endswith("/...") | not) then $folder == $here
		else $folder | startswith($here) end)
	| select(any(.dependencies[]; .name | test("criterion")))
	| .targets[] | select(.kind == ["bench"])
	| [$package.name, $folder, .name, .src_path, (."required-features" // [] | join(","))]
	| join("\t")' <<<"$metadata")
[[ -n $targets ]] || fail "the suite has no benchmarks" \
	"give a package that has a [[bench]] target, and criterion among its dependencies"

# Checkouts have the same paths each time, and a new one starts from another's dependencies.
project=$({ jq '.packages[].name' <<<"$metadata" && cd "$adapter" &&
	cat rustc.sh patch.awk hot_path.rs routine.c ../routine.h ../../include/hot_path.h; } | sha256sum)
HOT_PATH_ROOT=$(pwd -P)
checkout=$(sha256sum <<<"$HOT_PATH_ROOT")
target=${HOT_PATH_CACHE:-$PWD/$folder}/criterion-${project::16}-${checkout::16}
mkdir -p "$target" && touch "$target"
exec 7>"$target/lock"
flock 7
for other in "${target%-*}"-*; do
	[[ ! -e $target/built && -e $other/built ]] || continue
	flock -sn "$other/lock" cp -a --reflink=auto "$other/." "$target" || true
done
# Cargo goes by the times of files, which say nothing of another checkout. See rustc.sh.
[[ -s $folder/../checkout-id ]] || cat /proc/sys/kernel/random/uuid >"$folder/../checkout-id"
HOT_PATH_CHECKOUT=$(<"$folder/../checkout-id")
export HOT_PATH_RUSTC_WRAPPER=${RUSTC_WRAPPER-} RUSTC_WRAPPER=$adapter/rustc.sh HOT_PATH_ROOT \
	HOT_PATH_CHECKOUT CARGO_TARGET_DIR=$target CARGO_PROFILE_BENCH_DEBUG=1 CARGO_PROFILE_BENCH_STRIP=false

build_target() {
	local member=$1 home=$2 bench=$3 features=$4 program=$PWD/$folder/$1-$3 made no_loop=
	local command=(cargo bench --no-run --bench "$bench" ${features:+--features "$features"})
	if ! (cd "$home" && "${command[@]}" -q --message-format json-render-diagnostics) \
		>"$folder/made" 2>"$folder/output"; then
		broken "$member/$bench" "the build failed" "it ran in $home: ${command[*]}"
		return
	fi
	made=$(jq -r 'select(.target.kind == ["bench"]) | .executable' "$folder/made")
	# It may be another harness's.
	grep -qa 'CRITERION_\|criterion::' "$made" || return 0
	grep -qa HOT_PATH_BENCHMARK "$made" || no_loop="the adapter does not know its version of criterion"
	# If it can be, the same file, for which there is a record of how to link it.
	ln -f "$made" "$program" 2>/dev/null || cp -p --remove-destination "$made" "$program"
	printf '%s\0' "$member/$bench" "$home" "$program" "$no_loop" >>"$folder/programs"
}

: >"$folder/programs"
: >"$folder/entries"
while IFS=$'\t' read -r member home bench source features; do
	# Rust's own harness needs a nightly compiler.
	grep -q 'feature(test)' "$source" || build_target "$member" "$home" "$bench" "$features" </dev/null 7>&-
done <<<"$targets"
: >"$target/built"
exec 7>&-

while IFS= read -rd '' part && IFS= read -rd '' home && IFS= read -rd '' program &&
	IFS= read -rd '' no_loop; do
	run=(env -C "$home" CARGO_MANIFEST_DIR="${home%/}" CRITERION_HOME="$PWD/$folder/reports")
	if ! run_listing "${run[@]}" "$program" --bench --list </dev/null >"$folder/listed" 2>"$folder/output"; then
		broken "$part" "its benchmarks could not be listed" "check that this works: cargo bench -- --list"
		continue
	fi
	sed -n 's/: bench\(mark\)\?$//p' "$folder/listed" >"$program.names"
	jq -Rn -f "$adapter/cases.jq" --arg part "$part" --arg no_loop "$no_loop" --arg program "$program" \
		--arg wrapper "$adapter/own.sh" --arg run "$(printf '%s\n' "${run[@]}")" \
		<"$program.names" >>"$folder/entries"
done <"$folder/programs"
list_entries
