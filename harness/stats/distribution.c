#include "stats/distribution.h"

#include <glib.h>
#include <math.h>

#define MOST_EXACT_RANKS 200 // the exact distribution takes count^3 / 4 steps
#define HALVINGS 60

static double normal_tail(double z)
{
	return erfc(z / M_SQRT2) / 2;
}

double distribution_normal(double tail)
{
	double low = 0, high = 40;
	for (int i = 0; i < HALVINGS; i++) {
		double middle = (low + high) / 2;
		*(normal_tail(middle) > tail ? &low : &high) = middle;
	}
	return high;
}

// The chance that t exceeds sqrt(freedom) * tan(angle), by the finite series for whole degrees of
// freedom: Abramowitz and Stegun, Handbook of Mathematical Functions, 26.7.3 and 26.7.4.
static double student_tail(double angle, size_t freedom)
{
	size_t odd = freedom % 2;
	double cosine = cos(angle), term = odd ? cosine : 1, sum = 0;
	for (size_t power = odd; power + 2 <= freedom; power += 2) {
		sum += term;
		term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
	}
	double inside = odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
	return (1 - inside) / 2;
}

double distribution_student(double tail, size_t freedom)
{
	double low = 0, high = M_PI_2;
	for (int i = 0; i < HALVINGS; i++) {
		double middle = (low + high) / 2;
		*(student_tail(middle, freedom) > tail ? &low : &high) = middle;
	}
	return sqrt((double)freedom) * tan(high);
}

// Each rank joins the sum with a chance of a half (Wilcoxon, Biometrics Bulletin 1, 1945).
static size_t exact_signed_rank(double tail, size_t count)
{
	size_t middle = count * (count + 1) / 4;
	g_autofree double *ways = g_new0(double, middle + 1);
	ways[0] = 1;
	for (size_t rank = 1; rank <= count; rank++)
		for (size_t sum = middle; sum >= rank; sum--)
			ways[sum] += ways[sum - rank];

	double allowed = ldexp(tail, (int)count);
	size_t k = 0;
	while (k < middle && ways[k] <= allowed)
		allowed -= ways[k++];
	return k;
}

size_t distribution_signed_rank(double tail, size_t count)
{
	if (count <= MOST_EXACT_RANKS)
		return exact_signed_rank(tail, count);
	// The sum's tails are lighter than a normal's at the levels in use, 2.5% and below.
	double n = (double)count, deviation = sqrt(n * (n + 1) * (2 * n + 1) / 24);
	return (size_t)fmax(0, n * (n + 1) / 4 - distribution_normal(tail) * deviation);
}
