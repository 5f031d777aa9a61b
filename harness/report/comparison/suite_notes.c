#include "report/comparison/suite_notes.h"

#include "base/text.h"
#include "report/text/change_text.h"

#include <string.h>

// A remark on more cases than this gets a note of its own.
#define FEW_CASES 3
// With more sets of figures than this, one example stands for a remark.
#define MOST_VARIANTS 10
#define MOST_OF_A_CULPRIT 20

// The cases that have one remark, or one first culprit, in their order.
struct group {
	GPtrArray *cases;
	const char *text; // as the first case has it
	unsigned variants;
	bool is_written;
};

struct notes {
	struct sheet *sheet;
	const struct comparison *comparison;
	bool lists_all;
	GPtrArray *remarks; // a list of lines for each case
	GHashTable *by_text, *by_wording, *by_culprit;
};

static void group_free(void *data)
{
	struct group *group = data;
	g_ptr_array_unref(group->cases);
	g_free(group);
}

static GHashTable *groups_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, group_free);
}

static struct group *join(GHashTable *groups, const char *key, const char *text,
			  struct case_change *change)
{
	struct group *group = g_hash_table_lookup(groups, key);
	if (!group) {
		group = g_new(struct group, 1);
		*group = (struct group){ .cases = g_ptr_array_new(), .text = text };
		g_hash_table_insert(groups, g_strdup(key), group);
	}
	if (!group->cases->len || group->cases->pdata[group->cases->len - 1] != change)
		g_ptr_array_add(group->cases, change);
	return group;
}

// A remark without its figures.
static char *wording_of(const char *remark)
{
	GString *wording = g_string_new(NULL);
	for (const char *at = remark; *at; at++)
		if (!strchr("0123456789.,+-", *at))
			g_string_append_c(wording, *at);
	return g_string_free(wording, FALSE);
}

static const struct culprit *first_culprit(const struct comparison *comparison,
					   const struct case_change *change)
{
	struct case_change view;
	enum metric metric = comparison_worst_view(comparison, change, &view);
	bool has_changed = view.verdict == VERDICT_SLOWER || view.verdict == VERDICT_FASTER;
	return has_changed ? case_change_first_culprit(change, metric) : NULL;
}

// Alike for cases that one function moved the same way, with the same effect on the gate. Or "".
static char *culprit_key(const struct comparison *comparison, const struct case_change *change)
{
	const struct culprit *culprit = first_culprit(comparison, change);
	if (!culprit)
		return g_strdup("");
	g_autofree char *verdict = change_text_verdict(comparison, change);
	return g_strdup_printf("%d %s %s %s", comparison_case_code(comparison, change), verdict,
			       culprit->function, culprit->file ?: "");
}

static void collect(struct notes *notes, struct case_change *change, bool names_method)
{
	g_autoptr(GString) text = g_string_new(NULL);
	change_text_remarks(text, notes->comparison, change);
	if (names_method && change_text_method(change->method))
		g_string_append(text, change_text_method(change->method));
	// A failure quotes a program's output, whose lines belong together.
	bool is_whole = case_change_worst_verdict(change) == VERDICT_FAILED ||
			strstr(text->str, "\n ") || strstr(text->str, "\nhint: ");
	char **remarks = g_strsplit(g_strchomp(text->str), "\n", is_whole ? 1 : -1);
	if (change->benchmark_changed) {
		g_autoptr(GStrvBuilder) all = g_strv_builder_new();
		change_text_benchmark(g_string_truncate(text, 0), change);
		g_strv_builder_add(all, g_strchomp(text->str));
		g_strv_builder_addv(all, (const char **)remarks);
		g_strfreev(remarks);
		remarks = g_strv_builder_end(all);
	}
	g_ptr_array_add(notes->remarks, remarks);
	for (char **remark = remarks; *remark; remark++) {
		g_autofree char *wording = wording_of(*remark);
		bool is_new = !g_hash_table_contains(notes->by_text, *remark);
		join(notes->by_text, *remark, *remark, change);
		join(notes->by_wording, wording, *remark, change)->variants += is_new;
	}
	g_autofree char *key = culprit_key(notes->comparison, change);
	if (*key)
		join(notes->by_culprit, key, NULL, change);
}

// NULL for a remark that stays with its case.
static struct group *sharers_of(const struct notes *notes, const char *remark)
{
	g_autofree char *wording = wording_of(remark);
	struct group *group = g_hash_table_lookup(notes->by_wording, wording);
	if (group->variants > MOST_VARIANTS && !notes->lists_all)
		return group;
	group = g_hash_table_lookup(notes->by_text, remark);
	return group->cases->len > FEW_CASES ? group : NULL;
}

static void add_shared_remark(struct notes *notes, struct group *group)
{
	const struct case_change *first = group->cases->pdata[0];
	g_autofree char *text =
		group->variants
			? g_strdup_printf(
				  "%s\nThe figures differ from case to case; --all lists them.",
				  group->text)
			: g_strdup(group->text);
	for (guint i = 0; i < group->cases->len; i++) {
		const struct case_change *change = group->cases->pdata[i];
		// The table has the names of those that were not measured.
		sheet_note(notes->sheet, change->operation, change->scenario, text)->is_brief =
			!notes->lists_all || case_change_is_unmeasured(first);
	}
	group->is_written = true;
}

static void add_shared_culprit(struct notes *notes, struct group *group)
{
	const struct case_change *worst = group->cases->pdata[0];
	guint all = group->cases->len, named = notes->lists_all ? all : MIN(all, MOST_OF_A_CULPRIT);
	g_autoptr(GString) text = g_string_new(NULL), heading = g_string_new(NULL);
	for (guint i = 0; i < named; i++) {
		const struct case_change *change = group->cases->pdata[i];
		g_autofree char *name = case_name(change->operation, change->scenario);
		g_autofree char *printable = text_printable(name);
		g_string_append_printf(text, "%s%s", i ? ", " : "", printable);
	}
	if (named < all)
		g_string_append_printf(text, " and %u more", all - named);
	change_text_stacks(g_string_append_c(text, '\n'), worst);
	g_autofree char *verdict = change_text_verdict(notes->comparison, worst);
	g_string_printf(heading, "%u cases are %s in ", all, verdict);
	change_text_culprit(heading, first_culprit(notes->comparison, worst));
	sheet_headed_note(notes->sheet, heading->str, text->str);
	group->is_written = true;
}

static void add_own(struct notes *notes, guint place)
{
	const struct case_change *change = notes->comparison->cases->pdata[place];
	char **remarks = notes->remarks->pdata[place];
	g_autofree char *key = culprit_key(notes->comparison, change);
	struct group *group = g_hash_table_lookup(notes->by_culprit, key);
	bool shares_culprit = group && group->cases->len > 1;
	if (shares_culprit && !group->is_written)
		add_shared_culprit(notes, group);
	// With no culprit, a sentence only repeats the table, so just the worst cases get one.
	bool is_worst = place < FEW_CASES && comparison_case_code(notes->comparison, change);
	bool has_sentence =
		(change->culprits->len || is_worst) && (!shares_culprit || notes->lists_all);
	g_autoptr(GString) text = g_string_new(NULL);
	// That the benchmark changed is the first remark, and no size is given without it.
	if (has_sentence) {
		change_text_benchmark(text, change);
		remarks += change->benchmark_changed;
		change_text_sentences(text, notes->comparison, change);
	}
	for (char **remark = remarks; *remark; remark++)
		if (!sharers_of(notes, *remark))
			g_string_append_printf(text, "%s\n", *remark);
	if (has_sentence)
		change_text_stacks(text, change);
	if (text->len)
		sheet_note(notes->sheet, change->operation, change->scenario, text->str);
}

// Those whose cases all have that exit code or more.
static void add_shared_remarks(struct notes *notes, char **remarks, int least_code)
{
	for (char **remark = remarks; *remark; remark++) {
		struct group *group = sharers_of(notes, *remark);
		if (group && !group->is_written &&
		    comparison_case_code(notes->comparison,
					 group->cases->pdata[group->cases->len - 1]) >= least_code)
			add_shared_remark(notes, group);
	}
}

void suite_notes_add(struct sheet *sheet, const struct comparison *comparison, bool names_methods,
		     bool lists_all)
{
	g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
	g_autoptr(GHashTable) by_text = groups_new(), by_wording = groups_new(),
			      by_culprit = groups_new();
	struct notes notes = { sheet,	comparison, lists_all, remarks,
			       by_text, by_wording, by_culprit };
	const GPtrArray *cases = comparison->cases;
	for (guint i = 0; i < cases->len; i++)
		collect(&notes, cases->pdata[i], names_methods);
	for (guint i = 0; i < cases->len; i++) {
		add_own(&notes, i);
		add_shared_remarks(&notes, remarks->pdata[i], FAULT_MEASURE);
	}
	for (guint i = 0; i < cases->len; i++)
		add_shared_remarks(&notes, remarks->pdata[i], 0);
}
