#include "report/text/change_text.h"

#include "base/text.h"
#include "report/text/reported_text.h"
#include "report/text/width.h"

#include <string.h>

#define MOST_CULPRITS 3
#define FUNCTION_COLUMNS 60
#define ROUNDING 0.001

// How many decimals of a percentage its change deserves.
static int decimals_of(enum metric metric, const struct case_change *change)
{
	// A time is known only to about its threshold, but a count's least change is real.
	if (metric == METRIC_TIME || metric == METRIC_MEMORY)
		return interval_text_decimals(change->threshold, 1);
	return interval_text_decimals(change->change.value, 2);
}

struct interval_text change_text_interval(enum metric metric, const struct case_change *change)
{
	struct interval_text text =
		interval_text_change(change->change, decimals_of(metric, change));
	if (isinf(change->change.value))
		text.value = (struct quantity_text){ "from 0" };
	return text;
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

static struct quantity_text gain_text(const struct culprit *culprit)
{
	double gain = fabs(culprit->gain);
	if (culprit->metric == METRIC_TIME)
		return rough_duration(gain);
	struct quantity_text out;
	g_autofree char *number =
		gain < 999.5 ? g_strdup_printf("%.3g", gain) : g_strdup(quantity_count(gain).text);
	g_snprintf(out.text, sizeof out.text, "%s %s%s", number,
		   culprit->metric == METRIC_BYTES ? "byte" : "allocation",
		   strcmp(number, "1") ? "s" : "");
	return out;
}

static void append_function(GString *out, const char *function)
{
	g_autofree char *printable = text_printable(function);
	g_autofree char *name = width_fit_name(printable, FUNCTION_COLUMNS);
	g_string_append(out, name);
}

void change_text_culprit(GString *out, const struct culprit *culprit)
{
	static const char *const touches[] = {
		[KNOWN_NO] = "not changed", [KNOWN_YES] = "changed here"
	};
	append_function(out, culprit->function);
	if (culprit->file) {
		g_autofree char *file = text_printable(basename(culprit->file));
		g_string_append_printf(out, " (%s", file);
		if (culprit->line)
			g_string_append_printf(out, ":%d", culprit->line);
		if (touches[culprit->in_diff])
			g_string_append_printf(out, ", %s", touches[culprit->in_diff]);
		if (culprit->definition_file) {
			g_autofree char *used = text_printable(basename(culprit->definition_file));
			g_string_append_printf(out, ", but uses the edited %s:%d", used,
					       culprit->definition_line);
		}
		g_string_append_c(out, ')');
	}
	const char *label = culprit->wait ?: culprit->type;
	g_autofree char *shown = label ? text_printable(label) : NULL;
	if (shown)
		g_string_append_printf(out, culprit->wait ? " %s" : " [%s]", shown);
	for (const char *const *below = culprit->through; *below; below++) {
		g_string_append(out, below == culprit->through ? " through " : " and ");
		append_function(out, *below);
	}
}

static void write_culprits(GString *out, enum metric metric, const struct case_change *change)
{
	const struct culprit *shown[MOST_CULPRITS];
	size_t count = 0;
	double shown_gain = 0;
	for (guint i = 0; i < change->culprits->len && count < MOST_CULPRITS; i++) {
		const struct culprit *culprit = &g_array_index(change->culprits, struct culprit, i);
		if (culprit->metric != metric)
			continue;
		shown[count++] = culprit;
		shown_gain += culprit->gain;
	}
	double share = metric == METRIC_TIME
			       ? shown_gain / (metric_of(metric, change->sides[BASE]) *
					       change->change.value)
			       : 0;
	// Only in a result that an older version saved.
	bool exceed = share > 1 + ROUNDING;
	for (size_t i = 0; i < count; i++) {
		bool is_more = shown[i]->gain > 0;
		const char *part = is_more ? "more " : metric == METRIC_TIME ? "less " : "fewer ";
		if (metric == METRIC_TIME && !exceed && is_more == (change->change.value > 0))
			part = i ? "" : "of it ";
		if (share > 1 - ROUNDING && count == 1)
			g_string_append(out, "; all of it in ");
		else
			g_string_append_printf(out, "%s %s %sin ", i ? "," : ";",
					       gain_text(shown[i]).text, part);
		struct culprit brief = *shown[i];
		if (i)
			brief.through[1] = NULL;
		change_text_culprit(out, &brief);
	}
}

// "4.1% slower [3.8, 4.4]; 37 ns of it in parse_string". Nothing unless it is slower or faster.
static void write_sentence(GString *out, const struct comparison *comparison,
			   const struct case_change *change)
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
		interval_text_size(change->change, decimals_of(comparison->metric, change));
	if (isfinite(change->change.value))
		g_string_append_printf(out, "%s %s", size.value.text, direction);
	else
		g_string_append_printf(out, "%s%s", direction,
				       isinf(change->change.value) ? ", up from none" : "");
	if (change->change.low < change->change.high)
		g_string_append_printf(out, " %s", size.bounds.text);
	write_culprits(out, comparison->metric, change);
	g_string_append_c(out, '\n');
}

void change_text_sentence(GString *out, const struct comparison *comparison,
			  const struct case_change *change)
{
	struct case_change sized = *change;
	if (sized.verdict == VERDICT_CHANGED_RESULT)
		sized.verdict = sized.change.value > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
	write_sentence(out, comparison, &sized);
}

void change_text_sentences(GString *out, const struct comparison *comparison,
			   const struct case_change *change)
{
	if (comparison->is_gate)
		write_sentence(out, comparison, change);
	struct comparison other = *comparison;
	for (other.metric = 0; other.metric < METRIC_COUNT; other.metric++) {
		struct case_change view = case_change_view(change, other.metric);
		write_sentence(out, &other, &view);
	}
}

void change_text_benchmark(GString *out, const struct case_change *change)
{
	if (change->benchmark_changed)
		g_string_append_printf(out, "%s\n",
				       change->benchmark_note ?: "The benchmark changed.");
}

void change_text_remarks(GString *out, const struct comparison *comparison,
			 const struct case_change *change)
{
	struct case_change view;
	enum metric metric = comparison_worst_view(comparison, change, &view);
	bool stops = comparison_case_code(comparison, change);
	if (stops && case_change_is_suspect(&view, metric))
		g_string_append(out, "Not certain, but the estimate is five thresholds or more, so "
				     "it stops the gate.\n");
	if (stops && change->leaves_nothing)
		g_string_append(out, "No other case was compared, so this stops the gate.\n");
	if (change->reason)
		g_string_append_printf(out, "%s\n", change->reason);
	const struct measurement *head = change->sides[HEAD];
	if (head && head->note && !head->failure)
		g_string_append_printf(out, "%s\n", head->note);
	reported_text_changes(out, change);
	if (comparison_excuses(comparison, change))
		g_string_append(out, "accepted with --accept, so it does not stop the gate\n");
	if (!isnan(change->loosened_from))
		g_string_append_printf(out, "its threshold was loosened from %s to %s\n",
				       interval_text_threshold(change->loosened_from).text,
				       interval_text_threshold(change->threshold).text);
}

void change_text_stacks(GString *out, const struct case_change *change)
{
	if (change->stacks_folder)
		g_string_append_printf(out, "stacks: %s\n", change->stacks_folder);
}

void change_text_note(GString *out, const struct comparison *comparison,
		      const struct case_change *change)
{
	change_text_benchmark(out, change);
	change_text_sentences(out, comparison, change);
	change_text_remarks(out, comparison, change);
	change_text_stacks(out, change);
}

char *change_text_verdict(const struct comparison *comparison, const struct case_change *change)
{
	struct case_change view;
	enum metric metric = comparison_worst_view(comparison, change, &view);
	const char *word = case_change_word(&view, metric);
	return metric == comparison->metric
		       ? g_strdup(word)
		       : g_strdup_printf("%s (%s)", word, metric_names[metric]);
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
