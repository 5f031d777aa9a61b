// Records a running process, the whole machine or a command into an artifact folder.
#pragma once

#include "live/record/record_request.h"

#include <jansson.h>

// Records until the duration is over, Enter is pressed on a terminal, a signal arrives or the
// target ends. Gives the document of result.json, and a summary for the terminal. After a failure,
// what was recorded is in <folder>.failed.
struct error *record_job_run(const struct record_request *request, json_t **document,
			     GString *summary);
