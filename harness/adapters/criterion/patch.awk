# Prints a source file of criterion with calls to hot_path.rs. Every line keeps its number.

function over_batches(bencher) {
	return " for hot_path_size in crate::hot_path::batches(" bencher ".iters, crate::hot_path::Timing::" \
		timing ") { " bencher ".iters = hot_path_size;"
}

match($0, /fn iter[a-z_]*</) {
	method = substr($0, RSTART + 3, RLENGTH - 4)
	timing = method == "iter" ? "Whole" : method == "iter_custom" ? "Custom" : "Parts"
}

# The plain `iter` keeps its body, under another name. The benchmark's code is inlined there, and a
# loop around it would change what else the compiler inlines.
/fn iter</ { is_kept = /fn iter<O, R>\(&mut self, mut routine: R\)/ }
is_kept && /fn iter</ {
	sub(/fn iter</, "fn iter_once<")
	$0 = "pub fn iter<O, R: FnMut() -> O>(&mut self, mut routine: R) {" over_batches("self") \
		" self.iter_once(&mut routine) } } #[inline(never)]" $0
}

# The body of each other method becomes a loop over batches.
!is_kept && match($0, /(self|b)\.iterated = true;/) {
	$0 = $0 over_batches(substr($0, RSTART, RLENGTH - length(".iterated = true;")))
}
/(self|b)\.elapsed_time = time_start\.elapsed\(\);/ {
	$0 = $0 (is_kept ? "" : " }")
	is_kept = 0
}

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
