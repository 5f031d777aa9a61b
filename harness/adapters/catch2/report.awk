# Reads Catch2's XML, which has a tag on each line. It prints a line for each benchmark and each
# test case that failed in the listing, with tabs between the fields:
#
#   timed TEST PATH NAME SAMPLE_NS    PATH is its sections and its own name
#   failed TEST MESSAGE

function text(raw) {
	gsub(/&lt;/, "<", raw)
	gsub(/&gt;/, ">", raw)
	gsub(/&quot;/, "\"", raw)
	gsub(/&amp;/, "\\&", raw)
	gsub(/\t/, " ", raw)
	return raw
}

function attribute(key) {
	if (!match($0, " " key "=\"[^\"]*\""))
		return ""
	return text(substr($0, RSTART + length(key) + 3, RLENGTH - length(key) - 4))
}

BEGIN { OFS = "\t" }

/^ *<TestCase / { test = attribute("name"); depth = is_quoting = 0; message = "" }
/^ *<Section / { sections[++depth] = attribute("name") }
/^ *<\/Section>/ { depth-- }

/^ *<BenchmarkResults / {
	name = attribute("name")
	size = attribute("iterations")
	count = ++counts[test, name]
}

/^ *<mean / {
	path = ""
	for (i = 1; i <= depth; i++)
		path = path sections[i] "/"
	print "timed", test, path name, test "/" name (count > 1 ? "#" count : ""), size * attribute("value")
}

/^ *<failed / && message == "" { message = attribute("message") }
/^ *<(Expression success="false"|Exception|Failure|FatalErrorCondition)/ && message == "" {
	message = attribute("filename") ":" attribute("line") ":"
	is_quoting = 1
}
/^ *<\/(Original|Exception|Failure|FatalErrorCondition)>/ { is_quoting = 0 }
is_quoting && !/^ *</ { sub(/^ */, " "); message = message text($0) }

/^ *<OverallResult success="false"/ { print "failed", test, message }
