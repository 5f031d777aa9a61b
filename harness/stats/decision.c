// The interval is looked at only after set numbers of pairs, and each look spends a part of the
// chance of error (Lan and DeMets, Biometrika 70, 1983). That every case is the same needs no
// allowance for their number (Berger, Technometrics 24, 1982); that one changed does.
#include "stats/decision.h"

#include "stats/sharing_check.h"

#include <string.h>

// The chance that the first interval of a confirmation misses; of a screening, INTERVAL_ERROR.
#define CONFIRMING_ERROR 0.02
#define MOST_SHARES 10
#define WORTH_A_CHANCE 0.7 // half an interval, in thresholds
// A stage's first look needs this many pairs, or half as many if they are slow. Where there are few
// cases to share the spare ones, each gets up to half as many again.
#define FIRST_LOOK_PAIRS 10
#define SLOW_PAIR_NS 400e6
#define SPARE_PAIRS 100
#define GROWTH 0.5 // of the time in pairs, from one look to the next

// A change is not only called, but sized: to this much either way, or to this part of itself.
#define WANTED_HALF_WIDTH 0.015
#define WANTED_PART_OF_CHANGE 0.25
#define LONGEST_SIZING_NS 8e9

#define POOL_PAIRS 4	     // of its quickest kind, that each case adds to the pool
#define PLAIN_REGRESSION 1.5 // thresholds
// Shares of the horizon. Short gaps show most timers; a suspect is worth longer ones.
#define SCREENING_GAP 0.1
#define CONFIRMING_GAP 0.5

static struct pair_list pairs_from(const struct decision *decision, guint first)
{
	return (struct pair_list){ (const struct pair_figures *)decision->pairs->data + first,
				   decision->pairs->len - first };
}

struct pair_list decision_evidence(const struct decision *decision)
{
	return pairs_from(decision, decision->first);
}

enum pair_kind decision_main_kind(const struct decision *decision)
{
	return decision->runs_alone ? PAIR_ALONE : PAIR_LONG;
}

static bool checks_turns(const struct decision *decision)
{
	return decision->goal.stops_sides && !decision->runs_alone;
}

static size_t count_of(const struct decision *decision, enum pair_kind kind)
{
	return pair_list_count(decision_evidence(decision), kind);
}

// Those that show the spread between processes.
static size_t counted_pairs(const struct decision *decision)
{
	size_t alone = count_of(decision, PAIR_ALONE);
	return decision->runs_alone ? alone : decision_evidence(decision).count - alone;
}

static double evidence_ns(const struct decision *decision)
{
	double spent_ns = 0;
	for (enum pair_kind kind = 0; kind < PAIR_KINDS; kind++)
		if (kind == PAIR_ALONE || !decision->runs_alone)
			spent_ns += pair_list_spent_ns(decision_evidence(decision), kind);
	return spent_ns;
}

static double pair_ns(const struct decision *decision, enum pair_kind kind)
{
	struct pair_list all = pairs_from(decision, 0);
	return pair_list_spent_ns(all, kind) / (double)pair_list_count(all, kind);
}

static unsigned lacking(size_t wanted, size_t count)
{
	return wanted > count ? (unsigned)(wanted - count) : 0;
}

static bool is_change(enum verdict verdict)
{
	return verdict == VERDICT_SLOWER || verdict == VERDICT_FASTER;
}

// With no short pairs. A plain change needs few, since only `same` must rule out a rare process.
static size_t first_look_pairs(const struct decision *decision)
{
	enum pair_kind kind = decision_main_kind(decision);
	if (pair_ns(decision, kind) < SLOW_PAIR_NS)
		return FIRST_LOOK_PAIRS;
	struct interval change =
		paired_change_of(decision_evidence(decision), kind, CONFIRMING_ERROR).change;
	return isnan(change.low) || is_change(finding_verdict(change, decision->goal.threshold))
		       ? FEWEST_PAIRS
		       : FIRST_LOOK_PAIRS / 2;
}

static bool shares(const struct decision *decision)
{
	return decision->goal.shares && decision->stage != GATE_CONFIRM;
}

static bool has_short_pairs(const struct decision *decision)
{
	const struct decision_goal *goal = &decision->goal;
	return (goal->has_short_pairs || (goal->has_short_shared_pairs && shares(decision))) &&
	       !decision->runs_alone;
}

static bool is_waiting(const struct decision *decision)
{
	unsigned pairs = 0;
	for (enum pair_kind kind = 0; kind < PAIR_KINDS; kind++)
		pairs += decision->wanted[kind];
	return pairs;
}

// Asks for what the stage's first look still lacks, and says whether there is any.
static bool ask_for_first_look(struct decision *decision)
{
	enum pair_kind kind = decision_main_kind(decision);
	unsigned *wanted = decision->wanted;
	memset(wanted, 0, sizeof decision->wanted);
	if (has_short_pairs(decision)) {
		wanted[PAIR_LONG] = lacking(1, count_of(decision, PAIR_LONG));
		const struct decision_pool *pool = decision->pool;
		size_t sharers = decision->stage == GATE_CONFIRM ? pool->suspects : pool->cases;
		size_t spare = MIN(SPARE_PAIRS / MAX(sharers, 1), FIRST_LOOK_PAIRS / 2);
		wanted[PAIR_SHORT] =
			lacking(FIRST_LOOK_PAIRS - 1 + spare, count_of(decision, PAIR_SHORT));
	} else {
		wanted[kind] = lacking(first_look_pairs(decision), count_of(decision, kind));
	}
	// A suspect's earlier ones had another lane beside them. With these it has an interval.
	if (checks_turns(decision))
		wanted[PAIR_ALONE] = lacking(decision->stage == GATE_CONFIRM ? FEWEST_PAIRS - 1 : 1,
					     count_of(decision, PAIR_ALONE));
	return is_waiting(decision);
}

static void ask_for_gaps(struct decision *decision)
{
	if (checks_turns(decision))
		decision->gap_share =
			decision->stage == GATE_CONFIRM ? CONFIRMING_GAP : SCREENING_GAP;
}

static void begin_stage(struct decision *decision, enum gate_stage stage)
{
	decision->stage = stage;
	decision->first = decision->pairs->len;
	decision->looks = decision->chances = 0;
	decision->wants_own_pair = false;
	ask_for_first_look(decision);
	ask_for_gaps(decision);
}

// From its pairs since `first`.
static struct finding find(const struct decision *decision, guint first, double error)
{
	struct evidence evidence = { pairs_from(decision, first), decision_main_kind(decision),
				     decision->check, .threshold = decision->goal.threshold,
				     .least_change = decision->goal.least_change };
	if (checks_turns(decision))
		evidence.checked = pairs_from(decision, 0);
	return finding_of(evidence, error);
}

void decision_begin(struct decision *decision, struct decision_goal goal,
		    struct decision_pool *pool)
{
	*decision = (struct decision){
		.goal = goal,
		.pool = pool,
		.late_high = NAN,
		.own_change = NAN,
		.own_change_alone = NAN,
		.check = { .wants = PAIR_NONE, .bias = 1, .dilution = 1 },
		.runs_alone = goal.schedule == SCHEDULE_SOLO,
		.pairs = g_array_sized_new(FALSE, FALSE, sizeof(struct pair_figures), 1),
	};
	pool->largest_budget_ns = fmax(pool->largest_budget_ns, goal.budget_ns);
	decision->found = find(decision, 0, INTERVAL_ERROR);
	begin_stage(decision, GATE_SCREEN);
}

void decision_cleanup(struct decision *decision)
{
	g_clear_pointer(&decision->pairs, g_array_unref);
}

// The kth chance gets a share of one over k squared, and a verdict can be wrong on only one side of
// its interval. Late looks share most of their pairs, and so their errors too.
static double error_over(const struct decision *decision, size_t cases)
{
	double first = cases ? CONFIRMING_ERROR / (double)cases : INTERVAL_ERROR;
	return first / fmin(pow(decision->chances + 1, 2), MOST_SHARES);
}

static double error_of_look(const struct decision *decision)
{
	return error_over(decision, decision->stage == GATE_CONFIRM ? decision->pool->suspects : 0);
}

static bool is_suspect(const struct decision *decision, struct finding found)
{
	struct interval change = found.change;
	return is_change(found.verdict) ||
	       (fabs(change.value) * decision->check.dilution > found.threshold &&
		change.low * change.high > 0);
}

static bool is_sized(struct interval change)
{
	return finding_half_width(change) <=
	       fmax(WANTED_HALF_WIDTH, WANTED_PART_OF_CHANGE * fabs(log1p(change.value)));
}

static void finish(struct decision *decision)
{
	decision->is_confirmed = decision->stage == GATE_CONFIRM && decision->first;
	decision->stage = GATE_DONE;
	memset(decision->wanted, 0, sizeof decision->wanted);
}

void decision_end(struct decision *decision)
{
	if (decision->stage == GATE_DONE)
		return;
	if (!decision->looks || decision->pairs->len > decision->seen)
		decision->found = find(decision, decision->first, error_of_look(decision));
	// Without fresh pairs enough, all its pairs count; and for a change, so do all the cases.
	if (decision->stage == GATE_CONFIRM ? !is_change(decision->found.verdict)
					    : is_change(decision->found.verdict)) {
		decision->first = 0;
		decision->found = find(decision, 0, error_over(decision, 0));
		if (is_change(decision->found.verdict))
			decision->found = find(decision, 0,
					       error_over(decision, MAX(decision->pool->cases, 1)));
	}
	// Its first pairs are not all there, nor are the checks on them.
	if (decision->stage == GATE_SCREEN && !decision->looks) {
		if (decision->found.verdict == VERDICT_SAME)
			decision->found.verdict = VERDICT_INCONCLUSIVE;
	} else if (decision->found.verdict == VERDICT_INCONCLUSIVE &&
		   !isnan(decision->found.early.value)) {
		decision->late_high = decision->found.change.high;
		decision->found.change = decision->found.early;
		decision->found.verdict = VERDICT_SAME;
	}
	finish(decision);
}

static void take_fault(struct decision *decision)
{
	if (decision->goal.schedule != SCHEDULE_TURNS) {
		decision->runs_alone = true;
		decision->check.dilution = 1;
		decision->gap_share = decision->looks = decision->chances = 0;
		// What the turns showed of its own layout is void too.
		decision->own_change = decision->own_change_alone;
	}
}

// Says whether it needs other pairs before it can be looked at.
static bool doubts_turns(struct decision *decision)
{
	if (!checks_turns(decision) || decision->check.fault)
		return false;
	double change = paired_change_of(decision_evidence(decision), PAIR_LONG, INTERVAL_ERROR)
				.change.value;
	decision->check = turn_check_of(pairs_from(decision, 0), change,
					fmax(decision->goal.threshold, WANTED_HALF_WIDTH),
					decision->stage == GATE_CONFIRM);
	if (decision->check.fault) {
		take_fault(decision);
		return ask_for_first_look(decision);
	}
	if (decision->check.wants == PAIR_NONE)
		return false;
	if (decision->check.wants == PAIR_LONG)
		ask_for_gaps(decision);
	decision->wanted[decision->check.wants] = 1;
	return true;
}

static void forget_shared_pairs(struct decision *decision)
{
	decision->goal.shares = false;
	for (guint i = decision->pairs->len; i--;) {
		if (!g_array_index(decision->pairs, struct pair_figures, i).is_shared)
			continue;
		g_array_remove_index(decision->pairs, i);
		decision->first -= i < decision->first;
		decision->seen -= i < decision->seen;
	}
}

// Likewise.
static bool doubts_sharing(struct decision *decision)
{
	// Only pairs in turns were shared, and those do not count for one that runs alone.
	if (!shares(decision) || (decision->runs_alone && decision->goal.stops_sides))
		return false;
	enum pair_kind kind = decision_main_kind(decision);
	enum sharing_check check =
		sharing_check_of(pairs_from(decision, 0), kind, decision->goal.threshold, false);
	decision->wants_own_pair = check == SHARING_IS_IN_DOUBT;
	decision->wanted[kind] = decision->wants_own_pair;
	if (check != SHARING_MISLEADS)
		return decision->wants_own_pair;
	decision->was_misled_by_sharing = true;
	forget_shared_pairs(decision);
	return ask_for_first_look(decision);
}

static void ask_for_more(struct decision *decision)
{
	// A suspect that is not confirmed will be judged on all its pairs, and those may disagree.
	struct finding worst = decision->found;
	if (decision->stage == GATE_CONFIRM && !is_change(worst.verdict)) {
		struct finding all = find(decision, 0, error_over(decision, 0));
		if (finding_half_width(all.change) > 2 * finding_half_width(worst.change))
			worst.wants = all.wants;
		worst.change = all.change;
	}
	decision->standing = worst.change;
	enum pair_kind kind = worst.wants;
	double spent_ns = evidence_ns(decision);
	if (!decision->runs_alone)
		spent_ns -= pair_list_spent_ns(decision_evidence(decision), PAIR_ALONE);
	decision->wanted[kind] =
		(unsigned)fmax(round(GROWTH * spent_ns / pair_ns(decision, kind)), 1);
}

static void look(struct decision *decision, bool is_last)
{
	decision->found = find(decision, decision->first, error_of_look(decision));
	if (decision->stage == GATE_CONFIRM && decision->found.verdict == VERDICT_SAME &&
	    sharing_check_of(pairs_from(decision, 0), decision_main_kind(decision),
			     decision->goal.threshold, true) == SHARING_MISLEADS) {
		decision->was_misled_by_sharing = true;
		forget_shared_pairs(decision);
	}
	// Fresh pairs may all miss a cost that only some processes pay, so they cannot overrule the
	// pairs that showed it.
	if (decision->stage == GATE_CONFIRM && decision->found.verdict == VERDICT_SAME &&
	    find(decision, 0, error_over(decision, 0)).verdict != VERDICT_SAME)
		decision->found.verdict = VERDICT_INCONCLUSIVE;
	// An interval that is too wide for `same` spends no error. Its width does not depend on
	// where it lies, so waiting for a narrow one favours no verdict (Stein, Annals of
	// Mathematical Statistics 16, 1945).
	double widest =
		decision->found.threshold * (decision->looks && !is_last ? WORTH_A_CHANCE : 1);
	if (decision->stage == GATE_CONFIRM ||
	    !(finding_half_width(decision->found.plain) > widest)) {
		decision->chances++;
		decision->seen = decision->pairs->len;
	} else if (decision->found.verdict == VERDICT_SAME) {
		decision->found.verdict = VERDICT_INCONCLUSIVE;
	}
	decision->looks++;
	if (decision->stage == GATE_SCREEN)
		decision->pool->shares_ns +=
			POOL_PAIRS *
			fmin(pair_ns(decision, decision_main_kind(decision)),
			     decision->runs_alone ? NAN : pair_ns(decision, PAIR_SHORT));
	bool is_confirming = decision->stage == GATE_CONFIRM;
	bool is_over = decision->found.verdict == VERDICT_SAME || decision->found.is_biased;
	if (isnan(decision->goal.threshold))
		is_over = is_sized(decision->found.plain);
	else if (is_confirming && is_change(decision->found.verdict))
		is_over = is_sized(decision->found.change) ||
			  evidence_ns(decision) > LONGEST_SIZING_NS;

	if (is_over || decision->found.is_held_by_layouts) {
		finish(decision);
	} else if (!is_confirming && is_suspect(decision, decision->found)) {
		decision->pool->suspects++;
		decision->own_change = decision->found.change.value;
		decision->own_change_alone =
			paired_change_of(decision_evidence(decision), PAIR_ALONE, INTERVAL_ERROR)
				.change.value;
		begin_stage(decision, GATE_CONFIRM);
	} else if (is_last) {
		decision_end(decision);
	} else {
		decision->stage = is_confirming ? GATE_CONFIRM : GATE_DECIDE;
		ask_for_more(decision);
	}
}

// The budget yields until there is an interval.
static bool is_out_of_time(const struct decision *decision)
{
	size_t fewest = decision->stage == GATE_CONFIRM ? 0 : decision->goal.fewest_pairs;
	// Among more suspects each needs more pairs, by about the logarithm of their number.
	double growth = decision->stage == GATE_CONFIRM && !decision->goal.is_budget_given
				? 1 + log10((double)decision->pool->suspects)
				: 1;
	return decision->spent_ns >= growth * decision->goal.budget_ns &&
	       counted_pairs(decision) >= MAX(fewest, FEWEST_PAIRS) &&
	       count_of(decision, decision_main_kind(decision));
}

static void advance(struct decision *decision)
{
	bool wants_more = decision->looks ? is_waiting(decision) : ask_for_first_look(decision);
	if (wants_more && !is_out_of_time(decision))
		return;
	memset(decision->wanted, 0, sizeof decision->wanted);
	// A doubt is settled whatever the budget, since it bears on the verdict itself. But a few
	// pairs must not overrule a change that the shared ones show: its confirmation will judge
	// that.
	bool is_shared_suspect = shares(decision) &&
				 is_suspect(decision, find(decision, 0, error_of_look(decision)));
	if (is_shared_suspect || (!doubts_sharing(decision) && !doubts_turns(decision)))
		look(decision, is_out_of_time(decision));
}

bool decision_takes(const struct decision *decision, const struct pair_figures *figures)
{
	return decision->stage != GATE_DONE && (shares(decision) || !figures->is_shared);
}

void decision_add(struct decision *decision, const struct pair_figures *figures)
{
	if (!decision_takes(decision, figures))
		return;
	g_array_append_vals(decision->pairs, figures, 1);
	decision->spent_ns += figures->spent_ns;
	if (decision->looks)
		decision->pool->spent_ns += figures->spent_ns;
	if (figures->had_gaps)
		decision->gap_share = 0;
	decision->wanted[figures->kind] -= decision->wanted[figures->kind] > 0;
	if (figures->layout)
		layouts_align_own((struct pair_figures *)decision->pairs->data,
				  decision->pairs->len, decision->runs_alone);
	advance(decision);
}

void decision_distrust_turns(struct decision *decision)
{
	if (decision->stage == GATE_DONE || decision->runs_alone)
		return;
	decision->check.fault = TURNS_ARE_UNSAFE;
	take_fault(decision);
	advance(decision);
}

void decision_stop_sharing(struct decision *decision)
{
	if (decision->stage == GATE_DONE || !decision->goal.shares)
		return;
	forget_shared_pairs(decision);
	ask_for_first_look(decision);
	advance(decision);
}

double decision_wanted_ns(const struct decision *decision)
{
	// A kind that it has not had yet goes by its first pair.
	double first_ns = decision->pairs->len ? pairs_from(decision, 0).all->spent_ns : 0,
	       sum_ns = 0;
	for (enum pair_kind kind = 0; kind < PAIR_KINDS; kind++) {
		double each_ns = pair_ns(decision, kind);
		if (isnan(each_ns))
			each_ns = first_ns / (kind == PAIR_SHORT ? BLOCKS_IN_HORIZON : 1);
		sum_ns += decision->wanted[kind] * each_ns;
	}
	return sum_ns;
}

double decision_pool_left_ns(const struct decision_pool *pool)
{
	return pool->largest_budget_ns + pool->shares_ns - pool->spent_ns;
}

bool decision_may_share(const struct decision *decision, enum pair_kind kind)
{
	// The first pair over the horizon is its own, and checks the rest.
	return shares(decision) && !decision->wants_own_pair &&
	       count_of(decision, decision_main_kind(decision)) &&
	       !(kind == PAIR_ALONE && decision->goal.stops_sides);
}

bool decision_needs_machine(const struct decision *decision, enum pair_kind kind)
{
	// Another lane changes the ratio of memory-bound code, as turns do. The pairs that check a
	// change that is to be printed must be free of both.
	return decision->runs_alone || (kind == PAIR_ALONE && decision->stage == GATE_CONFIRM);
}

// In a noisy case, such an estimate may well be chance. A large one would still fail the gate.
static bool looks_plainly_slower(struct interval change, double threshold)
{
	return threshold > 0 &&
	       (change.value >= SUSPECT_THRESHOLDS * threshold ||
		(change.value > PLAIN_REGRESSION * threshold && change.low > -change.value));
}

struct claim decision_claim(const struct decision *decision)
{
	if (decision->stage == GATE_DONE)
		return (struct claim){ CLAIM_NONE, 0 };
	if (decision->stage == GATE_SCREEN)
		return (struct claim){ CLAIM_SCREEN, 0 };
	// Time is shared equally, but a case that looks a threshold slower gets four shares. So
	// does one that could hide five thresholds, since the widest sets the resolution.
	double threshold = decision->found.threshold;
	double suspicion = threshold > 0 ? fmax(decision->found.change.value / threshold, 0) : 0;
	double doubt = threshold > 0 ? decision->standing.high / threshold / MOST_LATE_DOUBT : 0;
	double need = pow(fmax(1 + suspicion, doubt), 2) / decision->spent_ns;
	// One that already has something to show goes after all that have not.
	if (!isnan(decision->found.early.value))
		need = -decision->spent_ns;
	if (!decision->looks || looks_plainly_slower(decision->found.change, threshold) ||
	    looks_plainly_slower(decision->standing, threshold))
		return (struct claim){ CLAIM_REGRESSION, need };
	bool has_time = decision->goal.is_budget_given || decision_pool_left_ns(decision->pool) > 0;
	return (struct claim){ has_time ? CLAIM_POOL : CLAIM_NONE, need };
}

unsigned decision_next_layout(const struct decision *decision, enum pair_kind kind,
			      const unsigned running[PAIR_KINDS], unsigned layouts)
{
	if (decision->stage != GATE_CONFIRM || layouts < 2)
		return 0;
	size_t before = 0;
	for (enum pair_kind other = 0; other < PAIR_KINDS; other++)
		if ((other == PAIR_ALONE) == (kind == PAIR_ALONE))
			before += count_of(decision, other) + running[other];
	return 1 + (unsigned)(before % layouts);
}
