// A command that is started in order to be observed: with perf maps on, and its output kept.
#pragma once

#include "live/target/target.h"
#include "model/case.h"

struct guest_spec {
	const char *const *argv;
	enum runtime runtime;
	const char *folder;   // gets worker.log
	int echo;	      // the descriptor that its output is passed on to
	bool suspends_dotnet; // as dotnet_suspend_at_start
};

struct guest;

// As target_hold. It reads the runner's stdin, unless that is a terminal.
struct error *guest_hold(const struct guest_spec *spec, struct target *target, struct guest **out);
void guest_close(struct guest *guest); // Kills it if it has not ended. Accepts NULL.
DEFINE_SCOPED(guest, guest_close)

// Passes its output on. The descriptor changes, so ask before each wait.
struct pump guest_pump(struct guest *guest);

// If it is still running, sends it SIGTERM, and SIGKILL five seconds later. `was_interrupted` says
// that the runner got a signal, which it may have got too. Gives its status as waitpid does. If it
// died of a signal that nobody here sent, writes crash.txt, less the host.
struct error *guest_end(struct guest *guest, bool was_interrupted, int *status);

// Copies the perf map and JIT dump of one of its processes into a folder.
struct error *guest_keep_maps(const struct guest *guest, pid_t pid, const char *folder);
