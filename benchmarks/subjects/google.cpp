#include "work.h"

#include <benchmark/benchmark.h>

static void loop(benchmark::State &batch)
{
	work_set_up();
	uint64_t state = 1;
	while (batch.KeepRunning())
		state = work(state);
	benchmark::DoNotOptimize(state);
}

BENCHMARK(loop)->UseRealTime();
BENCHMARK_MAIN();
