#include "live/watch/flight_recorder.h"

#include "runtime/runtime.h"
#include "trace/collector.h"
#include "trace/profile_builder.h"

struct flight_recorder {
	struct session *session;
	struct process_tree *tree;
	struct module_set *modules;
	struct circular_trace *trace;
	struct collector *collector;
	GHashTable *offered; // the living pids that the namer has had its chance at
	bool has_lost_records;
};

// The namer keeps hold of each process, so it is spared the many native ones that come and go.
static void offer(struct flight_recorder *recorder, pid_t pid, bool is_initial)
{
	if (!recorder->session->target.program &&
	    g_hash_table_add(recorder->offered, GINT_TO_POINTER(pid)) &&
	    (is_initial || naming_inspect(pid).runtime != RUNTIME_NATIVE))
		session_name_process(recorder->session, pid);
}

static struct error *take(void *context, struct record *record)
{
	struct flight_recorder *recorder = context;
	bool is_exec = record_is_exec(record);
	bool is_leader = record->pid == record->tid;
	if (record->type == PERF_RECORD_FORK && is_leader)
		process_tree_note_fork(recorder->tree, record->pid, record->time_ns);
	if (is_exec && process_tree_note_exec(recorder->tree, record->pid, record->time_ns))
		circular_trace_withdraw(recorder->trace, record->pid);
	if (is_exec || (record->type == PERF_RECORD_EXIT && is_leader))
		g_hash_table_remove(recorder->offered, GINT_TO_POINTER(record->pid));
	recorder->has_lost_records |= record->type == PERF_RECORD_LOST;
	if (record->type == PERF_RECORD_SAMPLE) {
		if (!process_tree_matches(recorder->tree, record->pid))
			return NULL;
		// A runtime that has only just started cannot be told from a native program.
		if (process_tree_is_established(recorder->tree, record->pid))
			offer(recorder, record->pid, false);
	}
	circular_trace_add(recorder->trace, record);
	return NULL;
}

static enum runtime name_initial_processes(struct flight_recorder *recorder)
{
	enum runtime runtime = recorder->session->request->target.runtime;
	g_autoptr(GArray) pids = process_tree_matching(recorder->tree);
	for (guint i = 0; i < pids->len && !recorder->session->target.program; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);
		if (runtime == RUNTIME_NATIVE)
			runtime = naming_inspect(pid).runtime;
		offer(recorder, pid, true);
	}
	return runtime;
}

struct error *flight_recorder_open(const struct watch_settings *settings, struct session *session,
				   struct process_tree *tree, struct flight_recorder **out)
{
	struct flight_recorder *recorder = g_new(struct flight_recorder, 1);
	*recorder = (struct flight_recorder){ session, tree, .modules = module_set_new(),

					      .offered = g_hash_table_new(NULL, NULL) };
	recorder->trace = circular_trace_new(settings->buffer_bytes, recorder->modules);
	struct sampler_spec spec = {
		.frequency_hz = settings->frequency_hz,
		.stack_size = settings->stack_size,
		.unwinding = runtime_specs[name_initial_processes(recorder)]->unwinding,
	};
	struct error *err = collector_open(session->target.probe, spec, recorder->modules, take,
					   recorder, &recorder->collector);
	if (!err)
		err = collector_start(recorder->collector);
	if (err) {
		flight_recorder_close(recorder);
		return err;
	}
	// A child may have started while the events were being opened.
	process_tree_search(tree);
	*out = recorder;
	return NULL;
}

void flight_recorder_close(struct flight_recorder *recorder)
{
	if (!recorder)
		return;
	collector_close(recorder->collector);
	circular_trace_free(recorder->trace);
	module_set_free(recorder->modules);
	g_hash_table_unref(recorder->offered);
	g_free(recorder);
}

int flight_recorder_fd(struct flight_recorder *recorder)
{
	return collector_pump(recorder->collector).fd;
}

struct error *flight_recorder_drain(struct flight_recorder *recorder, uint64_t needed_from_ns)
{
	struct pump pump = collector_pump(recorder->collector);
	TRY(pump.run(pump.context));
	if (recorder->has_lost_records)
		process_tree_search(recorder->tree);
	recorder->has_lost_records = false;
	circular_trace_drop_before(recorder->trace, needed_from_ns);
	return NULL;
}

uint64_t flight_recorder_whole_since(const struct flight_recorder *recorder)
{
	return circular_trace_whole_since(recorder->trace);
}

struct module_set *flight_recorder_modules(struct flight_recorder *recorder)
{
	return recorder->modules;
}

struct error *flight_recorder_save(struct flight_recorder *recorder, struct period period,
				   const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "perf.data", NULL);
	g_autoptr(GHashTable) sampled = g_hash_table_new(NULL, NULL);
	TRY(circular_trace_save(recorder->trace, period, collector_events(recorder->collector),
				path, sampled));
	g_autoptr(GList) pids = g_hash_table_get_keys(sampled);
	for (GList *pid = pids; pid; pid = pid->next)
		TRY(session_keep_maps(recorder->session, GPOINTER_TO_INT(pid->data), folder));
	return namer_collect(recorder->session->namer, folder);
}

struct error *flight_recorder_hottest(struct flight_recorder *recorder, struct period period,
				      const char *folder, struct hottest *hottest)
{
	// Beside the maps, which are looked for there.
	g_autofree char *path = g_build_filename(folder, "part.data", NULL);
	SCOPED(profile) struct profile *profile = NULL;
	struct error *err = circular_trace_save(recorder->trace, period,
						collector_events(recorder->collector), path, NULL);
	if (!err)
		err = profile_build(
			&(struct build_request){ .path = path, .modules = recorder->modules },
			&profile, &(struct sampling){ 0 });
	unlink(path);
	if (err)
		return err;

	*hottest = (struct hottest){ .all_samples = profile->samples };
	g_autofree uint64_t *counts = g_new0(uint64_t, profile->functions->len);
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = &g_array_index(profile->tallies, struct tally, i);
		uint32_t leaf = profile_node_frame(profile, tally->node)->function;
		counts[leaf] += tally->samples;
		if (counts[leaf] > hottest->samples) {
			hottest->samples = counts[leaf];
			hottest->function = profile_function(profile, leaf)->name;
		}
	}
	return NULL;
}
