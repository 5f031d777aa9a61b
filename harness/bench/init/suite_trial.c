#include "bench/init/suite_trial.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "bench/init/additions.h"
#include "bench/init/suite_guess.h"
#include "bench/project/listing.h"
#include "bench/worker/discovery.h"

#include <string.h>

#define MOST_QUOTED_LINES 8
#define ORIGIN SUITES_FILE ":1: "

// What became of one way to declare a suite.
struct attempt {
	const struct suite_guess *guess;
	const char *keys;
	unsigned cases;
	GPtrArray *errors;  // why all of it failed, or else why each of its parts did
	GPtrArray *exclude; // a pattern for each of those parts
};

static void attempt_cleanup(struct attempt *attempt)
{
	g_clear_pointer(&attempt->errors, g_ptr_array_unref);
	g_clear_pointer(&attempt->exclude, g_ptr_array_unref);
}

static struct error *take_cases(struct attempt *attempt)
{
	SCOPED(project) struct project *project = NULL;
	g_autoptr(GPtrArray) cases = g_ptr_array_new();
	TRY(project_open(".", &project));
	TRY(discovery_run(project, NULL));
	TRY(project_select(project, NULL, NULL, cases));
	for (guint i = 0; i < cases->len; i++) {
		const struct bench_case *one = cases->pdata[i];
		attempt->cases += !one->program->broken;
		if (!one->program->broken)
			continue;
		g_ptr_array_add(attempt->errors, error_copy(one->program->broken));
		// A whole package is then not even built.
		int length = (int)(strlen(one->operation) - strlen(LISTING_BROKEN));
		g_ptr_array_add(attempt->exclude,
				length && one->operation[length - 1] == '.'
					? g_strdup_printf("%.*s*", length, one->operation)
					: case_name(one->operation, one->scenario));
	}
	return NULL;
}

static struct error *try_way(const struct suite_guess *guess, guint way, struct attempt *attempt)
{
	*attempt = (struct attempt){ guess, guess->ways->pdata[way],
				     .errors = g_ptr_array_new_with_free_func(
					     (GDestroyNotify)error_free),
				     .exclude = g_ptr_array_new_with_free_func(g_free) };
	g_autofree char *lua = g_strdup_printf("suite { framework = \"%s\",\n%s}\n",
					       guess->framework, attempt->keys);
	SCOPED(additions) struct additions for_now = { 0 };
	TRY(additions_file(&for_now, SUITES_FILE, lua));
	struct error *err = take_cases(attempt);
	if (err)
		g_ptr_array_add(attempt->errors, err);
	return interrupt_check();
}

// The first way that lists the most cases. Another is tried only after a failure.
static struct error *try_suite(const struct suite_guess *guess, struct attempt *best)
{
	TRY(try_way(guess, 0, best));
	for (guint way = 1; best->errors->len && way < guess->ways->len; way++) {
		SCOPED(attempt) struct attempt next = { 0 };
		TRY(try_way(guess, way, &next));
		if (next.cases > best->cases) {
			struct attempt worse = *best;
			*best = next;
			next = worse;
		}
	}
	return NULL;
}

static const char *cause_of(const struct error *err)
{
	return err->message + (g_str_has_prefix(err->message, ORIGIN) ? strlen(ORIGIN) : 0);
}

static bool is_empty(const struct attempt *attempt)
{
	return !attempt->cases &&
	       g_str_has_prefix(cause_of(attempt->errors->pdata[0]), LISTING_EMPTY);
}

static void write_comment(GString *lua, const char *indent, const char *text)
{
	g_autofree char *here = realpath(".", NULL);
	g_autoptr(GString) portable = g_string_new(text);
	g_string_replace(portable, here, ".", 0);
	g_auto(GStrv) lines = g_strsplit(g_strchomp(portable->str), "\n", -1);
	for (char **line = lines; *line; line++) {
		g_autofree char *printable = text_printable(g_strdelimit(*line, "\t", ' '));
		g_string_append_printf(lua, "-- %s%s\n", indent, printable);
	}
}

// A build prints much that is beside the point, so lines that speak of an error go first.
static void write_cause(GString *lua, const struct error *err)
{
	g_auto(GStrv) lines = g_strsplit(cause_of(err), "\n", -1);
	guint count = g_strv_length(lines), first = 1;
	while (first + MOST_QUOTED_LINES < count && !strcasestr(lines[first], "error"))
		first++;
	write_comment(lua, "  ", lines[0]);
	for (guint i = first; i < MIN(count, first + MOST_QUOTED_LINES); i++)
		write_comment(lua, "  ", lines[i]);
	if (err->hint && !g_str_has_prefix(err->hint, "it ran in")) {
		g_autofree char *hint = g_strconcat("hint: ", err->hint, NULL);
		write_comment(lua, "  ", hint);
	}
}

static void write_key(GString *lua, const char *key, const char *text)
{
	g_autoptr(GPtrArray) texts = g_ptr_array_new();
	g_ptr_array_add(texts, (void *)text);
	suite_guess_write_key(lua, key, texts, false);
}

static void write_suite(struct suite_trial *trial, GString *lua, const struct attempt *attempt,
			bool has_name, bool is_declared)
{
	const struct suite_guess *guess = attempt->guess;
	const char *outcome = attempt->cases ? "Some of it is excluded, because it did not work"
			      : is_declared  ? "It does not work yet"
					     : "It is left out, because it did not work";
	g_string_append_c(lua, '\n');
	if (attempt->errors->len) {
		const char *cause = cause_of(attempt->errors->pdata[0]);
		g_string_append_printf(lua, "-- %s:\n", outcome);
		g_ptr_array_add(trial->warnings,
				g_strdup_printf("the %s suite \"%s\": %.*s. %s; " SUITES_FILE
						" has the details",
						guess->framework, guess->name,
						(int)strcspn(cause, "\n"), cause,
						attempt->cases ? "That part is excluded"
						: is_declared  ? "It is declared all the same"
							       : "It is left out"));
	}
	for (guint i = 0; i < attempt->errors->len; i++)
		write_cause(lua, attempt->errors->pdata[i]);
	g_autoptr(GString) suite = g_string_new("suite {\n");
	write_key(suite, "framework", guess->framework);
	if (has_name)
		write_key(suite, "name", guess->name);
	g_string_append(suite, attempt->keys);
	if (attempt->exclude->len)
		suite_guess_write_key(suite, "exclude", attempt->exclude, true);
	g_string_append(suite, "}\n");
	if (!is_declared) {
		write_comment(lua, "", suite->str);
		return;
	}
	g_string_append(lua, suite->str);
	if (!g_ptr_array_find(trial->frameworks, guess->framework, NULL))
		g_ptr_array_add(trial->frameworks, (void *)guess->framework);
}

struct error *suite_trial_run(const GArray *guesses, struct suite_trial *trial)
{
	*trial = (struct suite_trial){ .frameworks = g_ptr_array_new(),
				       .warnings = g_ptr_array_new_with_free_func(g_free) };
	g_autoptr(GArray) attempts = g_array_new(FALSE, TRUE, sizeof(struct attempt));
	g_array_set_clear_func(attempts, (GDestroyNotify)attempt_cleanup);
	for (guint i = 0; i < guesses->len; i++) {
		g_array_set_size(attempts, attempts->len + 1);
		struct attempt *last = &g_array_index(attempts, struct attempt, attempts->len - 1);
		TRY(try_suite(&g_array_index(guesses, struct suite_guess, i), last));
		trial->cases += last->cases;
		if (is_empty(last))
			g_array_set_size(attempts, attempts->len - 1);
	}
	if (!attempts->len)
		return NULL;
	GString *lua = g_string_new(
		"-- Each benchmark is a case: see them with `profile-hot-path list`.\n");
	// What failed must not keep the rest from a gate. If all failed, a tool is probably
	// missing.
	for (guint i = 0; i < attempts->len; i++) {
		const struct attempt *one = &g_array_index(attempts, struct attempt, i);
		write_suite(trial, lua, one, attempts->len > 1, one->cases || !trial->cases);
	}
	trial->lua = g_string_free(lua, FALSE);
	return NULL;
}

void suite_trial_cleanup(struct suite_trial *trial)
{
	g_clear_pointer(&trial->lua, g_free);
	g_clear_pointer(&trial->frameworks, g_ptr_array_unref);
	g_clear_pointer(&trial->warnings, g_ptr_array_unref);
}
