// What a perf.data says of itself: its events, its host and its files' build ids.
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "model/host.h"
#include "model/profile.h"
#include "probe/record.h"
#include "trace/formats/perf_format.h"

#define PERF_MOST_EVENTS 16384

struct recorded_event {
	struct perf_event_attr attr;
	// Interned, and as perf spells it, less the PMU of a hybrid CPU. Events of one name add up.
	const char *name;
	bool is_dummy; // it only follows mappings and threads
};

struct perf_header {
	GArray *events;	       // of struct recorded_event; never empty, once a reader is open
	struct host host;      // the architecture, kernel, CPU and memory, where they are told
	GHashTable *by_id;     // id -> its event's position, plus 1
	GHashTable *build_ids; // path -> GBytes
};

struct perf_header *perf_header_new(void);
void perf_header_free(struct perf_header *header);

// Each is false if its bytes are malformed.
bool perf_header_add_event(struct perf_header *header, struct cursor attr, struct cursor ids);
bool perf_header_add_feature(struct perf_header *header, uint64_t feature, struct cursor bytes);

// False if no event has that id.
bool perf_header_find(const struct perf_header *header, uint64_t id, uint32_t *event);
// Gives a mapping that has no build id the one that is listed for its path.
void perf_header_identify(const struct perf_header *header, struct mapping_record *mapping);

// An event that is named after a kind of profile holds one. Accepts NULL.
enum profile_kind perf_header_kind(const char *event);

// The first event of an interned name, or else the first of all.
const struct recorded_event *perf_header_named(const struct perf_header *header, const char *name);

static inline const struct recorded_event *perf_header_event(const struct perf_header *header,
							     uint32_t event)
{
	return &g_array_index(header->events, struct recorded_event, event);
}
// "cpu_core/cycles/P" and "cpu_atom/cycles/P" are both "cycles:P". The caller frees it.
char *perf_header_without_core_pmu(const char *name);
