#include "report/export/junit.h"

#include "report/export/markup.h"
#include "report/text/change_text.h"

#include <string.h>

enum outcome {
	OUTCOME_PASSED,
	OUTCOME_FAILURE,
	OUTCOME_ERROR,
	OUTCOME_SKIPPED,
	OUTCOME_COUNT,
};

struct suite {
	GString *tests;
	bool is_cut_short;
	unsigned total, counts[OUTCOME_COUNT];
};

static void write_lines(GString *out, const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	for (char **line = lines; *line; line++) {
		g_string_append(out, line == lines ? "" : "\n");
		markup_append(out, *line);
	}
}

// The first line of `details` is the message.
static void add_test(struct suite *suite, const char *operation, const char *scenario,
		     enum outcome outcome, const char *details)
{
	static const char *const elements[OUTCOME_COUNT] = { "system-out", "failure", "error",
							     "skipped" };
	GString *out = suite->tests;
	suite->total++;
	suite->counts[outcome]++;
	g_string_append(out, "    <testcase classname=\"");
	markup_append(out, operation);
	g_string_append(out, "\" name=\"");
	markup_append(out, scenario);
	g_string_append_printf(out, "\">\n      <%s", elements[outcome]);
	if (outcome != OUTCOME_PASSED) {
		g_autofree char *message = g_strndup(details, strcspn(details, "\n"));
		g_string_append(out, " message=\"");
		markup_append(out, message);
		g_string_append_c(out, '"');
	}
	g_string_append_c(out, '>');
	write_lines(out, details);
	g_string_append_printf(out, "</%s>\n    </testcase>\n", elements[outcome]);
}

static void write_suite(GString *out, const char *name, const struct suite *suite)
{
	g_string_append_printf(
		out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
		"  <testsuite name=\"profile-hot-path %s\" tests=\"%u\" "
		"failures=\"%u\" errors=\"%u\" skipped=\"%u\">\n"
		"%s%s  </testsuite>\n</testsuites>\n",
		name, suite->total, suite->counts[OUTCOME_FAILURE], suite->counts[OUTCOME_ERROR],
		suite->counts[OUTCOME_SKIPPED], suite->tests->str,
		suite->is_cut_short ? "    <system-out>" CUT_SHORT "</system-out>\n" : "");
}

void junit_write_result(GString *out, const struct result *result)
{
	g_autoptr(GString) tests = g_string_new(NULL);
	struct suite suite = { .tests = tests };
	for (guint i = 0; i < result->cases->len; i++) {
		const struct measurement *one = result->cases->pdata[i];
		g_autofree char *time =
			g_strdup_printf("%s an iteration", quantity_duration(one->ns_per_op).text);
		enum outcome unmeasured = one->is_skipped ? OUTCOME_SKIPPED : OUTCOME_ERROR;
		add_test(&suite, one->operation, one->scenario,
			 one->failure ? unmeasured : OUTCOME_PASSED,
			 one->failure ? one->failure : time);
	}
	write_suite(out, "bench", &suite);
}

static enum outcome outcome_of(const struct comparison *comparison,
			       const struct case_change *change)
{
	int code = comparison_case_code(comparison, change);
	if (code)
		return code == FAULT_CHANGED ? OUTCOME_FAILURE : OUTCOME_ERROR;
	enum verdict verdict = case_change_worst_verdict(change);
	bool is_unjudged = verdict == VERDICT_INCONCLUSIVE || verdict == VERDICT_ADDED ||
			   verdict == VERDICT_REMOVED || verdict == VERDICT_SKIPPED;
	return is_unjudged ? OUTCOME_SKIPPED : OUTCOME_PASSED;
}

static void write_details(GString *out, const struct comparison *comparison,
			  const struct case_change *change)
{
	g_autofree char *verdict = change_text_verdict(comparison, change);
	g_string_append(out, verdict);
	struct case_change view;
	enum metric metric = comparison_worst_view(comparison, change, &view);
	// The note starts with the first metric, so another's message must do without it.
	bool has_sentence = comparison->is_gate && metric == comparison->metric &&
			    (view.verdict == VERDICT_SLOWER || view.verdict == VERDICT_FASTER);
	struct interval_text text = change_text_interval(metric, &view);
	if (!has_sentence && !isnan(view.change.value))
		g_string_append_printf(out, " %s", text.value.text);
	if (!has_sentence && view.change.low < view.change.high)
		g_string_append_printf(out, " %s", text.bounds.text);
	g_autoptr(GString) note = g_string_new(NULL);
	change_text_note(note, comparison, change);
	if (change_text_method(change->method))
		g_string_append(note, change_text_method(change->method));
	// Its reason starts with its verdict.
	if (case_change_is_unmeasured(change) && change->reason)
		g_string_assign(out, g_strchomp(note->str));
	else if (note->len)
		g_string_append_printf(out, "%s%s", metric == comparison->metric ? ": " : "\n",
				       g_strchomp(note->str));
}

void junit_write_comparison(GString *out, const struct comparison *comparison)
{
	g_autoptr(GString) tests = g_string_new(NULL);
	struct suite suite = { .tests = tests, .is_cut_short = !comparison->is_complete };
	for (guint i = 0; i < comparison->cases->len; i++) {
		const struct case_change *change = comparison->cases->pdata[i];
		g_autoptr(GString) details = g_string_new(NULL);
		write_details(details, comparison, change);
		add_test(&suite, change->operation, change->scenario,
			 outcome_of(comparison, change), details->str);
	}
	write_suite(out, "compare", &suite);
}
