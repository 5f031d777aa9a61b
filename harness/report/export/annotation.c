#include "report/export/annotation.h"

#include "base/file.h"
#include "report/comparison/case_order.h"
#include "report/text/change_text.h"

#include <string.h>

#define IN_MESSAGES "%\r\n"
#define IN_PROPERTIES IN_MESSAGES ":,"

static void append_escaped(GString *out, const char *text, const char *special)
{
	for (; *text; text++) {
		if (strchr(special, *text))
			g_string_append_printf(out, "%%%02X", *text);
		else
			g_string_append_c(out, *text);
	}
}

// False if its file is not in the repository.
static bool write_one(GString *out, const struct comparison *comparison,
		      const struct case_change *change, const struct culprit *culprit,
		      const char *prefix)
{
	g_autofree char *root = g_build_filename("/repository", prefix, NULL);
	const char *place = culprit->definition_file ?: culprit->file;
	int line = culprit->definition_file ? culprit->definition_line : culprit->line;
	g_autofree char *whole = place ? g_canonicalize_filename(place, root) : NULL;
	const char *file = whole ? path_below(whole, "/repository") : NULL;
	if (!file)
		return false;
	bool stops = comparison_case_code(comparison, change);
	g_string_append_printf(out, "::%s file=", stops ? "error" : "warning");
	append_escaped(out, file, IN_PROPERTIES);
	if (line)
		g_string_append_printf(out, ",line=%d", line);
	g_autofree char *title = case_name(change->operation, change->scenario);
	g_string_append(out, ",title=");
	append_escaped(out, title, IN_PROPERTIES);
	g_autoptr(GString) text = g_string_new(NULL);
	change_text_benchmark(text, change);
	change_text_sentences(text, comparison, change);
	append_escaped(g_string_append(out, "::"), g_strchomp(text->str), IN_MESSAGES);
	g_string_append_c(out, '\n');
	return true;
}

static bool write_at_culprit(GString *out, const struct comparison *comparison,
			     const struct case_change *change, const char *prefix)
{
	// A reviewer sees the lines of the diff, so any culprit that has one comes first.
	for (int any_will_do = 0; any_will_do <= 1; any_will_do++)
		for (guint i = 0; i < change->culprits->len; i++) {
			const struct culprit *culprit =
				&g_array_index(change->culprits, struct culprit, i);
			bool is_in_diff = culprit->in_diff == KNOWN_YES || culprit->definition_file;
			if (culprit->gain > 0 && (is_in_diff || any_will_do) &&
			    write_one(out, comparison, change, culprit, prefix))
				return true;
		}
	return false;
}

void annotation_write(GString *out, const struct comparison *comparison, const char *prefix)
{
	// GitHub shows only the first ten errors of a step.
	g_autoptr(GPtrArray) cases = case_order_worst_first(comparison);
	bool is_one_unplaced = false;
	for (guint i = 0; comparison->is_gate && i < cases->len; i++)
		if (!write_at_culprit(out, comparison, cases->pdata[i], prefix))
			is_one_unplaced |= comparison_case_code(comparison, cases->pdata[i]) != 0;
	SCOPED(error) struct error *gate = is_one_unplaced ? comparison_gate(comparison) : NULL;
	if (gate)
		g_string_append_printf(out, "::error title=profile-hot-path::%s\n", gate->message);
	if (!comparison->is_complete)
		g_string_append(out, "::warning title=profile-hot-path::" CUT_SHORT "\n");
}
