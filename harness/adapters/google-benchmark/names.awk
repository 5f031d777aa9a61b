# What the other scripts share: the names in FOLDER/names, and ways to write one.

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

# Two benchmarks may have one name.
function numbered(name, counts) {
	return name (++counts[name] > 1 ? "#" counts[name] : "")
}

function read_names(folder,    line, counts) {
	while ((getline line <(folder "/names")) > 0) {
		names[++total] = line
		own_names[total] = numbered(line, counts)
	}
}

# Why the adapter cannot run the loop, if the name shows that.
function no_loop(name, own_name) {
	if (name ~ /\/manual_time(\/|$)/)
		return "it gives its own times, with UseManualTime"
	if (name ~ /\/iterations:[0-9]+\/repeats:/)
		return "it fixes both Iterations and Repetitions"
	if (own_name != name)
		return "an earlier benchmark has the same name"
}

BEGIN {
	for (i = 1; i < 32; i++)
		escapes[sprintf("%c", i)] = sprintf("\\u%04x", i)
	escapes["\""] = "\\\""
	escapes["\\"] = "\\\\"
}
