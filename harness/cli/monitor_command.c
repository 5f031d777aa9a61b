#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/quantity.h"
#include "base/text.h"
#include "cli/common/arguments.h"
#include "cli/common/live_options.h"
#include "cli/common/output.h"
#include "live/monitor/monitor_view.h"
#include "live/target/target.h"
#include "probe/process.h"
#include "runtime/dotnet/dotnet_counters.h"
#include "runtime/naming.h"
#include "store/json.h"
#include "store/result.h"

// Another process's CPU clock moves only at the scheduler's tick, which may be 10 ms.
#define SHORTEST_INTERVAL_NS (50 * NS_PER_MS)
#define CLEAR_SCREEN "\033[H\033[J"

struct monitor {
	struct target target;
	struct process_stat stat;
	GPtrArray *columns;
	struct dotnet_counters *dotnet;
	bool in_full;
	enum {
		AS_ROWS,
		AS_SCREEN,
		AS_JSON
	} form;
	uint64_t interval_ns, duration_ns;
	size_t shown;
};

static void monitor_cleanup(struct monitor *monitor)
{
	dotnet_counters_close(monitor->dotnet);
	target_cleanup(&monitor->target);
	g_ptr_array_unref(monitor->columns);
}

static struct error *read_time(const struct arguments *arguments, const char *name, uint64_t *ns)
{
	const char *text = arguments_value(arguments, name);
	if (text)
		TRY(error_wrap(quantity_parse_duration(text, ns), "--%s", name));
	if (*ns >= SHORTEST_INTERVAL_NS)
		return NULL;
	return error_hint(error_new(FAULT_INPUT, "--%s: %s is too short to measure", name, text),
			  "give 50ms or more");
}

static struct error *prepare(const struct arguments *arguments, struct monitor *monitor)
{
	const char *counters = arguments_value(arguments, "counters");
	TRY(error_wrap(monitor_counter_select(counters, monitor->columns), "--counters"));
	TRY(read_time(arguments, "refresh-interval", &monitor->interval_ns));
	TRY(read_time(arguments, "duration", &monitor->duration_ns));
	monitor->in_full = !counters;
	if (arguments_value(arguments, "json"))
		monitor->form = AS_JSON;
	else if (isatty(STDOUT_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb"))
		monitor->form = AS_SCREEN;

	const char *text = arguments_value(arguments, "pid");
	if (!text)
		return error_hint(error_new(FAULT_INPUT, "monitor needs -p PID"),
				  "find it with: profile-hot-path ps");
	struct target_spec spec = { 0 };
	TRY(live_option_pid(text, &spec.pid));
	TRY(target_open(&spec, (struct target_options){ 0 }, &monitor->target));
	if (!process_stat_read(monitor->target.probe.pid, &monitor->stat))
		return error_new(FAULT_MEASURE, "process %s has already ended", text);
	return NULL;
}

// Counters that were asked for by name must be had; the others are a bonus.
static struct error *open_dotnet(const char *counters, struct monitor *monitor)
{
	pid_t pid = monitor->target.probe.pid;
	bool are_named = false;
	for (guint i = 0; i < monitor->columns->len; i++)
		are_named |= monitor_counter_is_dotnet(monitor->columns->pdata[i]);
	bool wants_all = !counters || !g_ascii_strcasecmp(counters, "System.Runtime");
	if (!are_named && !(wants_all && naming_inspect(pid).runtime == RUNTIME_DOTNET))
		return NULL;
	struct error *err = dotnet_counters_open(pid, monitor->interval_ns, &monitor->dotnet);
	if (are_named)
		return err;
	if (err)
		output_warning("%s", err->message);
	else
		monitor_counter_select_dotnet(monitor->columns);
	error_free(err);
	return NULL;
}

static void append_json(GString *out, json_t *owned)
{
	json_auto_t *value = owned;
	g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
	g_string_append(out, text);
}

static void write_title(GString *out, const struct monitor *monitor, double seconds)
{
	g_autofree char *name = text_printable(monitor->stat.name);
	g_string_append_printf(out, CLEAR_SCREEN "%s, process %d, after %.1f s. Ctrl-C stops.\n",
			       name, monitor->target.probe.pid, seconds);
}

// The JSON is written as it comes, so that a long run takes no more memory than a short one.
static struct error *show_start(const struct monitor *monitor)
{
	g_autoptr(GString) out = g_string_new(NULL);
	if (monitor->form == AS_JSON) {
		g_string_printf(out, "{\"format\": %d, \"pid\": %d, \"name\": ", RESULT_FORMAT,
				monitor->target.probe.pid);
		append_json(out, json_text(monitor->stat.name));
		g_string_append(out, ", \"samples\": [\n");
	} else if (monitor->form == AS_SCREEN) {
		write_title(out, monitor, 0);
	} else {
		monitor_view_headings(out, monitor->columns);
	}
	return output_text(out);
}

static struct error *show(struct monitor *monitor, struct process_stats *stats)
{
	stats->dotnet = monitor->dotnet;
	g_autoptr(GString) out = g_string_new(NULL);
	if (monitor->form == AS_JSON) {
		g_string_append(out, monitor->shown ? ",\n  " : "  ");
		append_json(out, monitor_view_json(monitor->columns, stats, monitor->in_full));
	} else if (monitor->form == AS_SCREEN) {
		write_title(out, monitor, stats->elapsed_seconds);
		monitor_view_screen(out, monitor->columns, stats, monitor->in_full);
	} else {
		monitor_view_row(out, monitor->columns, stats);
	}
	monitor->shown++;
	return output_text(out);
}

static struct error *follow(struct monitor *monitor, const char **ended_by)
{
	file_allow_many();
	SCOPED(process_stats_reader)
	struct process_stats_reader *reader = process_stats_open(monitor->target.probe.pid, true);
	uint64_t began_ns = clock_now_ns();
	TRY(show_start(monitor));
	for (uint64_t last_ns = 0; !*ended_by; last_ns = clock_now_ns() - began_ns) {
		// On a fixed grid, less the points that a stop or a slow reader has used up.
		uint64_t next_ns =
			((last_ns + monitor->interval_ns / 2) / monitor->interval_ns + 1) *
			monitor->interval_ns;
		if (next_ns + SHORTEST_INTERVAL_NS > monitor->duration_ns) {
			next_ns = MAX(monitor->duration_ns, last_ns + SHORTEST_INTERVAL_NS / 2);
			*ended_by = "duration";
		}
		// Even with no events, poll tells when the reader has gone.
		struct pollfd fds[] = { { .fd = STDOUT_FILENO }, { .fd = -1 } };
		TRY(target_poll(&monitor->target, fds, began_ns + next_ns));
		if (interrupt_signal() || fds[0].revents) {
			*ended_by = "interrupt";
			if (clock_now_ns() - began_ns - last_ns < SHORTEST_INTERVAL_NS)
				break;
		}
		struct process_stats stats;
		if (target_has_ended(&monitor->target) || !process_stats_read(reader, &stats))
			*ended_by = "exit";
		else
			TRY(show(monitor, &stats));
	}
	return NULL;
}

static struct error *run(const struct arguments *arguments)
{
	SCOPED(monitor)
	struct monitor monitor = { .columns = g_ptr_array_new(),
				   .interval_ns = NS_PER_S,
				   .duration_ns = UINT64_MAX };
	TRY(prepare(arguments, &monitor));
	TRY(open_dotnet(arguments_value(arguments, "counters"), &monitor));
	const char *ended_by = NULL;
	TRY(follow(&monitor, &ended_by));
	if (g_str_equal(ended_by, "exit"))
		output_warning("process %d has ended", monitor.target.probe.pid);
	g_autoptr(GString) out = g_string_new(NULL);
	if (monitor.form == AS_JSON)
		g_string_printf(out, "\n], \"ended_by\": \"%s\"}\n", ended_by);
	return output_text(out);
}

static const struct option_spec options[] = {
	{ "pid", 'p', "PID", "The process", NULL, false },
	{ "refresh-interval", 0, "TIME", "How long each reading covers (1s)", NULL, false },
	{ "duration", 0, "TIME", "Stop after this long", NULL, false },
	{ "counters", 0, "COUNTERS", "Show only these, separated by commas", NULL, false },
	{ 0 },
};

const struct command monitor_command = {
	.name = "monitor",
	.summary = "Show a process's CPU, threads and memory as it runs",
	.operands = "-p PID",
	.examples = "monitor -p 4242\n"
		    "monitor -p 4242 --counters cpu-usage,rss --refresh-interval 5\n"
		    "monitor -p 4242 --duration 30s --json",
	.notes = "It stops at Ctrl-C or the process's exit. Piped, it prints a row an interval.",
	.options = options,
	.run = run,
};
