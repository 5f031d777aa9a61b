// What the user asked of `watch`.
#pragma once

#include "config/settings.h"
#include "live/target/session.h"

struct watch_request {
	struct watch_settings settings;
	// With a count above 1, its folder holds a numbered one for each capture.
	struct session_request common;
	// Is given the summary of each capture as soon as it is complete. May be NULL.
	struct error *(*tell)(const GString *text);
};
