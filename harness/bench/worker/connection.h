// A worker's process, and the pipes on which it speaks the protocol. Its errors say how the process
// ended or hung, and quote its last output.
#pragma once

#include "base/child.h"
#include "bench/worker/launch.h"
#include "bench/worker/protocol.h"
#include "probe/probe_target.h"

struct connection {
	const struct launch *launch;
	struct child child;
	pid_t pid; // stays once it has been reaped
	time_t started;
	uint64_t timeout_ns;
	char *maps_folder; // as for environment_send_maps
	const char *phase; // completes "the worker crashed ..."

	int to_worker, from_worker, log;
	off_t log_start;
	char received[PROTOCOL_LONGEST_LINE];
	size_t received_from, received_to;
};

// Of a connection that has only its timeout. The other arguments are as in struct
// worker_options. Call connection_cleanup even after an error.
struct error *connection_open(const struct launch *launch, const cpu_set_t *cpus, struct draw draw,
			      struct connection *connection);
void connection_cleanup(struct connection *connection); // Kills it if it is still running.

// A worker that is gone is not an error here: what it said last tells more.
struct error *connection_send(struct connection *connection, const char *text);

// The next message, which must be of that kind, a result or a stretch. The pump, if any, is run
// meanwhile.
struct error *connection_expect(struct connection *connection, enum message_kind kind,
				const struct pump *pump, uint64_t deadline_ns,
				struct message *message);

// Stops the process and its group, until they get SIGCONT.
struct error *connection_stop(struct connection *connection);

struct error *connection_await_exit(struct connection *connection); // An error unless it exits 0.
