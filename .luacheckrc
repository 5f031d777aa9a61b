std = "lua54"
max_line_length = 100
exclude_files = { "build" }
local declarations = { "worker", "command", "scenario", "alias", "extend", "suite" }
files["**/scenarios/*.lua"].read_globals = declarations
files["harness/bench/init/templates"].read_globals = declarations
files["lua/meta"] = { allow_defined_top = true, unused_args = false, ignore = { "131" } }
