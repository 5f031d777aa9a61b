#include "bench/worker/build_cache.h"

#include "base/guardian.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "bench/worker/build.h"
#include "report/text/progress.h"
#include "runtime/runtime.h"

struct build_cache {
	uint64_t timeout_ns;
	char *log_path;
	GHashTable *builds; // project_build_key -> its struct error, or NULL
	GHashTable *inputs; // what an input depends on -> struct input
};

struct error *build_cache_open(const struct settings *settings, struct build_cache **out)
{
	g_autofree char *scratch = NULL;
	TRY(guardian_scratch_folder(&scratch));
	*out = g_new(struct build_cache, 1);
	**out = (struct build_cache){
		.timeout_ns = settings->run.timeout_ns,
		.log_path = g_build_filename(scratch, "worker.log", NULL),
		.builds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						(GDestroyNotify)error_free),
		.inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						(GDestroyNotify)input_free),
	};
	return NULL;
}

void build_cache_close(struct build_cache *builds)
{
	if (!builds)
		return;
	g_hash_table_unref(builds->builds);
	g_hash_table_unref(builds->inputs);
	// Relinked programs are in there too.
	g_autofree char *scratch = g_path_get_dirname(builds->log_path);
	guardian_remove_path(scratch);
	g_free(builds->log_path);
	g_free(builds);
}

// The next program from *index on whose build has not been tried. From now on, it counts as tried.
static struct build next_build(struct build_cache *builds, struct project *project,
			       const GPtrArray *programs, guint *index)
{
	while (project && programs && *index < programs->len) {
		const struct program *program = programs->pdata[(*index)++];
		if (!program->build || program->is_of_suite || project_has_built(project, program))
			continue;
		g_autofree char *key = project_build_key(program);
		SCOPED(error) struct error *lacks_runtime = runtime_check(program);
		if (lacks_runtime || g_hash_table_contains(builds->builds, key))
			continue;
		g_hash_table_insert(builds->builds, g_steal_pointer(&key), NULL);
		return (struct build){ .project = project, .program = program };
	}
	return (struct build){ 0 };
}

void build_cache_build_sides(struct build_cache *builds, struct project *const projects[SIDES],
			     GPtrArray *const programs[SIDES])
{
	guint indexes[SIDES] = { 0 };
	while (!interrupt_signal()) {
		struct build pair[SIDES];
		for (enum side side = BASE; side < SIDES; side++)
			pair[side] =
				next_build(builds, projects[side], programs[side], &indexes[side]);
		if (!pair[BASE].program && !pair[HEAD].program)
			return;
		progress_show("Building");
		build_run_sides(pair);
		for (const struct build *one = pair; one < pair + SIDES; one++) {
			if (one->program && !one->err)
				project_note_built(one->project, one->program);
			if (one->err)
				g_hash_table_insert(builds->builds, project_build_key(one->program),
						    one->err);
		}
	}
}

struct error *build_cache_build(struct build_cache *builds, struct project *project,
				const struct program *program)
{
	g_autofree char *key = project_build_key(program);
	// Programs may share a build, or have none, and still differ in what they need.
	TRY(runtime_check(program));
	if (!g_hash_table_contains(builds->builds, key))
		g_hash_table_insert(builds->builds, g_strdup(key), build_program(project, program));
	const struct error *failed = g_hash_table_lookup(builds->builds, key);
	struct error *err = failed ? error_new(failed->fault, "%s", failed->message) : NULL;
	return failed && failed->hint ? error_hint(err, "%s", failed->hint) : err;
}

struct error *build_cache_input(struct build_cache *builds, struct project *declarer,
				const struct bench_case *bench_case, const struct input **input)
{
	*input = NULL;
	if (!bench_case->has_input)
		return NULL;
	g_autofree char *key = g_strdup_printf("%p %u %s", (void *)declarer,
					       bench_case->declaration, bench_case->scenario);
	*input = g_hash_table_lookup(builds->inputs, key);
	if (*input)
		return NULL;
	g_autoptr(GBytes) bytes = NULL;
	struct input *made;
	TRY(project_make_input(declarer, bench_case, &bytes));
	TRY(input_store(bytes, &made));
	g_hash_table_insert(builds->inputs, g_steal_pointer(&key), made);
	*input = made;
	return NULL;
}

struct error *build_cache_launch(struct build_cache *builds, struct project *builder,
				 struct project *declarer, const struct bench_case *bench_case,
				 struct launch **out)
{
	const struct input *input;
	TRY(build_cache_input(builds, declarer, bench_case, &input));
	TRY(build_cache_build(builds, builder, bench_case->program));
	*out = launch_new(bench_case, input, builds->log_path, builds->timeout_ns);
	if (input)
		((struct input *)input)->launches++;
	return NULL;
}

static gboolean is_that_input(G_GNUC_UNUSED void *key, void *input, void *wanted)
{
	return input == wanted;
}

void build_cache_release(struct build_cache *builds, struct launch *launch)
{
	struct input *input = launch ? (struct input *)launch->input : NULL;
	launch_free(launch);
	if (input && !--input->launches)
		g_hash_table_foreach_remove(builds->inputs, is_that_input, input);
}

void build_cache_clear_inputs(struct build_cache *builds)
{
	g_hash_table_remove_all(builds->inputs);
	unlink(builds->log_path);
}

void build_cache_describe(const struct launch *launch, struct measurement *measurement)
{
	if (!launch->input)
		return;
	measurement->input_digest = launch->input->digest;
	measurement->input_bytes = (double)launch->input->size;
}

const char *build_cache_failure_text(struct error *err)
{
	g_autofree char *text = g_strjoin("\nhint: ", err->message, err->hint, NULL);
	error_free(err);
	return text_intern(text);
}
