#include "report/text/interval_text.h"

#define MOST_DECIMALS 9
// In the last digit shown: 0.07 * 100 is a little over 7, and must not be rounded up to 7.1.
#define FLOAT_ERROR 1e-9

static struct quantity_text fixed(double value, int decimals, bool is_signed, const char *unit)
{
	struct quantity_text out = { "-" };
	if (!isfinite(value))
		return out;
	double shown = round(value * pow(10, decimals)) / pow(10, decimals);
	const char *sign = shown < 0 ? "-" : shown > 0 && is_signed ? "+" : "";
	g_snprintf(out.text, sizeof out.text, "%s%.*f%s", sign, decimals, fabs(shown), unit);
	return out;
}

static double round_up(double value, int decimals)
{
	return ceil(value * pow(10, decimals) - FLOAT_ERROR) / pow(10, decimals);
}

static struct interval_text spell(struct interval interval, double scale, int decimals,
				  bool is_signed, const char *unit)
{
	struct interval_text out = { fixed(interval.value * scale, decimals, is_signed, unit),
				     { "-" } };
	double low = -round_up(-interval.low * scale, decimals);
	double high = round_up(interval.high * scale, decimals);
	if (isfinite(low) && !isnan(high))
		g_snprintf(out.bounds.text, sizeof out.bounds.text, "[%s, %s]",
			   fixed(low, decimals, is_signed, "").text,
			   isinf(high) ? "inf" : fixed(high, decimals, is_signed, "").text);
	return out;
}

static int decimals_for(double value, int digits, int fewest)
{
	if (!isnormal(value))
		return fewest;
	int decimals = digits - 1 - (int)floor(log10(fabs(value)) + FLOAT_ERROR);
	return CLAMP(decimals, fewest, MOST_DECIMALS);
}

int interval_text_decimals(double share, int fewest)
{
	return decimals_for(share * 100, 2, fewest);
}

struct interval_text interval_text_change(struct interval change, int decimals)
{
	return spell(change, 100, decimals, true, "%");
}

struct interval_text interval_text_size(struct interval change, int decimals)
{
	if (change.value < 0)
		change = (struct interval){ -change.value, -change.high, -change.low };
	return spell(change, 100, decimals, false, "%");
}

struct interval_text interval_text_ratio(struct interval ratio)
{
	return spell(ratio, 1, decimals_for(ratio.value, 3, 0), false, "x");
}

struct quantity_text interval_text_margin(struct interval level)
{
	struct quantity_text out = { "-" };
	double margin = fmax(level.high - level.value, level.value - level.low) / level.value;
	if (isfinite(margin) && isfinite(level.high - level.low))
		g_snprintf(out.text, sizeof out.text, "±%s",
			   fixed(round_up(margin * 100, 1), 1, false, "%").text);
	return out;
}

struct quantity_text interval_text_limit(double share)
{
	int decimals = interval_text_decimals(share, 1);
	return fixed(round_up(share * 100, decimals), decimals, false, "%");
}

struct quantity_text interval_text_threshold(double share)
{
	struct quantity_text out = { "-" };
	if (isfinite(share))
		g_snprintf(out.text, sizeof out.text, "%g%%", share * 100);
	return out;
}
