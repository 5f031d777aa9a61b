// What the reports of one profile are about.
#pragma once

#include "base/quantity.h"
#include "model/host.h"
#include "model/measurement.h"
#include "model/profile.h"

struct subject {
	const char *title; // "serialize/person-batch-25"
	const struct profile *profile;
	const struct profile *shortened; // for the formats that spell out every stack; or NULL
	// For a recording that is not of a case, `operation` is NULL, and only `sampling` is known.
	const struct measurement *measurement;
	const struct host *host; // NULL if it is not known
	const char *source_root; // source paths below it are shown relative to it; may be NULL
	bool has_perf_map, has_jit_dump; // beside its perf.data
	// The artifact folder or trace that it was loaded from; NULL if it was just taken.
	const char *origin;
	struct json_t *timeline; // of a capture, as store/timeline_file.h has it; or NULL
	struct json_t *assembly; // as trace/assembly.h has it; or NULL
};

// The same, with the shortened profile if it has one.
struct subject subject_spelled_out(const struct subject *subject);

// What a weight stands for in one iteration, in subject_unit; or NAN.
double subject_per_op(const struct subject *subject, uint64_t weight);
const char *subject_unit(const struct subject *subject); // "ns" or "bytes"
const char *subject_noun(const struct subject *subject); // what shares are of: "samples", "time"

// "src/reader.c:88", or the file alone for line 0. The caller frees it.
char *subject_place(const struct subject *subject, const char *file, uint32_t line);

// The total of a file's own values. It must have one.
struct quantity_text subject_total(const struct subject *subject);
