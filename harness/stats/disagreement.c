#include "stats/disagreement.h"

// A shared machine's speed moves a brief run by half. A heap that earlier benchmarks have grown
// moves its time twofold too, but on both sides alike.
#define GROSS_TIME 3
#define GROSS_CHANGE 1.5
// Some frameworks subtract the cost of a call.
#define CALL_NS 2

static unsigned apart(double ratio, double gross, enum disagreement bits)
{
	unsigned lower = bits & bits >> 1;
	return ratio > gross ? lower << 1 : ratio < 1 / gross ? lower : 0;
}

// A framework's time holds its waiting for a CPU, and ours seldom does. The kernel tends to switch
// tasks as the clock is read, which can put the waiting of the untimed work there too.
static double less_waiting(double theirs, double ours, double untimed, double load)
{
	if (!(theirs > ours && load > 0))
		return theirs;
	return fmax(ours, theirs - (ours + fmax(untimed, 0)) * load / fmax(1 - load, 0));
}

unsigned disagreement_of(const double ours[SIDES], const double untimed[SIDES],
			 const double theirs[SIDES], double load)
{
	// A busy machine is noisier too.
	double allowance = 1 + fmax(load, 0), ratios[SIDES];
	for (enum side side = BASE; side < SIDES; side++)
		ratios[side] =
			(less_waiting(theirs[side], ours[side], untimed[side], load) + CALL_NS) /
			(ours[side] + CALL_NS);
	return apart(ratios[BASE], GROSS_TIME * allowance, DISAGREES_ON_BASE) |
	       apart(ratios[HEAD], GROSS_TIME * allowance, DISAGREES_ON_HEAD) |
	       apart(ratios[HEAD] / ratios[BASE], GROSS_CHANGE * allowance, DISAGREES_ON_CHANGE);
}
