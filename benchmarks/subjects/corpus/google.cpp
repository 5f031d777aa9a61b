// google NAME [Google Benchmark's options]
extern "C" {
#include "corpus.h"
}

#include <benchmark/benchmark.h>

static const change *chosen;

static void loop(benchmark::State &batch)
{
	static uint64_t i;
	while (batch.KeepRunning())
		chosen->step(i++);
}

BENCHMARK(loop)->UseRealTime();

int main(int argc, char **argv)
{
	benchmark::Initialize(&argc, argv);
	require(argc == 2);
	chosen = corpus_start(argv[1]);
	benchmark::RunSpecifiedBenchmarks();
}
