#include "stats/pair_figures.h"

#include "stats/location.h"

// Neighbouring windows share the machine's moods, which these longer blocks take in.
#define BLOCKS 8
// A turn this much slower than those around it is more than a change in the machine's speed.
#define BURST_RATIO 2
#define NEIGHBOURS 9

// A mean, since a median would be blind to an iteration that is only sometimes slow.
static struct round_times mean_of(const struct round_times *rounds, size_t count)
{
	struct round_times mean = { 0 };
	for (size_t i = 0; i < count; i++)
		for (enum side side = BASE; side < SIDES; side++)
			mean.ns_per_op[side] += rounds[i].ns_per_op[side] / (double)count;
	return mean;
}

static double log_ratio(struct round_times times)
{
	return log(times.ns_per_op[HEAD] / times.ns_per_op[BASE]);
}

static double median_ratio(const struct round_times *rounds, size_t count)
{
	g_autofree double *ratios = g_new(double, count);
	for (size_t i = 0; i < count; i++)
		ratios[i] = log_ratio(rounds[i]);
	return location_median(ratios, count);
}

static double share_in_bursts(const struct round_times *rounds, size_t count, enum side side)
{
	double total = 0, excess = 0, near[NEIGHBOURS];
	for (size_t from = 0; from < count; from += NEIGHBOURS) {
		size_t size = MIN(count - from, NEIGHBOURS);
		for (size_t i = 0; i < size; i++)
			near[i] = rounds[from + i].ns_per_op[side];
		double usual = location_median(near, size);
		for (size_t i = 0; i < size; i++) {
			total += near[i];
			excess += near[i] > BURST_RATIO * usual ? near[i] - usual : 0;
		}
	}
	return excess / total;
}

// Cuts the rounds into equal parts. Each gets its sides' times as shares of their overall means,
// and the difference between the two, which is its pull on the whole pair's ratio.
static void split(const struct round_times *rounds, size_t count, size_t parts,
		  double *const levels[SIDES], double *pulls)
{
	struct round_times overall = mean_of(rounds, count);
	for (size_t i = 0; i < parts; i++) {
		size_t from = count * i / parts, to = count * (i + 1) / parts;
		struct round_times mean = mean_of(rounds + from, to - from);
		for (enum side side = BASE; side < SIDES; side++)
			levels[side][i] = mean.ns_per_op[side] / overall.ns_per_op[side];
		pulls[i] = levels[HEAD][i] - levels[BASE][i];
	}
}

struct pair_figures pair_figures_of(const struct round_times *rounds, size_t count,
				    size_t rounds_in_window)
{
	struct pair_figures figures = {
		.whole = log_ratio(mean_of(rounds, count)),
		.start = median_ratio(rounds, MIN(rounds_in_window, count)),
		.bursts = fmax(share_in_bursts(rounds, count, BASE),
			       share_in_bursts(rounds, count, HEAD)),
	};
	size_t windows = count / rounds_in_window, blocks = MIN(windows, BLOCKS);
	if (windows < 2)
		return figures;
	g_autofree double *base = g_new(double, windows), *head = g_new(double, windows);
	g_autofree double *pulls = g_new(double, windows);
	double *const levels[SIDES] = { base, head };

	for (size_t i = 0; i < windows; i++)
		pulls[i] = median_ratio(rounds + i * rounds_in_window, rounds_in_window);
	figures.window_variance = location_clipped_variance(pulls, windows);

	split(rounds, count, windows, levels, pulls);
	figures.whole_variance = location_variance(pulls, windows) / (double)windows;

	split(rounds, count, blocks, levels, pulls);
	figures.whole_variance =
		fmax(figures.whole_variance, location_variance(pulls, blocks) / (double)blocks);
	// What moves only one side is its own doing.
	figures.drift =
		sqrt(fmin(location_variance(base, blocks), location_variance(head, blocks)));
	return figures;
}
