#include "live/naming.h"

#include "live/dotnet.h"
#include "live/jvm.h"
#include "trace/map_files.h"

#include <string.h>

static const char *const restart_settings[RUNTIME_COUNT] = {
	[RUNTIME_DOTNET] = "DOTNET_PerfMapEnabled=1",
	[RUNTIME_NODE] = "node --perf-basic-prof --interpreted-frames-native-stack",
	[RUNTIME_JVM] = "-XX:+PreserveFramePointer, and without -XX:+DisableAttachMechanism",
	[RUNTIME_PYTHON] = "PYTHONPERFSUPPORT=1 (Python 3.12 or later)",
};

struct named {
	struct resident resident;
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
				    .pid = named->resident.inner_pid,
				    .started = named->resident.started,
				    .owner = &named->resident.user };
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
	struct resident resident;
	if (!resident_read(pid, &resident))
		return NULL;
	g_autofree char *chosen = resident.runtime == RUNTIME_DOTNET
					  ? dotnet_setting(&resident, "PerfMapJitDumpPath")
					  : NULL;
	struct named *named = g_new0(struct named, 1);
	named->resident = resident;
	named->maps = HELD_MAPS_NONE;
	named->folder = resident_open_folder(&resident, chosen ? chosen : "/tmp");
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
	const struct resident *resident = &named->resident;
	// A JVM's map is a snapshot, so one that exists is already out of date.
	if (resident->runtime == RUNTIME_JVM && jvm_can_attach(resident))
		return NAMING_ON_DEMAND;
	if (resident->runtime == RUNTIME_NATIVE || has_files(named))
		return NAMING_READY;
	if (resident->runtime == RUNTIME_DOTNET && dotnet_is_listening(resident))
		return NAMING_ON_DEMAND;
	return NAMING_NEEDS_RESTART;
}

struct naming naming_inspect(pid_t pid)
{
	SCOPED(named) struct named *named = named_open(pid);
	if (!named)
		return (struct naming){ .state = NAMING_UNKNOWN };
	struct naming naming = { .runtime = named->resident.runtime, .state = state_of(named) };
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
	const struct resident *resident = &named->resident;
	TRY(map_files_check_free(source_of(named)));
	named->is_on_demand = true;
	named->owns_files = !has_files(named);
	// A JVM is asked now as well as later, in case it ends in between.
	struct error *err = resident->runtime == RUNTIME_JVM ? jvm_write_map(resident)
							     : dotnet_enable_maps(resident);
	map_files_hold(source_of(named), &named->maps);
	if (!err && !has_files(named))
		return error_new(FAULT_MEASURE, "it could not write a perf map");
	return err;
}

static struct error *check_frame_pointers(const struct resident *resident)
{
	bool keeps = false;
	TRY(error_wrap(jvm_keeps_frame_pointers(resident, &keeps), "process %d", resident->pid));
	if (keeps)
		return NULL;
	return error_hint(error_new(FAULT_MEASURE,
				    "the Java stacks of process %d will lack their callers",
				    resident->pid),
			  "restart it with -XX:+PreserveFramePointer");
}

static bool is_added(const struct namer *namer, const struct resident *resident)
{
	for (guint i = 0; i < namer->processes->len; i++) {
		const struct named *named = namer->processes->pdata[i];
		if (named->resident.pid == resident->pid &&
		    named->resident.start_ticks == resident->start_ticks &&
		    named->resident.runtime == resident->runtime)
			return true;
	}
	return false;
}

struct error *namer_add(struct namer *namer, pid_t pid)
{
	struct named *named = named_open(pid);
	if (!named)
		return NULL;
	if (is_added(namer, &named->resident)) {
		named_free(named);
		return NULL;
	}
	g_ptr_array_add(namer->processes, named);
	enum runtime runtime = named->resident.runtime;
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
	return runtime == RUNTIME_JVM ? check_frame_pointers(&named->resident) : NULL;
}

// If this fails, the earlier map is still the best there is.
static void refresh_jvm(struct namer *namer, const struct resident *resident)
{
	struct error *err = resident_is_alive(resident) ? jvm_write_map(resident)
							: error_new(FAULT_MEASURE, "it has ended");
	if (!err)
		return;
	error_free(namer->doubt);
	namer->doubt = error_wrap(err,
				  "Java code that process %d compiled during the recording may be "
				  "unnamed or misnamed, since its map could not be refreshed",
				  resident->pid);
}

struct error *namer_take_doubt(struct namer *namer)
{
	return g_steal_pointer(&namer->doubt);
}

struct error *namer_collect(struct namer *namer, const char *folder)
{
	error_free(namer_take_doubt(namer));
	for (guint i = 0; i < namer->processes->len; i++) {
		struct named *named = namer->processes->pdata[i];
		const struct resident *resident = &named->resident;
		if (named->is_on_demand && resident->runtime == RUNTIME_JVM && has_files(named))
			refresh_jvm(namer, resident);
		map_files_hold(source_of(named), &named->maps);
		TRY(map_files_copy_held(&named->maps, resident->pid, folder));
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
		if (named->resident.runtime == RUNTIME_DOTNET)
			error_free(dotnet_disable_maps(&named->resident));
		map_files_remove(source_of(named));
	}
	g_ptr_array_unref(namer->processes);
	error_free(namer->doubt);
	g_free(namer);
}
