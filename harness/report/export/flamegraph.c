#include "report/export/flamegraph.h"

#include "base/quantity.h"
#include "base/text.h"
#include "model/call_tree.h"
#include "report/export/markup.h"
#include "report/text/grade.h"
#include "report/text/width.h"

#include <math.h>
#include <string.h>

// In pixels.
#define WIDTH 1200
#define MARGIN 16
#define GRAPH_WIDTH (WIDTH - 2 * MARGIN)
#define TOP 92
#define ROW 19
#define LETTER 7.25 // the advance of common monospace fonts at 12 px, rounded up
#define PADDING 4
#define THINNEST 0.5

#define MOST_FRAMES 3000
#define LEAST_LABEL_COLUMNS 5
#define TITLE_COLUMNS 100
#define TOOLTIP_COLUMNS 300

enum kind {
	KIND_PROGRAM,
	KIND_INLINED,
	KIND_LIBRARY,
	KIND_GENERATED,
	KIND_KERNEL,
	KIND_UNNAMED,
	KIND_COUNT,
};

// They differ in lightness, or along the blue-yellow axis that red-green colour blindness spares.
static const struct {
	const char *label;
	int red, green, blue;
} kinds[KIND_COUNT] = {
	[KIND_PROGRAM] = { "program", 240, 160, 60 },
	[KIND_INLINED] = { "inlined", 250, 226, 150 },
	[KIND_LIBRARY] = { "library", 150, 202, 245 },
	[KIND_GENERATED] = { "generated", 70, 170, 140 },
	[KIND_KERNEL] = { "kernel", 140, 130, 230 },
	[KIND_UNNAMED] = { "unnamed", 212, 212, 212 },
};

static enum kind kind_of(const struct function *function, bool inlined)
{
	if (!strcmp(function->module, "[kernel]"))
		return KIND_KERNEL;
	if (function->unnamed)
		return KIND_UNNAMED;
	if (inlined)
		return KIND_INLINED;
	if (function->origin != ORIGIN_NATIVE || !strcmp(function->module, "[generated]"))
		return KIND_GENERATED;
	bool shared = g_str_has_suffix(function->module, ".so") ||
		      strstr(function->module, ".so.") || !strcmp(function->module, "[vdso]");
	return shared ? KIND_LIBRARY : KIND_PROGRAM;
}

static void write_fill(GString *out, enum kind kind, int shade)
{
	g_string_append_printf(out, " fill=\"#%02x%02x%02x\"", kinds[kind].red - shade,
			       kinds[kind].green - shade, kinds[kind].blue - shade);
}

static void write_text(GString *out, const char *class, int y, const char *text)
{
	g_string_append_printf(out, "<text class=\"%s\" x=\"%d\" y=\"%d\">", class, MARGIN, y);
	markup_append(out, text);
	g_string_append(out, "</text>\n");
}

static char *subtitle(const struct subject *subject)
{
	const struct measurement *measurement = subject->measurement;
	GString *text = g_string_new(NULL);
	if (!isnan(measurement->ns_per_op))
		g_string_printf(text, "%s per iteration%s%s. ",
				quantity_duration(measurement->ns_per_op).text,
				measurement->is_command ? ", with start-up" : "",
				grade_loop_looks_empty(measurement) ? ", " GRADE_EMPTY_LOOP : "");
	SCOPED(grade) struct grade *grade = grade_new(subject);
	g_string_append_printf(text, "%s samples", quantity_count(subject->profile->samples).text);
	if (measurement->sampling.event)
		g_string_append_printf(text, " of %s", measurement->sampling.event);
	if (measurement->sampling.partial)
		g_string_append(text, ", from a partial recording");
	g_string_append_printf(text, ". Grade: %s.", grade_name(grade->level));
	if (grade_off_cpu_share(measurement) > 0)
		g_string_append_printf(text, " Time off the CPU (%s) is not sampled.",
				       quantity_percent(grade_off_cpu_share(measurement)).text);
	return g_string_free(text, FALSE);
}

static void write_head(GString *out, const struct subject *subject, int height)
{
	g_string_append_printf(
		out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
		"viewBox=\"0 0 %d %d\">\n<title>",
		WIDTH, height, WIDTH, height);
	markup_append(out, subject->title);
	g_string_append(out,
			"</title>\n<style>\n"
			"text { font-family: monospace; font-size: 12px; fill: #111 }\n"
			".title { font-family: sans-serif; font-size: 18px; font-weight: bold }\n"
			".note { font-family: sans-serif; font-size: 13px; fill: #444 }\n"
			"g rect { stroke: #fff; stroke-width: 0.5 }\n"
			"g:hover rect { stroke: #111; stroke-width: 1 }\n"
			"</style>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
	g_autofree char *printable = text_printable(subject->title);
	g_autofree char *title = width_keep_start(printable, TITLE_COLUMNS);
	write_text(out, "title", 30, title);
	g_autofree char *note = subtitle(subject);
	write_text(out, "note", 52, note);
}

static void write_legend(GString *out, const struct subject *subject)
{
	const int y = 76, step = 104, swatch = 12;
	g_autofree char *key = g_strdup_printf(
		"Width is the share of %s. Callees stand on their callers. Hover for figures.",
		subject_noun(subject));
	write_text(out, "note", y, key);
	for (int kind = 0; kind < KIND_COUNT; kind++) {
		int x = WIDTH - MARGIN - (KIND_COUNT - kind) * step;
		g_string_append_printf(
			out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"2\"", x,
			y - swatch + 1, swatch, swatch);
		write_fill(out, kind, 0);
		g_string_append_printf(out, "/><text class=\"note\" x=\"%d\" y=\"%d\">%s</text>\n",
				       x + swatch + PADDING, y, kinds[kind].label);
	}
}

static double width_of_call(const struct call_tree *tree, uint32_t call)
{
	return GRAPH_WIDTH * (double)tree->calls[call].total /
	       (double)tree->calls[PROFILE_ROOT].total;
}

static void write_tooltip(GString *out, const struct subject *subject, const struct call *call)
{
	const struct function *function = profile_function(subject->profile, call->function);
	g_autofree char *name = width_fit_name(function->name, TOOLTIP_COLUMNS);
	g_string_append(out, "<title>");
	markup_append(out, name);
	g_string_append(out, call->inlined ? " (inlined)" : "");
	g_string_append(out, *function->module ? " in " : "");
	markup_append(out, function->module);
	double share = (double)call->total / (double)subject->profile->weight;
	g_string_append_printf(out, "\n%s sample%s, %s", quantity_count(call->samples).text,
			       call->samples == 1 ? "" : "s", quantity_percent(share).text);
	double cost = subject_per_op(subject, call->total);
	if (!isnan(cost))
		g_string_append_printf(out, ", %s %s per iteration", quantity_number(cost).text,
				       subject_unit(subject));
	g_string_append(out, "</title>");
}

static void write_frame(GString *out, const struct subject *subject, const struct call *call,
			double x, int y, double width)
{
	const struct function *function = profile_function(subject->profile, call->function);
	g_string_append(out, "<g>");
	write_tooltip(out, subject, call);
	g_string_append_printf(out,
			       "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" rx=\"2\"", x,
			       y, width, ROW - 1);
	// A function keeps its shade from one run to the next.
	write_fill(out, kind_of(function, call->inlined), (int)(g_str_hash(function->name) % 16));
	g_string_append(out, "/>");
	double columns = (width - 2 * PADDING) / LETTER;
	if (columns >= LEAST_LABEL_COLUMNS) {
		g_autofree char *label = width_fit_name(function->name, (size_t)columns);
		g_string_append_printf(out, "<text x=\"%.1f\" y=\"%d\">", x + PADDING, y + ROW - 6);
		markup_append(out, label);
		g_string_append(out, "</text>");
	}
	g_string_append(out, "</g>\n");
}

static int by_name(const void *left, const void *right, void *profile)
{
	const struct call *a = *(struct call *const *)left, *b = *(struct call *const *)right;
	if (a->depth != b->depth)
		return a->depth < b->depth ? -1 : 1;
	return strcmp(profile_function(profile, a->function)->name,
		      profile_function(profile, b->function)->name);
}

// The calls wide enough to draw, row by row, and by name so that two runs look alike.
static GPtrArray *visible_calls(const struct profile *profile, const struct call_tree *tree)
{
	GPtrArray *visible = g_ptr_array_new();
	double thinnest = THINNEST;
	do {
		g_ptr_array_set_size(visible, 0);
		for (uint32_t i = 1; i < tree->count; i++)
			if (tree->calls[i].total && width_of_call(tree, i) >= thinnest)
				g_ptr_array_add(visible, &tree->calls[i]);
		thinnest *= 2;
	} while (visible->len > MOST_FRAMES && thinnest < GRAPH_WIDTH / 10.0);
	g_ptr_array_sort_with_data(visible, by_name, (void *)profile);
	return visible;
}

void flamegraph_write(GString *out, const struct subject *subject)
{
	SCOPED(call_tree) struct call_tree *tree = call_tree_new(subject->profile, CALL_TREE_EXACT);
	g_autoptr(GPtrArray) visible = visible_calls(subject->profile, tree);
	int rows = visible->len ? ((struct call *)visible->pdata[visible->len - 1])->depth : 1;
	write_head(out, subject, TOP + rows * ROW + MARGIN);
	write_legend(out, subject);
	if (!visible->len)
		write_text(out, "note", TOP + ROW,
			   subject->profile->weight ? "No stack is wide enough to draw."
						    : "No samples were taken.");

	g_autofree double *next_x = g_new0(double, tree->count); // of each call's next callee
	next_x[PROFILE_ROOT] = MARGIN;
	for (guint i = 0; i < visible->len; i++) {
		const struct call *call = visible->pdata[i];
		uint32_t index = call - tree->calls;
		double x = next_x[call->parent], width = width_of_call(tree, index);
		next_x[index] = x;
		next_x[call->parent] += width;
		write_frame(out, subject, call, x, TOP + (rows - (int)call->depth) * ROW, width);
	}
	g_string_append(out, "</svg>\n");
}
