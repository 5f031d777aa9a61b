# Turns the names that a Google Benchmark program listed into cases.json.
#
#   awk -f cases.awk FOLDER WORD...

function quoted(text,    out, i, letter) {
	for (i = 1; i <= length(text); i++) {
		letter = substr(text, i, 1)
		out = out (letter in escapes ? escapes[letter] : letter)
	}
	return "\"" out "\""
}

# As a POSIX extended expression, which may not escape any other character.
function pattern(name) {
	gsub(/[.[\\()*+?{|^$]/, "\\\\&", name)
	return "^" name "$"
}

# BM_Find/size:8/64/threads:2 has size, arg1 and threads.
function params(name,    parts, count, i, key, value, position, seen, out) {
	count = split(name, parts, "/")
	for (i = 2; i <= count; i++) {
		if (parts[i] !~ /^(.*:)?(0|-?[1-9][0-9]*)$/ || parts[i] ~ /^(iterations|repeats):/)
			continue
		key = value = parts[i]
		sub(/.*:/, "", value)
		if (!sub(/:[^:]*$/, "", key))
			key = "arg" (position + 0)
		position++
		if (length(value) < 19 && !seen[key]++)
			out = out (out == "" ? "" : ", ") quoted(key) ": " value
	}
	return "{" out "}"
}

function reason_to_skip(name) {
	if (name ~ /\/manual_time(\/|$)/)
		return "it gives its own times, with UseManualTime"
	if (name ~ /\/iterations:[0-9]+\/repeats:/)
		return "it fixes both Iterations and Repetitions, which leaves too few to measure"
	if (written[name]++)
		return "an earlier benchmark has the same name"
}

function settings(name,    repeats, reason) {
	repeats = name ~ /\/iterations:[0-9]/ || "max_iterations" in notes
	reason = reason_to_skip(name)
	return quoted("BENCHMARK_FILTER=" pattern(name)) ", " \
		quoted("BENCHMARK_MIN_TIME=" (repeats ? 0.1 : 0)) ", " \
		quoted("BENCHMARK_REPETITIONS=" (repeats ? 1000000 : 1)) ", " \
		quoted("HOT_PATH_LOOP=" (reason ? "skip " reason : repeats ? "repeat" : "refill"))
}

function write_case(name, separator,    slash) {
	slash = index(name "/", "/")
	printf "%s{\"operation\": %s, \"scenario\": %s, \"params\": %s, \"runs_once\": %s, ",
		separator, quoted(substr(name, 1, slash - 1)), quoted(substr(name, slash + 1)),
		params(name), (name ~ /\/threads:([2-9]|1[0-9])/ ? "true" : "false") >listing
	printf "\"run\": [\"env\", %s%s]}\n", settings(name), words >listing
}

BEGIN {
	listing = ENVIRON["HOT_PATH_LISTING"]
	for (i = 1; i < 32; i++)
		escapes[sprintf("%c", i)] = sprintf("\\u%04x", i)
	escapes["\""] = "\\\""
	escapes["\\"] = "\\\\"
	for (i = 2; i < ARGC; i++)
		words = words ", " quoted(ARGV[i])

	while ((getline line <(ARGV[1] "/notes")) > 0)
		notes[line]
	while ((getline line <(ARGV[1] "/other")) > 0)
		other[line]
	while ((getline line <(ARGV[1] "/names")) > 0)
		if (line != "" && !(line in other))
			names[++total] = line

	print "[" >listing
	for (i = 1; i <= total; i++)
		write_case(names[i], i > 1 ? "," : "")
	print "]" >listing
}
