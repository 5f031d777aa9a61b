// Saved results and comparisons, on through every report. An input is an array of one or two.
#include "support.h"

#include "report/comparison/comment.h"
#include "report/comparison/comparison_sheet.h"
#include "report/export/benchmark_json.h"
#include "report/export/csv.h"
#include "report/export/junit.h"
#include "report/html/html.h"
#include "report/text/markdown.h"
#include "report/text/result_sheet.h"
#include "report/text/sheet_text.h"
#include "store/comparison_json.h"
#include "store/json.h"
#include "store/merge.h"

#define MOST_SHARDS 2

static void finish(GString *text, const struct sheet *sheet)
{
	sheet_text_write(text, sheet);
	markdown_write(text, sheet);
	fuzz_require(g_utf8_validate_len(text->str, text->len, NULL));
}

// Here and below, what was read can be saved and read again.
static void report_result(const struct result *result)
{
	json_auto_t *document = result_to_json(result);
	g_autoptr(GString) text = json_document(document);
	SCOPED(result) struct result *again = NULL;
	fuzz_require(!result_from_json(document, &again));
	SCOPED(sheet) struct sheet *sheet = result_sheet(result);
	html_write_result(text, result, sheet);
	junit_write_result(text, result);
	csv_write_result(text, result);
	benchmark_json_write_result(text, result);
	finish(text, sheet);
}

static void report_comparison(const struct comparison *comparison)
{
	json_auto_t *document = comparison_to_saved_json(comparison);
	g_autoptr(GString) text = json_document(document);
	SCOPED(comparison) struct comparison *again = NULL;
	fuzz_require(!comparison_from_json(document, &again));
	fuzz_require(fuzz_passes(comparison_gate(comparison)) ==
		     fuzz_passes(comparison_gate(again)));
	SCOPED(sheet) struct sheet *sheet = comparison_sheet(comparison, false);
	comment_write(text, comparison, true);
	html_write_comparison(text, comparison, sheet);
	junit_write_comparison(text, comparison);
	csv_write_comparison(text, comparison);
	benchmark_json_write_comparison(text, comparison);
	finish(text, sheet);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const names[MOST_SHARDS] = { "1.json", "2.json" };
	json_auto_t *files = json_loadb((const char *)data, size, 0, NULL);
	const char *paths[MOST_SHARDS + 1] = { 0 };
	for (size_t i = 0; i < MOST_SHARDS && i < json_array_size(files); i++) {
		g_autofree char *text = json_dumps(json_array_get(files, i), JSON_ENCODE_ANY);
		paths[i] = fuzz_write(names[i], text, strlen(text));
	}
	SCOPED(result) struct result *result = NULL;
	SCOPED(comparison) struct comparison *comparison = NULL;
	if (paths[0] && !fuzz_passes(merge_files(paths, &result, &comparison)))
		fuzz_passes(result_load(paths[0], &result));
	if (result)
		report_result(result);
	if (comparison)
		report_comparison(comparison);
	return 0;
}
