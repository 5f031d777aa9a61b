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

// A program that got only the rest of the machine may take that much longer.
static double beyond_load(double ratio, double load)
{
	return ratio > 1 && ratio * (1 - load) < 1 ? 1 : ratio;
}

unsigned disagreement_of(const double ours[SIDES], const double theirs[SIDES], double load)
{
	// A framework's times hold its waiting for a CPU, and ours seldom do.
	double allowance = 1 + fmax(load, 0), ratios[SIDES];
	for (enum side side = BASE; side < SIDES; side++)
		ratios[side] = (theirs[side] + CALL_NS) / (ours[side] + CALL_NS);
	return apart(beyond_load(ratios[BASE], load), GROSS_TIME * allowance, DISAGREES_ON_BASE) |
	       apart(beyond_load(ratios[HEAD], load), GROSS_TIME * allowance, DISAGREES_ON_HEAD) |
	       apart(ratios[HEAD] / ratios[BASE], GROSS_CHANGE * allowance, DISAGREES_ON_CHANGE);
}

double disagreement_less_waiting(double ours, double theirs, double untimed, double load)
{
	if (!(theirs > ours && untimed > 0 && load > 0))
		return theirs;
	return fmax(ours, theirs - untimed * load / fmax(1 - load, 0));
}
