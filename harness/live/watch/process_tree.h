// A process and its descendants as they come and go, cheap enough to read twenty times a second.
#pragma once

#include "model/trigger.h"

#include <sys/types.h>

enum process_tree_total {
	PROCESS_TREE_CPU_NS,
	PROCESS_TREE_FAULTS,
	PROCESS_TREE_USER_TICKS,
	PROCESS_TREE_KERNEL_TICKS,
	PROCESS_TREE_TOTALS,
};

// Of the members that are picked.
struct process_tree_usage {
	double totals[PROCESS_TREE_TOTALS]; // since process_tree_new, with those of members that
					    // have ended
	double rss_bytes;
	unsigned living;
};

struct process_exit {
	pid_t pid;
	bool is_known;
	int status; // as from waitpid
};

struct process_tree;

// With a `prefix`, only members whose command line starts so are picked, with or without the
// program's folder. With NULL, all are.
struct process_tree *process_tree_new(pid_t root, const char *prefix);
void process_tree_free(struct process_tree *tree); // Accepts NULL.
DEFINE_SCOPED(process_tree, process_tree_free)

// Tell of a process that started, or ran a new program, at that time. The second is true if it had
// been picked for the new program, so that process_tree_matches was wrong about the one before.
void process_tree_note_fork(struct process_tree *tree, pid_t pid, uint64_t time_ns);
bool process_tree_note_exec(struct process_tree *tree, pid_t pid, uint64_t time_ns);
// Finds those that it was not told of, by reading all of /proc.
void process_tree_search(struct process_tree *tree);
// The same for those that have started since the last call, at a cost in proportion to them.
void process_tree_search_recent(struct process_tree *tree);

struct process_tree_usage process_tree_read(struct process_tree *tree);

bool process_tree_matches(const struct process_tree *tree, pid_t pid);
// Whether it has been running its present program for a second or so.
bool process_tree_is_established(const struct process_tree *tree, pid_t pid);
GArray *
process_tree_matching(const struct process_tree *tree); // of pid_t: the living, oldest first
bool process_tree_ever_matched(const struct process_tree *tree);
// The living, picked member that has lately had the most of a figure; the oldest for any other
// kind of trigger. 0 if there is none.
pid_t process_tree_highest(const struct process_tree *tree, enum trigger_kind kind);
// Its printable command line, or "". Valid until the process tree next changes.
const char *process_tree_command(const struct process_tree *tree, pid_t pid);

// Readable when a member has ended.
int process_tree_fd(const struct process_tree *tree);
// Gives each picked member that has ended, once. It stays a member until the next
// process_tree_read.
bool process_tree_next_exit(struct process_tree *tree, struct process_exit *ended);
