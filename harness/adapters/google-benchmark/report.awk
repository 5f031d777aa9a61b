# Turns Google Benchmark's JSON, which has a key on each line, into the wrapper's. $STATUS is the
# program's exit status, and $FILTER what it ran. With `-v only_names=1`, it prints a name a line.
#
#   awk -f names.awk -f report.awk FOLDER REPORT

function unquoted(text,    out, i, letter) {
	for (i = 2; i < length(text); i++) {
		letter = substr(text, i, 1)
		if (letter == "\\" && (letter = substr(text, ++i, 1)) ~ /[nt]/)
			letter = letter == "n" ? "\n" : "\t"
		out = out letter
	}
	return out
}

function add_row(    id, is_mean, ns) {
	id = row["family_index"] "," row["per_family_instance_index"] "," row["run_name"]
	is_mean = row["aggregate_name"] == "\"mean\""
	# With ReportAggregatesOnly, the mean is all there is.
	if (row["run_type"] == "\"aggregate\"" && (!is_mean || id in own))
		return
	if (!(id in own)) {
		own[order[++count] = id] = numbered(unquoted(row["run_name"]), counts)
		if (only_names)
			print unquoted(row["run_name"])
	}
	if ("error_message" in row || "skip_message" in row) {
		# An error that is raised once the loop has begun is a check that failed.
		problems[id] = ("error_message" in row && row["iterations"] > 0 ? "\"failure\": " : "\"skip\": ") \
			quoted(unquoted(row["error_message"] row["skip_message"]))
		return
	}
	ns = row["real_time"] * ns_in[row["time_unit"]] / (is_per_thread ? row["threads"] : 1)
	iterations[id] += row["iterations"]
	elapsed_ns[id] += ns * row["iterations"]
	# Of the last repetition.
	counters[id] = row_counters == "" ? "" : \
		sprintf(", \"reported_iterations\": %.0f", row["iterations"]) ", \"reported\": {" row_counters "}"
}

# A counter is always written with an exponent, unlike the figures of a memory manager.
function add_counter(line,    value, name) {
	if (!match(line, /": -?([0-9.]+e[-+][0-9]+|NaN|Infinity),?$/))
		return
	name = unquoted(substr(line, 7, RSTART - 6))
	value = substr(line, RSTART + 3)
	sub(/,$/, "", value)
	if (name !~ /^((bytes|items)_per_second|allocs_per_iter)$/ && is_utf8(name) && !(("counter " name) in row)) {
		row["counter " name]
		row_counters = row_counters (row_counters == "" ? "" : ", ") quoted(name) ": " (value ~ /[NI]/ ? "null" : value)
	}
}

# One name in another encoding would make the whole report unreadable.
function is_utf8(text) {
	gsub(/[\302-\337][\200-\277]|[\340-\357][\200-\277][\200-\277]|[\360-\364][\200-\277][\200-\277][\200-\277]/, "", text)
	return text !~ /[\200-\377]/
}

function figures(id,    ns) {
	if (id in problems)
		return problems[id]
	if (!iterations[id])
		return "\"failure\": \"it never ran its loop\""
	ns = elapsed_ns[id] / iterations[id]
	if (!(ns >= 0.02 && ns < 1e18))
		return "\"skip\": \"Google Benchmark gives it no time for an iteration\""
	return sprintf("\"ns_per_op\": %.9g, \"iterations\": %.0f", ns, iterations[id]) counters[id]
}

function write(name, rest) {
	printf "%s{\"name\": %s, %s}\n", (written++ ? "," : ""), quoted(name), rest
	reported[name]
}

BEGIN {
	if (!only_names)
		read_names(ARGV[1])
	ARGV[1] = ""
	ns_in["\"ns\""] = 1
	ns_in["\"us\""] = 1e3
	ns_in["\"ms\""] = 1e6
	ns_in["\"s\""] = 1e9
}

# Since 1.9, the time is for one iteration of every thread. The key is there since 1.8.4.
/^    "library_version": / { is_per_thread = $2 !~ /^"v?1\.8\./ }

/^    \{/ {
	split("", row)
	row_counters = ""
}

# Counters come last, and may have any name.
/^      "/ && "time_unit" in row { add_counter($0) }

match($0, /^      "[a-z_]+": /) && !((key = substr($0, 8, RLENGTH - 10)) in row) {
	row[key] = substr($0, RLENGTH + 1)
	sub(/,$/, "", row[key])
	if (key == "iterations")
		row[key] += 0
}

/^    \}/ && "run_name" in row { add_row() }

END {
	if (only_names)
		exit
	print "["
	for (i = 1; i <= count; i++)
		write(own[order[i]], figures(order[i]))
	filter = ENVIRON["FILTER"]
	for (i = 1; ENVIRON["STATUS"] + 0 && i <= total; i++) {
		if (!(own_names[i] in reported) && (filter == "" || index("|" filter "|", "|" pattern(names[i]) "|"))) {
			write(own_names[i], "\"failure\": \"it ended its program: exit status " ENVIRON["STATUS"] "\"")
			break
		}
	}
	print "]"
}
