// The files of /proc, /sys and the control groups. In an input, a line "@NAME" starts each file.
#include "support.h"

#include "live/monitor/thread_stats.h"
#include "live/watch/core_memory.h"
#include "probe/cgroup.h"
#include "probe/host.h"
#include "probe/process.h"
#include "report/text/host_text.h"
#include "runtime/process_view.h"
#include "trace/formats/snapshot.h"
#include "trace/symbols/kernel_names.h"

#include <math.h>
#include <signal.h>

static const char *const names[] = {
	"proc/stat",
	"proc/cpuinfo",
	"proc/meminfo",
	"proc/kallsyms",
	"proc/sys/kernel/osrelease",
	"proc/self/stat",
	"proc/self/status",
	"proc/self/schedstat",
	"proc/self/comm",
	"proc/self/maps",
	"proc/self/smaps",
	"proc/self/environ",
	"proc/self/cgroup",
	"proc/self/mountinfo",
	"etc/os-release",
	"cg/cpu.max",
	"cg/cpu.stat",
	"cg/memory.max",
	"cg/job/cpu.max",
	"cg/job/cpu.stat",
	"cg/job/cpu.cfs_quota_us",
	"cg/job/cpu.cfs_period_us",
	"cg/job/memory.limit_in_bytes",
};

// This process and its one thread are both "self".
static void make_process(void)
{
	g_autofree char *process = g_strdup_printf("proc/%d", getpid());
	g_autofree char *thread = g_strdup_printf("proc/self/task/%d", getpid());
	fuzz_require(!g_mkdir_with_parents(fuzz_path("proc/self/task"), 0700));
	fuzz_require(!g_mkdir_with_parents(fuzz_path("cg/job"), 0700));
	fuzz_require(!symlink("self", fuzz_path(process)) && !symlink("..", fuzz_path(thread)));
	fuzz_replace_proc();
}

static void write_files(const char *text, size_t size)
{
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		g_autofree char *heading = g_strdup_printf("@%s\n", names[i]);
		const char *start = memmem(text, size, heading, strlen(heading));
		start = start ? start + strlen(heading) : NULL;
		size_t left = start ? text + size - start : 0;
		const char *end = start ? memmem(start, left, "\n@", 2) : NULL;
		fuzz_write(names[i], start, end ? (size_t)(end + 1 - start) : left);
	}
}

static void read_machine(void)
{
	struct host host;
	host_read(fuzz_folder(), &host);
	host.load = host_load_between((struct host_load){ 0 }, host_load_read(fuzz_folder()));
	fuzz_require(host.cpus_allowed <= host.cpus_online);
	fuzz_require(!isless(host.cpu_limit, 0) && !isless(host.memory_limit_bytes, 0));
	g_autoptr(GString) text = g_string_new(NULL);
	host_text_write(text, &host);
	fuzz_require(g_utf8_validate_len(text->str, text->len, NULL));
	struct kernel_names *kernel = kernel_names_read();
	kernel_names_find(kernel, kernel_text_address());
	kernel_names_free(kernel);
}

static struct error *take(G_GNUC_UNUSED void *context, struct record *record)
{
	fuzz_require(record->type == PERF_RECORD_COMM || *record->mapping.path);
	return NULL;
}

static void read_process(pid_t pid)
{
	process_total_usage(pid);
	process_peak_rss_bytes(pid);
	fuzz_require(!snapshot_process(pid, take, NULL));
	g_array_unref(core_memory_regions(pid));
	struct process_view view;
	if (process_view_read(pid, &view)) {
		process_view_catches(&view, SIGQUIT);
		g_free(process_view_variable(&view, "TMPDIR"));
	}
	struct thread_stats *thread_stats = thread_stats_open(pid);
	g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(struct thread_totals));
	thread_stats_read(thread_stats, 1, threads);
	thread_stats_close(thread_stats);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (access(fuzz_path("proc"), F_OK))
		make_process();
	write_files((const char *)data, size);
	read_machine();
	read_process(getpid());
	return 0;
}
