#include "bench/plan/unchanged.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "bench/plan/tree_diff.h"
#include "bench/worker/batch.h"
#include "bench/worker/cpus.h"
#include "report/text/progress.h"

#include <fnmatch.h>
#include <string.h>

#define TRIAL_NS 2e6
// A project's settings name these, but no program waits until later to read them.
#define DOCUMENTS "*.@(md|rst|adoc)"

// A case that opened nothing that has changed.
struct candidate {
	const struct match *match;
	GPtrArray *opened; // interned paths
};

struct search {
	const struct comparison_side *sides;
	struct build_cache *builds;
	struct tree_diff trees;
	GArray *candidates;
	GHashTable *opened; // by any case

	// Of the changed files that no case opened, since one may yet do so in a later iteration.
	GPtrArray *names;
	GHashTable *kinds;
	GHashTable *mentions; // from a path to whether that file holds any of the names
};

static void search_cleanup(struct search *search)
{
	tree_diff_cleanup(&search->trees);
	for (guint i = 0; i < search->candidates->len; i++)
		g_ptr_array_unref(g_array_index(search->candidates, struct candidate, i).opened);
	g_array_unref(search->candidates);
	g_hash_table_unref(search->opened);
	g_ptr_array_unref(search->names);
	g_hash_table_unref(search->kinds);
	g_hash_table_unref(search->mentions);
}

static bool is_declared_alike(const struct search *search, const struct match *match)
{
	const struct bench_case *base = match->declared[BASE], *head = match->declared[HEAD];
	const struct program *one = base->program, *other = head->program;
	bool is_alike =
		one->is_command == other->is_command && one->runtime == other->runtime &&
		one->cpus == other->cpus && one->runs_once == other->runs_once &&
		params_equal(base->params, base->param_count, head->params, head->param_count);
	size_t i = 0;
	for (; is_alike && one->run[i] && other->run[i]; i++)
		is_alike = tree_diff_is_same_text(&search->trees, one->run[i], other->run[i]);
	return is_alike && !one->run[i] && !other->run[i];
}

static struct error *run_briefly(const struct launch *launch)
{
	cpu_set_t cpus;
	TRY(cpus_declared(launch->bench_case->program, &cpus));
	SCOPED(worker) struct worker *worker = NULL;
	TRY(worker_start(launch, (struct worker_options){ .cpus = &cpus }, &worker));
	struct batch batch;
	TRY(worker_run(worker, 1, NULL, &batch));
	if (batch_whole_ns(&batch) < TRIAL_NS && !launch->bench_case->program->is_command)
		TRY(worker_run(worker, MIN(batch_iterations(batch_pace_ns(&batch), TRIAL_NS), 1000),
			       NULL, &batch));
	return worker_finish(worker);
}

// Gives the digest of the side's own input, and adds what it opened.
static struct error *try_side(struct search *search, const struct match *match, enum side side,
			      const char **input, GPtrArray *opened)
{
	struct project *project = search->sides[side].project;
	SCOPED(launch) struct launch *launch = NULL;
	TRY(build_cache_launch(search->builds, project, project, match->declared[side], &launch));
	*input = launch->input ? launch->input->digest : NULL;
	g_hash_table_unref(open_watch_read(search->trees.watches[side]));
	struct error *err = run_briefly(launch);
	g_autoptr(GHashTable) paths = open_watch_read(search->trees.watches[side]);
	GHashTableIter each;
	g_hash_table_iter_init(&each, paths);
	for (void *path; g_hash_table_iter_next(&each, &path, NULL);) {
		g_ptr_array_add(opened, (void *)text_intern(path));
		g_hash_table_add(search->opened, (void *)text_intern(path));
	}
	return err;
}

static void try_case(struct search *search, const struct match *match)
{
	g_autoptr(GPtrArray) opened = g_ptr_array_new();
	const char *inputs[SIDES] = { 0 };
	bool is_same = true;
	for (enum side side = BASE; side < SIDES && is_same; side++) {
		SCOPED(error)
		struct error *err = try_side(search, match, side, &inputs[side], opened);
		is_same = !err && open_watch_is_complete(search->trees.watches[side]);
		// A changed file that base reads settles it, and head need not run.
		for (guint i = 0; is_same && i < opened->len; i++)
			is_same = side == BASE
					  ? !g_hash_table_contains(search->trees.changed,
								   opened->pdata[i])
					  : tree_diff_is_same(&search->trees, opened->pdata[i]);
	}
	if (is_same && inputs[BASE] == inputs[HEAD] && is_declared_alike(search, match)) {
		struct candidate candidate = { match, g_steal_pointer(&opened) };
		g_array_append_val(search->candidates, candidate);
	}
	build_cache_clear_inputs(search->builds);
}

// Its folder and its ending, interned; or NULL if it has no ending.
static const char *kind_of(const char *path)
{
	const char *name = basename(path), *dot = strrchr(name, '.');
	g_autofree char *kind = g_strdup_printf("%.*s*%s", (int)(name - path), path, dot ?: "");
	return dot && dot > name ? text_intern(kind) : NULL;
}

static void find_unopened(struct search *search)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, search->trees.changed);
	for (char *path; g_hash_table_iter_next(&each, (void **)&path, NULL);) {
		if (!kind_of(path) || g_hash_table_contains(search->opened, text_intern(path)))
			continue;
		g_hash_table_add(search->kinds, (void *)kind_of(path));
		if (fnmatch(DOCUMENTS, path, FNM_EXTMATCH))
			g_ptr_array_add(search->names, basename(path));
	}
	if (search->trees.may_reach_out)
		g_ptr_array_add(search->names, "../");
}

static bool text_mentions(const char *text, const GPtrArray *names)
{
	for (guint i = 0; i < names->len; i++)
		if (strstr(text, names->pdata[i]))
			return true;
	return false;
}

static bool file_mentions(struct search *search, const char *path)
{
	void *mentions;
	if (!g_hash_table_lookup_extended(search->mentions, path, NULL, &mentions))
		mentions = GINT_TO_POINTER(tree_diff_mentions(&search->trees, path, search->names));
	g_hash_table_insert(search->mentions, (void *)path, mentions);
	return mentions;
}

static bool may_open_later(struct search *search, const struct candidate *candidate)
{
	const struct bench_case *head = candidate->match->declared[HEAD];
	bool may = false;
	for (const char *const *word = head->program->run; *word; word++)
		may |= text_mentions(*word, search->names);
	if (head->program->input_from)
		may |= text_mentions(head->program->input_from, search->names);
	for (size_t i = 0; i < head->param_count; i++)
		may |= text_mentions(head->params[i].text, search->names);
	for (guint i = 0; i < candidate->opened->len && !may; i++) {
		const char *path = candidate->opened->pdata[i];
		may = g_hash_table_contains(search->kinds, kind_of(path)) ||
		      file_mentions(search, path);
	}
	return may;
}

static bool is_on_both_sides(const struct match *match)
{
	return match->declared[BASE] && match->declared[HEAD];
}

struct error *unchanged_find(const struct comparison_side sides[SIDES], struct build_cache *builds,
			     const GArray *matches, GHashTable *unchanged)
{
	const struct match *first = (const struct match *)matches->data,
			   *end = first + matches->len;
	g_autoptr(GPtrArray) base = g_ptr_array_new(), head = g_ptr_array_new();
	for (const struct match *match = first; match < end; match++) {
		if (!is_on_both_sides(match))
			continue;
		g_ptr_array_add(base, (void *)match->declared[BASE]->program);
		g_ptr_array_add(head, (void *)match->declared[HEAD]->program);
	}
	build_cache_build_sides(builds,
				(struct project *[]){ sides[BASE].project, sides[HEAD].project },
				(GPtrArray *[]){ base, head });
	TRY(interrupt_check());
	SCOPED(search)
	struct search search = {
		.sides = sides,
		.builds = builds,
		.candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate)),
		.opened = g_hash_table_new(NULL, NULL),
		.names = g_ptr_array_new(),
		.kinds = g_hash_table_new(NULL, NULL),
		.mentions = g_hash_table_new(NULL, NULL),
	};
	if (!tree_diff_open(&search.trees, sides) || search.trees.has_changed_link)
		return NULL;
	for (const struct match *match = first; match < end; match++) {
		progress_show("Seeing what %s reads", match->name);
		if (is_on_both_sides(match))
			try_case(&search, match);
		TRY(interrupt_check());
	}
	find_unopened(&search);
	for (guint i = 0; i < search.candidates->len; i++) {
		const struct candidate *one =
			&g_array_index(search.candidates, struct candidate, i);
		if (!may_open_later(&search, one))
			g_hash_table_add(unchanged, (void *)one->match->name);
	}
	return NULL;
}
