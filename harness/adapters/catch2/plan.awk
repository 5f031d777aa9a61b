# Plans a run of some benchmarks. It prints the samples and the warm-up in ms, then the test spec,
# then the name of each benchmark that Catch2 will time, in order.
#
#   awk -f plan.awk SECONDS NAMES NOTES FOUND

BEGIN {
	FS = "\t"
	while ((getline line <ARGV[2]) > 0)
		wanted[line]
	while ((getline line <ARGV[3]) > 0)
		patched[line]
	seconds = ARGV[1]
	ARGV[1] = ARGV[2] = ARGV[3] = ""
}

$1 == "timed" {
	tests[++total] = $2
	names[total] = $4
	sample_ns[total] = $5
	if ($4 in wanted && !selected[$2]++) {
		gsub(/[][\\,"~]/, "\\\\&", $2)
		sub(/^-/, "*-", $2)
		spec = spec "," $2
	}
}

END {
	for (i = 1; i <= total; i++) {
		if (tests[i] in selected && (names[i] in wanted || !(names[i] in patched))) {
			timed = timed "\n" names[i]
			count++
			all_ns += sample_ns[i]
		}
	}
	# It takes one number of samples for all, so they share their time.
	print 2 + int(count * seconds * 1e9 / (all_ns + 1)), int(seconds * 250)
	print substr(spec, 2) timed
}
