#include "stats/load_check.h"

#include "stats/sequence.h"

#define NOTABLE_LOAD 0.1
#define NOTABLE_WAITING 0.02
#define MOST_DEMAND_RATIO 1.25

bool load_check_passes(const struct load_evidence *load, struct interval change, double threshold)
{
	if (!(load->crowded > NOTABLE_LOAD))
		return true;
	enum verdict verdict = sequence_verdict(change, threshold);

	// A timer runs on while its program is kept waiting, just as while it is stopped.
	double bias = fabs(load->clock_bias) * load->kept_waiting / (1 - load->kept_waiting);
	struct interval idle = { change.value, change.low - (load->clock_bias > 0 ? bias : 0),
				 change.high + (load->clock_bias < 0 ? bias : 0) };
	if (sequence_verdict(idle, threshold) != verdict)
		return false;
	if (!load->includes_others)
		return true;

	// Load slows a side by how many CPUs it needs at once, even if its first thread never
	// waits.
	if (fabs(log(load->demand[HEAD] / load->demand[BASE])) > log(MOST_DEMAND_RATIO))
		return false;
	struct interval cpu = { load->cpu_change, load->cpu_change, load->cpu_change };
	return load->kept_waiting < NOTABLE_WAITING || sequence_verdict(cpu, threshold) == verdict;
}
