#include "stats/load_check.h"

#include "stats/sequence.h"

#define NOTABLE_LOAD 0.1
#define NOTABLE_WAITING 0.02
#define MOST_DEMAND_RATIO 1.25

bool load_check_demands_differ(double base, double head)
{
	return fabs(log(head / base)) > log(MOST_DEMAND_RATIO);
}

struct interval load_check_widen(const struct load_evidence *load, struct interval change)
{
	if (!(load->crowded > NOTABLE_LOAD))
		return change;
	// A timer runs on while its program is kept waiting, just as while it is stopped.
	double waits = load->kept_waiting / (1 - load->kept_waiting);
	change.low -= fmax(load->clock_bias, 0) * waits;
	change.high -= fmin(load->clock_bias, 0) * waits;
	// And a rate limit refills, so the waiting may have replaced as much sleep.
	if (load->sleeps[BASE])
		change.low = (1 + change.low) / (1 + waits) - 1;
	if (load->sleeps[HEAD])
		change.high = (1 + change.high) * (1 + waits) - 1;
	return change;
}

bool load_check_passes(const struct load_evidence *load, struct interval change, double threshold)
{
	if (!(load->crowded > NOTABLE_LOAD))
		return true;
	enum verdict verdict = sequence_verdict(change, threshold);
	if (sequence_verdict(load_check_widen(load, change), threshold) != verdict)
		return false;
	if (!load->includes_others)
		return true;

	// Load slows a side by how many CPUs it needs at once, even if its first thread never
	// waits.
	if (load_check_demands_differ(load->demand[BASE], load->demand[HEAD]))
		return false;
	struct interval cpu = { load->cpu_change, load->cpu_change, load->cpu_change };
	return load->kept_waiting < NOTABLE_WAITING || sequence_verdict(cpu, threshold) == verdict;
}
