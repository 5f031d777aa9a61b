// Looks at the threads that are off the CPU, at random moments, to see where they wait.
#pragma once

#include "probe/sampler.h"
#include "trace/unwind/machine.h"

struct wait_poller;

// Where polls go: a sample with no period for each thread that was seen. Its chain is a label, and
// its stack is yet to be unwound. With no chain, the thread is where its last stack showed it.
struct poll_sink {
	record_sink *take;
	void *context;
	struct machine *machine;
	struct module_set *modules;
};

// `rings_fd` is readable when the switches' records need draining.
struct error *wait_poller_open(struct probe_target target, struct sampler_spec spec, int rings_fd,
			       struct poll_sink sink, struct wait_poller **out);
void wait_poller_close(struct wait_poller *poller); // Accepts NULL.

int wait_poller_fd(const struct wait_poller *poller); // Readable for the rings or for a poll.

// Gives the sink a switch for each thread that there is, which says how it stands.
struct error *wait_poller_start(struct wait_poller *poller);
// Follows switches and exits. Call it before the record is passed on: a poll may precede that.
struct error *wait_poller_note(struct wait_poller *poller, const struct record *record);

// Polls, if that is due. Then note the records that have come, and report: only they tell
// whether a thread ran, and so changed its stack under the copy.
void wait_poller_poll(struct wait_poller *poller);
struct error *wait_poller_report(struct wait_poller *poller);
