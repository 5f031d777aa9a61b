#include "stats/change_points.h"

#include "stats/distribution.h"
#include "stats/location.h"

#include <string.h>

#define SHORTEST_LEVEL 2
#define LONE_DEVIATIONS 5    // from both neighbours, for a figure to be a one-off
#define LEAST_DEVIATION 1e-5 // of exact counts, so that rounding is no step
#define PENALTY_PER_LOG 3    // for a step, in variances, times the logarithm of the length
#define NOISE_SKEWNESS 2     // the most that is allowed for: an exponential distribution's
#define MOST_ERROR_A_CASE 0.005
// PELT drops no start in a series with no step, and would take quadratic time.
#define MOST_STARTS 256

// The figures that take part, as logarithms.
struct track {
	size_t count;
	size_t *places; // among all the figures
	double *figures, *logs;
	double *sums, *squares; // of the logs before each index
};

static void track_cleanup(struct track *track)
{
	g_free(track->places);
	g_free(track->figures);
	g_free(track->logs);
	g_free(track->sums);
	g_free(track->squares);
}

static struct track track_of(const double *figures, size_t count)
{
	struct track track = {
		.places = g_new(size_t, count),
		.figures = g_new(double, count),
		.logs = g_new(double, count),
		.sums = g_new0(double, count + 1),
		.squares = g_new0(double, count + 1),
	};
	double least = G_MAXDOUBLE;
	for (size_t i = 0; i < count; i++)
		if (figures[i] > 0)
			least = fmin(least, figures[i]);
	for (size_t i = 0; i < count; i++) {
		if (isnan(figures[i]))
			continue;
		track.places[track.count] = i;
		track.figures[track.count] = figures[i];
		// A count of 0 has no logarithm, and stands well below the least of the others.
		track.logs[track.count++] = figures[i] > 0 ? log(figures[i]) - log(least) : -1;
	}
	return track;
}

// The noise's standard deviation, from the median move between neighbours, which few steps or
// outliers do not disturb.
static double deviation_of(const struct track *track)
{
	g_autofree double *moves = g_new(double, track->count);
	for (size_t i = 1; i < track->count; i++)
		moves[i - 1] = fabs(track->logs[i] - track->logs[i - 1]);
	double median_normal_move = M_SQRT2 * distribution_normal(0.25);
	return fmax(location_median(moves, track->count - 1) / median_normal_move, LEAST_DEVIATION);
}

static void drop_lone_figures(struct track *track, double reach)
{
	size_t kept = 0;
	bool near_previous = false;
	for (size_t i = 0; i < track->count; i++) {
		double here = track->logs[i];
		bool near_next = i + 1 < track->count && fabs(track->logs[i + 1] - here) <= reach;
		if (near_previous || near_next) {
			track->places[kept] = track->places[i];
			track->figures[kept] = track->figures[i];
			track->logs[kept++] = here;
		}
		near_previous = near_next;
	}
	track->count = kept;
}

static void add_up(struct track *track)
{
	for (size_t i = 0; i < track->count; i++) {
		track->sums[i + 1] = track->sums[i] + track->logs[i];
		track->squares[i + 1] = track->squares[i] + track->logs[i] * track->logs[i];
	}
}

static double mean_of(const struct track *track, size_t start, size_t end)
{
	return (track->sums[end] - track->sums[start]) / (double)(end - start);
}

// The sum of squares about the mean.
static double scatter_of(const struct track *track, size_t start, size_t end)
{
	double mean = mean_of(track, start, end);
	return track->squares[end] - track->squares[start] - mean * mean * (double)(end - start);
}

// The levels with the least scatter plus a penalty each, as their edges (size_t) from 0 to the
// count. PELT: Killick, Fearnhead and Eckley, Journal of the American Statistical Association
// 107, 2012.
static GArray *partition(const struct track *track, double penalty)
{
	g_autofree double *best = g_new0(double, track->count + 1);
	g_autofree size_t *last_start = g_new0(size_t, track->count + 1);
	g_autofree size_t *starts = g_new(size_t, track->count + 1);
	size_t live = 0;
	for (size_t end = 1; end <= track->count; end++)
		best[end] = INFINITY;
	for (size_t end = SHORTEST_LEVEL; end <= track->count; end++) {
		// A start that the newest one beats here can never win again.
		size_t newest = end - SHORTEST_LEVEL, kept = 0;
		for (size_t i = 0; i < live; i++)
			if (best[starts[i]] + scatter_of(track, starts[i], newest) <= best[newest])
				starts[kept++] = starts[i];
		live = kept;
		starts[live++] = newest;

		size_t worst = 0;
		double most = 0;
		for (size_t i = 0; i < live; i++) {
			double cost = best[starts[i]] + scatter_of(track, starts[i], end) + penalty;
			// The newer ones have had no time to win.
			if (i < MOST_STARTS / 2 && cost > most) {
				most = cost;
				worst = i;
			}
			if (cost < best[end]) {
				best[end] = cost;
				last_start[end] = starts[i];
			}
		}
		if (live > MOST_STARTS)
			memmove(starts + worst, starts + worst + 1,
				(--live - worst) * sizeof *starts);
	}

	GArray *edges = g_array_new(FALSE, FALSE, sizeof(size_t));
	size_t edge = track->count;
	for (; edge; edge = last_start[edge])
		g_array_prepend_val(edges, edge);
	return g_array_prepend_val(edges, edge);
}

// Student's t for the step at edge[0]. A noisy stretch is judged by its own variance.
static double score_of(const struct track *track, const size_t *edge, double variance)
{
	double before = (double)(edge[0] - edge[-1]), after = (double)(edge[1] - edge[0]);
	double nearby = scatter_of(track, edge[-1], edge[0]) + scatter_of(track, edge[0], edge[1]);
	variance = fmax(variance, nearby / (before + after - 2));
	return fabs(mean_of(track, edge[0], edge[1]) - mean_of(track, edge[-1], edge[0])) /
	       sqrt(variance * (1 / before + 1 / after));
}

// Slow runs are a long tail, which the mean of a short level does not average out. This is the
// score that such noise reaches as rarely as normal noise reaches `normal` (Cornish and Fisher,
// Review of the International Statistical Institute 5, 1938).
static double skewed_score(const struct track *track, const size_t *edge, double normal)
{
	double all = (double)track->count, few = (double)MIN(edge[0] - edge[-1], edge[1] - edge[0]);
	double skewness = NOISE_SKEWNESS * (all - 2 * few) / sqrt(few * (all - few) * all);
	return normal + skewness * (normal * normal - 1) / 6;
}

// The penalty trusts a deviation that a short series gives poorly. So the weakest step goes until
// all pass a t test, with Bonferroni's correction for the places at which each could have been.
static void drop_unsure_steps(const struct track *track, GArray *edges, double error)
{
	double tail = error / 2 / (double)track->count, normal = distribution_normal(tail);
	while (edges->len > 2) {
		const size_t *edge = &g_array_index(edges, size_t, 0);
		size_t levels = edges->len - 1, freedom = track->count - levels;
		double scatter = 0;
		for (size_t i = 0; i < levels; i++)
			scatter += scatter_of(track, edge[i], edge[i + 1]);
		double variance =
			fmax(scatter / (double)freedom, LEAST_DEVIATION * LEAST_DEVIATION);
		double student = distribution_student(tail, freedom);

		guint weakest = 0;
		double least = 1; // of the score that it needs
		for (guint i = 1; i < levels; i++) {
			double strength = score_of(track, edge + i, variance) /
					  fmax(student, skewed_score(track, edge + i, normal));
			if (strength < least) {
				least = strength;
				weakest = i;
			}
		}
		if (!weakest)
			return;
		g_array_remove_index(edges, weakest);
	}
}

static struct step step_at(const struct track *track, const size_t *edge)
{
	struct step step = {
		.from = track->places[edge[0] - 1],
		.to = track->places[edge[0]],
		.before = location_median(track->figures + edge[-1], edge[0] - edge[-1]),
		.after = location_median(track->figures + edge[0], edge[1] - edge[0]),
	};
	step.change = (step.after - step.before) / step.before;
	return step;
}

void change_points_find(const double *figures, size_t count, size_t cases, double threshold,
			GArray *steps)
{
	SCOPED(track) struct track track = track_of(figures, count);
	if (track.count / SHORTEST_LEVEL < 2)
		return;
	double deviation = deviation_of(&track);
	drop_lone_figures(&track, LONE_DEVIATIONS * deviation);
	add_up(&track);

	double penalty = PENALTY_PER_LOG * log((double)track.count) * deviation * deviation;
	g_autoptr(GArray) edges = partition(&track, penalty);
	drop_unsure_steps(&track, edges,
			  fmin(MOST_ERROR_A_CASE, INTERVAL_ERROR / (double)MAX(cases, 1)));
	for (guint i = 1; i + 1 < edges->len; i++) {
		struct step step = step_at(&track, &g_array_index(edges, size_t, i));
		if (fabs(step.change) > threshold)
			g_array_append_val(steps, step);
	}
}

struct step change_points_unconfirmed(const double *figures, size_t count, double threshold,
				      const GArray *steps)
{
	SCOPED(track) struct track track = track_of(figures, count);
	if (track.count / SHORTEST_LEVEL < 2)
		return (struct step){ 0 };
	size_t last = --track.count, start = 0;
	while (steps->len &&
	       track.places[start] < g_array_index(steps, struct step, steps->len - 1).to)
		start++;
	double reach = LONE_DEVIATIONS * deviation_of(&track);
	if (start >= last || fabs(track.logs[last] - track.logs[last - 1]) <= reach)
		return (struct step){ 0 };
	struct step step = step_at(&track, (size_t[]){ start, last, last + 1 } + 1);
	// The figure before it may have been the odd one.
	bool stands_out =
		fabs(step.change) > threshold && fabs(log(step.after / step.before)) > reach;
	return stands_out ? step : (struct step){ 0 };
}
