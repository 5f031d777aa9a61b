# shellcheck shell=bash disable=SC2154 # The caller sets them.
# Finds how to build the programs that some C++ sources belong to. It follows guessing.sh.
#
# The caller sets `framework`, `sources`, `arguments` for the programs, and `libraries`: the ways to
# link the framework, if the project has no build of its own.
OUTPUT=.artifacts/build

offer_program() {
	offer "$1" "build=$2" "run+=$3" "${arguments[@]/#/run+=}"
}

# Prints the name and the file of each program of a configured build that has one of the sources.
cmake_programs() {
	jq -r --arg sources "$(printf '%s\n' "${sources[@]}")" '
		select(.type == "EXECUTABLE" and any(.sources[].path; IN($sources | split("\n")[])))
		| [.name, .artifacts[0].path] | join("\t")' "$1"/.cmake/api/v1/reply/target-*.json
}

cmake_line() {
	local folder=$OUTPUT/$framework
	echo "CFLAGS=\$HOT_PATH_CFLAGS CXXFLAGS=\$HOT_PATH_CFLAGS cmake -B $folder \\
  -DCMAKE_BUILD_TYPE=Release$1 &&
cmake --build $folder --target $(quoted "$2") -j \"\$(nproc)\""
}

offer_targets() {
	local target program standard
	while IFS=$'\t' read -r target program; do
		[[ $program == /* ]] && program=.${program#"$PWD"} || program=$OUTPUT/$framework/$program
		# An installed framework may need a later standard than the project asks for.
		for standard in '' ' -DCMAKE_CXX_STANDARD=17'; do
			offer_program "$target" "$(cmake_line "$1$standard" "$target")" "$program"
		done
	done
}

# CMake itself says which targets they are, once the right options are on.
guess_cmake() {
	command -v jq >/dev/null || { echo "jq is not on the PATH; install it with: sudo apt-get install jq" >&2 && exit 1; }
	local -a lists
	named lists '(^|/)CMakeLists\.txt$|\.cmake$'
	set_options() {
		groups "(?i)option\\s*\\(\\s*\\K$1(?=\\s)" "${lists[@]}" | sed "s/.*/ -D&=$2/" | tr -d '\n'
	}
	local main='\w*BENCH(MARK|MARKS|MARKING|ES)?' tests='\w*TEST(S|ING)?' flags fetch tried=() programs
	local is_configured=false
	probe=$(mktemp -d)
	trap 'rm -rf "$probe"' EXIT
	for flags in "$(set_options '\w*BENCHMARK(S|ING)?' ON)" "$(set_options "$main" ON)" \
		"$(set_options "($main|$tests)" ON) -DBUILD_TESTING=ON" \
		"$(set_options "(\w*BENCH\w*|$tests)" ON)" "$(set_options "$main" ON)$(set_options "$tests" OFF)"; do
		# What it would download may be installed.
		for fetch in '' ' -DFETCHCONTENT_TRY_FIND_PACKAGE_MODE=ALWAYS'; do
			[[ " ${tried[*]} " != *" [$flags$fetch] "* ]] || continue
			tried+=("[$flags$fetch]")
			rm -rf "${probe:?}"/{*,.cmake} && mkdir -p "$probe/.cmake/api/v1/query"
			: >"$probe/.cmake/api/v1/query/codemodel-v2"
			# shellcheck disable=SC2086 # They are words.
			cmake -B "$probe" -DCMAKE_BUILD_TYPE=Release $flags $fetch &>/dev/null </dev/null || continue
			is_configured=true
			programs=$(cmake_programs "$probe")
			[[ $programs ]] || break
			offer_targets "$flags$fetch" <<<"$programs"
			return
		done
	done
	# This fails too, and so tells the user what CMake lacks. The names are a guess.
	local name=${sources[0]##*/}
	$is_configured ||
		offer_program bench "$(cmake_line "$(set_options "$main" ON)" "${name%.*}")" "$OUTPUT/$framework/${name%.*}"
	return 1
}

guess_make() {
	local target targets
	targets=$(groups "(?m)^[\\w./-]+(?=\\s*:[^=\\n]*\\n(?:\\t.*\\n)*\\t.*(?:$1))" Makefile)
	for target in $targets; do
		offer_program "${target##*/}" "make CXX=\"\${CXX:-c++} \$HOT_PATH_CFLAGS\" $target" "./$target"
	done
	[[ $targets ]]
}

# The argument matches a line of a Makefile that links the framework.
guess_build() {
	local library includes='-I.'
	[[ -f CMakeLists.txt ]] && guess_cmake && return
	guess_make "$1" && return
	[[ ! -d include ]] || includes+=' -Iinclude'
	for library in "${libraries[@]}"; do
		offer_program bench "c++ -O2 \$HOT_PATH_CFLAGS $includes $(quoted "${sources[@]/#-/./-}") \\
  -o $OUTPUT/$framework-bench $library" "$OUTPUT/$framework-bench"
	done
}
