#include "model/horizon.h"

#include "base/quantity.h"

#include <math.h>
#include <string.h>

const char *const schedule_names[SCHEDULE_COUNT] = {
	[SCHEDULE_AUTO] = "auto",
	[SCHEDULE_TURNS] = "turns",
	[SCHEDULE_SOLO] = "solo",
};

struct error *horizon_parse(const char *text, struct horizon *horizon)
{
	*horizon = (struct horizon){ 0 };
	g_autofree char *plain = g_strstrip(g_strdup(text));
	// Elsewhere "2m" is two million iterations, or two minutes.
	if (g_regex_match_simple("^[0-9.]+ *m$", plain, G_REGEX_RAW, 0))
		return error_hint(
			error_new(FAULT_INPUT, "\"%s\" could be millions or minutes", text),
			"write 2M for iterations, or 2min for time");
	bool is_time =
		g_regex_match_simple("(s|sec|min|h)$", plain, G_REGEX_RAW | G_REGEX_CASELESS, 0);
	return error_hint(is_time ? quantity_parse_duration(plain, &horizon->duration_ns)
				  : quantity_parse_count(plain, &horizon->iterations),
			  "write a number of iterations, such as 200k, or a time, such as 2s");
}

struct error *schedule_parse(const char *text, enum schedule *schedule)
{
	for (*schedule = SCHEDULE_AUTO; *schedule < SCHEDULE_COUNT; ++*schedule)
		if (!g_ascii_strcasecmp(text, schedule_names[*schedule]))
			return NULL;
	return error_hint(error_new(FAULT_INPUT, "unknown schedule \"%s\"", text),
			  "use auto, turns or solo");
}

static uint64_t leading_unit(uint64_t number)
{
	uint64_t unit = 1;
	while (number / unit >= 10)
		unit *= 10;
	return unit;
}

uint64_t horizon_iterations(double ns_per_op, double duration_ns)
{
	double exact = CLAMP(duration_ns / ns_per_op, 1, (double)QUANTITY_MOST_COUNT);
	uint64_t unit = leading_unit((uint64_t)exact);
	return (uint64_t)round(exact / (double)unit) * unit;
}
