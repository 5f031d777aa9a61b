#include "bench/bisect/bisect_job.h"

#include "base/text.h"
#include "bench/bisect/commit_line.h"
#include "bench/project/git.h"
#include "report/text/change_text.h"
#include "report/text/progress.h"

#include <string.h>

#define MOST_ROUNDS 3
#define MOST_BROKEN_FORKS 8
// Of the whole change: a step under the first is none of it, and one over the second is all of it.
#define LITTLE_SHARE 0.25
#define MOST_SHARE 0.75

struct search {
	struct prober *prober;
	struct step_log *log;
	struct step whole; // between the two ends
	struct bisection *found;
};

// The part of a line that holds the change. Each of its commits is set against its first.
struct span {
	GPtrArray *line;
	guint before, after;
};

static void span_cleanup(struct span *span)
{
	g_clear_pointer(&span->line, g_ptr_array_unref);
}

void bisection_cleanup(struct bisection *bisection)
{
	g_clear_pointer(&bisection->candidates, g_ptr_array_unref);
	g_clear_pointer(&bisection->skipped, g_ptr_array_unref);
	g_clear_pointer(&bisection->comparison, comparison_free);
	g_clear_pointer(&bisection->doubt, error_free);
	if (bisection->conclusion)
		g_string_free(g_steal_pointer(&bisection->conclusion), TRUE);
}

static const char *title_of(const struct search *search, const char *commit)
{
	return commit_title(search->prober->folder, commit);
}

static const char *change_in_words(struct interval change)
{
	struct interval_text text = interval_text_change(change, 1);
	return text_intern(isinf(change.value) ? "up from 0" : text.value.text);
}

static const char *how_ends_differ(const struct search *search)
{
	if (isinf(search->whole.change.value))
		return "differ: the older one has none, and the newer one has some";
	g_autofree char *text =
		g_strconcat("differ by ", change_in_words(search->whole.change), NULL);
	return text_intern(text);
}

// Only native code can be counted on every host.
static const char *surer_metric(const struct search *search)
{
	const struct case_change *change = search->found->comparison->cases->pdata[0];
	bool can_count = change->sides[HEAD] && change->sides[HEAD]->runtime == RUNTIME_NATIVE;
	return can_count && search->prober->metric == METRIC_TIME ? ", or use --metric instructions"
								  : "";
}

// A commit has the change if it has more than half of it.
static struct probe_goal halfway(const struct search *search)
{
	double whole = search->whole.change.value;
	return (struct probe_goal){ .threshold = isinf(whole) ? search->whole.threshold
							      : fabs(whole) / 2,
				    .direction = whole > 0 ? 1 : -1 };
}

static double share_of_whole(const struct search *search, double change)
{
	return isinf(change) ? 1 : change / search->whole.change.value;
}

static struct error *measure(struct search *search, const char *base, const char *head,
			     struct step *step)
{
	SCOPED(comparison) struct comparison *comparison = NULL;
	const char *why;
	TRY(prober_compare(search->prober, (const char *[]){ base, head }, halfway(search), step,
			   &why, &comparison));
	static const char *const words[] = { "has not changed", "has changed", "is in doubt" };
	if (step->outcome <= STEP_IN_DOUBT)
		progress_note("  %s: %s (%s)", title_of(search, head), words[step->outcome],
			      change_in_words(step->change));
	else
		progress_note("  %s: skipped, because %.*s",
			      title_of(search, step->outcome == STEP_BASE_BROKEN ? base : head),
			      (int)strcspn(why, "\n"), why);
	return NULL;
}

// Its outcome is never in doubt: after a second try, the mean of the two decides.
static struct error *take_step(struct search *search, const char *base, const char *head,
			       struct step *step)
{
	if (!step_log_find(search->log, base, head, step)) {
		TRY(measure(search, base, head, step));
		struct step first = *step;
		if (first.outcome == STEP_IN_DOUBT)
			TRY(measure(search, base, head, step));
		if (step->outcome == STEP_IN_DOUBT) {
			step->change.value = (first.change.value + step->change.value) / 2;
			step->outcome = share_of_whole(search, step->change.value) > 0.5
						? STEP_CHANGED
						: STEP_UNCHANGED;
		}
		step_log_put(search->log, base, head, step);
	}
	const char *broken = step->outcome == STEP_BASE_BROKEN ? base : head;
	if (step->outcome >= STEP_HEAD_BROKEN &&
	    !g_ptr_array_find(search->found->skipped, broken, NULL))
		g_ptr_array_add(search->found->skipped, (void *)broken);
	return NULL;
}

// The middle of the longest run of commits that may be measured, or 0 if there is none. So a long
// run that does not build costs few tries.
static guint next_to_try(const struct search *search, const struct span *span)
{
	guint best = 0, longest = 1;
	for (guint from = span->before, i = from + 1; i <= span->after; i++) {
		if (i < span->after &&
		    !g_ptr_array_find(search->found->skipped, span->line->pdata[i], NULL))
			continue;
		if (i - from > longest) {
			longest = i - from;
			best = from + longest / 2;
		}
		from = i;
	}
	return best;
}

static struct error *narrow(struct search *search, struct span *span)
{
	const char *first = span->line->pdata[0];
	span->before = 0;
	span->after = span->line->len - 1;
	for (guint middle; (middle = next_to_try(search, span));) {
		guint left = span->after - span->before;
		progress_note("%u commits left, about %u step%s", left, g_bit_storage(left - 1),
			      left > 2 ? "s" : "");
		struct step step;
		TRY(take_step(search, first, span->line->pdata[middle], &step));
		if (step.outcome == STEP_BASE_BROKEN) {
			step_log_put(search->log, first, span->line->pdata[middle], NULL);
			return error_hint(error_new(FAULT_MEASURE,
						    "%.12s ran before, and now does not", first),
					  "run the same command again to go on");
		}
		span->before = step.outcome == STEP_UNCHANGED ? middle : span->before;
		span->after = step.outcome == STEP_CHANGED ? middle : span->after;
	}
	return NULL;
}

// The line of a merged branch, from where it forked to the merge. It stays empty unless the change
// lies between those two.
static struct error *find_branch(struct search *search, const char *merge, const char *mainline,
				 const char *tip, GPtrArray *line)
{
	const char *folder = search->prober->folder, *fork = git_merge_base(folder, mainline, tip);
	struct step step = { .outcome = STEP_BASE_BROKEN };
	for (int tries = 0; fork && fork != tip && tries < MOST_BROKEN_FORKS; tries++) {
		TRY(take_step(search, fork, merge, &step));
		if (step.outcome != STEP_BASE_BROKEN)
			break;
		g_autoptr(GPtrArray) parents = commit_parents(folder, fork);
		fork = parents->len ? parents->pdata[0] : NULL;
	}
	if (step.outcome != STEP_CHANGED || !fork)
		return NULL;
	TRY(commit_line_find(folder, fork, tip, line));
	g_ptr_array_add(line, (void *)merge);
	return NULL;
}

// Whether the span is just a merge and one of its parents.
static bool is_only(const struct span *span, const char *merge)
{
	return span->line->pdata[span->after] == merge && span->before + 1 == span->after;
}

// If the span ends at a merge, the change may be in a branch that it merged.
static struct error *follow_merges(struct search *search, struct span *span)
{
	const char *merge = span->line->pdata[span->after];
	const char *mainline = span->line->pdata[span->after - 1];
	g_autoptr(GPtrArray) parents = commit_parents(search->prober->folder, merge);
	for (guint i = 0; i < parents->len; i++) {
		SCOPED(span) struct span branch = { .line = g_ptr_array_new() };
		if (parents->pdata[i] != mainline)
			TRY(find_branch(search, merge, mainline, parents->pdata[i], branch.line));
		if (!branch.line->len)
			continue;
		TRY(narrow(search, &branch));
		if (is_only(&branch, merge))
			continue;
		span_cleanup(span);
		*span = branch;
		branch.line = NULL;
		return span->line->pdata[span->after] == merge ? NULL : follow_merges(search, span);
	}
	return NULL;
}

static struct error *confirm(struct search *search, const struct span *span, struct step *step)
{
	const char *commits[SIDES] = { span->line->pdata[span->before],
				       span->line->pdata[span->after] };
	progress_note("Confirming %.12s against %.12s", commits[HEAD], commits[BASE]);
	struct probe_goal goal = halfway(search);
	goal.threshold = fmin(goal.threshold, search->whole.threshold);
	goal.wants_culprits = true;
	const char *why;
	struct comparison *comparison;
	TRY(prober_compare(search->prober, commits, goal, step, &why, &comparison));
	if (!comparison)
		return error_new(FAULT_MEASURE, "%s", why);
	comparison_free(search->found->comparison);
	search->found->comparison = comparison;
	return NULL;
}

static void list_candidates(struct search *search, const struct span *span)
{
	for (guint i = span->before + 1; i <= span->after; i++)
		g_ptr_array_add(search->found->candidates, span->line->pdata[i]);
}

static void write_step(const struct search *search)
{
	const struct comparison *comparison = search->found->comparison;
	const struct case_change *change = comparison->cases->pdata[0];
	g_string_append(search->found->conclusion, change->benchmark_changed ? "  " : "");
	change_text_benchmark(search->found->conclusion, change);
	g_string_append(search->found->conclusion, "  ");
	change_text_sentence(search->found->conclusion, comparison, change);
}

static void conclude_found(struct search *search, const struct span *span, const struct step *step)
{
	struct bisection *found = search->found;
	list_candidates(search, span);
	if (found->candidates->len == 1) {
		found->first_bad = found->candidates->pdata[0];
		g_string_printf(found->conclusion, "The commit is %s\n",
				title_of(search, found->first_bad));
	} else {
		g_string_printf(found->conclusion, "The change is in one of these %u commits:\n",
				found->candidates->len);
		for (guint i = 0; i < found->candidates->len; i++)
			g_string_append_printf(found->conclusion, "  %s\n",
					       title_of(search, found->candidates->pdata[i]));
		found->doubt = error_hint(
			error_new(FAULT_MEASURE,
				  "cannot tell which commit it is, since only the last of "
				  "them could be measured"),
			"if they lack the case or its worker, give --current-benchmarks");
	}
	write_step(search);
	struct interval whole = search->whole.change;
	bool is_less =
		whole.value > 0 ? step->change.high < whole.low : step->change.low > whole.high;
	found->is_spread = is_less && isfinite(whole.value) &&
			   share_of_whole(search, step->change.value) < MOST_SHARE;
	if (found->is_spread)
		g_string_append_printf(
			found->conclusion,
			"The change is spread over several commits: the two ends differ by "
			"%s. Bisect on either side of this one to find the rest.\n",
			change_in_words(whole));
}

static void conclude_unconfirmed(struct search *search, struct span *span, const struct step *step)
{
	struct bisection *found = search->found;
	const char *crossing = span->line->pdata[span->after];
	guint before = 0, after = span->line->len - 1;
	for (guint i = 1; i + 1 < span->line->len; i++) {
		struct step seen;
		if (!step_log_find(search->log, span->line->pdata[0], span->line->pdata[i], &seen))
			continue;
		double share = share_of_whole(search, seen.change.value);
		before = i <= span->before && share < LITTLE_SHARE ? i : before;
		after = i >= span->after && share > MOST_SHARE ? MIN(after, i) : after;
	}
	span->before = before;
	span->after = after;
	list_candidates(search, span);
	found->is_spread = step->outcome == STEP_UNCHANGED ||
			   fmax(share_of_whole(search, step->change.low),
				share_of_whole(search, step->change.high)) < MOST_SHARE;
	g_string_printf(found->conclusion,
			"The two ends %s%s. Most of it is in the %u commits from %.12s to %.12s. "
			"It passes halfway at %s\n",
			how_ends_differ(search),
			found->is_spread ? ", and the change is spread over several commits" : "",
			found->candidates->len, (char *)span->line->pdata[before + 1],
			(char *)span->line->pdata[after], title_of(search, crossing));
	struct error *doubt = error_new(FAULT_MEASURE, "no one commit could be confirmed");
	found->doubt = found->is_spread
			       ? error_hint(doubt, "to find smaller steps, lower --threshold")
			       : error_hint(doubt, "raise --budget%s", surer_metric(search));
}

static struct error *find_commit(struct search *search, GPtrArray *line)
{
	const char *last_suspect = NULL;
	for (int round = 1;; round++) {
		SCOPED(span) struct span span = { .line = g_ptr_array_ref(line) };
		TRY(narrow(search, &span));
		TRY(follow_merges(search, &span));
		struct step step;
		TRY(confirm(search, &span, &step));
		const char *first = span.line->pdata[0], *suspect = span.line->pdata[span.after];
		if (step.outcome == STEP_CHANGED) {
			conclude_found(search, &span, &step);
			return NULL;
		}
		if (suspect == last_suspect || round == MOST_ROUNDS) {
			conclude_unconfirmed(search, &span, &step);
			return NULL;
		}
		// One of the two steps beside it may have been wrong.
		progress_note("That does not hold, so both are measured again");
		step_log_put(search->log, first, span.line->pdata[span.before], NULL);
		if (suspect != line->pdata[line->len - 1])
			step_log_put(search->log, first, suspect, NULL);
		last_suspect = suspect;
	}
}

static struct error *check_ends(struct search *search, const char *const ends[SIDES])
{
	if (step_log_find(search->log, ends[BASE], ends[HEAD], &search->whole)) {
		progress_note("Going on from the %zu comparisons of an earlier run",
			      step_log_size(search->log));
		return NULL;
	}
	progress_note("Comparing the two ends");
	const char *why;
	TRY(prober_compare(search->prober, ends, (struct probe_goal){ .threshold = NAN },
			   &search->whole, &why, &search->found->comparison));
	enum step_outcome outcome = search->whole.outcome;
	if (outcome >= STEP_HEAD_BROKEN) {
		struct error *err = error_new(FAULT_MEASURE, "%.12s cannot be measured: %s",
					      ends[outcome == STEP_BASE_BROKEN ? BASE : HEAD], why);
		return error_hint(err, "%s",
				  search->prober->overlay ? "choose another commit, or add what "
							    "the case needs to benchmark_files"
							  : "to run today's benchmarks on every "
							    "commit, give --current-benchmarks");
	}
	if (outcome == STEP_CHANGED) {
		progress_note("  They %s", how_ends_differ(search));
		step_log_put(search->log, ends[BASE], ends[HEAD], &search->whole);
	} else if (outcome == STEP_UNCHANGED) {
		g_string_assign(search->found->conclusion,
				"The two ends do not differ, so there is no commit to find.\n");
	} else {
		search->found->doubt = error_hint(
			error_new(FAULT_MEASURE, "cannot tell whether the two ends differ"),
			"raise --budget or lower --threshold%s", surer_metric(search));
	}
	return NULL;
}

struct error *bisect_job_run(struct prober *prober, const char *const ends[SIDES],
			     const char *options, struct bisection *bisection)
{
	*bisection = (struct bisection){ .candidates = g_ptr_array_new(),
					 .skipped = g_ptr_array_new(),
					 .conclusion = g_string_new(NULL) };
	g_autoptr(GPtrArray) line = g_ptr_array_new();
	TRY(commit_line_find(prober->folder, ends[BASE], ends[HEAD], line));
	if (line->len < 2)
		return error_new(FAULT_INPUT, "GOOD and BAD are the same commit");
	g_autofree char *question = g_strjoin("\n", prober->folder, ends[BASE], ends[HEAD],
					      prober->patterns[0], options, NULL);
	SCOPED(step_log) struct step_log *log = step_log_open(question);
	struct search search = { prober, log, .found = bisection };
	TRY(check_ends(&search, ends));
	if (search.whole.outcome == STEP_CHANGED)
		TRY(find_commit(&search, line));
	step_log_discard(log);
	return NULL;
}
