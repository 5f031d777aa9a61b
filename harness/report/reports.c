#include "report/reports.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/secret.h"
#include "report/export/flamegraph.h"
#include "report/export/folded.h"
#include "report/export/pprof.h"
#include "report/html/html.h"
#include "report/profile/profile_text.h"
#include "report/text/host_text.h"
#include "store/json.h"
#include "store/result.h"
#include "store/sources.h"
#include "store/timeline_file.h"
#include "trace/assembly.h"

#define LARGEST_ASSEMBLY (256 << 20)

// A profile that was just taken cannot be had again, so no signal stops its reports.
static struct error *write_report(const char *folder, const struct subject *subject,
				  const char *name, const GString *text)
{
	if (subject->origin)
		TRY(interrupt_check());
	return file_write_in(folder, name, text);
}

static struct error *write_page(const char *folder, const struct subject *subject)
{
	json_auto_t *sources = NULL;
	TRY(sources_gather(subject->profile, subject->origin, subject->source_root, &sources));
	g_autoptr(GString) text = json_document(sources);
	TRY(file_write_in(folder, SOURCES_NAME, text));
	html_write_profile(g_string_truncate(text, 0), subject, sources);
	return write_report(folder, subject, "report.html", text);
}

struct error *reports_read_assembly(const char *folder, json_t **out)
{
	if (!folder_holds(folder, ASSEMBLY_NAME))
		return NULL;
	g_autofree char *path = g_build_filename(folder, ASSEMBLY_NAME, NULL);
	TRY(error_hint(json_document_load(path, LARGEST_ASSEMBLY, out),
		       "remove it to report without it"));
	return error_wrap(result_refuse_newer(*out), "%s", path);
}

static bool holds_match(const char *folder, const char *glob)
{
	g_autoptr(GPtrArray) names = folder_list(folder);
	for (guint i = 0; i < names->len; i++)
		if (g_pattern_match_simple(glob, names->pdata[i]))
			return true;
	return false;
}

struct error *reports_write(const char *folder, const struct subject *subject)
{
	return reports_write_apart(folder, folder, subject);
}

struct error *reports_write_apart(const char *folder, const char *recorded,
				  const struct subject *subject)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct subject spelled = subject_spelled_out(subject);
	folded_write(text, spelled.profile);
	TRY(write_report(folder, subject, "stacks.folded", text));
	pprof_write(g_string_truncate(text, 0), &spelled);
	TRY(write_report(folder, subject, "profile.pb.gz", text));
	flamegraph_write(g_string_truncate(text, 0), subject);
	TRY(write_report(folder, subject, "flamegraph.svg", text));
	json_auto_t *timeline = NULL, *assembly = NULL;
	TRY(timeline_file_read(recorded, &timeline));
	struct subject with_maps = *subject;
	with_maps.timeline = timeline;
	TRY(reports_read_assembly(recorded, &assembly));
	if (!g_strcmp0(json_string_value(json_object_get(assembly, "event")),
		       subject->measurement->sampling.event))
		with_maps.assembly = assembly;
	TRY(write_page(folder, &with_maps));
	with_maps.has_perf_map = holds_match(recorded, "perf-*.map");
	with_maps.has_jit_dump = holds_match(recorded, "jit-*.dump");
	profile_text_write(g_string_truncate(text, 0), &with_maps);
	return write_report(folder, subject, "perf.report.txt", text);
}

struct error *reports_write_command(const char *folder, const char *const *command_line)
{
	g_autofree char *typed = secret_command_line(command_line);
	g_autoptr(GString) text = g_string_append_c(g_string_new(typed), '\n');
	return file_write_in(folder, "command.txt", text);
}

struct error *reports_write_host(const char *folder, const struct host *host)
{
	g_autoptr(GString) text = g_string_new(NULL);
	host_text_write(text, host);
	TRY(file_write_in(folder, "host.txt", text));
	g_autofree char *crash = file_peek("%s/crash.txt", folder);
	if (!crash)
		return NULL;
	g_string_prepend(g_string_prepend(text, "\n\nHost\n"), crash);
	return file_write_in(folder, "crash.txt", text);
}
