#include "report/profile/profile_text.h"

#include "base/quantity.h"
#include "base/text.h"
#include "model/interpreted.h"
#include "model/ranking.h"
#include "report/profile/breakdown.h"
#include "report/profile/profile_tables.h"
#include "report/profile/site_table.h"
#include "report/text/grade.h"
#include "report/text/stat_text.h"
#include "report/text/width.h"
#include "runtime/runtime.h"

#include <math.h>

#define SCREEN_FUNCTIONS 10
#define SCREEN_PATHS 5
#define SCREEN_LINES 5
#define FULL_FUNCTIONS 200
#define FULL_LINES 50
#define FULL_THREADS 50
#define SUMMARY_LINES 20
#define SUMMARY_LEAST_FUNCTIONS 4
#define SUMMARY_FINDINGS 3

static void G_GNUC_PRINTF(3, 4)
	write_field(GString *out, const char *label, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	g_autofree char *printable = text_printable(text);
	g_autofree char *lead = g_strdup_printf("  %-10s", label);
	width_wrap(out, lead, printable);
}

static void write_time(GString *out, const struct measurement *measurement)
{
	if (isnan(measurement->ns_per_op))
		return;
	write_field(out, "time", "%s per iteration, over %s iteration%s%s",
		    quantity_duration(measurement->ns_per_op).text,
		    quantity_count(measurement->iterations).text,
		    measurement->iterations == 1 ? "" : "s",
		    measurement->is_command ? "; the command's start-up is included" : "");
	if (measurement->framework_reason)
		write_field(out, "driver",
			    "its framework's own runner, because %s. The samples include the "
			    "benchmark's set-up",
			    measurement->framework_reason);
	if (measurement->note)
		write_field(out, "note", "%s", measurement->note);
	if (measurement->discards_output)
		write_field(out, "output", GRADE_DISCARDED_OUTPUT);
	if (measurement->untimed_ns_per_op > 0)
		write_field(
			out, "untimed",
			"%s per iteration, left out; pausing cost %s more, which was subtracted",
			quantity_duration(measurement->untimed_ns_per_op -
					  measurement->pause_cost_ns_per_op)
				.text,
			quantity_duration(measurement->pause_cost_ns_per_op).text);
	double per_second = 1e9 / measurement->ns_per_op;
	if (!isnan(measurement->processed.bytes))
		write_field(out, "rate", "%s a second",
			    quantity_size(measurement->processed.bytes * per_second).text);
	if (!isnan(measurement->processed.items))
		write_field(out, "rate", "%s items a second",
			    quantity_number(measurement->processed.items * per_second).text);
	if (grade_loop_looks_empty(measurement))
		write_field(out, "warning", GRADE_EMPTY_LOOP);
}

static void write_waiting(GString *out, const struct measurement *measurement, double off_cpu)
{
	write_field(out, "waiting",
		    "%s of the time was off the CPU (asleep, blocked or preempted), which is not "
		    "sampled%s",
		    quantity_percent(off_cpu).text,
		    grade_can_sample_waits(measurement) ? "; see it with --sample wall" : "");
}

// Takes the text, which may be NULL.
static void write_breakdown(GString *out, const char *label, char *text)
{
	if (text)
		write_field(out, label, "%s", text);
	g_free(text);
}

static void write_runtime(GString *out, const struct measurement *measurement)
{
	if (runtime_specs[measurement->runtime]->quiet_ns && !measurement->is_command &&
	    !isnan(measurement->warm_up_ns))
		write_field(out, "warm-up", "%s, not counted, %s",
			    quantity_duration(measurement->warm_up_ns).text,
			    measurement->is_unsteady ? "and cut off before the code was steady"
						     : "until the code was steady");
	g_autoptr(GString) text = g_string_new(NULL);
	if (!isnan(measurement->bytes_per_op))
		g_string_printf(text, "%s bytes", quantity_number(measurement->bytes_per_op).text);
	if (!isnan(measurement->allocations_per_op))
		g_string_append_printf(text, "%s%s allocation%s", text->len ? " in " : "",
				       quantity_number(measurement->allocations_per_op).text,
				       measurement->allocations_per_op == 1 ? "" : "s");
	if (!isnan(measurement->collections_per_op))
		g_string_append_printf(text, "%s%s collections", text->len ? " and " : "",
				       quantity_number(measurement->collections_per_op).text);
	const struct sampling *sampling = &measurement->sampling;
	if (text->len)
		write_field(out, "heap", "%s per iteration", text->str);
	else if (!isnan(sampling->allocated_bytes))
		write_field(out, "heap", "%s in %s allocations",
			    quantity_size(sampling->allocated_bytes).text,
			    quantity_count(sampling->allocation_calls).text);
}

// A profile has a thread once for each of its names, and a command has two: before and after exec.
// Another tool's threads may have only names.
static guint count_threads(const struct profile *profile)
{
	g_autoptr(GArray) rows = ranking_threads(profile);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	guint count = 0;
	for (guint i = 0; i < rows->len; i++) {
		uint32_t row = g_array_index(rows, struct ranked_thread, i).thread;
		int32_t tid = profile_thread(profile, row)->tid;
		count += tid <= 0 || g_hash_table_add(seen, GINT_TO_POINTER(tid));
	}
	return count;
}

static void write_sampling(GString *out, const struct subject *subject)
{
	const struct sampling *sampling = &subject->measurement->sampling;
	if (!sampling->event)
		return;
	g_autoptr(GString) text = g_string_new(NULL);
	g_string_printf(text, "%s of %s%s", quantity_count(sampling->samples).text, sampling->event,
			sampling->kind == PROFILE_WALL ? " time" : "");
	if (!isnan(sampling->frequency_hz))
		g_string_append_printf(text, " at %s Hz",
				       quantity_count(sampling->frequency_hz).text);
	if (!isnan(sampling->iterations))
		g_string_append_printf(text, ", over %s iteration%s",
				       quantity_count(sampling->iterations).text,
				       sampling->iterations == 1 ? "" : "s");
	guint threads = count_threads(subject->profile);
	if (threads > 1)
		g_string_append_printf(text, ", in %u threads", threads);
	if (sampling->idle_threads)
		g_string_append_printf(text, "; %d idle thread%s left out", sampling->idle_threads,
				       sampling->idle_threads == 1 ? "" : "s");
	if (!isnan(sampling->unseen) && sampling->unseen > 0)
		g_string_append(text, "; user space only");
	if (sampling->samples || !sampling->is_foreign)
		write_field(out, "samples", "%s", text->str);
	if (sampling->total_unit)
		write_field(out, "total", "%s of %s%s", subject_total(subject).text,
			    sampling->event,
			    sampling->samples ? "" : "; the file counts no samples");
	if (sampling->partial)
		write_field(out, "partial", "%s", sampling->partial);
	if (sampling->other_events)
		write_field(out, "also has", "%s; choose with --event", sampling->other_events);
}

static void write_header(GString *out, const struct subject *subject)
{
	const struct measurement *measurement = subject->measurement;
	g_autofree char *title = text_printable(subject->title);
	width_wrap(out, "", title);
	if (measurement->alias)
		write_field(out, "alias", "%s is really %s", measurement->alias,
			    measurement->operation);
	double off_cpu = grade_off_cpu_share(measurement);
	if (off_cpu > GRADE_MOSTLY_WAITING)
		write_waiting(out, measurement, off_cpu);
	write_time(out, measurement);
	if (off_cpu > 0 && off_cpu <= GRADE_MOSTLY_WAITING)
		write_waiting(out, measurement, off_cpu);
	write_breakdown(out, measurement->sampling.loop_thread ? "loop" : "threads",
			breakdown_of_states(subject));
	write_runtime(out, measurement);
	write_breakdown(out, "unfreed", breakdown_of_unfreed(&measurement->sampling));
	write_breakdown(out, "runtime", breakdown_of_heap_work(subject->profile));
	g_autofree char *counters = stat_text_brief(measurement);
	if (*counters)
		write_field(out, "counters", "%s", counters);
	write_sampling(out, subject);
}

static void write_grade(GString *out, const struct grade *grade, unsigned most)
{
	g_string_append_printf(out, "\nGrade: %s\n", grade_name(grade->level));
	for (guint i = 0; i < MIN(grade->findings->len, most); i++) {
		const struct finding *finding = &g_array_index(grade->findings, struct finding, i);
		width_wrap(out, "  - ", finding->seen);
		width_wrap(out, "    remedy: ", finding->remedy);
	}
	if (grade->findings->len > most)
		g_string_append_printf(out, "  and %u more in perf.report.txt\n",
				       grade->findings->len - most);
}

// The same subject, with the view if there is one.
static struct subject seen_through(const struct subject *subject, const struct profile *view)
{
	struct subject seen = *subject;
	if (view)
		seen.profile = view;
	return seen;
}

static void write_sites(GString *out, const struct subject *subject, bool is_loop, bool is_headed,
			struct extent extent)
{
	SCOPED(site_table) struct site_table *sites = site_table_new(subject, is_loop, extent);
	if (!sites)
		return;
	if (is_headed)
		g_string_append_printf(out, "\n%s\n", sites->heading);
	table_write(out, sites->table, "  ");
	if (!extent.fitted && sites->shown < sites->sites->len)
		g_string_append_printf(out, "  and %s more\n",
				       quantity_count(sites->sites->len - sites->shown).text);
}

static void write_all_sites(GString *out, const struct subject *subject, struct extent extent)
{
	write_sites(out, subject, true, true, extent);
	write_sites(out, subject, false, true, extent);
}

static void write_first_screen(GString *out, const struct subject *subject, const GArray *functions,
			       const struct call_tree *tree)
{
	g_string_append(out, "\nHottest functions\n");
	profile_tables_functions(out, subject, functions,
				 (struct extent){ SCREEN_FUNCTIONS, true });
	g_string_append(out, "\nHottest call paths\n");
	profile_tables_paths(out, subject, tree, SCREEN_PATHS);
}

static void write_hottest_lines(GString *out, const struct subject *subject)
{
	// The lines of waits and allocations are those of their sites.
	if (subject->profile->kind != PROFILE_CPU)
		return;
	g_autoptr(GArray) lines = ranking_lines(subject->profile);
	g_string_append(out, "\nHottest source lines\n");
	g_autofree char *missing = breakdown_of_missing_lines(subject);
	if (missing)
		width_wrap(out, "  ", missing);
	if (lines->len)
		profile_tables_lines(out, subject, lines, (struct extent){ SCREEN_LINES, true });
	else if (!missing)
		g_string_append(out, "  None is known: the sampled code has no line table (-g).\n");
}

static void write_key(GString *out, const struct subject *subject)
{
	const struct sampling *sampling = &subject->measurement->sampling;
	g_string_append(out, "\nHow to read the tables\n");
	write_field(out, "self",
		    "in the function itself, with the code that was inlined into it; "
		    "the rows marked as inlined are parts of the row above them");
	write_field(out, "total", "in the function and all that it calls; recursion counts once");
	if (subject->profile->kind != PROFILE_CPU)
		write_field(out, "line", "the nearest call in your own code, above any library's");
	double sampled_ns = subject_per_op(subject, subject->profile->weight);
	if (subject->profile->kind == PROFILE_CPU && !isnan(sampled_ns))
		write_field(out, "ns/iter",
			    "the first column's share of the %s of CPU time per iteration that the "
			    "samples stand for",
			    quantity_duration(sampled_ns).text);
	if (sampling->is_foreign)
		return;
	write_field(out, "samples",
		    "%s kept, %s lost, %s with a stack cut short, %s with an unnamed leaf",
		    quantity_count(sampling->samples).text, quantity_count(sampling->lost).text,
		    quantity_count(sampling->truncated).text,
		    quantity_count(sampling->unnamed).text);
}

static void write_full_tables(GString *out, const struct subject *subject, const GArray *functions,
			      const struct call_tree *tree)
{
	g_autoptr(GArray) threads = ranking_threads(subject->profile);
	if (threads->len > 1) {
		g_string_append(out, "\nThreads\n");
		profile_tables_threads(out, subject, threads, FULL_THREADS);
	}
	g_string_append(out, "\nCall tree, down to 1%\n");
	profile_tables_tree(out, subject, tree);
	g_string_append(out, "\nFunctions\n");
	profile_tables_functions(out, subject, functions, (struct extent){ FULL_FUNCTIONS, false });
}

static void write_all_lines(GString *out, const struct subject *subject)
{
	g_autoptr(GArray) lines = ranking_lines(subject->profile);
	if (lines->len) {
		g_string_append(out, "\nSource lines\n");
		profile_tables_lines(out, subject, lines, (struct extent){ FULL_LINES, false });
	}
}

static void write_interpreted(GString *out, const struct subject *subject, const char *heading,
			      struct extent extent)
{
	SCOPED(profile) struct profile *view = interpreted_profile(subject->profile);
	if (!view)
		return;
	struct subject seen = seen_through(subject, view);
	g_autoptr(GArray) functions = ranking_functions(view);
	g_string_append_printf(out, "\n%s, each with the native code that ran for it\n", heading);
	profile_tables_functions(out, &seen, functions, extent);
}

static void write_stock_perf(GString *out, const struct subject *subject)
{
	if (subject->has_perf_map || subject->has_jit_dump)
		g_string_append(out,
				"\nTo name generated code in stock perf, run in this folder\n");
	if (subject->has_perf_map)
		g_string_append(out, "  $ cp --remove-destination perf-*.map /tmp/ && perf report "
				     "-i perf.data\n");
	// It writes a file for each method, beside the dump.
	if (subject->has_jit_dump)
		g_string_append(
			out,
			"  $ d=$(mktemp -d) && cp perf.data jit-*.dump \"$d\" && cd \"$d\" &&\n"
			"    perf inject --jit -i perf.data -o jit.data && perf report -i "
			"jit.data\n");
}

void profile_text_write(GString *out, const struct subject *subject)
{
	SCOPED(grade) struct grade *grade = grade_new(subject);
	write_header(out, subject);
	write_field(out, "grade", "%s%s", grade_name(grade->level),
		    grade->findings->len ? " (the reasons are below)" : "");
	if (!subject->profile->weight) {
		write_grade(out, grade, G_MAXUINT);
		return;
	}

	g_autoptr(GArray) functions = ranking_functions(subject->profile);
	SCOPED(profile)
	struct profile *view = interpreted_has_lines(subject->profile)
				       ? interpreted_profile(subject->profile)
				       : NULL;
	struct subject of_lines = seen_through(subject, view);
	SCOPED(call_tree) struct call_tree *tree = call_tree_new(subject->profile, CALL_TREE_BRIEF);
	write_all_sites(out, subject, (struct extent){ SCREEN_FUNCTIONS, true });
	write_interpreted(out, subject, "Hottest Python functions",
			  (struct extent){ SCREEN_FUNCTIONS, true });
	write_first_screen(out, subject, functions, tree);
	write_hottest_lines(out, &of_lines);
	if (grade->findings->len)
		write_grade(out, grade, G_MAXUINT);
	write_key(out, subject);
	write_stock_perf(out, subject);
	write_all_sites(out, subject, (struct extent){ FULL_LINES, false });
	write_full_tables(out, subject, functions, tree);
	write_all_lines(out, &of_lines);
	write_interpreted(out, subject, "Python functions",
			  (struct extent){ FULL_FUNCTIONS, false });
}

static int count_lines(const char *text)
{
	int count = 0;
	for (; *text; text++)
		count += *text == '\n';
	return count;
}

void profile_text_summary(GString *out, const struct subject *subject)
{
	SCOPED(grade) struct grade *grade = grade_new(subject);
	g_autoptr(GString) ending = g_string_new(NULL);
	write_grade(ending, grade, SUMMARY_FINDINGS);
	size_t start = out->len;
	write_header(out, subject);
	if (subject->profile->weight) {
		g_string_append_c(out, '\n');
		int room = SUMMARY_LINES - count_lines(out->str + start) - count_lines(ending->str);
		struct extent extent = { CLAMP(room - 1, SUMMARY_LEAST_FUNCTIONS, SCREEN_FUNCTIONS),
					 true };
		SCOPED(profile) struct profile *view = interpreted_profile(subject->profile);
		struct subject seen = seen_through(subject, view);
		g_autoptr(GArray) functions = ranking_functions(seen.profile);
		if (subject->profile->kind == PROFILE_CPU)
			profile_tables_functions(out, &seen, functions, extent);
		else
			write_sites(out, subject, true, false, extent);
	}
	g_string_append(out, ending->str);
}
