// The records of some events on a target, from a ring on each CPU, in order of time.
#pragma once

#include "probe/probe_target.h"

#include <linux/perf_event.h>
#include <stdint.h>

// What every record of a stream carries. A sample starts with these and its IP; other records
// end with them, as a struct stream_trailer.
#define STREAM_SAMPLE_TYPE                                                                         \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |            \
	 PERF_SAMPLE_CPU)

struct stream_trailer {
	uint32_t pid, tid;
	uint64_t time_ns;
	uint32_t cpu, reserved;
	uint64_t id;
};

static inline const struct stream_trailer *stream_trailer(const struct perf_event_header *record)
{
	return (const struct stream_trailer *)((const char *)record + record->size) - 1;
}

// One of a stream's events.
struct stream_event {
	struct perf_event_attr attr; // as it was opened
	GArray *ids;		     // of uint64_t: those that its records carry
	const char *name;	     // NULL for the usual name of its attr
};

struct stream;

// Opens the attrs (struct perf_event_attr), disabled. One that a CPU lacks is left out there.
// The rings shrink from `ring_bytes`, a power of two, to what this user may lock.
struct error *stream_open(struct probe_target target, const GArray *attrs, size_t ring_bytes,
			  struct stream **out);
void stream_close(struct stream *stream); // Accepts NULL.
DEFINE_SCOPED(stream, stream_close)

void stream_enable(struct stream *stream, bool enabled);
const GArray *stream_events(const struct stream *stream); // of struct stream_event
int stream_fd(const struct stream *stream);		  // Readable when it is time to drain.

// From now on, each sample of a thread sends it this signal, or none for 0. So do those of the
// threads that it starts. False if it has no events of its own. Any thread may call this.
bool stream_signal_samples(const struct stream *stream, pid_t tid, int signal);

// Hands over each record that has arrived. A record is valid only during its call.
typedef struct error *stream_sink(void *context, const struct perf_event_header *record);
struct error *stream_drain(struct stream *stream, stream_sink *sink, void *context);

#define STREAM_SMALLEST_RING_BYTES (128 << 10)
