std = "lua54"
max_line_length = 100
exclude_files = { "build" }
files["**/scenarios/*.lua"].read_globals = { "worker", "command", "scenario", "alias", "extend" }
files["lua/meta"] = { allow_defined_top = true, unused_args = false, ignore = { "131" } }
