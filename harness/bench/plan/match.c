#include "bench/plan/match.h"

#include "base/text.h"
#include "bench/project/filter.h"

// The one scenario of an operation whose real ones are unknown, since its file skipped itself.
#define UNLISTED "(unlisted)"

struct matcher {
	GArray *matches;
	GHashTable *positions; // a name -> its index + 1
};

static void matcher_cleanup(struct matcher *matcher)
{
	g_array_unref(matcher->matches);
	g_hash_table_unref(matcher->positions);
}

static const char *name_of(const char *operation, const char *scenario)
{
	g_autofree char *name = case_name(operation, scenario);
	return text_intern(name);
}

static struct match *match_for(struct matcher *matcher, const char *operation, const char *scenario)
{
	const char *name = name_of(operation, scenario);
	guint position = GPOINTER_TO_UINT(g_hash_table_lookup(matcher->positions, name));
	if (!position) {
		struct match match = { .name = name,
				       .operation = text_intern(operation),
				       .scenario = text_intern(scenario) };
		position = g_array_append_val(matcher->matches, match)->len;
		g_hash_table_insert(matcher->positions, (void *)name, GUINT_TO_POINTER(position));
	}
	return &g_array_index(matcher->matches, struct match, position - 1);
}

static struct error *add_side(struct matcher *matcher, const struct comparison_side *source,
			      enum side side)
{
	g_autoptr(GPtrArray) cases = g_ptr_array_new();
	if (source->project)
		TRY(project_select_listed(source->project, NULL, cases));
	for (guint i = 0; i < cases->len; i++) {
		const struct bench_case *one = cases->pdata[i];
		match_for(matcher, one->operation, one->scenario)->declared[side] = one;
	}
	// A saved BASE may have the names that HEAD's cases once had.
	for (guint i = 0; side == HEAD && i < cases->len; i++) {
		const struct bench_case *one = cases->pdata[i];
		const char *former = name_of(one->operation, one->former_scenario ?: one->scenario);
		if (!g_hash_table_contains(matcher->positions, former))
			g_hash_table_insert(matcher->positions, (void *)former,
					    GUINT_TO_POINTER(i + 1));
	}
	for (guint i = 0; source->stored && i < source->stored->cases->len; i++) {
		const struct measurement *one = source->stored->cases->pdata[i];
		match_for(matcher, one->operation, one->scenario)->stored[side] = one;
	}
	return NULL;
}

static struct match *unlisted_of(const struct matcher *matcher, const char *operation)
{
	guint position = GPOINTER_TO_UINT(
		g_hash_table_lookup(matcher->positions, name_of(operation, UNLISTED)));
	return position ? &g_array_index(matcher->matches, struct match, position - 1) : NULL;
}

// The names of the unlisted cases whose real scenarios the other side knows.
static GHashTable *find_superseded(const struct matcher *matcher)
{
	GHashTable *names = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < matcher->matches->len; i++) {
		const struct match *match = &g_array_index(matcher->matches, struct match, i);
		const struct match *unlisted = unlisted_of(matcher, match->operation);
		if (unlisted && unlisted != match && !unlisted->stored[HEAD])
			g_hash_table_add(names, (void *)unlisted->name);
	}
	return names;
}

static void match_clear(void *match)
{
	g_free(((struct match *)match)->stand_in);
}

// A case that HEAD could not list is skipped there, and not removed.
static void add_stand_ins(const struct matcher *matcher, GArray *chosen)
{
	g_array_set_clear_func(chosen, match_clear);
	for (guint i = 0; i < chosen->len; i++) {
		struct match *match = &g_array_index(chosen, struct match, i);
		const struct match *unlisted = unlisted_of(matcher, match->operation);
		if (match_has(match, HEAD) || !unlisted || !unlisted->declared[HEAD])
			continue;
		match->stand_in = g_memdup2(unlisted->declared[HEAD], sizeof *match->stand_in);
		match->stand_in->scenario = match->scenario;
		match->declared[HEAD] = match->stand_in;
	}
}

bool match_fits(const struct match *match, const char *pattern)
{
	const struct bench_case *declared = match->declared[HEAD] ?: match->declared[BASE];
	return case_matches(pattern, match->operation, match->scenario) ||
	       (declared && case_fits(pattern, declared));
}

const struct error *match_broken(const struct match *match, enum side side)
{
	return match->declared[side] ? match->declared[side]->program->broken : NULL;
}

// Accepts NULL.
static bool excludes(const struct match *match, enum side side)
{
	return match && match->declared[side] && match->declared[side]->is_excluded;
}

// The match that stands for the broken part in which the other side would have this case, or NULL.
static struct match *hider_of(const GPtrArray *broken, const struct match *match)
{
	enum side side = match_has(match, HEAD) ? HEAD : BASE, other = side_other(side);
	if (match_has(match, other) || !match->declared[side] ||
	    !match->declared[side]->program->part)
		return NULL;
	for (guint i = 0; i < broken->len; i++) {
		struct match *hider = broken->pdata[i];
		if (match_broken(hider, other) &&
		    g_str_has_prefix(match->declared[side]->program->part,
				     hider->declared[other]->program->part))
			return hider;
	}
	return NULL;
}

// A broken part has one row, in place of its cases on the other side. HEAD says what is excluded,
// and a case that BASE did not exclude keeps its row, so that no change hides one unseen.
static void leave_out(const struct matcher *matcher, GHashTable *picked)
{
	struct match *all = (struct match *)matcher->matches->data;
	g_autoptr(GPtrArray) broken = g_ptr_array_new();
	for (guint i = 0; i < matcher->matches->len; i++)
		if (match_broken(&all[i], BASE) || match_broken(&all[i], HEAD))
			g_ptr_array_add(broken, &all[i]);
	for (guint i = 0; i < matcher->matches->len; i++) {
		struct match *match = &all[i], *hider = hider_of(broken, match);
		match->is_excluded = excludes(match, HEAD) || excludes(hider, HEAD) ||
				     (!match->declared[HEAD] &&
				      excludes(unlisted_of(matcher, match->operation), HEAD));
		if (hider && !match->is_excluded && !excludes(hider, BASE) &&
		    g_hash_table_remove(picked, match->name)) {
			g_hash_table_add(picked, (void *)hider->name);
			hider->hides_cases = true;
		}
	}
	for (guint i = 0; i < matcher->matches->len; i++) {
		struct match *match = &all[i];
		if (match->is_excluded)
			match->declared[HEAD] = NULL;
		bool is_in_base = match_has(match, BASE) && !excludes(match, BASE) &&
				  !match_broken(match, BASE);
		if (!match_has(match, HEAD) && !is_in_base && !match->hides_cases)
			g_hash_table_remove(picked, match->name);
	}
}

// Adds the names that a pattern picks on either side. HEAD's project knows the aliases.
static struct error *pick(const struct matcher *matcher, struct project *head, const char *pattern,
			  GHashTable *picked)
{
	// A script may pass thousands of whole names.
	guint position =
		GPOINTER_TO_UINT(g_hash_table_lookup(matcher->positions, text_intern(pattern)));
	const struct match *exact =
		position ? &g_array_index(matcher->matches, struct match, position - 1) : NULL;
	if (exact && case_is_literal(pattern) &&
	    (!head || (exact->declared[HEAD] && !excludes(exact, HEAD)))) {
		g_hash_table_add(picked, (void *)exact->name);
		return NULL;
	}
	g_autoptr(GPtrArray) cases = g_ptr_array_new();
	SCOPED(error)
	struct error *none =
		head ? project_select(head, (const char *[]){ pattern, NULL }, NULL, cases)
		     : error_new(FAULT_INPUT, "no case matches \"%s\" on either side", pattern);
	for (guint i = 0; i < cases->len; i++) {
		const struct bench_case *one = cases->pdata[i];
		g_hash_table_add(picked, (void *)name_of(one->operation, one->scenario));
	}
	for (guint i = 0; i < matcher->matches->len; i++) {
		const struct match *match = &g_array_index(matcher->matches, struct match, i);
		if (match_fits(match, pattern)) {
			g_hash_table_add(picked, (void *)match->name);
			if (!excludes(match, HEAD))
				g_clear_pointer(&none, error_free);
		}
	}
	return g_steal_pointer(&none);
}

// An artifact folder holds one case, and says nothing of the others.
static bool is_in_scope(const struct comparison_side sides[SIDES], const struct match *match)
{
	return (!sides[BASE].artifact_folder || match->stored[BASE]) &&
	       (!sides[HEAD].artifact_folder || match->stored[HEAD]);
}

static bool is_single_run(const struct comparison_side *source)
{
	return source->artifact_folder && source->stored->cases->len == 1;
}

// By the parameters that HEAD gives a case, or else BASE.
static struct error *keep_meeting(const char *const *conditions, GArray *matches)
{
	g_autofree struct bench_case *views = g_new0(struct bench_case, matches->len);
	g_autoptr(GPtrArray) kept = g_ptr_array_new();
	for (guint i = 0; i < matches->len; i++) {
		const struct match *match = &g_array_index(matches, struct match, i);
		enum side side = match_has(match, HEAD) ? HEAD : BASE;
		if (match->declared[side]) {
			views[i] = *match->declared[side];
		} else {
			views[i].params = (const struct param *)match->stored[side]->params->data;
			views[i].param_count = match->stored[side]->params->len;
		}
		g_ptr_array_add(kept, &views[i]);
	}
	TRY(filter_cases(conditions, kept));
	for (guint i = 0; i < kept->len; i++)
		g_array_index(matches, struct match, i) = g_array_index(
			matches, struct match, (struct bench_case *)kept->pdata[i] - views);
	g_array_set_size(matches, kept->len);
	return NULL;
}

struct error *match_cases(const struct comparison_side sides[SIDES], const char *const *patterns,
			  const char *const *conditions, const char *const *overrides, GArray **out)
{
	SCOPED(matcher)
	struct matcher matcher = { g_array_new(FALSE, FALSE, sizeof(struct match)),
				   g_hash_table_new(NULL, NULL) };
	TRY(add_side(&matcher, &sides[HEAD], HEAD));
	if (is_single_run(&sides[BASE]) && is_single_run(&sides[HEAD]))
		g_array_index(matcher.matches, struct match, 0).stored[BASE] =
			sides[BASE].stored->cases->pdata[0];
	else
		TRY(add_side(&matcher, &sides[BASE], BASE));

	g_autoptr(GHashTable) picked = g_hash_table_new(NULL, NULL);
	for (const char *const *pattern = patterns; *pattern; pattern++)
		TRY(pick(&matcher, sides[HEAD].project, *pattern, picked));
	for (guint i = 0; !*patterns && i < matcher.matches->len; i++)
		g_hash_table_add(picked,
				 (void *)g_array_index(matcher.matches, struct match, i).name);
	leave_out(&matcher, picked);

	enum side declarer = sides[HEAD].project ? HEAD : BASE;
	if (*overrides && !sides[declarer].project)
		return error_new(FAULT_INPUT, "--set has nothing to change: neither side is run");
	g_autoptr(GHashTable) superseded = find_superseded(&matcher);
	g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(struct match));
	for (guint i = 0; i < matcher.matches->len; i++) {
		struct match match = g_array_index(matcher.matches, struct match, i);
		if (g_hash_table_contains(picked, match.name) && is_in_scope(sides, &match) &&
		    !g_hash_table_contains(superseded, match.name))
			g_array_append_val(chosen, match);
	}
	if (!chosen->len)
		return error_hint(error_new(FAULT_INPUT, "%s and %s have no case to compare",
					    sides[BASE].label, sides[HEAD].label),
				  "a side is a project's root, a git revision, a saved result or "
				  "an artifact folder");
	TRY(keep_meeting(conditions, chosen));
	for (guint i = 0; *overrides && i < chosen->len; i++) {
		struct match *match = &g_array_index(chosen, struct match, i);
		if (match->declared[declarer] && !match_broken(match, declarer))
			TRY(project_find_case(sides[declarer].project, match->operation,
					      match->scenario, overrides,
					      &match->declared[declarer]));
	}
	add_stand_ins(&matcher, chosen);
	*out = g_steal_pointer(&chosen);
	return NULL;
}
