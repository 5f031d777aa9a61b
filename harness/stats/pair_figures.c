#include "stats/pair_figures.h"

#include "stats/location.h"

size_t pair_list_count(struct pair_list pairs, enum pair_kind kind)
{
	size_t count = 0;
	FOR_PAIRS(pair, pairs, kind)
		count++;
	return count;
}

double pair_list_spent_ns(struct pair_list pairs, enum pair_kind kind)
{
	double spent_ns = 0;
	FOR_PAIRS(pair, pairs, kind)
		spent_ns += pair->spent_ns;
	return spent_ns;
}

struct block_costs block_costs_of(const double (*rounds)[SIDES], size_t count)
{
	struct block_costs block = { .mean = { 0 } };
	g_autofree double *bases = g_new(double, count), *ratios = g_new(double, count);
	for (size_t i = 0; i < count; i++) {
		for (enum side side = BASE; side < SIDES; side++)
			block.mean[side] += rounds[i][side] / (double)count;
		bases[i] = rounds[i][BASE];
		ratios[i] = log(rounds[i][HEAD] / rounds[i][BASE]);
	}
	block.median[BASE] = location_median(bases, count);
	block.median[HEAD] = block.median[BASE] * exp(location_median(ratios, count));
	return block;
}

void pair_figures_set_blocks(struct pair_figures *figures, const struct block_costs *blocks,
			     size_t count)
{
	double means[SIDES] = { 0 }, pulls[BLOCKS_IN_HORIZON], medians[BLOCKS_IN_HORIZON];
	for (enum side side = BASE; side < SIDES; side++) {
		figures->start_cost[side] = blocks[0].median[side];
		for (size_t i = 0; i < count; i++)
			means[side] += blocks[i].mean[side] / (double)count;
	}
	if (count < 2)
		return;
	for (size_t i = 0; i < count; i++) {
		pulls[i] = blocks[i].mean[HEAD] / means[HEAD] - blocks[i].mean[BASE] / means[BASE];
		medians[i] = log(blocks[i].median[HEAD] / blocks[i].median[BASE]);
	}
	figures->block_variance = location_variance(pulls, count);
	figures->start_variance = location_variance(medians, count);
}
