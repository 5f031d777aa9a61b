# Turns the names that a Google Benchmark program listed into cases.json.
#
#   awk -f names.awk -f cases.awk FOLDER NO_LOOP WRAPPER UNIT FILTER WORD...
#
# NO_LOOP is empty, or why none of its loops can be driven. FILTER is the user's own.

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

function settings(name,    repeats) {
	repeats = name ~ /\/iterations:[0-9]/ || "max_iterations" in notes
	return quoted("BENCHMARK_FILTER=" pattern(name)) ", " \
		quoted("BENCHMARK_MIN_TIME=" (repeats ? 0.1 : 0) ARGV[4]) ", " \
		quoted("BENCHMARK_REPETITIONS=" (repeats ? 1000000 : 1)) ", " \
		quoted("HOT_PATH_LOOP=" (repeats ? "repeat" : "refill"))
}

function write_case(name, own_name, separator,    slash, reason) {
	slash = index(name "/", "/")
	printf "%s{\"operation\": %s, \"scenario\": %s, \"params\": %s, \"runs_once\": %s, ",
		separator, quoted(substr(name, 1, slash - 1)), quoted(substr(name, slash + 1)),
		params(name), (name ~ /\/threads:([2-9]|1[0-9])/ ? "true" : "false") >listing
	printf "\"own_run\": [%s%s], \"own_name\": %s, ", wrapper, words, quoted(own_name) >listing
	reason = ARGV[2] != "" ? ARGV[2] : no_loop(name, own_name)
	if (reason)
		printf "\"no_loop\": %s}\n", quoted(reason) >listing
	else
		printf "\"run\": [\"env\", %s%s]}\n", settings(name), words >listing
}

BEGIN {
	listing = ENVIRON["HOT_PATH_LISTING"]
	wrapper = "\"env\", " quoted("BENCHMARK_FILTER=" ARGV[5]) ", " quoted(ARGV[3]) ", " \
		quoted(ARGV[1]) ", " quoted(ARGV[4]) ", " quoted(ARGC - 6)
	for (i = 6; i < ARGC; i++)
		words = words ", " quoted(ARGV[i])

	while ((getline line <(ARGV[1] "/notes")) > 0)
		notes[line]
	read_names(ARGV[1])

	print "[" >listing
	for (i = 1; i <= total; i++)
		write_case(names[i], own_names[i], i > 1 ? "," : "")
	print "]" >listing
}
