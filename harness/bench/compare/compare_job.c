#include "bench/compare/compare_job.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "bench/compare/edited_cases.h"
#include "bench/compare/failure.h"
#include "bench/compare/gate_run.h"
#include "bench/explain/culprit_lines.h"
#include "bench/matrix/bench_job.h"
#include "bench/opinion/second_opinion.h"
#include "bench/plan/unchanged.h"
#include "bench/rounds/journal.h"
#include "bench/stored/profile_comparison.h"
#include "bench/stored/stored_comparison.h"
#include "probe/host.h"
#include "report/profile_loader.h"
#include "runtime/runtime.h"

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
		for (guint i = 0; i < matches->len && !any; i++)
			any = match_fits(&g_array_index(matches, struct match, i), *pattern);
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
		   const struct match *match, struct case_change *change)
{
	if (case_change_worst_verdict(change) == VERDICT_FAILED ||
	    (!comparison_case_code(comparison, change) && change->verdict != VERDICT_REMOVED) ||
	    measurement_has_failed(change->sides[BASE]) ||
	    measurement_has_failed(change->sides[HEAD]))
		return;
	for (const char *const *pattern = request->accepted; *pattern; pattern++)
		change->accepted |= match_fits(match, *pattern);
}

static GArray *select_cases(const GArray *matches, struct shard *shard)
{
	const struct match *all = (const struct match *)matches->data;
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	for (guint i = 0; i < matches->len; i++)
		g_ptr_array_add(names, (void *)all[i].name);
	g_autoptr(GHashTable) taken = shard_take(shard, names);
	GArray *ours = g_array_new(FALSE, FALSE, sizeof(struct match));
	for (guint i = 0; i < matches->len; i++)
		if (g_hash_table_contains(taken, all[i].name))
			g_array_append_val(ours, all[i]);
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
	SCOPED(error) struct error *err = bench_job_run(&bench, result);
	for (guint i = 0; i < result->cases->len; i++) {
		const struct measurement *measured = result->cases->pdata[i];
		if (!err || measured->process_ns_per_op->len >= FEWEST_PAIRS)
			((struct match *)owners->pdata[i])->stored[side] = measured;
	}
	return interrupt_signal() ? NULL : g_steal_pointer(&err);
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
	if (change->verdict == VERDICT_SKIPPED || case_change_settle_skip(change))
		return;
	const char *failure = change->sides[HEAD]->failure;
	change->verdict = failure ? VERDICT_FAILED : VERDICT_ADDED;
	if (failure)
		case_change_explain(change, "%s: %s", side_names[HEAD], failure);
}

static void add_sides(const struct match *match, struct case_change *change)
{
	for (enum side side = BASE; side < SIDES; side++)
		if (match_has(match, side))
			change->sides[side] = match->stored[side]
						      ? measurement_copy(match->stored[side])
						      : measurement_new(match->declared[side]);
}

// Why a case that both sides have cannot run here, or NULL.
static struct error *check_runtimes(const struct match *match)
{
	bool is_on_both = match_has(match, BASE) && match_has(match, HEAD);
	for (enum side side = BASE; side < SIDES && is_on_both; side++)
		if (match->declared[side])
			TRY(runtime_check(match->declared[side]->program));
	return NULL;
}

// For a case that no more than one side declares.
static void compare_untimed(const struct compare_request *request, struct build_cache *builds,
			    const struct match *match, struct comparison *comparison,
			    struct case_change *change)
{
	if (!change->sides[BASE] && match->declared[HEAD])
		failure_try_added(&request->sides[HEAD], builds, match, change);
	if (!change->sides[HEAD]) {
		change->verdict = VERDICT_REMOVED;
		if (match->is_excluded)
			case_change_explain(change, "Head excludes it.");
	} else if (!change->sides[BASE]) {
		mark_added(change);
	} else if (!match->stored[BASE] || !match->stored[HEAD]) {
		failure_mark_unmeasured(change, interrupt_check());
	} else {
		comparison->is_gate =
			match->stored[BASE]->operation == match->stored[HEAD]->operation;
		stored_comparison_run(comparison, request->metrics,
				      (size_t)comparison->shard.matrix_cases, change);
		add_stored_profiles(request->sides, comparison, change);
	}
}

static void build_sides(const struct compare_request *request, struct build_cache *builds,
			const GArray *matches)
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
	build_cache_build_sides(
		builds,
		(struct project *[]){ request->sides[BASE].project, request->sides[HEAD].project },
		(GPtrArray *[]){ base, head });
}

// `unlisted` and `journals` are as for gate_run.
static struct error *compare_all(const struct compare_request *request, const GArray *matches,
				 struct comparison *comparison, GPtrArray *unlisted,
				 GPtrArray *journals)
{
	if (!matches->len)
		return NULL;
	SCOPED(build_cache) struct build_cache *builds = NULL;
	TRY(build_cache_open(request->settings, &builds));
	build_sides(request, builds, matches);
	g_autoptr(GHashTable) unchanged = g_hash_table_new(NULL, NULL);
	struct unchanged_request search = { request->sides, request->settings,
					    request->is_horizon_typed };
	if (request->is_changed_only)
		error_free(unchanged_find(search, builds, matches, unchanged));
	g_autoptr(GPtrArray) timed = g_ptr_array_new(), timed_changes = g_ptr_array_new();
	for (guint i = 0; i < matches->len; i++) {
		const struct match *match = &g_array_index(matches, struct match, i);
		struct case_change *change = new_change(request, match);
		g_ptr_array_add(comparison->cases, change);
		struct error *lacks_runtime = check_runtimes(match);
		bool is_unchanged = g_hash_table_contains(unchanged, match->name);
		bool is_broken = match_broken(match, BASE) || match_broken(match, HEAD);
		bool is_on_both = match->declared[BASE] && match->declared[HEAD] && !is_broken;
		bool has_only_time = is_on_both && comparison->metric != METRIC_TIME &&
				     (program_is_framework(match->declared[BASE]->program) ||
				      program_is_framework(match->declared[HEAD]->program));
		if (is_on_both && !lacks_runtime && !is_unchanged && !has_only_time) {
			g_ptr_array_add(timed, (void *)match);
			g_ptr_array_add(timed_changes, change);
			continue;
		}
		add_sides(match, change);
		if (is_broken) {
			error_free(lacks_runtime);
			failure_mark_broken(request->sides, match, change);
		} else if (lacks_runtime) {
			for (enum side side = BASE; side < SIDES; side++)
				change->sides[side]->failure = NULL;
			failure_mark_unmeasured(change, lacks_runtime);
		} else if (is_unchanged) {
			change->verdict = VERDICT_SAME;
			change->method = text_intern("unchanged");
		} else if (has_only_time) {
			failure_mark_uncounted(match, comparison->metric, change);
		} else {
			compare_untimed(request, builds, match, comparison, change);
		}
	}
	// A case that is not timed has no chance of a false alarm to allow for.
	size_t cases = (size_t)comparison->shard.matrix_cases - (matches->len - timed->len);
	TRY(gate_run(request, comparison, builds, timed, timed_changes, cases, unlisted, journals));
	for (guint i = 0, first = comparison->cases->len - matches->len; i < matches->len; i++)
		accept(request, comparison, &g_array_index(matches, struct match, i),
		       comparison->cases->pdata[first + i]);
	return NULL;
}

static struct error *compare_unlisted(const struct compare_request *request,
				      const GPtrArray *unlisted, struct comparison *comparison,
				      GPtrArray *journals)
{
	g_autoptr(GArray) matches = g_array_new(FALSE, FALSE, sizeof(struct match));
	// Both checkouts of BASE may have found one. The later is BASE as it is.
	g_autoptr(GHashTable) last = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < unlisted->len; i++) {
		const struct bench_case *cases =
			((struct unlisted_case *)unlisted->pdata[i])->cases;
		g_autofree char *name = case_name(cases[HEAD].operation, cases[HEAD].scenario);
		struct match match = {
			text_intern(name), cases[HEAD].operation, cases[HEAD].scenario,
			.declared = { cases[BASE].program ? &cases[BASE] : NULL, &cases[HEAD] }
		};
		guint place = GPOINTER_TO_UINT(g_hash_table_lookup(last, match.name))
				      ?: g_array_append_val(matches, match)->len;
		g_array_index(matches, struct match, place - 1) = match;
		g_hash_table_insert(last, (void *)match.name, GUINT_TO_POINTER(place));
	}
	comparison->shard.matrix_cases += (int)matches->len;
	return compare_all(request, matches, comparison, NULL, journals);
}

// The cases that run HEAD's benchmark on BASE go first, so that one which fails there can still
// join the rest.
static struct error *compare_cases(const struct compare_request *request, const GArray *matches,
				   struct comparison *comparison, GPtrArray *journals)
{
	SCOPED(edited_cases) struct edited_cases edited;
	edited_cases_open(&edited, request, matches);
	struct compare_request moved = *request;
	moved.sides = edited.sides;
	g_autofree char *fingerprint = g_strconcat(request->fingerprint, "moved", NULL);
	moved.fingerprint = request->fingerprint ? fingerprint : NULL;
	g_autoptr(GPtrArray) unlisted = g_ptr_array_new_with_free_func(g_free);
	GPtrArray *rows = comparison->cases;
	TRY(compare_all(&moved, edited.moved, comparison, unlisted, journals));
	g_autoptr(GPtrArray) first =
		g_ptr_array_new_with_free_func((GDestroyNotify)case_change_free);
	g_autoptr(GArray) rest = g_array_new(FALSE, FALSE, sizeof(struct match));
	for (guint i = 0; i < matches->len; i++) {
		const struct match *match = &g_array_index(matches, struct match, i);
		g_ptr_array_add(first, edited_cases_take_row(&edited, match, rows));
		if (!first->pdata[i])
			g_array_append_val(rest, *match);
	}
	TRY(compare_all(request, rest, comparison, unlisted, journals));
	for (guint i = 0; i < first->len; i++)
		if (first->pdata[i])
			g_ptr_array_insert(rows, (int)i, g_steal_pointer(&first->pdata[i]));
	TRY(compare_unlisted(request, unlisted, comparison, journals));
	for (guint i = 0; i < rows->len; i++)
		edited_cases_mark(&edited, rows->pdata[i]);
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
	g_autoptr(GArray) matches = select_cases(all, &comparison->shard);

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
	g_autoptr(GPtrArray) journals = g_ptr_array_new();
	struct error *err = compare_cases(request, matches, comparison, journals);
	for (guint i = 0; i < journals->len; i++)
		journal_close(journals->pdata[i], !err && !interrupt_signal());
	TRY(err);
	comparison->is_complete = !interrupt_signal();
	for (enum side side = BASE; side < SIDES; side++)
		if (!request->sides[side].stored)
			comparison->sides[side].host.load =
				host_load_between(before, host_load_read(""));
	return NULL;
}
