# Prints the filter for some benchmarks, or nothing if the user's own will do.
#
#   awk -f names.awk -f filter.awk FOLDER SECONDS [NAME...]

function setting(name, key, otherwise) {
	return match(name, "/" key ":[0-9.]+") ? substr(name, RSTART + length(key) + 2) + 0 : otherwise
}

# No flag overrides MinTime, so a quick look at several leaves out those that ask for long.
function is_too_long(name,    seconds) {
	seconds = setting(name, "min_time", 0) * setting(name, "repeats", 1)
	return ARGV[2] < 0.1 && seconds + setting(name, "min_warmup_time", 0) > 1
}

BEGIN {
	read_names(ARGV[1])
	for (i = 3; i < ARGC; i++)
		wanted[ARGV[i]]
	for (i = 1; i <= total; i++) {
		is_listed += own_names[i] == ARGV[ARGC - 1]
		is_needed = own_names[i] == ARGV[ARGC - 1] || no_loop(names[i], own_names[i])
		if ((ARGC == 3 || own_names[i] in wanted) && (is_needed || !is_too_long(names[i])))
			filter = filter "|" pattern(names[i])
		else
			is_part = 1
	}
	# It may be one that only a run registers.
	if (ARGC > 3 && !is_listed)
		filter = filter "|" pattern(ARGV[ARGC - 1])
	# The library's expressions have a limited size.
	if (is_part && length(filter) < 20000)
		print filter == "" ? "^$" : substr(filter, 2)
}
