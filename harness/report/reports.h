// Writes the reports of one profile into its artifact folder.
#pragma once

#include "base/error.h"
#include "report/text/subject.h"

// perf.report.txt, stacks.folded, profile.pb.gz, flamegraph.svg, report.html and sources.json.
struct error *reports_write(const char *folder, const struct subject *subject);
// The same, where the recording and its maps are in another folder.
struct error *reports_write_apart(const char *folder, const char *recorded,
				  const struct subject *subject);

// host.txt, and the same at the end of crash.txt if there is one.
struct error *reports_write_host(const char *folder, const struct host *host);

// Writes a command.txt of one line.
struct error *reports_write_command(const char *folder, const char *const *command_line);

// Leaves *out as it is if the folder has no assembly.json. The caller owns it, even on an error.
struct error *reports_read_assembly(const char *folder, struct json_t **out);
