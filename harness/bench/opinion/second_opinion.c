// A brief run is noisy, so a disagreement is believed only when three runs or more have all shown
// it. The later ones also tell why: the case differs alone, or only after the cases before it.
#include "bench/opinion/second_opinion.h"

#include "base/interrupt.h"
#include "base/quantity.h"
#include "base/text.h"
#include "bench/opinion/own_counters.h"
#include "bench/opinion/own_suite.h"
#include "probe/other_load.h"
#include "report/text/countdown.h"
#include "stats/disagreement.h"

#include <string.h>

// Some code is slower in a brief run for good reason, such as its first touch of each page.
#define LONGER_NS 200e6
// A slow spell of the machine, on one side, can show a change by itself.
#define MORE_RUNS_FOR_A_CHANGE 5

// The cases that share one of the frameworks' runners.
struct group {
	const struct second_opinion *opinion;
	struct own_suite suites[SIDES];
	GPtrArray *cases; // of struct checked_case
	GHashTable *results[SIDES];
	const char *company; // that the last disagreement needed, or NULL
	struct other_load_mark load;
};

#define FOR_SIDES(side, group)                                                                     \
	for (enum side side = BASE; (side) < SIDES; (side)++)                                      \
		if ((group)->suites[side].cases)

static void group_cleanup(struct group *group)
{
	for (enum side side = BASE; side < SIDES; side++) {
		own_suite_cleanup(&group->suites[side]);
		g_clear_pointer(&group->results[side], g_hash_table_unref);
	}
	g_ptr_array_unref(group->cases);
}

static const char *name_of(const struct checked_case *one, enum side side)
{
	return one->cases[side]->program->own.name;
}

// Each checked case runs after the earlier ones of its operation, whether they were picked or not.
// This gives their names as far as `last`, or all if that is NULL. The caller frees it. It is NULL
// if all of them have failed, or are listed as skipped.
static char *names_until(const struct group *group, enum side side, const struct checked_case *last)
{
	g_autoptr(GHashTable) operations = g_hash_table_new(g_str_hash, g_str_equal),
			      running = g_hash_table_new(g_str_hash, g_str_equal),
			      checked = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < group->cases->len; i++) {
		const struct checked_case *one = group->cases->pdata[i];
		g_hash_table_insert(checked, (void *)name_of(one, side), (void *)one);
	}
	GString *names = g_string_new(NULL);
	const GPtrArray *listed = group->suites[side].cases;
	guint count = 0;
	for (guint i = listed->len; i--;) {
		const struct bench_case *sibling = listed->pdata[i];
		const char *name = sibling->program->own.name;
		const struct checked_case *one = g_hash_table_lookup(checked, name);
		bool is_skipped = sibling->program->skip || (sibling->is_excluded && !one);
		if (one && (one == last || !last || count)) {
			g_hash_table_add(operations, (void *)sibling->operation);
			if (!is_skipped && !one->has_failed)
				g_hash_table_add(running, (void *)sibling->operation);
		}
		if (!g_hash_table_contains(operations, sibling->operation) ||
		    (one && one->has_failed))
			continue;
		count++;
		if (!is_skipped && g_hash_table_contains(running, sibling->operation))
			g_string_prepend(g_string_prepend_c(names, '\n'), name);
	}
	if (!names->len) {
		g_string_free(names, TRUE);
		return NULL;
	}
	// With no names, it also runs what we have not listed.
	if (!last && count == listed->len &&
	    !((struct bench_case *)listed->pdata[0])->program->own.needs_names)
		g_string_truncate(names, 0);
	return g_string_free(names, FALSE);
}

static struct error *run_in_order(struct group *group, const struct checked_case *last,
				  bool may_reuse)
{
	FOR_SIDES(side, group) {
		g_autofree char *names = names_until(group, side, last);
		g_clear_pointer(&group->results[side], g_hash_table_unref);
		if (!names) {
			group->results[side] = g_hash_table_new(NULL, NULL);
			continue;
		}
		TRY(own_suite_run(&group->suites[side], names, OWN_BRIEF_NS,
				  may_reuse ? group->opinion->builds_texts[side] : NULL,
				  &group->results[side]));
	}
	return NULL;
}

// One side is enough to show a disagreement on its own time.
static struct error *run_after(struct group *group, const char *company,
			       const struct checked_case *one, double each_ns)
{
	FOR_SIDES(side, group) {
		g_autofree char *names = g_strconcat(company, name_of(one, side), "\n", NULL);
		g_clear_pointer(&group->results[side], g_hash_table_unref);
		if (side == HEAD || !(one->doubts & DISAGREES_ON_HEAD))
			TRY(own_suite_run(&group->suites[side], names, each_ns, NULL,
					  &group->results[side]));
	}
	return NULL;
}

// What is left of its doubts after the last run, whose times it keeps if any are, or if asked to.
static unsigned weigh(const struct group *group, struct checked_case *one, bool keeps_times)
{
	double theirs[SIDES], net[SIDES], load = other_load_since(&group->load);
	for (enum side side = BASE; side < SIDES; side++) {
		GHashTable *results = group->results[side];
		const struct own_result *result =
			results ? g_hash_table_lookup(results, name_of(one, side)) : NULL;
		theirs[side] = result ? result->ns_per_op : NAN;
		net[side] = disagreement_less_waiting(one->ours[side], theirs[side],
						      one->untimed[side], load);
	}
	unsigned doubts = one->doubts & disagreement_of(one->ours, net, load);
	for (enum side side = BASE; side < SIDES; side++)
		if ((doubts || keeps_times) && !isnan(theirs[side]))
			one->theirs[side] = theirs[side];
	return doubts;
}

static void hand_over(struct checked_case *one, const char *reason, const char *company)
{
	const struct program *program = one->cases[HEAD]->program;
	g_autofree char *remark = g_strdup_printf(
		"Its figures are in doubt, because %s. Take driver = \"loop\" out of its suite.",
		reason);
	one->doubts = 0;
	if (program->driver == DRIVER_LOOP) {
		one->remark = one->skip ? NULL : text_intern(remark);
	} else if (*company || !program_is_framework(program)) {
		one->reason = text_intern(reason);
		one->company = text_intern(company);
	}
}

static void believe(struct checked_case *one, const char *company)
{
	enum side side = one->doubts & DISAGREES_ON_HEAD ? HEAD : BASE;
	const char *when = *company ? " after earlier benchmarks" : "";
	g_autofree char *figures =
		one->doubts & (DISAGREES_ON_BASE | DISAGREES_ON_HEAD)
			? g_strdup_printf("%s there%s, and %s",
					  quantity_duration(one->theirs[side]).text, when,
					  quantity_duration(one->ours[side]).text)
			: g_strdup_printf("%.2f times as long in head there%s, and %.2f times",
					  one->theirs[HEAD] / one->theirs[BASE], when,
					  one->ours[HEAD] / one->ours[BASE]);
	g_autofree char *reason =
		g_strdup_printf("it took %s %s", figures, *company ? "alone" : "in our loop");
	hand_over(one, reason, company);
}

static struct error *believe_if_steady(struct group *group, struct checked_case *one,
				       const char *company, double each_ns)
{
	for (int run = 0;
	     run < MORE_RUNS_FOR_A_CHANGE && one->doubts && !(one->doubts & ~DISAGREES_ON_CHANGE);
	     run++) {
		TRY(run_after(group, company, one, each_ns));
		one->doubts = weigh(group, one, true);
	}
	if (one->doubts)
		believe(one, company);
	return NULL;
}

// Leaves it in doubt if it agrees when it runs alone.
static struct error *try_alone(struct group *group, struct checked_case *one)
{
	TRY(run_after(group, "", one, OWN_BRIEF_NS));
	if (!weigh(group, one, false))
		return NULL;
	TRY(run_after(group, "", one, LONGER_NS));
	one->doubts = weigh(group, one, true);
	return believe_if_steady(group, one, "", LONGER_NS);
}

static struct error *try_each(struct group *group,
			      struct error *(*try)(struct group *, struct checked_case *))
{
	for (guint i = 0; i < group->cases->len; i++)
		if (((struct checked_case *)group->cases->pdata[i])->doubts)
			TRY(try(group, group->cases->pdata[i]));
	return NULL;
}

static struct error *repeat_in_order(struct group *group)
{
	const struct checked_case *last = NULL;
	for (guint i = 0; i < group->cases->len; i++)
		if (((struct checked_case *)group->cases->pdata[i])->doubts)
			last = group->cases->pdata[i];
	if (last)
		TRY(run_in_order(group, last, false));
	for (guint i = 0; i < group->cases->len; i++) {
		struct checked_case *one = group->cases->pdata[i];
		one->doubts = one->doubts ? weigh(group, one, true) : 0;
	}
	return NULL;
}

// Sets *found to that company, interned, if the case disagrees after it.
static struct error *try_company(struct group *group, struct checked_case *one, const char *company,
				 size_t size, const char **found)
{
	g_autofree char *copy = g_strndup(company, size);
	TRY(run_after(group, copy, one, OWN_BRIEF_NS));
	if (weigh(group, one, false))
		*found = text_intern(copy);
	return NULL;
}

// Halves the cases before it for as long as one half will do, since every pair must run them.
static struct error *find_company(struct group *group, struct checked_case *one)
{
	g_autofree char *all = names_until(group, HEAD, one);
	all[strlen(all) - strlen(name_of(one, HEAD)) - 1] = '\0';
	const char *found = NULL;
	// Most such doubts are noise, and each half would give that another chance.
	if (!(one->doubts & ~DISAGREES_ON_CHANGE)) {
		TRY(run_after(group, all, one, OWN_BRIEF_NS));
		if (!(one->doubts = weigh(group, one, true)))
			return NULL;
	}
	// Often one benchmark changes a state, such as malloc's, for many.
	if (group->company && strstr(all, group->company))
		TRY(try_company(group, one, group->company, strlen(group->company), &found));
	for (const char *left = found ?: all; strchr(left, '\n') != strrchr(left, '\n');
	     left = found) {
		const char *middle = strchr(left + strlen(left) / 2, '\n') + 1;
		if (!*middle)
			middle = (char *)memrchr(left, '\n', strlen(left) - 1) + 1;
		TRY(try_company(group, one, middle, strlen(middle), &found));
		if (!found || found == left)
			TRY(try_company(group, one, left, middle - left, &found));
		if (!found || found == left)
			break;
	}
	if (!found)
		TRY(try_company(group, one, all, strlen(all), &found));
	if (found)
		TRY(believe_if_steady(group, one, found, OWN_BRIEF_NS));
	if (one->reason)
		group->company = found;
	one->doubts = 0;
	return NULL;
}

static void add_unlisted(const struct group *group, const char *name)
{
	struct unlisted_case *found = g_new0(struct unlisted_case, 1);
	g_autofree char *printable = text_printable(name);
	g_auto(GStrv) parts = g_strsplit(printable, "/", 2);
	FOR_SIDES(side, group) {
		if (!g_hash_table_contains(group->results[side], name))
			continue;
		struct bench_case *one = &found->cases[side];
		*one = *(const struct bench_case *)group->suites[side].cases->pdata[0];
		found->programs[side] =
			own_suite_program(&group->suites[side], "only that runner lists it", NULL);
		found->programs[side].own.name = name;
		one->program = &found->programs[side];
		one->operation = text_intern(parts[0]);
		one->scenario = text_intern(parts[1] ?: "default");
		one->param_count = 0;
		one->baseline = one->former_scenario = one->note = NULL;
	}
	g_ptr_array_add(group->opinion->unlisted, found);
}

static void find_unlisted(const struct group *group)
{
	g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
	const GPtrArray *cases = group->suites[HEAD].cases;
	for (guint i = 0; i < cases->len; i++)
		g_hash_table_add(listed,
				 (void *)((struct bench_case *)cases->pdata[i])->program->own.name);
	g_autoptr(GList) names =
		g_list_sort(g_hash_table_get_keys(group->results[HEAD]), (GCompareFunc)strcmp);
	for (const GList *name = names; name && group->opinion->unlisted; name = name->next)
		if (*(char *)name->data && !g_hash_table_contains(listed, name->data))
			add_unlisted(group, name->data);
}

static struct error *check(struct group *group)
{
	TRY(run_in_order(group, NULL, true));
	find_unlisted(group);
	FOR_SIDES(side, group)
		own_counters_add(group->cases, side, group->results[side]);
	for (guint i = 0; i < group->cases->len; i++) {
		struct checked_case *one = group->cases->pdata[i];
		one->doubts = ~0U;
		one->doubts = weigh(group, one, true);
		if (one->skip && !isnan(fmax(one->theirs[BASE], one->theirs[HEAD])))
			hand_over(one, one->skip + strlen(ERROR_SKIPPED), "");
	}
	// Most doubts are noise, and one more run clears them all at once.
	TRY(repeat_in_order(group));
	TRY(try_each(group, try_alone));
	TRY(try_each(group, find_company));
	// The opinion stands without these runs, and fewer of them claim no change.
	error_free(own_counters_repeat(group->cases, group->suites));
	return NULL;
}

static void note_trouble(const struct group *group, const struct error *err)
{
	g_autofree char *remark = g_strdup_printf("It has no second opinion: %.*s",
						  (int)strcspn(err->message, "\n"), err->message);
	for (guint i = 0; i < group->cases->len; i++) {
		struct checked_case *one = group->cases->pdata[i];
		if (!one->has_failed && !one->reason && (one->doubts || isnan(one->theirs[HEAD])))
			one->remark = text_intern(remark);
	}
}

static bool shares_runner(const struct checked_case *one, const struct checked_case *other)
{
	const struct program *ours = one->cases[HEAD]->program,
			     *theirs = other->cases[HEAD]->program;
	return ours->origin == theirs->origin && g_strv_equal(ours->own.run, theirs->own.run);
}

struct error *second_opinion_take(const struct second_opinion *opinion)
{
	g_autoptr(GPtrArray) left = g_ptr_array_new();
	for (guint i = 0; i < opinion->cases->len; i++) {
		struct checked_case *one = &g_array_index(opinion->cases, struct checked_case, i);
		one->theirs[BASE] = one->theirs[HEAD] = NAN;
		g_ptr_array_add(left, one);
	}
	struct countdown countdown = countdown_start();
	while (left->len) {
		guint all = opinion->cases->len, done = all - left->len;
		g_autofree char *status = g_strdup_printf(
			"Second opinion from the suite's own runner: %u of %u cases", done, all);
		countdown_show(&countdown, (double)done / all, status);
		SCOPED(group)
		struct group group = { opinion, .cases = g_ptr_array_new(),
				       .load = other_load_mark(NULL) };
		const struct checked_case *first = left->pdata[0];
		for (guint i = 0; i < left->len;)
			if (shares_runner(first, left->pdata[i]))
				g_ptr_array_add(group.cases, g_ptr_array_remove_index(left, i));
			else
				i++;
		for (enum side side = BASE; side < SIDES; side++)
			if (first->cases[side])
				own_suite_open(&group.suites[side], opinion->projects[side],
					       opinion->builds, first->cases[side]);
		SCOPED(error) struct error *err = interrupt_check() ?: check(&group);
		if (err)
			note_trouble(&group, err);
	}
	return interrupt_check();
}
