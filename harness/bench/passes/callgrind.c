// Callgrind writes a dump, and starts again from zero, at each end of a timed stretch and when a
// process forks, execs or exits. The dumps inside a batch's stretches add up to its count.
#include "bench/passes/callgrind.h"

#include "base/file.h"
#include "base/guardian.h"
#include "probe/process.h"

#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>

#define EDGE "hot_path_batch_edge"
#define SLOWDOWN 100
#define MOST_COUNTED (1ULL << 53) // which a double holds exactly

struct callgrind {
	char *folder;
	int watch;
	bool is_command;
	unsigned edges; // seen in this batch
	pid_t loop_pid; // the process that has the edges
	uint64_t instructions;
};

static char **valgrind_words(const char *valgrind, const char *folder)
{
	g_autoptr(GString) pattern = g_string_new(folder);
	g_string_replace(pattern, "%", "%%", 0);
	g_autofree char *output = g_strdup_printf("--callgrind-out-file=%s/%%p", pattern->str);
	const char *words[] = {
		valgrind,
		"--tool=callgrind",
		"--command-line-only=yes", // no .valgrindrc
		"--quiet",
		"--vgdb=no", // which would leave pipes in /tmp
		"--trace-children=yes",
		"--fair-sched=try", // so that a spinning thread cannot starve the rest
		"--dump-before=hot_path_batch_edge",
		// A child would count again what it inherits, and an exec would forget its past.
		"--dump-before=fork",
		"--dump-before=_Fork",
		"--dump-before=vfork",
		"--dump-before=__spawni",
		"--dump-before=posix_spawn*",
		"--dump-before=execve",
		"--dump-before=execveat",
		"--dump-before=fexecve",
		output,
		"--",
		NULL,
	};
	return g_strdupv((char **)words);
}

struct error *callgrind_open(struct launch *launch, struct callgrind **out)
{
	const struct program *program = launch->bench_case->program;
	if (program->runtime != RUNTIME_NATIVE)
		return error_hint(error_new(FAULT_MEASURE,
					    "this host has no instruction counter, and Callgrind "
					    "cannot give a steady count for the %s runtime",
					    runtime_names[program->runtime]),
				  "use --metric time, or a machine with hardware counters");
	g_autofree char *valgrind = g_find_program_in_path("valgrind");
	if (!valgrind)
		return error_hint(error_new(FAULT_MEASURE, "this host has no instruction counter, "
							   "and valgrind is not on the PATH"),
				  "install it: sudo apt-get install valgrind");

	SCOPED(callgrind) struct callgrind *callgrind = g_new0(struct callgrind, 1);
	callgrind->is_command = program->is_command;
	callgrind->watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	if (callgrind->watch < 0)
		return error_errno(FAULT_MEASURE, "cannot watch for Callgrind's output");
	TRY(guardian_scratch_folder(&callgrind->folder));
	// Opens are watched only to keep the kernel from merging two closes of one name.
	if (inotify_add_watch(callgrind->watch, callgrind->folder, IN_OPEN | IN_CLOSE_WRITE) < 0)
		return error_errno(FAULT_MEASURE, "cannot watch %s", callgrind->folder);

	launch->wrapper = valgrind_words(valgrind, callgrind->folder);
	launch->timeout_ns = MIN(launch->timeout_ns, INT64_MAX / 2 / SLOWDOWN) * SLOWDOWN;
	launch_set(launch, "DEBUGINFOD_URLS", "");
	*out = g_steal_pointer(&callgrind);
	return NULL;
}

void callgrind_close(struct callgrind *callgrind)
{
	if (!callgrind)
		return;
	fd_cleanup(&callgrind->watch);
	guardian_remove_path(callgrind->folder);
	g_free(callgrind->folder);
	g_free(callgrind);
}

static struct error *lost_dump(void)
{
	return error_hint(error_new(FAULT_MEASURE, "a part of Callgrind's output was lost"),
			  "check that the temporary folder has room, and try again");
}

// A dump is named PID.PART, or PID if it is a process's last. That one also exists, empty, from
// the start, so it may be announced more than once.
static struct error *take_dump(struct callgrind *callgrind, const char *name, bool counts)
{
	g_autofree char *path = g_build_filename(callgrind->folder, name, NULL);
	g_autofree char *text = NULL;
	const char *totals =
		g_file_get_contents(path, &text, NULL, NULL) ? g_strrstr(text, "\ntotals: ") : NULL;
	if (!totals || !g_str_has_suffix(totals, "\n"))
		return counts && strchr(name, '.') ? lost_dump() : NULL;
	unlink(path);
	const char *digits = totals + strlen("\ntotals: ");
	uint64_t total = counts ? strtoull(digits, NULL, 10) : 0;
	if (counts && (!g_ascii_isdigit(*digits) || total > MOST_COUNTED - callgrind->instructions))
		return lost_dump();
	callgrind->instructions += total;
	if (strstr(text, "\ndesc: Trigger: --dump-before=" EDGE "\n")) {
		callgrind->edges++;
		callgrind->loop_pid = (pid_t)strtol(name, NULL, 10);
	}
	return NULL;
}

// Dumps are taken as they come: that gives their order, and an exec reuses their names.
static struct error *take_dumps(void *context)
{
	struct callgrind *callgrind = context;
	_Alignas(struct inotify_event) char events[4096];
	for (ssize_t size; (size = read(callgrind->watch, events, sizeof events)) > 0;) {
		for (const char *at = events; at < events + size;) {
			const struct inotify_event *event = (const void *)at;
			at += sizeof *event + event->len;
			if (event->mask & IN_Q_OVERFLOW)
				return lost_dump();
			if (event->mask & IN_CLOSE_WRITE)
				TRY(take_dump(callgrind, event->name,
					      callgrind->is_command || callgrind->edges % 2));
		}
	}
	return NULL;
}

static struct error *check_edges(const struct callgrind *callgrind, const struct batch *batch)
{
	double edges = 2 * (batch->pauses + 1);
	if (callgrind->edges != edges)
		return error_hint(
			error_new(
				FAULT_MEASURE,
				"Callgrind cannot find the worker's loop: it saw %u calls of " EDGE
				" where a batch has %.0f",
				callgrind->edges, edges),
			"do not strip the worker (no -s, no strip); one written without hot_path.h "
			"must call a function of that name at both ends of each batch");
	g_autoptr(GArray) tree = process_with_descendants(callgrind->loop_pid);
	if (tree->len > 1)
		return error_hint(error_new(FAULT_MEASURE,
					    "the worker has a child process that outlives a batch, "
					    "and Callgrind cannot tell what that did inside one"),
				  "use --metric time, or a machine with hardware counters");
	return NULL;
}

struct error *callgrind_count(struct callgrind *callgrind, struct worker *worker,
			      batch_order *order, struct batch *batch, double *instructions)
{
	callgrind->edges = 0;
	TRY(take_dumps(callgrind));
	callgrind->instructions = 0;
	struct pump pump = { callgrind->watch, take_dumps, callgrind };
	TRY(order(worker, batch->iterations, &pump, batch));
	TRY(take_dumps(callgrind));
	if (!callgrind->is_command)
		TRY(check_edges(callgrind, batch));
	else if (batch->iterations && !callgrind->instructions)
		return lost_dump();
	*instructions = (double)callgrind->instructions;
	return NULL;
}

struct error *callgrind_explain(struct error *err)
{
	if (!err)
		return NULL;
	if (strstr(err->message, "debuginfo reader"))
		error_hint(err, "this Valgrind cannot read the program's debug information; add "
				"-gdwarf-4 to its build, or install Valgrind 3.20 or later");
	else if (strstr(err->message, "Sanitizer") || strstr(err->message, "ASan"))
		error_hint(err, "Valgrind cannot run a sanitizer; build without -fsanitize");
	else if (strstr(err->message, "SIGILL"))
		error_hint(err, "Valgrind lacks some instructions, such as AVX-512; build without "
				"-march=native");
	return error_wrap(err, "under Callgrind");
}
