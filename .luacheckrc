std = "lua54"
max_line_length = 100
exclude_files = { "build" }
files["**/scenarios/*.lua"].read_globals = { "worker", "command", "scenario", "alias", "extend" }
