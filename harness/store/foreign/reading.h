// What the readers of other tools' profiles share.
#pragma once

#include "base/error.h"
#include "model/measurement.h"
#include "model/profile.h"
#include "store/foreign/json_tape.h"

#define READING_MOST_FRAMES 100000
#define READING_PARTS_OF_ONE 1e6 // in a weight, where the file has fractions
#define READING_UNKNOWN "[unknown]"

struct reading {
	struct profile *profile;
	struct sampling *sampling;
	const char *wanted; // the event, or NULL
	GPtrArray *events;  // those seen, interned
	double unit;	    // what a weight of 1 is in sampling->total_unit
};

// Notes an event, and says whether its samples are to be read: the wanted one's, or the first's.
bool reading_takes_event(struct reading *reading, const char *name);

// `module` is a path, or NULL. A name that is empty or NULL is unknown.
uint32_t reading_frame(struct reading *reading, const char *name, const char *module,
		       struct frame frame);
struct error *reading_check_depth(size_t frames);
// Of frames, the outermost first.
struct error *reading_stack(struct reading *reading, const GArray *frames, uint32_t *node);
// With no samples, where the file does not count them.
struct error *reading_add(struct reading *reading, struct tally tally);
// Converts a value to a weight. The tally's is ignored.
struct error *reading_add_value(struct reading *reading, struct tally tally, double value);
// Sets the unit of weights from the file's own, and gives what its values must be multiplied by.
double reading_set_unit(struct reading *reading, const char *unit);

// The readers. Those of text may change it.
struct error *folded_file_read(struct reading *reading, const char *path, char *text);
bool perf_script_is_one(const char *text);
struct error *perf_script_read(struct reading *reading, const char *path, char *text);
struct error *speedscope_file_read(struct reading *reading, const struct tape_value *document);
struct error *cpuprofile_read(struct reading *reading, const struct tape_value *document);
bool pprof_file_is_one(const void *bytes, size_t size);
struct error *pprof_file_read(struct reading *reading, const void *bytes, size_t size);
struct error *nettrace_file_read(struct reading *reading, const void *bytes, size_t size);

// Ends the line at *rest, and moves on to the next. NULL at the end.
char *reading_next_line(char **rest);
