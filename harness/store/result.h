// The one JSON shape of result.json, saved results and --json.
#pragma once

#include "base/error.h"
#include "model/host.h"
#include "model/measurement.h"
#include "model/shard.h"

#include <jansson.h>

#define RESULT_FORMAT 1
#define RESULT_MOST_BYTES (256 << 20)

struct result {
	const char *commit; // interned, or NULL
	const char *date;   // interned ISO 8601 in UTC, or NULL
	struct host host;
	struct shard shard;
	GPtrArray *cases;  // owns its struct measurement
	json_t *recording; // what was recorded and how that ended; owned, and NULL for a case
};

struct result *result_new(void); // Dated now, with no cases and an unknown host.
void result_free(struct result *result);
DEFINE_SCOPED(result, result_free)

// The caller owns the document, and may add keys to it.
json_t *result_to_json(const struct result *result);

// An error if the "format" of a document is one that only a later version knows.
struct error *result_refuse_newer(const json_t *document);
// Whether a document has the shared shape, in a format that this version reads.
struct error *result_check_format(const json_t *document);

// A damaged file, or one of a newer format, is an error that says so. A comparison gives HEAD's
// measurements.
struct error *result_load(const char *path, struct result **out);
// The same for a document that is already parsed. The error names no file.
struct error *result_from_json(const json_t *document, struct result **out);
// As result_load, and also of a recording, whose one measurement has no operation or scenario.
struct error *result_load_any(const char *path, struct result **out);
