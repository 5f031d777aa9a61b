#include "report/text/reported_text.h"

#include "base/quantity.h"

#define USUAL_DIGITS 6
#define ALL_DIGITS 12

static void write_number(GString *out, double number, int digits)
{
	char format[16], text[G_ASCII_DTOSTR_BUF_SIZE];
	g_snprintf(format, sizeof format, "%%.%dg", digits);
	bool is_whole = number == trunc(number) || fabs(number) >= pow(10, digits - 1);
	if (is_whole && fabs(number) <= 0x1p53)
		g_string_append_printf(out, "%s%s", number < 0 ? "-" : "",
				       quantity_count(fabs(number)).text);
	else
		g_string_append(out, g_ascii_formatd(text, sizeof text, format, number));
}

// Rounded outward, to the first digit in which the runs differ, but to no fewer than two digits.
static void write_end(GString *out, double end, double spread, double (*outward)(double))
{
	double step = pow(10, floor(log10(end ? fmin(spread, fabs(end) / 10) : spread)));
	// The quotient of 0.3 and 0.01 is not quite 30.
	double steps = outward(round(end / step * 1e3) / 1e3);
	write_number(out, isfinite(steps) ? steps * step : end, ALL_DIGITS);
}

static void write_range(GString *out, struct reported_range range, int digits)
{
	if (range.low < range.high && !range.is_steady) {
		write_end(out, range.low, range.high - range.low, floor);
		g_string_append(out, " to ");
		write_end(out, range.high, range.high - range.low, ceil);
	} else if (range.text) {
		g_string_append_printf(out, "\"%s\"", range.text);
	} else if (isnan(range.low)) {
		g_string_append(out, "not a number");
	} else {
		write_number(out, range.low, digits);
	}
	if (range.is_total)
		g_string_append(out, " an iteration");
}

void reported_text_values(GString *out, const struct reported *reported)
{
	g_autoptr(GPtrArray) names = reported_names(reported, NULL);
	for (guint i = 0; i < names->len; i++) {
		struct reported_range range = reported_range(reported, names->pdata[i]);
		g_string_append_printf(out, "reports %s: ", (char *)names->pdata[i]);
		write_range(out, range, USUAL_DIGITS);
		if (reported->count == 1)
			g_string_append(out, " (in one brief run)");
		else if (!range.is_steady)
			g_string_append(out, " (depends on the run)");
		g_string_append_c(out, '\n');
	}
}

static void write_change(GString *out, const struct reported_change *change)
{
	g_autoptr(GString) was = g_string_new(NULL), is = g_string_new(NULL);
	for (int digits = USUAL_DIGITS; digits <= ALL_DIGITS && g_string_equal(was, is); digits++) {
		write_range(g_string_truncate(was, 0), change->base, digits);
		write_range(g_string_truncate(is, 0), change->head, digits);
	}
	g_string_append_printf(out, "Its counter %s ", change->name);
	if (!change->base.present)
		g_string_append_printf(out, "is new: %s.\n", is->str);
	else if (!change->head.present)
		g_string_append_printf(out, "is gone. It was %s.\n", was->str);
	else
		g_string_append_printf(out, "was %s, and is now %s.\n", was->str, is->str);
}

void reported_text_changes(GString *out, const struct case_change *change)
{
	g_autoptr(GArray) changes = case_change_reported(change);
	for (guint i = 0; i < changes->len; i++)
		write_change(out, &g_array_index(changes, struct reported_change, i));
}
