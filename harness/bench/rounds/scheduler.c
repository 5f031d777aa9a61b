#include "bench/rounds/scheduler.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "bench/rounds/forecast.h"
#include "report/text/progress.h"

#include <string.h>

// Fewer cases would save less than their short pairs cost.
#define SMALLEST_FAMILY 4

static void end_case(struct scheduler *scheduler, unsigned index)
{
	struct gate_case *one = scheduler->cases[index];
	gate_case_end(one);
	scheduler->have_ended[index] = true;
	scheduler->ended++;
	if (!scheduler->on_done)
		return;
	scheduler->on_done(scheduler->context, one);
	gate_case_close(one, scheduler->builds);
}

static void end_if_done(struct scheduler *scheduler, unsigned index)
{
	const struct gate_case *one = scheduler->cases[index];
	if (!scheduler->have_ended[index] && !one->running && gate_case_is_done(one))
		end_case(scheduler, index);
}

static void take(struct scheduler *scheduler, const struct job *job)
{
	gate_case_take(scheduler->cases[job->case_index], job, &scheduler->pool,
		       lanes_count(scheduler->lanes));
}

// An input may come from outside both sides.
static bool has_the_same_input(struct scheduler *scheduler, const struct job *job)
{
	struct gate_case *one = scheduler->cases[job->case_index];
	SCOPED(error) struct error *err = gate_case_open(one, scheduler->builds);
	return !err && !strcmp(job->input_digest, gate_case_input_digest(one));
}

// False if the job is not one of the case as it is now.
static bool replay_job(struct scheduler *scheduler, const struct job *job)
{
	if (scheduler->have_ended[job->case_index] || !has_the_same_input(scheduler, job))
		return false;
	if (*job->failure)
		gate_case_fail(scheduler->cases[job->case_index], job,
			       error_new(FAULT_MEASURE, "%s", job->failure), job->had_company);
	else
		take(scheduler, job);
	end_if_done(scheduler, job->case_index);
	return true;
}

static void replay(struct scheduler *scheduler)
{
	unsigned pairs = 0;
	for (struct job job; journal_read(scheduler->journal, &job);) {
		if (job.case_index >= scheduler->count)
			continue;
		if (replay_job(scheduler, &job))
			pairs += job.task != TASK_ANSWERS;
		else
			g_array_append_val(scheduler->unplayed, job);
	}
	if (pairs)
		progress_note("Going on from the %u pairs of an earlier run, which finished %u of "
			      "%u cases",
			      pairs, scheduler->ended, scheduler->count);
}

void scheduler_hand_over(struct scheduler *scheduler, unsigned index, const char *reason,
			 const char *company)
{
	gate_case_close(scheduler->cases[index], scheduler->builds);
	gate_case_hand_over(scheduler->cases[index], reason, company);
	scheduler->ended -= scheduler->have_ended[index];
	scheduler->have_ended[index] = false;
	for (guint i = 0; i < scheduler->unplayed->len; i++)
		if (g_array_index(scheduler->unplayed, struct job, i).case_index == index)
			replay_job(scheduler, &g_array_index(scheduler->unplayed, struct job, i));
}

static void part_small_families(const struct scheduler *scheduler)
{
	for (unsigned i = 0; i < scheduler->count; i++) {
		unsigned members = 0;
		for (unsigned j = 0; j < scheduler->count && members < SMALLEST_FAMILY; j++)
			members += scheduler->cases[j]->family == scheduler->cases[i]->family;
		if (members < SMALLEST_FAMILY)
			scheduler->cases[i]->family = NULL;
	}
}

struct error *scheduler_begin(struct scheduler *scheduler)
{
	part_small_families(scheduler);
	scheduler->pool.cases = scheduler->cases_in_all;
	scheduler->have_ended = g_new0(bool, scheduler->count);
	scheduler->unplayed = g_array_new(FALSE, FALSE, sizeof(struct job));
	TRY(lanes_open(scheduler->jobs, sizeof(struct job), &scheduler->lanes));
	scheduler->followers = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	while (scheduler->followers->len < lanes_count(scheduler->lanes))
		g_ptr_array_add(scheduler->followers, g_array_new(FALSE, FALSE, sizeof(unsigned)));
	scheduler->load = other_load_mark(NULL);
	replay(scheduler);
	scheduler->countdown = countdown_start();
	scheduler->paused_at_ns = scheduler->countdown.started_ns;
	return NULL;
}

void scheduler_cleanup(struct scheduler *scheduler)
{
	g_clear_pointer(&scheduler->lanes, lanes_close);
	g_clear_pointer(&scheduler->have_ended, g_free);
	g_clear_pointer(&scheduler->followers, g_ptr_array_unref);
	g_clear_pointer(&scheduler->unplayed, g_array_unref);
}

static void show_progress(struct scheduler *scheduler)
{
	struct forecast left = forecast_make(scheduler->cases, scheduler->count, &scheduler->pool,
					     lanes_count(scheduler->lanes));
	g_autofree char *status =
		g_strdup_printf("%u of %u cases done", scheduler->ended, scheduler->count);
	scheduler->countdown.later_ns =
		scheduler->awaits_second_opinion ? left.second_opinion_ns : 0;
	countdown_show(&scheduler->countdown,
		       scheduler->lanes_ns / (scheduler->lanes_ns + left.lanes_ns), status);
}

// Between equal claims, a case that has no lane goes before one that has.
static bool goes_before(const struct gate_case *one, struct claim claim,
			const struct gate_case *other, struct claim theirs)
{
	if (claim.rank != theirs.rank)
		return claim.rank < theirs.rank;
	return claim.need != theirs.need ? claim.need > theirs.need
					 : !one->running && other->running;
}

static struct wish choose(const struct scheduler *scheduler, unsigned *index)
{
	struct wish best = { .claim.rank = CLAIM_NONE };
	*index = 0;
	for (unsigned i = 0; i < scheduler->count; i++) {
		const struct gate_case *one = scheduler->cases[i];
		if (scheduler->have_ended[i])
			continue;
		struct wish wish = gate_case_wish(one);
		if (goes_before(one, wish.claim, scheduler->cases[*index], best.claim)) {
			best = wish;
			*index = i;
		}
	}
	return best;
}

// While a lane runs, its time would count as that of other programs.
static bool is_machine_busy(const struct scheduler *scheduler)
{
	double load = other_load_since(&scheduler->load);
	return isnan(load) ? other_load_is_running(0) : load > NOTABLE_OTHER_LOAD;
}

static void order(struct scheduler *scheduler, unsigned index, struct wish wish, bool is_shared,
		  struct job *job)
{
	gate_case_order(scheduler->cases[index], wish, is_shared, job);
	job->case_index = index;
	// With one lane, a job has the machine anyway.
	job->needs_machine |= lanes_count(scheduler->lanes) == 1;
	if (job->task == TASK_SETTLE)
		job->plan.is_machine_busy = job->needs_machine && is_machine_busy(scheduler);
}

// A lane knows only the cases that were open when it was started. They come in random order, so
// that no case always follows the same others.
static void list_followers(const struct scheduler *scheduler, const struct job *job, GArray *list)
{
	g_array_set_size(list, 0);
	for (unsigned i = 0; i < scheduler->count && job->order.stays; i++) {
		const struct gate_case *one = scheduler->cases[i];
		if (i != job->case_index && one->context.launches[BASE] &&
		    one->family == scheduler->cases[job->case_index]->family)
			g_array_insert_val(list, g_random_int_range(0, (int)list->len + 1), i);
	}
}

static struct error *start(struct scheduler *scheduler, unsigned index, struct wish wish)
{
	struct gate_case *one = scheduler->cases[index];
	TRY(gate_case_open(one, scheduler->builds));
	struct job job;
	order(scheduler, index, wish, false, &job);
	unsigned lane;
	struct error *err = lanes_start(scheduler->lanes, job_run, &one->context, &job, &lane);
	if (err)
		gate_case_note_end(one, &job);
	list_followers(scheduler, &job, scheduler->followers->pdata[lane]);
	scheduler->is_machine_taken = !err && job.needs_machine;
	return err;
}

// Gives the processes that have stayed in a lane to another case. Each runs in them only once,
// since their luck lasts.
static void go_on(struct scheduler *scheduler, unsigned lane, enum claim_rank worst)
{
	GArray *followers = scheduler->followers->pdata[lane];
	struct wish best = choose(scheduler, &(unsigned){ 0 });
	worst = MIN(worst, best.claim.rank);
	for (guint i = 0; i < followers->len && !best.needs_machine; i++) {
		unsigned index = g_array_index(followers, unsigned, i);
		struct gate_case *one = scheduler->cases[index];
		struct wish wish = gate_case_wish(one);
		if (!wish.may_share || wish.claim.rank > worst)
			continue;
		struct job job;
		order(scheduler, index, wish, true, &job);
		g_array_remove_index(followers, i);
		lanes_go_on(scheduler->lanes, lane, &one->context, &job);
		return;
	}
	lanes_go_on(scheduler->lanes, lane, NULL, NULL);
}

static struct error *fill_lanes(struct scheduler *scheduler, enum claim_rank worst)
{
	while (!scheduler->is_machine_taken &&
	       lanes_running(scheduler->lanes) < lanes_count(scheduler->lanes)) {
		unsigned index;
		struct wish wish = choose(scheduler, &index);
		if (wish.claim.rank > worst ||
		    (wish.needs_machine && lanes_running(scheduler->lanes)))
			break;
		SCOPED(error) struct error *err = start(scheduler, index, wish);
		TRY(interrupt_check());
		if (err) {
			gate_case_fail(scheduler->cases[index], NULL, g_steal_pointer(&err), false);
			end_if_done(scheduler, index);
		}
	}
	return NULL;
}

static struct error *collect(struct scheduler *scheduler, enum claim_rank worst)
{
	struct lane_outcome outcome;
	TRY(lanes_wait(scheduler->lanes, clock_now_ns() + NS_PER_S, &outcome));
	const struct job *job = outcome.record;
	if (!job)
		return NULL;
	scheduler->is_machine_taken = false;
	struct gate_case *one = scheduler->cases[job->case_index];
	gate_case_note_end(one, job);
	scheduler->lanes_ns += job->pair.figures.spent_ns *
			       (job->needs_machine ? lanes_count(scheduler->lanes) : 1);
	// Ctrl-C reaches the lanes too, and that is no failure of their cases.
	SCOPED(error) struct error *err = outcome.error;
	TRY(interrupt_check());
	if (err) {
		// A crash that comes only now and then must not be forgotten by going on.
		struct job failed = *job;
		g_strlcpy(failed.failure, err->message, sizeof failed.failure);
		failed.had_company = outcome.had_company;
		if (!err->is_skip)
			journal_add(scheduler->journal, &failed);
		gate_case_fail(one, job, g_steal_pointer(&err), outcome.had_company);
	} else {
		journal_add(scheduler->journal, job);
		take(scheduler, job);
	}
	end_if_done(scheduler, job->case_index);
	// Its input would otherwise wait on the disk, beside that of every other case.
	if (job->task == TASK_ANSWERS && job->needs_machine && scheduler->count > 1 &&
	    lanes_count(scheduler->lanes) > 1)
		gate_case_close(one, scheduler->builds);
	if (outcome.stays)
		go_on(scheduler, outcome.number, worst);
	return NULL;
}

struct error *scheduler_run(struct scheduler *scheduler, enum claim_rank worst)
{
	// The time between runs says nothing of the pairs' pace.
	scheduler->countdown.started_ns += clock_now_ns() - scheduler->paused_at_ns;
	for (;;) {
		TRY(interrupt_check());
		TRY(fill_lanes(scheduler, worst));
		scheduler->paused_at_ns = clock_now_ns();
		if (!lanes_running(scheduler->lanes))
			return NULL;
		if (scheduler->on_done && countdown_is_due(&scheduler->countdown))
			show_progress(scheduler);
		TRY(collect(scheduler, worst));
	}
}

void scheduler_end(struct scheduler *scheduler)
{
	g_clear_pointer(&scheduler->lanes, lanes_close);
	for (unsigned i = 0; i < scheduler->count; i++)
		if (!scheduler->have_ended[i])
			end_case(scheduler, i);
}

struct error *scheduler_run_one(struct gate_case *one, struct build_cache *builds)
{
	SCOPED(scheduler)
	struct scheduler scheduler = { &one, 1, 1, .builds = builds };
	TRY(scheduler_begin(&scheduler));
	TRY(scheduler_run(&scheduler, CLAIM_POOL));
	scheduler_end(&scheduler);
	return g_steal_pointer(&one->failure);
}
