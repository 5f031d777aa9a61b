# shellcheck shell=bash disable=SC2154 # It follows common.sh.
# Runs a suite's build with its adapter's header_patch.c preloaded. The arguments run the program.

describe_program() {
	for word; do
		[[ ! -f $word || ! -x $word ]] || stat -c '%n %i %y' -- "$word"
	done
}

# ccache may stay on: the runner has it go by the preprocessor's output, which has the patch.
build_patched() (
	# Whoever else built it left objects with the usual loops, which make takes to be up to date.
	found=$(describe_program "$@")
	[[ -z $found || $found == "$(cat "$folder/built" 2>/dev/null)" ]] || export MAKEFLAGS=B
	# By descriptor, since LD_PRELOAD cannot take a path with a space.
	exec 9<"${adapter%/adapters/*}/hot-path-${adapter##*/}-patch.so"
	export LD_PRELOAD=/proc/$BASHPID/fd/9${LD_PRELOAD:+:$LD_PRELOAD} CPATH=$adapter:$CPATH
	[[ -z $build ]] || sh -c "$build" >"$folder/output" 2>&1 || exit
	describe_program "$@" >"$folder/built"
)

# Follows a patched build that failed. The pattern matches the errors that are due to the patch.
build_unpatched() {
	grep -qE "$1" "$folder/output" || { cat "$folder/output" && fail_build; }
	MAKEFLAGS=B run_build
}
