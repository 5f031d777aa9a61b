#include "cli/common/publish.h"

#include "base/atomic_file.h"
#include "bench/project/git.h"
#include "cli/common/output.h"
#include "report/comparison/comment.h"
#include "report/comparison/comparison_sheet.h"
#include "report/export/annotation.h"
#include "report/export/benchmark_json.h"
#include "report/export/csv.h"
#include "report/export/junit.h"
#include "report/html/html.h"
#include "report/text/markdown.h"
#include "report/text/result_sheet.h"
#include "report/text/sheet_text.h"
#include "store/baseline.h"
#include "store/comparison_json.h"
#include "store/json.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

// GitHub drops a step's whole summary if it is larger.
#define SUMMARY_MOST_BYTES (1 << 20)

// One of `result` and `comparison` is set.
struct publication {
	const struct result *result;
	const struct comparison *comparison;
	const json_t *document;
	const struct sheet *sheet;
	bool is_shard;
	bool lists_all; // the unchanged cases too
};

static void write_json(GString *out, const struct publication *what)
{
	g_autoptr(GString) text = json_document(what->document);
	g_string_append(out, text->str);
}

// A saved comparison also has its stacks, so that merge can draw them.
static void write_saved(GString *out, const struct publication *what)
{
	json_auto_t *document = what->result ? result_to_json(what->result)
					     : comparison_to_saved_json(what->comparison);
	json_t *cases = json_incref(json_object_get(document, "cases"));
	json_object_update(document, (json_t *)what->document);
	json_object_set_new(document, "cases", cases);
	write_json(out, &(struct publication){ .document = document });
}

static void write_html(GString *out, const struct publication *what)
{
	SCOPED(sheet)
	struct sheet *whole = what->lists_all ? NULL : comparison_sheet(what->comparison, true);
	if (what->result)
		html_write_result(out, what->result, what->sheet);
	else
		html_write_comparison(out, what->comparison, whole ?: what->sheet);
}

static void write_markdown(GString *out, const struct publication *what)
{
	markdown_write(out, what->sheet);
}

static void write_comment(GString *out, const struct publication *what)
{
	if (what->result)
		markdown_write(out, what->sheet);
	else
		comment_write(out, what->comparison, what->lists_all);
}

static void write_junit(GString *out, const struct publication *what)
{
	if (what->result)
		junit_write_result(out, what->result);
	else
		junit_write_comparison(out, what->comparison);
}

static void write_csv(GString *out, const struct publication *what)
{
	if (what->result)
		csv_write_result(out, what->result);
	else
		csv_write_comparison(out, what->comparison);
}

static void write_benchmark_json(GString *out, const struct publication *what)
{
	if (what->result)
		benchmark_json_write_result(out, what->result);
	else
		benchmark_json_write_comparison(out, what->comparison);
}

static const struct format {
	const char *option;
	void (*write)(GString *out, const struct publication *what);
} formats[] = {
	{ "save", write_saved },	{ "html", write_html },
	{ "markdown", write_markdown }, { "junit", write_junit },
	{ "csv", write_csv },		{ "benchmark-json", write_benchmark_json },
	{ "comment", write_comment },
};

static bool is_same_file(const struct stat *one, const struct stat *other)
{
	return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

// Why a file that exists must not be written over, or NULL.
static const char *conflict_of(const struct arguments *arguments, const struct format *format,
			       const struct stat *file)
{
	struct stat other;
	if (!S_ISCHR(file->st_mode) && !fstat(STDOUT_FILENO, &other) &&
	    is_same_file(file, &other) &&
	    (S_ISREG(file->st_mode) || arguments_value(arguments, "json")))
		return "stdout goes there too";
	// A saved result may take the place of the baseline that it was compared with.
	for (unsigned i = 0; i < arguments->operand_count && format->write != write_saved; i++)
		if (!stat(arguments->operands[i], &other) && is_same_file(file, &other))
			return "it is one of the inputs";
	return NULL;
}

static struct error *check_output(const struct arguments *arguments, const struct format *format,
				  const char *path, char **real)
{
	if (!strcmp(path, "-"))
		return error_hint(error_new(FAULT_INPUT, "\"-\" is not a file's name"),
				  "give /dev/stdout to print it, or ./- for a file of that name");
	TRY(atomic_file_check_replace(path, real));
	struct stat status;
	const char *conflict = stat(path, &status) ? NULL : conflict_of(arguments, format, &status);
	if (conflict)
		return error_hint(error_new(FAULT_INPUT, "cannot write %s: %s", path, conflict),
				  "name another file");
	return NULL;
}

// Whether one path is the other, or lies inside it.
static bool overlap(const char *one, const char *other)
{
	size_t shared = MIN(strlen(one), strlen(other));
	return !strncmp(one, other, shared) && strchr("/", one[shared]) &&
	       strchr("/", other[shared]);
}

struct error *publish_check(const struct arguments *arguments)
{
	g_autoptr(GPtrArray) reals = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_set_size(reals, G_N_ELEMENTS(formats));
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
		const char *path = arguments_value(arguments, formats[i].option);
		if (!path)
			continue;
		char **real = (char **)&reals->pdata[i];
		TRY(error_wrap(check_output(arguments, &formats[i], path, real), "--%s",
			       formats[i].option));
		for (size_t j = 0; j < i && strcmp(*real, "/dev/null") != 0; j++)
			if (reals->pdata[j] && overlap(reals->pdata[j], *real))
				return error_hint(
					error_new(FAULT_INPUT, "--%s and --%s would both write %s",
						  formats[j].option, formats[i].option, path),
					"give each a file of its own");
	}
	return NULL;
}

char **publish_paths(const struct arguments *arguments)
{
	g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (arguments_value(arguments, formats[i].option))
			g_strv_builder_add(paths, arguments_value(arguments, formats[i].option));
	return g_strv_builder_end(paths);
}

static struct error *add_to_summary(const struct sheet *sheet)
{
	const char *path = g_getenv("GITHUB_STEP_SUMMARY");
	if (!path || !*path)
		return NULL;
	SCOPED(file) FILE *file = fopen(path, "ae");
	if (!file)
		return error_errno(FAULT_MEASURE, "cannot open the step summary %s", path);
	g_autoptr(GString) text = g_string_new("\n");
	markdown_write(text, sheet);
	if (ftell(file) + (long)text->len > SUMMARY_MOST_BYTES) {
		markdown_write_brief(g_string_assign(text, "\n"), sheet);
		g_string_append(text, "The table is too long for a summary; the log has it.\n");
	}
	if (fputs(text->str, file) < 0 || fflush(file))
		return error_errno(FAULT_MEASURE, "cannot add to the step summary %s", path);
	return NULL;
}

// The runner of a workflow reads its commands from stderr too, and stdout may be JSON.
static void annotate(const struct comparison *comparison)
{
	if (g_strcmp0(g_getenv("GITHUB_ACTIONS"), "true") != 0)
		return;
	g_autofree char *root = project_find_root("."), *prefix = NULL;
	error_free(git_run(root, NULL, &prefix, "rev-parse", "--show-prefix", NULL));
	g_autoptr(GString) text = g_string_new(NULL);
	annotation_write(text, comparison, prefix ?: "");
	fputs(text->str, stderr);
}

// Keeps the error with the higher exit code, or the earlier one, and warns of the other.
static void keep_worse(struct error **kept, struct error *err)
{
	if (err && (!*kept || err->fault > (*kept)->fault)) {
		struct error *lesser = *kept;
		*kept = err;
		err = lesser;
	}
	if (err)
		output_warning("%s", err->message);
	error_free(err);
}

static struct error *keep_baseline(const char *path, const struct publication *what)
{
	SCOPED(result) struct result *next = NULL;
	SCOPED(error) struct error *is_no_result = result_from_json(what->document, &next);
	g_autofree char *kept = NULL;
	if (!is_no_result)
		TRY(baseline_keep(path, next, &kept));
	if (kept)
		output_warning("%s had figures for cases that have now failed, so it is kept as %s",
			       path, kept);
	return NULL;
}

// Takes the gate's error.
static struct error *publish(const struct arguments *arguments, const struct publication *what,
			     struct error *gate)
{
	struct error *err = NULL;
	g_autoptr(GString) text = g_string_new(NULL);
	bool is_saved = false;
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
		const char *path = arguments_value(arguments, formats[i].option);
		if (!path)
			continue;
		formats[i].write(g_string_truncate(text, 0), what);
		struct error *unwritten =
			formats[i].write == write_saved ? keep_baseline(path, what) : NULL;
		if (!unwritten)
			unwritten = atomic_file_replace(path, text);
		is_saved |= formats[i].write == write_saved && !unwritten;
		keep_worse(&err, error_wrap(unwritten, "--%s", formats[i].option));
	}

	g_string_truncate(text, 0);
	bool wants_json = arguments_value(arguments, "json");
	if (wants_json)
		write_json(text, what);
	else
		sheet_text_write(text, what->sheet);
	struct error *unprinted = output_text(text);
	is_saved |= wants_json && !unprinted;
	keep_worse(&err, unprinted);

	if (what->comparison && !what->is_shard)
		annotate(what->comparison);
	// Nobody asked for the summary, so it cannot fail the run.
	SCOPED(error) struct error *unsummarised = add_to_summary(what->sheet);
	if (unsummarised)
		output_warning("%s", unsummarised->message);

	if (what->is_shard && is_saved)
		error_free(gate);
	else
		keep_worse(&err, gate);
	return err;
}

static struct error *count_failures(const struct result *result)
{
	unsigned failed = 0, skipped = 0;
	for (guint i = 0; i < result->cases->len; i++) {
		const struct measurement *one = result->cases->pdata[i];
		failed += measurement_has_failed(one);
		skipped += one->is_skipped;
	}
	if (skipped && skipped == result->cases->len)
		return error_new(FAULT_MEASURE, ALL_SKIPPED);
	if (!failed)
		return NULL;
	return error_new(FAULT_MEASURE, "%u of %u case%s could not be measured", failed,
			 result->cases->len, result->cases->len == 1 ? "" : "s");
}

struct error *publish_result(const struct arguments *arguments, const struct result *result)
{
	json_auto_t *document = result_to_json(result);
	SCOPED(sheet) struct sheet *sheet = result_sheet(result);
	struct publication what = { result, NULL, document, sheet, result->shard.count, true };
	return publish(arguments, &what, count_failures(result));
}

struct error *publish_comparison(const struct arguments *arguments, struct comparison *comparison)
{
	comparison_conclude(comparison);
	bool lists_all =
		arguments_value(arguments, "all") || comparison->cases->len <= COMPARISON_FEW_CASES;
	json_auto_t *document = comparison_to_json(comparison);
	SCOPED(sheet) struct sheet *sheet = comparison_sheet(comparison, lists_all);
	struct publication what = { NULL,     comparison, document, sheet, comparison->shard.count,
				    lists_all };
	return publish(arguments, &what, comparison_gate(comparison));
}

struct error *publish_finding(const struct arguments *arguments,
			      const struct comparison *comparison, json_t *keys,
			      const char *conclusion, struct error *outcome)
{
	json_auto_t *document = comparison_to_json(comparison);
	json_object_update(document, keys);
	json_object_set_new(document, "exit_code", json_integer(outcome ? outcome->fault : 0));
	SCOPED(sheet) struct sheet *sheet = comparison_sheet(comparison, true);
	g_string_assign(sheet->closing, conclusion);
	struct publication what = { NULL, comparison, document, sheet, false, true };
	return publish(arguments, &what, outcome);
}
