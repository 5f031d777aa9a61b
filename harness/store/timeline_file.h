// timeline.json: the figures of a watched process around its trigger.
//
//   { "heading": "cpu>80% fired at 97.2%", "seconds": [ -0.05, 0, 0.05 ],
//     "series": [ { "name": "cpu", "limit": 0.8, "values": [ null, 0.972, 1 ] } ] }
//
// Seconds count from the trigger. Names and units are those of model/trigger.h.
#pragma once

#include "model/trigger.h"

#include <jansson.h>

struct timeline_point {
	double seconds;
	double figures[TRIGGER_FIGURES];
};

// `points` are struct timeline_point. A figure that is NAN throughout is left out.
struct error *timeline_file_write(const char *folder, const char *heading, const GArray *points,
				  const struct triggers *triggers);

// *out is NULL if the folder has none. The caller owns it.
struct error *timeline_file_read(const char *folder, json_t **out);
