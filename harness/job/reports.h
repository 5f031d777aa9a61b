// Writes the reports of one profile into its artifact folder.
#pragma once

#include "base/error.h"
#include "report/subject.h"

// perf.report.txt, stacks.folded, flamegraph.svg, report.html and sources.json.
struct error *reports_write(const char *folder, const struct subject *subject);

struct error *reports_write_host(const char *folder, const struct host *host);
