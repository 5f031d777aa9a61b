#include "run/batch.h"

#include <math.h>

double batch_time_ns(const struct batch *batch, bool is_alone_on_one_cpu)
{
	double elapsed_ns = fmax(batch->elapsed_ns, 1);
	if (!is_alone_on_one_cpu || !(batch->cpu_ns > 0))
		return elapsed_ns;
	// A loop that never slept was on the CPU, or kept off it. CPU time leaves out steal too.
	if (batch->blocked == 0)
		return fmin(elapsed_ns, batch->cpu_ns);
	// Waiting behind its own threads and children is part of the work.
	double foreign_wait_ns = batch->waited_ns - fmax(batch->cpu_ns - batch->thread_cpu_ns, 0);
	if (!(foreign_wait_ns > 0))
		return elapsed_ns;
	return fmin(elapsed_ns, fmax(elapsed_ns - foreign_wait_ns, batch->cpu_ns));
}
