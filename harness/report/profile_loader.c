#include "report/profile_loader.h"

#include "base/file.h"
#include "base/guardian.h"
#include "base/gzip.h"
#include "base/text.h"
#include "store/bundle.h"
#include "store/foreign/foreign.h"
#include "store/json.h"
#include "store/profile_json.h"
#include "trace/formats/event_choice.h"
#include "trace/formats/perf_file.h"
#include "trace/import.h"
#include "trace/profile_builder.h"
#include "trace/symbols/symbols_file.h"

#include <sys/stat.h>

#define STACKS_NAME "stacks.json"
#define LARGEST_UNPACKED ((size_t)2 << 30)
#define ROOT_LINE "\nfolder:      "

bool profile_loader_is_artifact_folder(const char *path)
{
	return folder_holds(path, "symbols.json") ||
	       (folder_holds(path, "result.json") && folder_holds(path, "stacks.folded") &&
		!folder_holds(path, "perf.data"));
}

static char *name_of(const char *path)
{
	g_autofree char *whole = g_canonicalize_filename(path, NULL);
	g_autofree char *name = g_path_get_basename(whole);
	return text_printable(name);
}

static void start_result(struct loaded_profile *loaded)
{
	loaded->result = result_new();
	loaded->result->date = NULL;
	loaded->measurement = measurement_new(NULL);
	g_ptr_array_add(loaded->result->cases, loaded->measurement);
}

static struct error *build(struct loaded_profile *loaded, const char *folder, const char *wanted,
			   struct module_set *modules, bool is_new)
{
	struct sampling *sampling = &loaded->measurement->sampling;
	g_autofree char *path = g_build_filename(folder, "perf.data", NULL);
	struct event_choice choice;
	TRY(event_choose(path, wanted, &choice));
	// An imported file is whole, even if what it was made from was not.
	const char *partial = sampling->partial;
	// A case has one event, and result.json gives it no modifier.
	struct build_request request = { path, modules,
					 loaded->measurement->operation ? NULL : choice.name,
					 is_new };
	TRY(profile_build(&request, &loaded->profile, sampling));
	sampling->other_events = choice.others;
	if (partial)
		sampling->partial = partial;
	return NULL;
}

// Its folder keeps the stacks as they were read, since it has no perf.data.
static struct error *open_foreign(struct loaded_profile *loaded, const char *path,
				  struct load_options options)
{
	TRY(foreign_read(path, options.event, &loaded->profile, &loaded->measurement->sampling));
	if (!options.import_folder)
		return NULL;
	struct stat status;
	loaded->source_bytes = stat(path, &status) ? 0 : status.st_size;
	json_auto_t *document =
		json_pack("{si sI}", "format", RESULT_FORMAT, "source_bytes", loaded->source_bytes);
	json_object_update_new(document, profile_to_json(loaded->profile));
	g_autoptr(GString) text = json_document(document);
	return file_write_in(options.import_folder, STACKS_NAME, text);
}

static struct error *read_kept_stacks(struct loaded_profile *loaded, const char *event)
{
	const struct sampling *sampling = &loaded->measurement->sampling;
	if (event && strcmp(event, sampling->event) != 0)
		return error_hint(
			error_new(FAULT_INPUT, "%s has only %s", loaded->folder, sampling->event),
			"leave out --event, or report on the file that it was made from");
	g_autofree char *path = g_build_filename(loaded->folder, STACKS_NAME, NULL);
	json_auto_t *document = NULL;
	TRY(json_document_load(path, FOREIGN_LARGEST_FILE, &document));
	TRY(error_wrap(result_refuse_newer(document), "%s", path));
	TRY(error_wrap(profile_from_json(document, &loaded->profile), "%s", path));
	loaded->profile->kind = sampling->kind;
	loaded->source_bytes = json_integer_value(json_object_get(document, "source_bytes"));
	return NULL;
}

static struct error *read_result(struct loaded_profile *loaded)
{
	if (!folder_holds(loaded->folder, "result.json"))
		return NULL;
	g_clear_pointer(&loaded->result, result_free);
	g_autofree char *path = g_build_filename(loaded->folder, "result.json", NULL);
	TRY(result_load_any(path, &loaded->result));
	if (loaded->result->cases->len != 1)
		return error_new(FAULT_INPUT, "%s has %u cases, and a profile is of one", path,
				 loaded->result->cases->len);
	loaded->measurement = loaded->result->cases->pdata[0];
	return NULL;
}

static char *read_source_root(const char *folder)
{
	g_autofree char *text =
		folder_holds(folder, "command.txt") ? file_peek("%s/command.txt", folder) : NULL;
	const char *line = text ? strstr(text, ROOT_LINE) : NULL;
	if (!line)
		return NULL;
	line += strlen(ROOT_LINE);
	return g_strndup(line, strcspn(line, "\r\n"));
}

static struct error *open_artifacts(struct loaded_profile *loaded, const char *folder,
				    const char *event)
{
	loaded->folder = g_strdup(folder);
	loaded->origin = g_strdup(folder);
	loaded->source_root = read_source_root(folder);
	TRY(read_result(loaded));
	const struct sampling *sampling = &loaded->measurement->sampling;
	g_autofree char *stacks = g_build_filename(folder, "stacks.folded", NULL);
	if (sampling->is_foreign && folder_holds(folder, STACKS_NAME))
		return read_kept_stacks(loaded, event);
	if (!g_strcmp0(sampling->event, SAMPLING_FOLDED))
		return open_foreign(loaded, stacks, (struct load_options){ .event = event });
	if (!folder_holds(folder, "perf.data"))
		return error_hint(error_new(FAULT_INPUT, "%s has no perf.data", folder),
				  "restore it, or report on %s", stacks);
	SCOPED(module_set) struct module_set *modules = NULL;
	TRY(symbols_file_read(folder, &modules));
	if (!event && sampling->other_events)
		event = sampling->event;
	return build(loaded, folder, event, modules, false);
}

static struct error *open_recording(struct loaded_profile *loaded, const char *path,
				    struct load_options options)
{
	g_autofree char *scratch = NULL;
	if (!options.import_folder)
		TRY(guardian_scratch_folder(&scratch));
	const char *folder = scratch ? scratch : options.import_folder;
	struct sampling *sampling = &loaded->measurement->sampling;
	SCOPED(module_set) struct module_set *modules = NULL;
	TRY(import_recording(path, loaded->origin, folder, &modules, &loaded->result->host,
			     &sampling->partial));
	TRY(build(loaded, folder, options.event, modules, true));
	if (!sampling->samples && sampling->partial)
		return error_hint(error_new(FAULT_INPUT, "no sample can be read from %s: %s", path,
					    sampling->partial),
				  "copy the whole file, or record again");
	if (!sampling->samples)
		return error_hint(error_new(FAULT_MEASURE, "%s has no samples", path),
				  "record for longer, while the program is busy");
	// So that --event works on the folder too, when the binaries are gone.
	g_autofree char *imported = g_build_filename(folder, "perf.data", NULL);
	if (sampling->other_events)
		TRY(profile_name_samples(imported, modules));
	return symbols_file_write(folder, modules);
}

// A file can be read again, and from any place. A pipe cannot.
static struct error *make_plain(const char *path, char **plain)
{
	bool is_pipe = !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR);
	if (!is_pipe && !gzip_is_one(path))
		return NULL;
	g_autofree char *scratch = NULL, *data = NULL;
	TRY(guardian_scratch_folder(&scratch));
	g_autofree char *piped = g_build_filename(scratch, "piped", NULL);
	if (is_pipe) {
		size_t size;
		TRY(file_read(path, FOREIGN_LARGEST_FILE, &data, &size));
		TRY(file_write(piped, data, size));
	}
	bool is_packed = !is_pipe || gzip_is_one(piped);
	*plain = is_packed ? g_build_filename(scratch, "unpacked", NULL) : g_strdup(piped);
	return is_packed ? gzip_unpack(is_pipe ? piped : path, *plain, LARGEST_UNPACKED) : NULL;
}

static struct error *open_file(struct loaded_profile *loaded, const char *path,
			       struct load_options options)
{
	g_autofree char *folder = g_path_get_dirname(path), *name = name_of(path), *plain = NULL;
	if (!strcmp(name, "perf.data") && folder_holds(folder, "symbols.json"))
		return open_artifacts(loaded, folder, options.event);
	loaded->origin = g_strdup(path);
	loaded->measurement->sampling.source = text_intern(name);
	TRY(make_plain(path, &plain));
	// Perf's directory format is for the reader to refuse.
	bool is_perf = perf_file_is_one(plain ?: path) || g_file_test(path, G_FILE_TEST_IS_DIR);
	struct error *err =
		(is_perf ? open_recording : open_foreign)(loaded, plain ?: path, options);
	return err && plain ? error_replace(err, plain, path) : err;
}

// The scratch folder lasts as long as the runner, since the reports read from it too.
static struct error *open_bundle(struct loaded_profile *loaded, const char *path,
				 struct load_options options)
{
	g_autofree char *folder = g_strdup(options.import_folder);
	if (!folder)
		TRY(guardian_scratch_folder(&folder));
	TRY(bundle_unpack(path, folder));
	return error_wrap(open_artifacts(loaded, folder, options.event), "%s", path);
}

static struct error *open_path(struct loaded_profile *loaded, const char *path,
			       struct load_options options)
{
	if (profile_loader_is_artifact_folder(path))
		return open_artifacts(loaded, path, options.event);
	if (bundle_is_one(path))
		return open_bundle(loaded, path, options);
	const char *trace = folder_holds(path, "perf.data") ? "perf.data" : "trace.nettrace";
	g_autofree char *inside = g_build_filename(path, trace, NULL);
	g_autofree char *first_part = g_build_filename(path, "data", NULL);
	if (folder_holds(path, trace))
		return open_file(loaded, inside, options);
	if (!g_file_test(path, G_FILE_TEST_IS_DIR) || perf_file_is_one(first_part))
		return open_file(loaded, path, options);
	return error_hint(error_new(FAULT_INPUT, "%s has no perf.data", path),
			  "give one run's folder, or a profile's file");
}

struct error *profile_loader_open(const char *path, struct load_options options,
				  struct loaded_profile **out)
{
	SCOPED(loaded_profile) struct loaded_profile *loaded = g_new0(struct loaded_profile, 1);
	start_result(loaded);
	TRY(open_path(loaded, path, options));
	const struct measurement *measurement = loaded->measurement;
	const char *recorded =
		json_string_value(json_object_get(loaded->result->recording, "title"));
	if (measurement->operation)
		loaded->title = case_name(measurement->operation, measurement->scenario);
	else if (recorded)
		loaded->title = text_printable(recorded);
	else if (measurement->sampling.source)
		loaded->title = g_strdup(measurement->sampling.source);
	else
		loaded->title = name_of(bundle_is_one(path) ? path : loaded->folder);
	*out = g_steal_pointer(&loaded);
	return NULL;
}

void loaded_profile_free(struct loaded_profile *loaded)
{
	if (!loaded)
		return;
	profile_free(loaded->profile);
	result_free(loaded->result);
	g_free(loaded->title);
	g_free(loaded->source_root);
	g_free(loaded->folder);
	g_free(loaded->origin);
	g_free(loaded);
}

struct subject loaded_profile_subject(const struct loaded_profile *loaded)
{
	const struct host *host = &loaded->result->host;
	return (struct subject){ .title = loaded->title,
				 .profile = loaded->profile,
				 .measurement = loaded->measurement,
				 .host = host->architecture ? host : NULL,
				 .source_root = loaded->source_root,
				 .origin = loaded->origin };
}
