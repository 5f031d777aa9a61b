#include <benchmark/benchmark.h>

static void empty(benchmark::State &batch)
{
	for ([[maybe_unused]] auto turn : batch)
		benchmark::ClobberMemory();
}

BENCHMARK(empty)->UseRealTime();
BENCHMARK_MAIN();
