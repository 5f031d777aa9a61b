#include "base/quantity.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

struct unit {
	const char *name;
	double scale;
};

// Splits "1.5 ms" into a number and a unit of the list, and gives their product, or NAN.
static double scaled_value(const char *text, const struct unit *units)
{
	g_autofree char *copy = g_strstrip(text_plain_spaces(text));
	g_autofree char *digits = g_strndup(copy, strspn(copy, "0123456789."));
	char *end;
	double number = g_ascii_strtod(digits, &end);
	if (end == digits || *end)
		return NAN;
	const char *name = g_strchug(copy + strlen(digits));
	for (; units->name; units++)
		if (!g_ascii_strcasecmp(name, units->name))
			return number * units->scale;
	return NAN;
}

// Drops underscores between digits, and commas that separate thousands. The decimal commas of
// "1,5" and "0,500" stay.
static char *without_separators(const char *text)
{
	GString *plain = g_string_new(NULL);
	for (const char *at = text; *at; at++) {
		size_t digits = strspn(at + 1, G_CSET_DIGITS);
		gboolean separates =
			(*at == '_' && digits) || (*at == ',' && digits == 3 && *text != '0');
		if (!separates || at == text || !g_ascii_isdigit(at[-1]))
			g_string_append_c(plain, *at);
	}
	return g_string_free(plain, FALSE);
}

struct error *quantity_parse_count(const char *text, uint64_t *count)
{
	static const struct unit units[] = {
		{ "", 1 }, { "k", 1e3 }, { "m", 1e6 }, { "g", 1e9 }, { 0 }
	};
	g_autofree char *plain = g_strstrip(without_separators(text));
	double value = scaled_value(plain, units);
	// "120.000" is 120 to some people and 120000 to others.
	gboolean ambiguous = strchr(plain, '.') && g_ascii_isdigit(plain[strlen(plain) - 1]);
	if (value > (double)QUANTITY_MOST_COUNT)
		return error_new(FAULT_INPUT, "\"%s\" is too large: the limit is %s", text,
				 quantity_count(QUANTITY_MOST_COUNT).text);
	if (!(value >= 1) || ambiguous || fabs(value - round(value)) > 1e-3)
		return error_hint(
			error_new(FAULT_INPUT, "\"%s\" is not a positive whole number", text),
			"write it as 120000, 120_000, 120,000 or 120k");
	*count = (uint64_t)round(value);
	return NULL;
}

struct error *quantity_parse_percent(const char *text, double *share)
{
	static const struct unit percent[] = { { "%", 1 }, { 0 } }, bare[] = { { "", 1 }, { 0 } };
	double value = scaled_value(text, bare) == 0 ? 0 : scaled_value(text, percent);
	if (!isfinite(value))
		return error_hint(error_new(FAULT_INPUT, "\"%s\" is not a percentage", text),
				  "write it with a percent sign and a decimal point: 2%% or 0.5%%");
	*share = value / 100;
	return NULL;
}

struct error *quantity_parse_duration(const char *text, uint64_t *ns)
{
	static const struct unit units[] = {
		{ "us", 1e3 },	{ "\u00b5s", 1e3 }, { "ms", 1e6 },   { "", 1e9 },     { "s", 1e9 },
		{ "sec", 1e9 }, { "m", 60e9 },	    { "min", 60e9 }, { "h", 3600e9 }, { 0 },
	};
	double value = scaled_value(text, units);
	if (!(value >= 1 && value < 1e18))
		return error_hint(error_new(FAULT_INPUT, "\"%s\" is not a length of time", text),
				  "write it as 250ms, 1.5s, 2m or 1h");
	*ns = (uint64_t)round(value);
	return NULL;
}

struct error *quantity_parse_size(const char *text, uint64_t *bytes)
{
	static const struct unit units[] = {
		{ "", 1 },	   { "b", 1 },	     { "k", 0x1p10 },	{ "kb", 0x1p10 },
		{ "kib", 0x1p10 }, { "m", 0x1p20 },  { "mb", 0x1p20 },	{ "mib", 0x1p20 },
		{ "g", 0x1p30 },   { "gb", 0x1p30 }, { "gib", 0x1p30 }, { 0 },
	};
	double value = scaled_value(text, units);
	if (!(value >= 1 && value < 1e18))
		return error_hint(error_new(FAULT_INPUT, "\"%s\" is not a size", text),
				  "write it as 512, 32K, 64M or 1G");
	*bytes = (uint64_t)round(value);
	return NULL;
}

static struct quantity_text G_GNUC_PRINTF(2, 3) formatted(double value, const char *format, ...)
{
	struct quantity_text out = { "-" };
	va_list args;
	va_start(args, format);
	if (isfinite(value))
		g_vsnprintf(out.text, sizeof out.text, format, args);
	va_end(args);
	return out;
}

struct quantity_text quantity_count(double count)
{
	struct quantity_text plain = formatted(count, "%.0f", count), out = { "" };
	size_t length = strlen(plain.text), used = 0;
	for (size_t i = 0; i < length && used + 2 < sizeof out.text; i++) {
		if (i && (length - i) % 3 == 0 && plain.text[i - 1] != '-')
			out.text[used++] = ',';
		out.text[used++] = plain.text[i];
	}
	return out;
}

static struct quantity_text four_digits(double value)
{
	double size = fabs(value);
	if (!isfinite(value) || size >= 999.95 || size == 0)
		return quantity_count(value);
	int decimals = size >= 1 ? 3 - (int)log10(size) : 2 - (int)floor(log10(size));
	return formatted(value, "%.*f", MIN(decimals, 12), value);
}

struct quantity_text quantity_number(double value)
{
	return value == round(value) ? quantity_count(value) : four_digits(value);
}

struct quantity_text quantity_duration(double ns)
{
	static const struct unit units[] = {
		{ "s", 1e9 }, { "ms", 1e6 }, { "us", 1e3 }, { "ns", 1 }
	};
	const struct unit *unit = units;
	while (unit->scale > 1 && fabs(ns) < unit->scale)
		unit++;
	return formatted(ns, "%s %s", four_digits(ns / unit->scale).text, unit->name);
}

struct quantity_text quantity_size(double bytes)
{
	static const struct unit units[] = { { "GiB", 0x1p30 },
					     { "MiB", 0x1p20 },
					     { "KiB", 0x1p10 } };
	for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
		if (fabs(bytes) >= units[i].scale)
			return formatted(bytes, "%.1f %s", bytes / units[i].scale, units[i].name);
	return formatted(bytes, "%s B", quantity_number(bytes).text);
}

struct quantity_text quantity_percent(double share)
{
	return formatted(share, "%.1f%%", share * 100);
}

struct quantity_text quantity_exact(double value)
{
	static const char *const formats[] = { "%.15g", "%.16g", "%.17g" };
	struct quantity_text out;
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
		g_ascii_formatd(out.text, sizeof out.text, formats[i], value);
		if (g_ascii_strtod(out.text, NULL) == value)
			break;
	}
	return out;
}
