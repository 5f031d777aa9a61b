#include "report/text/comment.h"

#include "report/text/comparison_sheet.h"
#include "report/text/markdown.h"

// GitHub takes 65,536 characters, and the action adds a line.
#define MOST_BYTES 65000

static void write_part(GString *out, const struct comparison *whole, GPtrArray *cases)
{
	struct comparison part = *whole;
	part.cases = cases;
	SCOPED(sheet) struct sheet *sheet = comparison_sheet(&part);
	markdown_write_details(out, sheet);
}

// Halves the cases until they fit.
static void write_fitting(GString *out, const struct comparison *whole, GPtrArray *cases)
{
	guint all = cases->len;
	for (size_t start = out->len; cases->len;
	     g_ptr_array_set_size(cases, (int)cases->len / 2)) {
		write_part(out, whole, cases);
		if (out->len <= MOST_BYTES)
			break;
		g_string_truncate(out, start);
	}
	if (cases->len < all)
		g_string_append_printf(out, "%u more did not fit here. The log has them.\n\n",
				       all - cases->len);
}

void comment_write(GString *out, const struct comparison *comparison)
{
	g_autoptr(GPtrArray) notable = g_ptr_array_new(), same = g_ptr_array_new();
	for (int code = FAULT_CHANGED; code >= 0; code--) {
		for (guint i = 0; i < comparison->cases->len; i++) {
			struct case_change *change = comparison->cases->pdata[i];
			bool is_same = !code && case_change_worst_verdict(change) == VERDICT_SAME;
			if (comparison_case_code(comparison, change) == code)
				g_ptr_array_add(is_same ? same : notable, change);
		}
	}
	SCOPED(sheet) struct sheet *sheet = comparison_sheet(comparison);
	markdown_write_brief(out, sheet);
	write_fitting(out, comparison, notable);
	if (!same->len)
		return;
	g_string_append_printf(out, "<details><summary>%u unchanged case%s</summary>\n\n",
			       same->len, same->len == 1 ? "" : "s");
	write_fitting(out, comparison, same);
	g_string_append(out, "</details>\n");
}
