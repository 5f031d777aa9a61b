#include "bench/worker/compilers.h"

#include "base/clock.h"
#include "base/file.h"
#include "probe/process.h"
#include "runtime/runtime.h"

#define SEARCH_EVERY_NS (20 * NS_PER_MS)

void compilers_read(struct compilers *compilers, enum runtime runtime, pid_t pid)
{
	if (clock_now_ns() - compilers->found_ns > SEARCH_EVERY_NS) {
		compilers_cleanup(compilers);
		compilers->tids = runtime_find_compilers(runtime, pid);
		compilers->found_ns = clock_now_ns();
	}
	compilers->are_running = false;
	compilers->cpu_ns = 0;
	for (guint i = 0; i < compilers->tids->len; i++) {
		pid_t tid = g_array_index(compilers->tids, pid_t, i);
		g_autofree char *text = file_peek("/proc/%d/task/%d/stat", tid, tid);
		g_autofree char *times = file_peek("/proc/%d/schedstat", tid);
		struct process_stat stat;
		compilers->are_running |=
			text && process_stat_parse(text, &stat) && stat.state == 'R';
		compilers->cpu_ns += times ? g_ascii_strtod(times, NULL) : 0;
	}
}

void compilers_cleanup(struct compilers *compilers)
{
	g_clear_pointer(&compilers->tids, g_array_unref);
}
