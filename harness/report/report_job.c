#include "report/report_job.h"

#include "base/file.h"
#include "base/guardian.h"
#include "base/interrupt.h"
#include "model/shortened.h"
#include "report/export/speedscope.h"
#include "report/profile/assembly_text.h"
#include "report/reports.h"
#include "report/text/progress.h"
#include "report/text/stat_text.h"
#include "store/artifact.h"
#include "store/destination.h"
#include "store/json.h"
#include "store/sources.h"

#include <string.h>

#define MOST_GROWTH 32
#define ALWAYS_WHOLE_BYTES (4 << 20)
#define MOST_GROWN_BYTES (32 << 20)

// A file that spelled out its stacks itself is never shortened, however large.
static struct profile *shorten(struct loaded_profile *loaded)
{
	double given = (double)loaded->source_bytes;
	double grown = CLAMP(MOST_GROWTH * given, ALWAYS_WHOLE_BYTES, MOST_GROWN_BYTES);
	return given > 0 ? shortened_profile(loaded->profile, MAX(grown, 2 * given),
					     &loaded->shortened_share)
			 : NULL;
}

static struct error *write_reports(const char *folder, struct loaded_profile *loaded)
{
	progress_show("Writing the reports");
	TRY(interrupt_check());
	SCOPED(profile) struct profile *shortened = shorten(loaded);
	struct subject subject = loaded_profile_subject(loaded);
	subject.shortened = shortened;
	g_autoptr(GString) text = g_string_new(NULL);
	if (loaded->measurement->operation) {
		stat_text_write(text, loaded->measurement);
		TRY(file_write_in(folder, "perf.stat.txt", text));
	} else {
		// A case's result is a measurement, which only a run may write.
		json_auto_t *document = result_to_json(loaded->result);
		g_autoptr(GString) json = json_document(document);
		TRY(file_write_in(folder, "result.json", json));
	}
	if (subject.host)
		TRY(reports_write_host(folder, subject.host));
	TRY(interrupt_check());
	struct subject spelled = subject_spelled_out(&subject);
	speedscope_write(g_string_truncate(text, 0), &spelled);
	TRY(file_write_in(folder, "speedscope.json", text));
	return reports_write_apart(folder, loaded->folder ? loaded->folder : folder, &subject);
}

// Each file is replaced whole. A link at its name is replaced too, not followed.
static struct error *copy_file(const char *from, const char *to, const char *name)
{
	g_autofree char *source = g_build_filename(from, name, NULL);
	g_autofree char *target = g_build_filename(to, name, NULL);
	g_autofree char *data = NULL;
	size_t size;
	TRY(file_read(source, G_MAXSSIZE, &data, &size));
	g_autoptr(GError) cause = NULL;
	if (g_file_set_contents_full(target, data, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
				     0666, &cause))
		return NULL;
	return error_hint(error_new(FAULT_MEASURE, "cannot write %s: %s", target, cause->message),
			  "give --output a place that you can write to");
}

static struct error *report_in_place(const struct report_request *request,
				     struct loaded_profile **loaded)
{
	TRY(profile_loader_open(request->path, (struct load_options){ .event = request->event },
				loaded));
	g_autofree char *scratch = NULL;
	TRY(guardian_scratch_folder(&scratch));
	TRY(write_reports(scratch, *loaded));
	g_autoptr(GPtrArray) names = folder_list(scratch);
	for (guint i = 0; i < names->len; i++)
		TRY(copy_file(scratch, request->path, names->pdata[i]));
	return NULL;
}

static struct error *fill_folder(const struct report_request *request, const char *folder,
				 struct loaded_profile **loaded)
{
	TRY(profile_loader_open(request->path, (struct load_options){ request->event, folder },
				loaded));
	const char *source = (*loaded)->folder;
	g_autoptr(GPtrArray) names =
		source && strcmp(source, folder) != 0 ? folder_list(source) : g_ptr_array_new();
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(source, names->pdata[i], NULL);
		if (destination_is_artifact(names->pdata[i]) &&
		    g_file_test(path, G_FILE_TEST_IS_REGULAR))
			TRY(copy_file(source, folder, names->pdata[i]));
	}
	return write_reports(folder, *loaded);
}

// Whether putting a folder at `output` would move or remove `input`, which is a real path.
static bool displaces(const char *output, const char *input)
{
	g_autofree char *real = realpath(output, NULL);
	g_autofree char *whole = g_canonicalize_filename(real ? real : output, NULL);
	g_autofree char *inner = g_strconcat(input, "/", NULL);
	const char *const suffixes[] = { "", DESTINATION_PREVIOUS, DESTINATION_FAILED };
	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
		g_autofree char *outer = g_strconcat(whole, suffixes[i], "/", NULL);
		if (g_str_has_prefix(inner, outer))
			return true;
	}
	return false;
}

// "<the file's name>-report", made safe as the name of a case is.
static char *default_folder(const char *base, const char *path, const char *input)
{
	g_autofree char *whole = g_canonicalize_filename(path, NULL);
	g_autofree char *leaf = g_path_get_basename(whole);
	struct artifact_name name = { .operation = leaf, .scenario = "report" };
	g_autofree char *stem = artifact_stem(&name);
	g_autofree char *folder = g_build_filename(base, ARTIFACT_HOME, stem, NULL);
	return g_strconcat(folder, displaces(folder, input) ? "-2" : "", NULL);
}

struct error *report_job_run(const struct report_request *request, struct loaded_profile **loaded,
			     char **folder)
{
	if (access(request->path, R_OK))
		return error_errno(FAULT_INPUT, "cannot open %s", request->path);
	// A pipe has no real path.
	g_autofree char *real = realpath(request->path, NULL);
	const char *input = real ? real : request->path;
	g_autofree char *output = request->output ? realpath(request->output, NULL) : NULL;
	progress_show("Reading %s", request->path);
	if (profile_loader_is_artifact_folder(input) &&
	    (!request->output || !g_strcmp0(input, output))) {
		*folder = g_strdup(request->path);
		return report_in_place(request, loaded);
	}

	*folder = request->output ? g_strdup(request->output)
				  : default_folder(request->base, request->path, input);
	if (**folder && displaces(*folder, input))
		return error_hint(error_new(FAULT_INPUT,
					    "writing to %s would replace the input, %s", *folder,
					    request->path),
				  "give --output a new or empty folder");
	SCOPED(artifact) struct artifact *artifact = NULL;
	TRY(artifact_begin(*folder, &artifact));
	TRY(artifact_reword(artifact, fill_folder(request, artifact_folder(artifact), loaded)));
	return artifact_finish(artifact);
}

struct error *report_job_assembly(const struct report_request *request, const char *function,
				  GString *text, json_t **document)
{
	if (access(request->path, R_OK))
		return error_errno(FAULT_INPUT, "cannot open %s", request->path);
	g_autofree char *scratch = NULL;
	TRY(guardian_scratch_folder(&scratch));
	SCOPED(loaded_profile) struct loaded_profile *loaded = NULL;
	TRY(profile_loader_open(request->path, (struct load_options){ request->event, scratch },
				&loaded));
	json_auto_t *assembly = NULL, *functions = NULL, *sources = NULL;
	TRY(reports_read_assembly(loaded->folder ?: scratch, &assembly));
	if (!assembly)
		return error_hint(error_new(FAULT_MEASURE, "%s has no machine code", request->path),
				  "take a new profile, with --sample cpu or wall");
	const char *event = json_string_value(json_object_get(assembly, "event"));
	if (request->event && g_strcmp0(event, loaded->measurement->sampling.event) != 0)
		return error_hint(error_new(FAULT_MEASURE,
					    "%s has machine code only with the samples of %s",
					    request->path, event ?: "its first event"),
				  "leave out --event");
	TRY(assembly_text_find(assembly, function, &functions));
	struct subject subject = loaded_profile_subject(loaded);
	TRY(sources_gather(subject.profile, subject.origin, subject.source_root, &sources));
	assembly_text_write(text, &subject, assembly, functions, sources);
	json_object_set(assembly, "functions", functions);
	*document = json_incref(assembly);
	return NULL;
}
