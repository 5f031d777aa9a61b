// Seeded noise of the kinds that machines make, each with a standard deviation near 1.
#pragma once

#include <glib.h>
#include <math.h>

enum noise_kind {
	NOISE_NORMAL,
	NOISE_SKEWED,	// a long tail of slow runs
	NOISE_DRIFTING, // a level that wanders slowly
	NOISE_BURSTY,	// quiet, with stretches of wild figures
	NOISE_KINDS,
};

struct noise {
	GRand *random;
	enum noise_kind kind;
	double level;
	int burst_left;
};

// Box and Muller's transform.
static inline double noise_normal(GRand *random)
{
	double radius = sqrt(-2 * log(1 - g_rand_double(random)));
	return radius * cos(2 * M_PI * g_rand_double(random));
}

static inline double noise_next(struct noise *noise)
{
	double normal = noise_normal(noise->random);
	switch (noise->kind) {
	case NOISE_SKEWED:
		return -log(1 - g_rand_double(noise->random));
	case NOISE_DRIFTING:
		noise->level += 0.3 * noise_normal(noise->random);
		return noise->level + normal;
	case NOISE_BURSTY:
		if (g_rand_double(noise->random) < 0.01)
			noise->burst_left = 4;
		if (!noise->burst_left)
			return normal;
		noise->burst_left--;
		return 10 * fabs(normal);
	default:
		return normal;
	}
}
