// Makes the reports of a stored profile.
#pragma once

#include "report/profile_loader.h"

struct report_request {
	const char *path;
	const char *event;  // or NULL
	const char *output; // or NULL: an artifact folder itself, or a new one under `base`
	const char *base;
};

// Gives what was loaded, and the folder that has its reports, which the caller frees.
struct error *report_job_run(const struct report_request *request, struct loaded_profile **loaded,
			     char **folder);

// Appends the instructions of the functions that a name means, and gives them as JSON too. It
// writes no file.
struct error *report_job_assembly(const struct report_request *request, const char *function,
				  GString *text, json_t **document);
