#!/usr/bin/env bash
# relink.sh RECORD SEED OUTPUT links a program or a library again, in an order that the seed picks.
# If that is not possible, it prints a clause that says why. record.sh describes the record.
set -euo pipefail
export LC_ALL=C
record=$1 seed=$2 output=$3
original=$(realpath -m -- "$record/output")
mapfile -d '' words <"$record/command"
cd -P -- "$record/folder"

give_up() {
	echo "$1"
	exit 0
}

# A function's place goes by its name, so two builds get the same order for all that they share.
shuffle() {
	sort -u | sort -R --random-source=<(echo "$seed" | sha512sum)
}

# Adds the static libraries that -l names to `inputs`.
find_archives() {
	local word folder name is_static="" folders=()
	for word in "${words[@]}"; do
		[[ $word != -L?* ]] || folders+=("${word#-L}")
	done
	for word in "${words[@]}"; do
		case $word in
		-static | -Bstatic) is_static=yes ;;
		-Bdynamic) is_static="" ;;
		-l?*)
			name=lib${word#-l}.a
			[[ $word != -l:* ]] || name=${word#-l:}
			for folder in "${folders[@]}"; do
				[[ $word == -l:* || $is_static || ! -e $folder/${name%.a}.so ]] || break
				[[ -f $folder/$name ]] && inputs+=("$folder/$name") && break
			done
			;;
		esac
	done
	return 0
}

# The functions that have a section each, and then whole objects for the others.
list_code() {
	nm -P --defined-only "$original" 2>/dev/null |
		awk '$2 ~ /^[tTW]$/ && $1 ~ /^[A-Za-z0-9_.$]+$/ { print "*(.text." $1 ")" }' | shuffle || true
	for word in "${inputs[@]}"; do
		if [[ $word == *.a && -f $word ]]; then
			ar t "$word" | sed 's/^/*:/'
		elif [[ $word == *.o && $word != */*crt*.o && -f $word ]]; then
			echo "*${word##*/}"
		fi
	done | sed -n 's/^\*[A-Za-z0-9_.:+-]*$/&(.text)/p' | shuffle
}

relink_with_ld() {
	local i word inputs=("${words[@]}")
	find_archives
	for word in "${inputs[@]}"; do
		[[ $word != *.[oa] || ! $word -nt $record/command ]] ||
			give_up "the build changed $word after it had linked it"
	done
	for i in "${!words[@]}"; do
		word=${words[i]}
		# The new file lies in another folder.
		word=${word//\$ORIGIN/"${original%/*}"}
		words[i]=${word//\$\{ORIGIN\}/"${original%/*}"}
		# These would write over the build's own files.
		[[ $word != -Map=* && $word != --Map=* && $word != --dependency-file=* ]] ||
			words[i]=${word%%=*}=/dev/null
		[[ $word != -Map && $word != --Map ]] || words[i + 1]=/dev/null
	done
	list_code | awk -v seed="$seed" -f "${0%/*}/script.awk" >"$output.ld"
	# Data moves as a whole, since code may rely on its order.
	RANDOM=$seed
	printf '.section %s\n.zero %d\n' .rodata $((RANDOM % 64 * 64 + 64)) .data $((RANDOM % 64 * 64 + 64)) |
		cat - <(echo '.section .note.GNU-stack,"",%progbits') | as -o "$output.o"
	# With no COLLECT_GCC, code that is compiled at link time fails, as it should.
	"${words[0]}" -rpath "${output%/*}" "$output.o" "${words[@]:1}" -T "$output.ld" --strip-debug \
		-o "$output.new" 2>"$output.log"
}

relink_with_go() {
	"${words[@]/HOT_PATH_SEED/$seed}" -o "$output.new" 2>"$output.log"
}

: >"$output.log"
if [[ ${words[*]} == *HOT_PATH_SEED* ]]; then
	relink_with_go
else
	relink_with_ld
fi || give_up "$(head -n 1 "$output.log" | grep . || echo 'binutils are missing')"
mv -- "$output.new" "$output"
