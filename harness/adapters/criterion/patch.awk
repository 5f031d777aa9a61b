# Prints a source file of criterion with calls to hot_path.rs. Every line keeps its number.

match($0, /fn iter[a-z_]*</) {
	method = substr($0, RSTART + 3, RLENGTH - 4)
	timing = method == "iter" ? "Whole" : method == "iter_custom" ? "Custom" : "Parts"
}

# The body of each method becomes a loop over batches.
match($0, /(self|b)\.iterated = true;/) {
	bencher = substr($0, RSTART, RLENGTH - length(".iterated = true;"))
	$0 = $0 " for hot_path_size in crate::hot_path::batches(" bencher ".iters, crate::hot_path::Timing::" \
		timing ") { " bencher ".iters = hot_path_size;"
}
/(self|b)\.elapsed_time = time_start\.elapsed\(\);/ { $0 = $0 " }" }

timing == "Parts" && /let start = (self|b)\.measurement\.start\(\);/ {
	$0 = $0 " crate::hot_path::set_paused(false);"
}
timing == "Parts" && /\.measurement\.end\(start\);/ { $0 = "crate::hot_path::set_paused(true); " $0 }

/fn assert_iterated\(&mut self\) \{/ { $0 = $0 " crate::hot_path::leave();" }

/let config = .*\.to_complete\(.*\);/ {
	sub(/let config/, "let mut config")
	$0 = $0 " crate::hot_path::shorten(&mut config);"
}

# Its own list cuts long names short, and then they select nothing.
/println!\("\{(id)?\}: bench(mark)?"(, id)?\);/ { $0 = "println!(\"{}: bench\", id.id());" }

{ print }
