#include "bench/plan/unchanged.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/pattern.h"
#include "bench/plan/foreign_code.h"
#include "bench/plan/tree_diff.h"
#include "bench/timing/lanes.h"
#include "report/text/progress.h"

#include <string.h>

enum trial_outcome {
	TRIAL_MAY_DIFFER,
	TRIAL_UNCHANGED,
	TRIAL_NEEDS_MACHINE,
};

// A lane's job.
struct trial {
	const struct match *match;
	struct launch *launches[SIDES];
	bool needs_machine;
	enum trial_outcome outcome;
};

struct search {
	struct unchanged_request request;
	struct build_cache *builds;
	struct tree_diff trees;
	int64_t compared_us;
	struct foreign_code *foreign;
	struct lanes *lanes;
	GPtrArray *trials;
	GQueue waiting; // of those
	GHashTable *unchanged;
};

static void release(struct search *search, struct trial *trial)
{
	for (enum side side = BASE; side < SIDES; side++)
		build_cache_release(search->builds, g_steal_pointer(&trial->launches[side]));
}

static void search_cleanup(struct search *search)
{
	lanes_close(search->lanes);
	for (guint i = 0; i < search->trials->len; i++)
		release(search, search->trials->pdata[i]);
	g_ptr_array_unref(search->trials);
	g_queue_clear(&search->waiting);
	foreign_code_close(search->foreign);
	tree_diff_cleanup(&search->trees);
}

static bool is_declared_alike(const struct search *search, const struct match *match)
{
	const struct bench_case *base = match->declared[BASE], *head = match->declared[HEAD];
	const struct program *one = base->program, *other = head->program;
	return one->is_command == other->is_command && one->runtime == other->runtime &&
	       one->cpus == other->cpus && one->runs_once == other->runs_once &&
	       params_equal(base->params, base->param_count, head->params, head->param_count) &&
	       one->driver == other->driver && tree_diff_is_same_run(&search->trees, one, other);
}

// Most compiled cases that a change reaches are settled by this, with no run.
static bool names_changed_program(const struct search *search, const struct program *program)
{
	for (const char *const *word = program->run; *word; word++) {
		g_autofree char *path = g_canonicalize_filename(*word, program->root);
		const char *inside = path_below(path, search->trees.tops[BASE]);
		if (inside && strchr(*word, '/') && tree_diff_lookup(&search->trees, inside) &&
		    g_file_test(path, G_FILE_TEST_IS_REGULAR) && !access(path, X_OK))
			return true;
	}
	return false;
}

// Of a path in BASE's tree; or else NULL.
static const char *inside_of(const struct search *search, const char *path)
{
	const char *top = search->trees.tops[BASE];
	return g_str_equal(path, top) ? "" : path_below(path, top);
}

static bool meets_difference(const struct search *search, const struct open_trace *base,
			     bool *has_written)
{
	bool meets = base->has_missed;
	GHashTableIter each;
	g_hash_table_iter_init(&each, base->uses);
	const char *path;
	for (struct file_use *use; g_hash_table_iter_next(&each, (void **)&path, (void **)&use);) {
		const char *inside = inside_of(search, path);
		if (!inside || tree_diff_leaves_out(inside))
			continue;
		enum difference difference = tree_diff_lookup(&search->trees, inside);
		// What another case has written since the trees were compared is not known.
		meets |= difference == DIFFERENCE_IN_KIND ||
			 (use->is_opened && (difference || use->changed_us > search->compared_us));
		*has_written |= use->is_written;
	}
	return meets;
}

// Whether a side has read a file outside its tree that the other has not.
static bool reaches_out(const struct search *search, const struct open_trace traces[SIDES],
			enum side side)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, traces[side].uses);
	const char *path;
	for (struct file_use *use; g_hash_table_iter_next(&each, (void **)&path, (void **)&use);)
		if (use->changed_us && use->changed_us < search->compared_us &&
		    !path_below(path, search->trees.tops[side]) &&
		    !pattern_fits("^/(proc|sys)/", path) &&
		    !open_trace_has_opened(&traces[side_other(side)], path))
			return true;
	return traces[side].has_missed;
}

// HEAD's scenario gives the horizon, as it does when the case is timed. The whole budget is more
// than any timed process gets.
static struct error *run_side(const struct search *search, struct trial *trial, enum side side,
			      struct open_trace *trace)
{
	const struct settings *settings = search->request.settings;
	struct horizon_setting horizon = { settings->compare.horizon,
					   search->request.is_horizon_typed };
	SCOPED(solo_run)
	struct solo_run run = { .launch = trial->launches[side],
				.plan = horizon_plan_of(trial->launches[HEAD], horizon,
							(double)settings->compare.budget_ns),
				.shares_machine = !trial->needs_machine };
	trace->wants_lookups = true;
	TRY(traced_run_horizon(&run, trace));
	if (!run.iterations)
		trial->outcome = TRIAL_NEEDS_MACHINE;
	return NULL;
}

static struct error *judge(const struct search *search, struct trial *trial,
			   struct open_trace traces[SIDES])
{
	TRY(run_side(search, trial, BASE, &traces[BASE]));
	bool has_written = false, differs = meets_difference(search, &traces[BASE], &has_written);
	// What a run leaves in its folder must not set the sides apart when they are timed.
	if (has_written || (search->trees.may_reach_out && !differs))
		TRY(run_side(search, trial, HEAD, &traces[HEAD]));
	if (differs)
		trial->outcome = TRIAL_MAY_DIFFER;
	if (differs || trial->outcome == TRIAL_NEEDS_MACHINE ||
	    (search->trees.may_reach_out &&
	     (reaches_out(search, traces, BASE) || reaches_out(search, traces, HEAD))))
		return NULL;
	// The gate then finds the same, and reports it.
	enum side at_fault;
	TRY(foreign_code_check(search->foreign,
			       (const struct open_trace *[]){ &traces[BASE], NULL }, &at_fault));
	trial->outcome = TRIAL_UNCHANGED;
	return NULL;
}

static struct error *run_trial(void *search, void *trial)
{
	struct open_trace traces[SIDES] = { 0 };
	struct error *err = judge(search, trial, traces);
	for (enum side side = BASE; side < SIDES; side++)
		open_trace_cleanup(&traces[side]);
	return err;
}

// False if a side cannot run, or if their inputs differ.
static bool prepare(struct search *search, struct trial *trial)
{
	const char *digests[SIDES];
	for (enum side side = BASE; side < SIDES; side++) {
		struct project *project = search->request.sides[side].project;
		SCOPED(error)
		struct error *err =
			build_cache_launch(search->builds, project, project,
					   trial->match->declared[side], &trial->launches[side]);
		if (err)
			return false;
		const struct input *input = trial->launches[side]->input;
		digests[side] = input ? input->digest : NULL;
	}
	return digests[BASE] == digests[HEAD];
}

static struct error *await_trial(struct search *search)
{
	struct lane_outcome ended = { 0 };
	while (!ended.record)
		TRY(lanes_wait(search->lanes, UINT64_MAX, &ended));
	SCOPED(error) struct error *err = ended.error;
	const struct trial *done = ended.record;
	for (guint i = 0; i < search->trials->len; i++) {
		struct trial *trial = search->trials->pdata[i];
		if (trial->match != done->match)
			continue;
		release(search, trial);
		trial->needs_machine = done->outcome == TRIAL_NEEDS_MACHINE;
		if (!err && trial->needs_machine)
			g_queue_push_tail(&search->waiting, trial);
	}
	if (!err && done->outcome == TRIAL_UNCHANGED)
		g_hash_table_add(search->unchanged, (void *)done->match->name);
	return NULL;
}

static struct error *await_until(struct search *search, unsigned running)
{
	while (lanes_running(search->lanes) > running)
		TRY(await_trial(search));
	return NULL;
}

static struct error *try_case(struct search *search, struct trial *trial)
{
	progress_show("Seeing what %s reads", trial->match->name);
	bool is_ready = prepare(search, trial);
	bool is_proved = !g_hash_table_size(search->trees.changed) && !search->trees.may_reach_out;
	if (is_ready && is_proved)
		g_hash_table_add(search->unchanged, (void *)trial->match->name);
	if (!is_ready || is_proved || !search->foreign) {
		release(search, trial);
		return interrupt_check();
	}
	unsigned others = trial->needs_machine ? 0 : lanes_count(search->lanes) - 1;
	TRY(await_until(search, others));
	TRY(lanes_start(search->lanes, run_trial, search, trial, &(unsigned){ 0 }));
	return await_until(search, others);
}

struct error *unchanged_find(struct unchanged_request request, struct build_cache *builds,
			     const GArray *matches, GHashTable *unchanged)
{
	TRY(interrupt_check());
	if (!request.sides[BASE].root || !request.sides[HEAD].root)
		return NULL;
	SCOPED(search)
	struct search search = { request, builds,
				 .foreign = foreign_code_open(request.sides, false),
				 .trials = g_ptr_array_new_with_free_func(g_free),
				 .unchanged = unchanged };
	tree_diff_open(&search.trees, request.sides);
	search.compared_us = g_get_real_time();
	tree_diff_compare_all(&search.trees);
	for (guint i = 0; i < matches->len && !search.trees.has_changed_link; i++) {
		const struct match *match = &g_array_index(matches, struct match, i);
		if (!match->declared[BASE] || !match->declared[HEAD])
			continue;
		const struct program *program = match->declared[BASE]->program;
		if (!is_declared_alike(&search, match) || names_changed_program(&search, program))
			continue;
		struct trial trial = { match, .needs_machine = program->is_command };
		g_ptr_array_add(search.trials, g_memdup2(&trial, sizeof trial));
		g_queue_push_tail(&search.waiting, search.trials->pdata[search.trials->len - 1]);
	}
	TRY(lanes_open(request.settings->compare.jobs, sizeof(struct trial), &search.lanes));
	while (search.waiting.length || lanes_running(search.lanes))
		TRY(search.waiting.length ? try_case(&search, g_queue_pop_head(&search.waiting))
					  : await_trial(&search));
	return NULL;
}
