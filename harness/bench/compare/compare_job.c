#include "bench/compare/compare_job.h"

#include "base/text.h"
#include "bench/compare/case_comparison.h"
#include "bench/explain/culprit_lines.h"
#include "bench/matrix/bench_job.h"
#include "bench/matrix/case_selection.h"
#include "bench/plan/unchanged.h"
#include "bench/stored/profile_comparison.h"
#include "bench/stored/stored_comparison.h"
#include "probe/host.h"
#include "report/profile_loader.h"

static double threshold_of(const struct bench_case *declared, const struct settings *settings)
{
	return declared && !isnan(declared->threshold) ? declared->threshold
						       : settings->compare.threshold;
}

static struct case_change *new_change(const struct compare_request *request,
				      const struct match *match)
{
	struct case_change *change = case_change_new(match->operation, match->scenario);
	change->threshold = threshold_of(request->is_threshold_typed ? NULL : match->declared[HEAD],
					 request->settings);
	if (match->declared[BASE] && match->declared[HEAD] && !request->is_threshold_typed) {
		double before = threshold_of(match->declared[BASE],
					     project_settings(request->sides[BASE].project));
		if (before < change->threshold)
			change->loosened_from = before;
	}
	return change;
}

static struct error *check_accepted(const struct compare_request *request, const GArray *matches)
{
	for (const char *const *pattern = request->accepted; *pattern; pattern++) {
		bool any = false;
		for (guint i = 0; i < matches->len && !any; i++) {
			const struct match *match = &g_array_index(matches, struct match, i);
			any = case_matches(*pattern, match->operation, match->scenario);
		}
		if (!any)
			return error_hint(
				error_new(FAULT_INPUT,
					  "--accept: no case that is compared matches \"%s\"",
					  *pattern),
				"see the cases with: profile-hot-path list");
	}
	return NULL;
}

static void accept(const struct compare_request *request, const struct comparison *comparison,
		   struct case_change *change)
{
	if (case_change_worst_verdict(change) == VERDICT_FAILED ||
	    !comparison_case_code(comparison, change) ||
	    measurement_has_failed(change->sides[BASE]) ||
	    measurement_has_failed(change->sides[HEAD]))
		return;
	for (const char *const *pattern = request->accepted; *pattern; pattern++)
		change->accepted |= case_matches(*pattern, change->operation, change->scenario);
}

// A case that one side lacks is never skipped: it was added or removed.
static GArray *select_cases(const GArray *matches, struct shard *shard, char ***skipped)
{
	g_autoptr(GArray) selection = g_array_new(FALSE, FALSE, sizeof(struct selected_case));
	for (guint i = 0; i < matches->len; i++) {
		const struct match *match = &g_array_index(matches, struct match, i);
		struct selected_case selected = { match->operation, match->scenario,
						  .item = match };
		for (enum side side = BASE; side < SIDES; side++)
			if (match->declared[side] && match_has(match, side_other(side)))
				selected.programs[side] = match->declared[side]->program;
		g_array_append_val(selection, selected);
	}
	case_selection_choose(selection, shard, skipped);
	GArray *ours = g_array_new(FALSE, FALSE, sizeof(struct match));
	for (guint i = 0; i < selection->len; i++)
		g_array_append_vals(ours, g_array_index(selection, struct selected_case, i).item,
				    1);
	return ours;
}

// Against a stored side, a project is measured as that one was, and then counts as stored too.
static struct error *measure_alone(const struct compare_request *request, enum side side,
				   GArray *matches, struct result *result)
{
	g_autoptr(GPtrArray) cases = g_ptr_array_new(), owners = g_ptr_array_new();
	g_autofree double *horizons = g_new(double, matches->len);
	for (guint i = 0; i < matches->len; i++) {
		struct match *match = &g_array_index(matches, struct match, i);
		if (match->declared[side] && match->stored[side_other(side)]) {
			horizons[cases->len] = match->stored[side_other(side)]->horizon_iterations;
			g_ptr_array_add(cases, (void *)match->declared[side]);
			g_ptr_array_add(owners, match);
		}
	}
	if (!cases->len)
		return NULL;
	struct bench_request bench = { .project = request->sides[side].project,
				       .cases = cases,
				       .is_horizon_typed = request->is_horizon_typed,
				       .horizons = request->is_horizon_typed ? NULL : horizons,
				       .metrics = request->metrics,
				       .repeats_counts = true };
	project_settings(bench.project)->run = request->settings->run;
	if (request->is_horizon_typed)
		project_settings(bench.project)->bench.horizon = request->settings->compare.horizon;
	TRY(bench_job_run(&bench, result));
	for (guint i = 0; i < owners->len; i++)
		((struct match *)owners->pdata[i])->stored[side] = result->cases->pdata[i];
	return NULL;
}

// The verdict stands without the profiles, so a folder that has lost its own is only noted.
static void add_stored_profiles(const struct comparison_side sides[SIDES],
				const struct comparison *comparison, struct case_change *change)
{
	if (!sides[BASE].artifact_folder || !sides[HEAD].artifact_folder)
		return;
	struct loaded_profile *loaded[SIDES] = { 0 };
	for (enum side side = BASE; side < SIDES; side++) {
		const char *folder = sides[side].artifact_folder;
		SCOPED(error)
		struct error *err =
			profile_loader_is_artifact_folder(folder)
				? profile_loader_open(folder, (struct load_options){ 0 },
						      &loaded[side])
				: error_new(FAULT_INPUT, "%s has no symbols.json", folder);
		if (err)
			case_change_explain(change, "%s has no profile: %s.", side_names[side],
					    err->message);
	}
	enum metric metric = comparison->metric;
	bool are_alike = loaded[BASE] && loaded[HEAD] &&
			 loaded[BASE]->profile->kind == loaded[HEAD]->profile->kind;
	if (loaded[BASE] && loaded[HEAD] && !are_alike)
		case_change_explain(change,
				    "No culprits: the two profiles are of different kinds.");
	bool fit = are_alike && (loaded[HEAD]->profile->kind == PROFILE_ALLOCATIONS
					 ? metric == METRIC_BYTES || metric == METRIC_ALLOCATIONS
					 : metric == METRIC_TIME);
	for (enum side side = BASE; side < SIDES && fit; side++) {
		struct subject subject = loaded_profile_subject(loaded[side]);
		change->profiles[side] =
			culprit_lines_view(subject.profile, &subject.measurement->sampling, metric);
		if (metric == METRIC_TIME)
			change->sampled_ns_per_op[side] =
				subject_per_op(&subject, change->profiles[side]->weight);
	}
	if (comparison->is_gate)
		culprit_lines_rank(change, metric, NULL);
	loaded_profile_free(loaded[BASE]);
	loaded_profile_free(loaded[HEAD]);
}

// It is not run, but a saved HEAD may already know that it fails.
static void mark_added(struct case_change *change)
{
	if (case_change_settle_skip(change))
		return;
	const char *failure = change->sides[HEAD]->failure;
	change->verdict = failure ? VERDICT_FAILED : VERDICT_ADDED;
	if (failure)
		case_change_explain(change, "%s: %s", side_names[HEAD], failure);
}

static void mark_unchanged(const struct match *match, struct case_change *change)
{
	change->verdict = VERDICT_SAME;
	change->method = text_intern("unchanged");
	for (enum side side = BASE; side < SIDES; side++)
		change->sides[side] = measurement_new(match->declared[side]);
}

static struct error *compare_case(const struct comparer *comparer,
				  const struct comparison *comparison, const struct match *match,
				  struct case_change *change)
{
	if (match->declared[BASE] && match->declared[HEAD])
		return case_comparison_run(comparer, match, change);
	for (enum side side = BASE; side < SIDES; side++)
		if (match_has(match, side))
			change->sides[side] = match->stored[side]
						      ? measurement_copy(match->stored[side])
						      : measurement_new(match->declared[side]);
	if (!change->sides[BASE] && match->declared[HEAD])
		TRY(case_comparison_try_added(comparer, match, change));
	if (!change->sides[HEAD])
		change->verdict = VERDICT_REMOVED;
	else if (!change->sides[BASE])
		mark_added(change);
	else
		stored_comparison_run(comparison, comparer->metrics, comparer->cases, change);
	if (change->sides[BASE] && change->sides[HEAD])
		add_stored_profiles(comparer->sides, comparison, change);
	return NULL;
}

static void build_sides(const struct comparison_side sides[SIDES], const GArray *matches,
			struct build_cache *builds)
{
	g_autoptr(GPtrArray) base = g_ptr_array_new(), head = g_ptr_array_new();
	for (guint i = 0; i < matches->len; i++) {
		const struct match *match = &g_array_index(matches, struct match, i);
		// Sides that declare different runtimes are built later, with the settings of both.
		if (!match->declared[BASE] || !match->declared[HEAD] ||
		    match->declared[BASE]->program->runtime !=
			    match->declared[HEAD]->program->runtime)
			continue;
		g_ptr_array_add(base, (void *)match->declared[BASE]->program);
		g_ptr_array_add(head, (void *)match->declared[HEAD]->program);
	}
	build_cache_build_sides(builds,
				(struct project *[]){ sides[BASE].project, sides[HEAD].project },
				(GPtrArray *[]){ base, head });
}

static struct error *compare_all(const struct compare_request *request, const GArray *matches,
				 struct comparison *comparison)
{
	SCOPED(build_cache) struct build_cache *builds = NULL;
	TRY(build_cache_open(request->settings, &builds));
	build_sides(request->sides, matches, builds);
	g_autofree char *base = project_artifact_base();
	struct comparer comparer = {
		.sides = request->sides,
		.settings = request->settings,
		.builds = builds,
		.metric = comparison->metric,
		.metrics = request->metrics,
		.is_horizon_typed = request->is_horizon_typed,
		.is_schedule_typed = request->is_schedule_typed,
		.skips_culprits = request->skips_culprits,
		.has_overrides = *request->overrides != NULL,
		.cases = (size_t)comparison->shard.matrix_cases,
		.artifact_base = base,
	};
	g_autoptr(GHashTable) unchanged = g_hash_table_new(NULL, NULL);
	if (request->is_changed_only)
		TRY(unchanged_find(request->sides, builds, matches, unchanged));
	// A case that is not timed has no chance of a false alarm to allow for.
	comparer.cases -= g_hash_table_size(unchanged);
	comparer.countdown = countdown_start(matches->len - g_hash_table_size(unchanged));
	for (guint i = 0; i < matches->len; i++) {
		const struct match *match = &g_array_index(matches, struct match, i);
		struct case_change *change = new_change(request, match);
		g_ptr_array_add(comparison->cases, change);
		if (g_hash_table_contains(unchanged, match->name)) {
			mark_unchanged(match, change);
			continue;
		}
		countdown_show(&comparer.countdown, comparer.cases_done, match->operation,
			       match->scenario);
		if (match->stored[BASE] && match->stored[HEAD])
			comparison->is_gate =
				match->stored[BASE]->operation == match->stored[HEAD]->operation;
		TRY(compare_case(&comparer, comparison, match, change));
		accept(request, comparison, change);
		build_cache_clear_inputs(builds);
		comparer.cases_done++;
	}
	return NULL;
}

struct error *compare_job_run(const struct compare_request *request, struct comparison *comparison)
{
	if (request->sides[BASE].loaded || request->sides[HEAD].loaded)
		return profile_comparison_run(request->sides, comparison);
	g_autoptr(GArray) all = NULL;
	TRY(match_cases(request->sides, request->patterns, request->conditions, request->overrides,
			&all));
	TRY(check_accepted(request, all));
	g_autoptr(GArray) matches = select_cases(all, &comparison->shard, request->skipped);

	struct host here;
	host_read("", &here);
	struct host_load before = host_load_read("");
	SCOPED(result) struct result *measured = result_new();
	for (enum side side = BASE; side < SIDES; side++) {
		const struct comparison_side *source = &request->sides[side];
		comparison->sides[side].label = source->label;
		comparison->sides[side].commit = source->commit;
		comparison->sides[side].host = source->stored ? source->stored->host : here;
		TRY(measure_alone(request, side, matches, measured));
	}
	TRY(compare_all(request, matches, comparison));
	for (enum side side = BASE; side < SIDES; side++)
		if (!request->sides[side].stored)
			comparison->sides[side].host.load =
				host_load_between(before, host_load_read(""));
	return NULL;
}
