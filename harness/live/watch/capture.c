#include "live/watch/capture.h"

#include "base/atomic_file.h"
#include "base/file.h"
#include "base/text.h"
#include "live/record/trace_folder.h"
#include "live/watch/core_dump.h"
#include "live/watch/event_text.h"
#include "probe/crash_note.h"
#include "report/reports.h"
#include "report/text/crash.h"
#include "runtime/dotnet/generations.h"
#include "store/artifact.h"
#include "store/destination.h"
#include "store/json.h"
#include "store/timeline_file.h"

#include <math.h>
#include <string.h>

#define COMPLETED "completed"

struct capture {
	const struct watch_context *watch;
	struct event_seen event;
	char *path;
	struct artifact *artifact;
	const char *folder; // the hidden one
	json_t *facts;
	struct error *undumped;
};

static char *path_of(const struct watch_request *request, uint64_t number)
{
	return request->settings.count > 1
		       ? g_strdup_printf("%s/%lu", request->common.folder, number)
		       : g_strdup(request->common.folder);
}

static struct error *check_place(const char *path)
{
	g_autofree char *whole = g_canonicalize_filename(path, NULL);
	g_autofree char *real = NULL;
	if (!g_file_test(whole, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
		return error_hint(atomic_file_check_replace(whole, &real),
				  "give --output a place that you can write to");
	// Its parents exist, so this makes none.
	TRY(destination_resolve(path, &real));
	g_autofree char *parent = g_path_get_dirname(real);
	if (access(parent, W_OK | X_OK))
		return error_hint(error_errno(FAULT_INPUT, "cannot write in %s", parent),
				  "give --output a place that you can write to");
	return NULL;
}

struct error *capture_check(const struct watch_request *request)
{
	g_autofree char *first = path_of(request, 1);
	TRY(check_place(first));
	g_autoptr(GPtrArray) names = folder_list(request->common.folder);
	for (guint i = 0; i < names->len && request->settings.count > 1; i++) {
		guint64 number;
		if (g_str_equal(names->pdata[i], COMPLETED))
			return error_hint(error_new(FAULT_INPUT, "%s is itself a capture",
						    request->common.folder),
					  "give --output a new or empty folder");
		if (!g_ascii_string_to_unsigned(names->pdata[i], 10, 1, request->settings.count,
						&number, NULL))
			continue;
		g_autofree char *path = path_of(request, number);
		TRY(check_place(path));
	}
	return NULL;
}

static void take_dump(struct capture *capture)
{
	pid_t pid = capture->event.pid;
	enum trigger_kind kind = capture->event.trigger.kind;
	g_autofree char *name = g_strdup_printf("core.%d", pid);
	g_autofree char *path = g_build_filename(capture->folder, name, NULL);
	bool has_ended = !pid || kind == TRIGGER_EXIT || kind == TRIGGER_CRASH;
	if (!has_ended) {
		capture->undumped = core_dump_write(pid, path);
		trigger_poller_restart(capture->watch->poller);
	}
	if (!capture->undumped)
		json_object_set_new(
			capture->facts, "dump",
			json_string(has_ended ? "none, as the process had ended" : name));
}

struct error *capture_begin(const struct watch_context *watch, const struct event_seen *event,
			    uint64_t number, struct capture **out)
{
	SCOPED(capture) struct capture *capture = g_new(struct capture, 1);
	*capture = (struct capture){ watch, *event, path_of(watch->request, number),
				     .facts = event_text_facts(watch, event) };
	TRY(artifact_begin(capture->path, &capture->artifact));
	capture->folder = artifact_folder(capture->artifact);
	unsigned wanted = watch->request->settings.capture;
	if (event->trigger.kind == TRIGGER_GENERATION)
		capture->undumped = generations_gather(watch->session.target.scratch, event->pid,
						       wanted, capture->folder);
	else if (wanted & CAPTURE_DUMP)
		take_dump(capture);
	*out = g_steal_pointer(&capture);
	return NULL;
}

struct period capture_period(const struct capture *capture)
{
	const struct watch_settings *settings = &capture->watch->request->settings;
	const struct event_seen *event = &capture->event;
	uint64_t from_ns = event->began_ns - MIN(event->began_ns, settings->before_ns);
	return (struct period){ MAX(from_ns,
				    MAX(event->earlier_ended_ns, capture->watch->session.began_ns)),
				event->time_ns + settings->after_ns };
}

static double seconds_between(uint64_t from_ns, uint64_t to_ns)
{
	return round((double)(int64_t)(to_ns - from_ns) / NS_PER_MS) / 1000;
}

// Also gives the share of the period's CPU time that was in the kernel, or NAN.
static struct error *write_timeline(const struct capture *capture, struct period period,
				    double *kernel_share)
{
	const GArray *history = trigger_poller_history(capture->watch->poller);
	g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(struct timeline_point));
	const double *first = NULL;
	*kernel_share = NAN;
	for (guint i = 0; i < history->len; i++) {
		const struct trigger_reading *reading =
			&g_array_index(history, struct trigger_reading, i);
		if (reading->time_ns < period.from_ns)
			continue;
		struct timeline_point point = { .seconds = seconds_between(capture->event.time_ns,
									   reading->time_ns) };
		memcpy(point.figures, reading->figures, sizeof point.figures);
		g_array_append_val(points, point);
		const double *totals = reading->usage.totals;
		first = first ? first : totals;
		double kernel =
			totals[PROCESS_TREE_KERNEL_TICKS] - first[PROCESS_TREE_KERNEL_TICKS];
		*kernel_share = kernel / (kernel + totals[PROCESS_TREE_USER_TICKS] -
					  first[PROCESS_TREE_USER_TICKS]);
	}
	g_autofree char *heading = event_text_heading(&capture->event);
	return timeline_file_write(capture->folder, heading, points,
				   &capture->watch->request->settings.when);
}

static struct error *write_crash(const struct capture *capture)
{
	const char *notes = capture->watch->session.target.scratch;
	if (capture->event.trigger.kind != TRIGGER_CRASH || !notes)
		return NULL;
	// The note of an earlier crash would be taken for that of a program that this one ran.
	g_autofree char *note =
		g_strdup_printf("%s/" CRASH_NOTE_PREFIX "%d", notes, capture->event.pid);
	if (access(note, F_OK))
		return NULL;
	g_autofree char *what = event_text_heading(&capture->event);
	struct crash crash = { what, "while it was watched", capture->event.pid, notes, -1 };
	return crash_write(&crash, capture->folder);
}

static struct error *save_samples(const struct capture *capture, struct period period)
{
	struct flight_recorder *recorder = capture->watch->recorder;
	const struct event_seen *event = &capture->event;
	TRY(flight_recorder_save(recorder, period, capture->folder));
	uint64_t window_ns = MIN(event->began_ns, trigger_poller_window_ns(event->trigger.kind));
	struct period part = { MAX(period.from_ns, event->began_ns - window_ns), event->time_ns };
	struct hottest hottest;
	TRY(flight_recorder_hottest(recorder, part, capture->folder, &hottest));
	if (hottest.function)
		json_object_set_new(capture->facts, "hottest",
				    json_pack("{ss sI sI sf}", "function", hottest.function,
					      "samples", (json_int_t)hottest.samples, "all_samples",
					      (json_int_t)hottest.all_samples, "seconds",
					      seconds_between(part.from_ns, part.to_ns)));
	return NULL;
}

static struct error *write_files(const struct capture *capture, GString *summary)
{
	const struct watch_context *watch = capture->watch;
	const struct watch_request *request = watch->request;
	uint64_t time_ns = capture->event.time_ns;
	struct period period = capture_period(capture);
	period.to_ns = MIN(period.to_ns, clock_now_ns());
	if (watch->recorder && flight_recorder_whole_since(watch->recorder) > period.from_ns) {
		period.from_ns = flight_recorder_whole_since(watch->recorder);
		if (period.from_ns > time_ns)
			request->common.warn("the buffer was overwritten after the trigger; raise "
					     "--buffer, or lower --after");
	}
	json_object_set_new(capture->facts, "seconds_before",
			    json_figure(fmax(seconds_between(period.from_ns, time_ns), 0)));
	json_object_set_new(capture->facts, "seconds_after",
			    json_figure(seconds_between(time_ns, period.to_ns)));
	if (watch->recorder)
		TRY(save_samples(capture, period));
	g_autoptr(GString) text = event_text_file(&capture->event, capture->facts);
	TRY(file_write_in(capture->folder, "trigger.txt", text));
	g_string_append(summary, text->str);
	double kernel_share;
	TRY(write_timeline(capture, period, &kernel_share));
	TRY(write_crash(capture));

	struct host host;
	session_read_host(&watch->session, &host);
	if (!watch->recorder) {
		TRY(reports_write_command(capture->folder, request->common.command_line));
		return reports_write_host(capture->folder, &host);
	}
	json_auto_t *document = NULL;
	struct trace_folder trace = {
		.folder = capture->folder,
		.request = &request->common,
		.modules = flight_recorder_modules(watch->recorder),
		.host = &host,
		.sampling = SAMPLING_UNKNOWN,
		.facts = capture->facts,
	};
	trace.sampling.unseen = watch->sees_kernel ? 0 : kernel_share;
	return trace_folder_complete(&trace, g_string_append_c(summary, '\n'), &document);
}

static struct error *complete(struct capture *capture, const char *mark, GString *summary)
{
	struct error *unwritten = write_files(capture, summary);
	if (capture->undumped) {
		error_free(unwritten);
		return g_steal_pointer(&capture->undumped);
	}
	TRY(unwritten);
	TRY(atomic_file_flush(capture->folder));
	TRY(file_write(mark, NULL, 0));
	return artifact_finish(capture->artifact);
}

static void warn_of_dumps(const struct capture *capture, const char *shown)
{
	g_autoptr(GPtrArray) names = folder_list(capture->path);
	for (guint i = 0; i < names->len; i++)
		if (destination_is_dump(names->pdata[i]))
			capture->watch->request->common.warn(
				"%s/%s is of the process's memory, and may hold its secrets", shown,
				(const char *)names->pdata[i]);
}

struct error *capture_finish(struct capture *capture, GString *summary, json_t **document)
{
	g_autofree char *mark = g_build_filename(capture->folder, COMPLETED, NULL);
	struct error *err = artifact_reword(capture->artifact, complete(capture, mark, summary));
	if (err) {
		unlink(mark);
		g_autofree char *kept = artifact_fail(capture->artifact);
		if (kept)
			capture->watch->request->common.warn("what could be saved is in %s", kept);
		return err;
	}
	g_autofree char *shown = text_printable(capture->path);
	warn_of_dumps(capture, shown);
	g_string_append_printf(summary, "\nArtifacts: %s\n", shown);
	*document = json_incref(capture->facts);
	json_object_set_new(*document, "folder", json_string(shown));
	return NULL;
}

void capture_free(struct capture *capture)
{
	artifact_close(capture->artifact);
	json_decref(capture->facts);
	error_free(capture->undumped);
	g_free(capture->path);
	g_free(capture);
}
