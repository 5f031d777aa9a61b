// A process and its descendants as they come and go, cheap enough to read twenty times a second.
#pragma once

#include "model/trigger.h"

#include <sys/types.h>

enum family_total {
	FAMILY_CPU_NS,
	FAMILY_FAULTS,
	FAMILY_USER_TICKS,
	FAMILY_KERNEL_TICKS,
	FAMILY_TOTALS,
};

// Of the members that are picked.
struct family_usage {
	double totals[FAMILY_TOTALS]; // since family_new, with those of members that have ended
	double rss_bytes;
	unsigned living;
};

struct departure {
	pid_t pid;
	bool is_known;
	int status; // as from waitpid
};

struct family;

// With a `prefix`, only members whose command line starts so are picked, with or without the
// program's folder. With NULL, all are.
struct family *family_new(pid_t root, const char *prefix);
void family_free(struct family *family); // Accepts NULL.
DEFINE_SCOPED(family, family_free)

// Tell of a process that started, or ran a new program, at that time. The second is true if it had
// been picked for the new program, so that family_picks was wrong about the one before.
void family_note_fork(struct family *family, pid_t pid, uint64_t time_ns);
bool family_note_exec(struct family *family, pid_t pid, uint64_t time_ns);
// Finds those that it was not told of, by reading all of /proc.
void family_search(struct family *family);
// The same for those that have started since the last call, at a cost in proportion to them.
void family_search_recent(struct family *family);

struct family_usage family_read(struct family *family);

bool family_picks(const struct family *family, pid_t pid);
// Whether it has been running its present program for a second or so.
bool family_is_grown(const struct family *family, pid_t pid);
GArray *family_picked(const struct family *family); // of pid_t: the living, oldest first
bool family_ever_picked(const struct family *family);
// The living, picked member that has lately had the most of a figure; the oldest for any other
// kind of trigger. 0 if there is none.
pid_t family_foremost(const struct family *family, enum trigger_kind kind);
// Its printable command line, or "". Valid until the family next changes.
const char *family_command(const struct family *family, pid_t pid);

// Readable when a member has ended.
int family_fd(const struct family *family);
// Gives each picked member that has ended, once. It stays a member until the next family_read.
bool family_next_departure(struct family *family, struct departure *departure);
