#include "runtime/naming.h"

#include "runtime/dotnet/diagnostics.h"
#include "runtime/jvm/attach.h"
#include "trace/symbols/map_files.h"

#include <string.h>

static const char *const restart_settings[RUNTIME_COUNT] = {
	[RUNTIME_DOTNET] = "DOTNET_PerfMapEnabled=1",
	[RUNTIME_NODE] = "node --perf-basic-prof --interpreted-frames-native-stack",
	[RUNTIME_JVM] = "-XX:+PreserveFramePointer, and without -XX:+DisableAttachMechanism",
	[RUNTIME_PYTHON] = "PYTHONPERFSUPPORT=1 (Python 3.12 or later)",
};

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
	struct error *doubt;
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
	g_autofree char *chosen =
		view.runtime == RUNTIME_DOTNET ? dotnet_setting(&view, "PerfMapJitDumpPath") : NULL;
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

static enum naming_state state_of(const struct named *named)
{
	const struct process_view *view = &named->view;
	// A JVM's map is a snapshot, so one that exists is already out of date.
	if (view->runtime == RUNTIME_JVM && jvm_can_attach(view))
		return NAMING_ON_DEMAND;
	if (view->runtime == RUNTIME_NATIVE || has_files(named))
		return NAMING_READY;
	if (view->runtime == RUNTIME_DOTNET && dotnet_is_listening(view))
		return NAMING_ON_DEMAND;
	return NAMING_NEEDS_RESTART;
}

struct naming naming_inspect(pid_t pid)
{
	SCOPED(named) struct named *named = named_open(pid);
	if (!named)
		return (struct naming){ .state = NAMING_UNKNOWN };
	struct naming naming = { .runtime = named->view.runtime, .state = state_of(named) };
	if (naming.state == NAMING_NEEDS_RESTART)
		naming.advice = restart_settings[naming.runtime];
	return naming;
}

struct namer *namer_new(void)
{
	struct namer *namer = g_new0(struct namer, 1);
	namer->processes = g_ptr_array_new_with_free_func((GDestroyNotify)named_free);
	return namer;
}

static struct error *switch_on(struct named *named)
{
	const struct process_view *view = &named->view;
	TRY(map_files_check_free(source_of(named)));
	named->is_on_demand = true;
	named->owns_files = !has_files(named);
	// A JVM is asked now as well as later, in case it ends in between.
	struct error *err =
		view->runtime == RUNTIME_JVM ? jvm_write_map(view) : dotnet_enable_maps(view);
	map_files_hold(source_of(named), &named->maps);
	if (!err && !has_files(named))
		return error_new(FAULT_MEASURE, "it could not write a perf map");
	return err;
}

static struct error *check_frame_pointers(const struct process_view *view)
{
	bool keeps = false;
	TRY(error_wrap(jvm_keeps_frame_pointers(view, &keeps), "process %d", view->pid));
	if (keeps)
		return NULL;
	return error_hint(error_new(FAULT_MEASURE,
				    "the Java stacks of process %d will lack their callers",
				    view->pid),
			  "restart it with -XX:+PreserveFramePointer");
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

struct error *namer_add(struct namer *namer, pid_t pid)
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
				  "restart it with %s", restart_settings[runtime]);
	return runtime == RUNTIME_JVM ? check_frame_pointers(&named->view) : NULL;
}

// If this fails, the earlier map is still the best there is.
static void refresh_jvm(struct namer *namer, const struct process_view *view)
{
	struct error *err = process_view_is_alive(view) ? jvm_write_map(view)
							: error_new(FAULT_MEASURE, "it has ended");
	if (!err)
		return;
	error_free(namer->doubt);
	namer->doubt = error_wrap(err,
				  "Java code that process %d compiled during the recording may be "
				  "unnamed or misnamed, since its map could not be refreshed",
				  view->pid);
}

struct error *namer_take_warning(struct namer *namer)
{
	return g_steal_pointer(&namer->doubt);
}

struct error *namer_collect(struct namer *namer, const char *folder)
{
	error_free(namer_take_warning(namer));
	for (guint i = 0; i < namer->processes->len; i++) {
		struct named *named = namer->processes->pdata[i];
		const struct process_view *view = &named->view;
		if (named->is_on_demand && view->runtime == RUNTIME_JVM && has_files(named))
			refresh_jvm(namer, view);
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
		if (named->view.runtime == RUNTIME_DOTNET)
			error_free(dotnet_disable_maps(&named->view));
		map_files_remove(source_of(named));
	}
	g_ptr_array_unref(namer->processes);
	error_free(namer->doubt);
	g_free(namer);
}
