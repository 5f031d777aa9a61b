// Turns a finished perf.data in a staging folder into complete artifacts.
#pragma once

#include "live/target/session.h"
#include "model/measurement.h"
#include "trace/symbols/module_set.h"

#include <jansson.h>

struct trace_folder {
	const char *folder; // holds perf.data, any perf maps, and any crash.txt
	const struct session_request *request;
	struct module_set *modules; // the one that the trace was collected into
	const struct host *host;
	struct sampling sampling; // what the file does not tell
	const json_t *facts;	  // an object of further keys for "recording"; may be NULL
};

// Writes symbols.json, command.txt, host.txt, result.json and the reports, and appends a summary
// for the terminal. The caller owns *document, which is that of result.json.
struct error *trace_folder_complete(const struct trace_folder *trace, GString *summary,
				    json_t **document);
