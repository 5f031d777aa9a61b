// Records with .NET's own sample profiler, which needs no perf events, into trace.nettrace.
#pragma once

#include "live/record/record_job.h"

// As record_job_run. Of a command, the first .NET process is traced, from its start.
struct error *nettrace_job_run(const struct record_request *request, json_t **document,
			       GString *summary);
