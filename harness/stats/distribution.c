#include "stats/distribution.h"

#include <math.h>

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
