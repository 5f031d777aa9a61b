#include "runtime/naming.h"

#include "runtime/map_files.h"
#include "runtime/process_view.h"
#include "runtime/runtime.h"

struct named {
	struct process_view view;
	int folder; // where its maps are
	char folder_path[32];
	struct held_maps maps;
	bool is_on_demand;
	bool owns_files; // they exist only because the runner asked for them
};

struct namer {
	GPtrArray *processes;
	void (*warn)(const char *format, ...) G_GNUC_PRINTF(1, 2);
};

static struct map_source source_of(const struct named *named)
{
	return (struct map_source){ .folder = named->folder_path,
				    .pid = named->view.inner_pid,
				    .started = named->view.started,
				    .owner = &named->view.user };
}

static void named_free(struct named *named)
{
	held_maps_cleanup(&named->maps);
	fd_cleanup(&named->folder);
	g_free(named);
}
DEFINE_SCOPED(named, named_free)

static struct named *named_open(pid_t pid)
{
	struct process_view view;
	if (!process_view_read(pid, &view))
		return NULL;
	const char *name = runtime_specs[view.runtime]->map_folder_variable;
	g_autofree char *chosen = name ? process_view_variable(&view, name) : NULL;
	struct named *named = g_new0(struct named, 1);
	named->view = view;
	named->maps = HELD_MAPS_NONE;
	named->folder = process_view_open_folder(&view, chosen ? chosen : "/tmp");
	g_snprintf(named->folder_path, sizeof(named->folder_path), "/proc/self/fd/%d",
		   named->folder);
	map_files_hold(source_of(named), &named->maps);
	return named;
}

static bool has_files(const struct named *named)
{
	return named->maps.fds[0] >= 0 || named->maps.fds[1] >= 0;
}

static const struct map_requests *requests_of(const struct process_view *view)
{
	return runtime_specs[view->runtime]->map_requests;
}

static bool writes_snapshots(const struct process_view *view)
{
	return requests_of(view) && !requests_of(view)->stop;
}

static enum naming_state state_of(const struct named *named)
{
	const struct process_view *view = &named->view;
	// A snapshot that exists is already out of date.
	bool wants_map = !has_files(named) || writes_snapshots(view);
	if (wants_map && requests_of(view) && requests_of(view)->is_possible(view))
		return NAMING_ON_DEMAND;
	return view->runtime == RUNTIME_NATIVE || has_files(named) ? NAMING_READY
								   : NAMING_NEEDS_RESTART;
}

struct naming naming_inspect(pid_t pid)
{
	SCOPED(named) struct named *named = named_open(pid);
	if (!named)
		return (struct naming){ .state = NAMING_UNKNOWN };
	struct naming naming = { .runtime = named->view.runtime, .state = state_of(named) };
	if (naming.state == NAMING_NEEDS_RESTART)
		naming.advice = runtime_specs[naming.runtime]->restart_advice;
	return naming;
}

void naming_request_snapshot(pid_t pid)
{
	struct process_view view;
	SCOPED(error)
	struct error *unsafe =
		map_files_check_free((struct map_source){ .folder = "/tmp", .pid = pid });
	if (!unsafe && process_view_read(pid, &view) && writes_snapshots(&view) &&
	    requests_of(&view)->is_possible(&view))
		error_free(requests_of(&view)->start(&view));
}

struct namer *namer_new(void (*warn)(const char *format, ...))
{
	struct namer *namer = g_new0(struct namer, 1);
	namer->processes = g_ptr_array_new_with_free_func((GDestroyNotify)named_free);
	namer->warn = warn;
	return namer;
}

static struct error *switch_on(struct named *named)
{
	const struct process_view *view = &named->view;
	TRY(map_files_check_free(source_of(named)));
	named->is_on_demand = true;
	named->owns_files = !has_files(named);
	// A snapshot is asked for now as well as later, in case the process ends in between.
	struct error *err = requests_of(view)->start(view);
	map_files_hold(source_of(named), &named->maps);
	if (!err && !has_files(named))
		return error_new(FAULT_MEASURE, "it could not write a perf map");
	return err;
}

static bool is_added(const struct namer *namer, const struct process_view *view)
{
	for (guint i = 0; i < namer->processes->len; i++) {
		const struct named *named = namer->processes->pdata[i];
		if (named->view.pid == view->pid && named->view.start_ticks == view->start_ticks &&
		    named->view.runtime == view->runtime)
			return true;
	}
	return false;
}

static struct error *add(struct namer *namer, pid_t pid)
{
	struct named *named = named_open(pid);
	if (!named)
		return NULL;
	if (is_added(namer, &named->view)) {
		named_free(named);
		return NULL;
	}
	g_ptr_array_add(namer->processes, named);
	enum runtime runtime = named->view.runtime;
	enum naming_state state = state_of(named);
	if (state == NAMING_READY)
		return NULL;
	struct error *err = state == NAMING_ON_DEMAND
				    ? switch_on(named)
				    : error_new(FAULT_MEASURE, "it writes no perf map");
	if (err)
		return error_hint(error_wrap(err, "the %s code of process %d will have no names",
					     runtime_names[runtime], pid),
				  "restart it with %s", runtime_specs[runtime]->restart_advice);
	const struct map_requests *requests = requests_of(&named->view);
	return requests->check_stacks ? requests->check_stacks(&named->view) : NULL;
}

void namer_add(struct namer *namer, pid_t pid)
{
	SCOPED(error) struct error *err = add(namer, pid);
	if (err)
		namer->warn("%s%s%s", err->message, err->hint ? "; " : "",
			    err->hint ? err->hint : "");
}

// If this fails, the earlier map is still the best there is.
static void refresh_snapshot(const struct namer *namer, const struct process_view *view)
{
	SCOPED(error)
	struct error *err = process_view_is_alive(view) ? requests_of(view)->start(view)
							: error_new(FAULT_MEASURE, "it has ended");
	if (err)
		namer->warn("Java code that process %d compiled during the recording may be "
			    "unnamed or misnamed, since its map could not be refreshed: %s",
			    view->pid, err->message);
}

struct error *namer_collect(struct namer *namer, const char *folder)
{
	for (guint i = 0; i < namer->processes->len; i++) {
		struct named *named = namer->processes->pdata[i];
		const struct process_view *view = &named->view;
		if (named->is_on_demand && writes_snapshots(view) && has_files(named))
			refresh_snapshot(namer, view);
		map_files_hold(source_of(named), &named->maps);
		TRY(map_files_copy_held(&named->maps, view->pid, folder));
	}
	return NULL;
}

void namer_close(struct namer *namer)
{
	if (!namer)
		return;
	for (guint i = 0; i < namer->processes->len; i++) {
		const struct named *named = namer->processes->pdata[i];
		if (!named->owns_files)
			continue;
		if (!writes_snapshots(&named->view))
			error_free(requests_of(&named->view)->stop(&named->view));
		map_files_remove(source_of(named));
	}
	g_ptr_array_unref(namer->processes);
	g_free(namer);
}
