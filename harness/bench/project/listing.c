#include "bench/project/listing.h"

#include "base/secret.h"
#include "base/text.h"
#include "store/json.h"
#include "store/measurement_json.h"

#include <string.h>

#define MOST_LISTING_SIZE (64 << 20)
#define FOLDER_DIGITS 8

struct listed {
	const char *operation, *scenario, *baseline, *own_name, *no_loop;
	const char *former_scenario, *skip, *note, *part;
	json_t *params, *run, *own_run;
	int runs_once;
	bool is_partial;
};

char *listing_folder(const struct suite *suite)
{
	g_autofree char *run = text_command_line(suite->program->run);
	g_autofree char *key = g_strjoin("\n", suite->name, run, suite->program->build, NULL);
	g_autofree char *digest = text_digest(key, strlen(key));
	return g_strdup_printf(".artifacts/build/%s-%.*s", suite->framework, FOLDER_DIGITS, digest);
}

static void *keep(struct catalog *catalog, void *block)
{
	g_ptr_array_add(catalog->blocks, block);
	return block;
}

static const char *operation_name(const struct suite *suite, const char *listed)
{
	g_autofree char *whole = g_strconcat(suite->name, *suite->name ? "." : "", listed, NULL);
	g_autofree char *printable = text_printable(whole);
	return text_intern(g_strdelimit(printable, "/", '.'));
}

// With no part, it is the start of every part's name.
static const char *part_name(const struct suite *suite, const char *part)
{
	g_autofree char *run = text_command_line(suite->program->run);
	g_autofree char *name = g_strconcat(suite->name, "\n", run, "\n", part, "\n", NULL);
	return text_intern(name);
}

// With or without the suite's name.
static bool is_excluded(const struct suite *suite, struct bench_case one)
{
	struct bench_case bare = one;
	bare.operation += *suite->name ? strlen(suite->name) + 1 : 0;
	for (const char *const *pattern = suite->exclude; *pattern; pattern++)
		if (case_fits(*pattern, &one) || case_fits(*pattern, &bare))
			return true;
	return false;
}

static void add_broken(struct catalog *catalog, const struct suite *suite, const char *part,
		       const char *prefix, struct error *err)
{
	g_ptr_array_add(catalog->errors, err);
	struct program *program = keep(catalog, g_memdup2(suite->program, sizeof *program));
	program->broken = err;
	program->part = part_name(suite, part);
	g_autofree char *operation = g_strconcat(prefix, LISTING_BROKEN, NULL);
	g_autofree char *run = text_command_line(suite->program->run);
	g_autofree char *scenario = text_printable(part ?: run);
	struct bench_case one = suite->settings;
	one.operation = operation_name(suite, operation);
	one.scenario = text_intern(scenario);
	one.program = program;
	one.is_excluded = is_excluded(suite, one);
	catalog_add_case(catalog, &one);
}

void listing_add_broken(struct catalog *catalog, const struct suite *suite, struct error *err)
{
	add_broken(catalog, suite, NULL, "", err);
}

static struct error *add_broken_part(struct catalog *catalog, const struct suite *suite,
				     json_t *object)
{
	const char *cause, *part, *prefix = "", *remedy = NULL;
	json_error_t problem;
	if (json_unpack_ex(object, &problem, 0, "{ss ss s?s s?s}", "broken", &cause, "part", &part,
			   "prefix", &prefix, "remedy", &remedy))
		return error_new(FAULT_MEASURE, "its adapter listed a bad part: %s", problem.text);
	g_autofree char *masked = secret_mask(g_strdup(cause));
	struct error *err = error_new(FAULT_MEASURE, "%s: %s", suite->program->origin, masked);
	add_broken(catalog, suite, part, prefix, remedy ? error_hint(err, "%s", remedy) : err);
	return NULL;
}

// Two arguments may print alike.
static const char *scenario_name(GHashTable *taken, const char *operation, const char *listed)
{
	g_autofree char *printable = text_printable(*listed ? listed : "default");
	char *name = case_name(operation, printable);
	guint count = GPOINTER_TO_UINT(g_hash_table_lookup(taken, name)) + 1;
	g_hash_table_insert(taken, name, GUINT_TO_POINTER(count));
	if (count == 1)
		return text_intern(printable);
	g_autofree char *numbered = g_strdup_printf("%s#%u", printable, count);
	return scenario_name(taken, operation, numbered);
}

// NULL if it is not a list of words.
static const char *const *read_words(struct catalog *catalog, const json_t *list)
{
	size_t count = json_array_size(list);
	const char **words = keep(catalog, g_new0(const char *, count + 1));
	for (size_t i = 0; i < MAX(count, 1); i++) {
		words[i] = text_intern(json_string_value(json_array_get(list, i)));
		if (!words[i])
			return NULL;
	}
	return words;
}

static struct error *read_program(struct catalog *catalog, const struct suite *suite,
				  const struct listed *listed, const struct program **out)
{
	struct program *program = keep(catalog, g_memdup2(suite->program, sizeof *program));
	struct own_runner *own = &program->own;
	*own = (struct own_runner){ listed->own_name ? read_words(catalog, listed->own_run) : NULL,
				    text_intern(listed->own_name),
				    .no_loop = text_intern(listed->no_loop),
				    .needs_names = listed->is_partial || *suite->exclude };
	program->part = part_name(suite, listed->part ?: "");
	program->run = listed->run && !own->no_loop ? read_words(catalog, listed->run) : own->run;
	program->runs_once = listed->runs_once;
	program->skip = listed->skip ? keep(catalog, secret_mask(g_strdup(listed->skip))) : NULL;
	if (!program->run)
		return error_new(FAULT_MEASURE, "its adapter listed a case with nothing to run");
	const char *reason = program->driver == DRIVER_FRAMEWORK
				     ? "the suite's driver asks for that"
			     : program->driver == DRIVER_AUTO ? own->no_loop
							      : NULL;
	if (reason && own->run)
		*program = program_for_framework(program, reason, NULL);
	*out = program;
	return NULL;
}

static struct error *add_operation(struct catalog *catalog, const struct bench_case *one)
{
	const struct operation *known = g_hash_table_lookup(catalog->operations, one->operation);
	if (known && known->program->origin != one->program->origin)
		return error_hint(error_new(FAULT_INPUT,
					    "the operation \"%s\" is already declared at %s",
					    one->operation, known->program->origin),
				  "give the suite a prefix, such as name = \"codec\"");
	if (!known) {
		struct operation *added = keep(catalog, g_new(struct operation, 1));
		*added = (struct operation){ one->operation, one->program };
		catalog_add_name(catalog, added->name, added);
	}
	return NULL;
}

static struct error *add_case(struct catalog *catalog, const struct suite *suite, json_t *object,
			      bool is_partial, GHashTable *taken)
{
	struct listed listed = { .is_partial = is_partial };
	json_error_t problem;
	if (json_unpack_ex(
		    object, &problem, 0, "{ss ss so s?o s?s s?b s?o s?s s?s s?s s?s s?s s?s}",
		    "operation", &listed.operation, "scenario", &listed.scenario, "params",
		    &listed.params, "run", &listed.run, "baseline", &listed.baseline, "runs_once",
		    &listed.runs_once, "own_run", &listed.own_run, "own_name", &listed.own_name,
		    "no_loop", &listed.no_loop, "former_scenario", &listed.former_scenario, "skip",
		    &listed.skip, "note", &listed.note, "part", &listed.part))
		return error_new(FAULT_MEASURE, "its adapter listed a bad case: %s", problem.text);

	struct bench_case one = suite->settings;
	one.operation = operation_name(suite, listed.operation);
	one.scenario = scenario_name(taken, one.operation, listed.scenario);
	one.former_scenario = text_intern(listed.former_scenario);
	one.is_excluded = is_excluded(suite, one);
	one.note = text_intern(listed.note);
	one.baseline = listed.baseline ? operation_name(suite, listed.baseline) : NULL;
	g_autoptr(GArray) params = g_array_new(FALSE, FALSE, sizeof(struct param));
	TRY(params_from_json(listed.params, params));
	one.params = keep(catalog, g_array_steal(params, &one.param_count));
	TRY(read_program(catalog, suite, &listed, &one.program));
	TRY(add_operation(catalog, &one));
	catalog_add_case(catalog, &one);
	return NULL;
}

struct error *listing_read(struct catalog *catalog, const struct suite *suite, bool is_partial)
{
	g_autofree char *folder = listing_folder(suite);
	g_autofree char *path = g_build_filename(suite->program->root, folder, "cases.json", NULL);
	json_auto_t *cases = NULL;
	TRY(json_document_load(path, MOST_LISTING_SIZE, &cases));
	if (!json_array_size(cases))
		return error_hint(error_new(FAULT_MEASURE, LISTING_EMPTY),
				  "check that the framework's own runner finds some there");
	g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (size_t i = 0; i < json_array_size(cases); i++) {
		json_t *one = json_array_get(cases, i);
		TRY(json_object_get(one, "broken")
			    ? add_broken_part(catalog, suite, one)
			    : add_case(catalog, suite, one, is_partial, taken));
	}
	return NULL;
}
