#include "report/text/change_text.h"

#include "base/text.h"
#include "report/text/width.h"

#include <string.h>

#define MOST_CULPRITS 3
#define FUNCTION_COLUMNS 60

int change_text_decimals(const struct comparison *comparison, const struct case_change *change)
{
	// A time is known only to about its threshold, but a count's least change is real.
	if (comparison->metric == METRIC_TIME || comparison->metric == METRIC_MEMORY)
		return interval_text_decimals(change->threshold, 1);
	return interval_text_decimals(change->change.value, 2);
}

struct quantity_text change_text_horizon(enum metric metric, const struct case_change *change)
{
	double horizon = case_change_horizon(change);
	// A saved result's horizon is not that of its counts.
	if (metric != METRIC_TIME && metric != METRIC_MEMORY && !isnan(horizon) &&
	    change->sides[HEAD]->iterations != horizon)
		horizon = NAN;
	return quantity_count(horizon);
}

// "37 ns" rather than "37.00 ns": sampling does not give four digits.
static struct quantity_text rough_duration(double ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	size_t unit = 0;
	for (; ns >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
		ns /= 1000;
	struct quantity_text out;
	g_snprintf(out.text, sizeof out.text, "%.*f %s", (ns < 9.95) + (ns < 0.995), ns,
		   units[unit]);
	return out;
}

// Whether the culprits that are shown add up to more than the change, as they may by the noise of
// sampling, or when work has moved between functions.
static bool exceed_the_change(const struct case_change *change)
{
	double shown_ns = 0;
	for (guint i = 0; i < MIN(change->culprits->len, MOST_CULPRITS); i++)
		shown_ns += g_array_index(change->culprits, struct culprit, i).ns_per_op;
	return shown_ns / (metric_of(METRIC_TIME, change->sides[BASE]) * change->change.value) > 1;
}

static void write_culprits(GString *out, enum metric metric, const struct case_change *change)
{
	bool exceed = metric == METRIC_TIME && exceed_the_change(change);
	for (guint i = 0; i < MIN(change->culprits->len, MOST_CULPRITS); i++) {
		struct culprit culprit = g_array_index(change->culprits, struct culprit, i);
		const char *part = culprit.ns_per_op > 0 ? "more " : "less ";
		if (metric == METRIC_TIME && !exceed &&
		    (culprit.ns_per_op > 0) == (change->change.value > 0))
			part = i ? "" : "of it ";
		g_autofree char *printable = text_printable(culprit.function);
		g_autofree char *name = width_fit_name(printable, FUNCTION_COLUMNS);
		if (exceed && change->culprits->len == 1)
			g_string_append_printf(out, "; all of it in %s", name);
		else
			g_string_append_printf(out, "%s %s %sin %s", i ? "," : ";",
					       rough_duration(fabs(culprit.ns_per_op)).text, part,
					       name);
	}
}

// "4.1% slower [3.8, 4.4]; 37 ns of it in parse_string". Nothing unless it is slower or faster.
static void write_sentence(GString *out, const struct comparison *comparison,
			   const struct case_change *change, bool has_culprits)
{
	// "50% faster" could be read as two thirds of the time, so a gain is "less time".
	static const char *const words[METRIC_COUNT][2] = {
		[METRIC_TIME] = { "less time", "slower" },
		[METRIC_INSTRUCTIONS] = { "fewer instructions", "more instructions" },
		[METRIC_ALLOCATIONS] = { "fewer allocations", "more allocations" },
		[METRIC_BYTES] = { "fewer bytes allocated", "more bytes allocated" },
		[METRIC_MEMORY] = { "less peak memory", "more peak memory" },
	};
	if (change->verdict != VERDICT_SLOWER && change->verdict != VERDICT_FASTER)
		return;
	const char *direction = words[comparison->metric][change->verdict == VERDICT_SLOWER];
	struct interval_text size =
		interval_text_size(change->change, change_text_decimals(comparison, change));
	if (isfinite(change->change.value))
		g_string_append_printf(out, "%s %s", size.value.text, direction);
	else
		g_string_append_printf(out, "%s%s", direction,
				       isinf(change->change.value) ? ", up from none" : "");
	if (change->change.low < change->change.high)
		g_string_append_printf(out, " %s", size.bounds.text);
	if (has_culprits)
		write_culprits(out, comparison->metric, change);
	g_string_append_c(out, '\n');
}

void change_text_sentence(GString *out, const struct comparison *comparison,
			  const struct case_change *change)
{
	struct case_change sized = *change;
	if (sized.verdict == VERDICT_CHANGED_RESULT)
		sized.verdict = sized.change.value > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
	write_sentence(out, comparison, &sized, true);
}

bool change_text_is_excused(const struct comparison *comparison, const struct case_change *change)
{
	struct case_change unaccepted = *change;
	unaccepted.accepted = false;
	return comparison_case_code(comparison, &unaccepted) !=
	       comparison_case_code(comparison, change);
}

void change_text_note(GString *out, const struct comparison *comparison,
		      const struct case_change *change)
{
	if (comparison->is_gate)
		write_sentence(out, comparison, change, true);
	struct comparison other = *comparison;
	for (other.metric = 0; other.metric < METRIC_COUNT; other.metric++) {
		struct case_change view = case_change_view(change, other.metric);
		write_sentence(out, &other, &view, false);
	}
	if (change->reason)
		g_string_append_printf(out, "%s\n", change->reason);
	if (change->stacks_folder)
		g_string_append_printf(out, "stacks: %s\n", change->stacks_folder);
	if (change_text_is_excused(comparison, change))
		g_string_append(out, "accepted with --accept, so it does not stop the gate\n");
	if (!isnan(change->loosened_from))
		g_string_append_printf(out, "its threshold was loosened from %s to %s\n",
				       interval_text_threshold(change->loosened_from).text,
				       interval_text_threshold(change->threshold).text);
}

const char *change_text_method(const char *method)
{
	static const char *const phrases[][2] = {
		{ "stored", "not measured in turns: the figures of a saved result were used" },
		{ "unchanged", "not timed: both sides run and read the same files" },
		{ "callgrind", "instructions were counted by Valgrind's Callgrind" },
		{ "pmu", "instructions were counted by the CPU's PMU" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++)
		if (!g_strcmp0(method, phrases[i][0]))
			return phrases[i][1];
	return NULL;
}
