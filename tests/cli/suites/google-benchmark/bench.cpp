// A suite with one of each feature. An iteration spins for a known time, or a multiple of it.
#include <benchmark/benchmark.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#ifndef EXTRA_US
#define EXTRA_US 0
#endif

namespace
{
inline __attribute__((always_inline)) void spin_us(long us)
{
	auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(us);
	while (std::chrono::steady_clock::now() < until)
		for (int i = 0; i < 100; i++)
			benchmark::ClobberMemory();
}

__attribute__((noinline)) void prepare(long us)
{
	spin_us(us);
}

__attribute__((noinline)) void work(long us)
{
	spin_us(us);
}

__attribute__((noinline)) void planted(long us)
{
	for (long i = 0; i < us * 2000; i++)
		benchmark::DoNotOptimize(i);
}

void note(const char *event)
{
	if (FILE *file = std::fopen("events", "a")) {
		std::fprintf(file, "%s\n", event);
		std::fclose(file);
	}
}
} // namespace

static void BM_Range(benchmark::State &state)
{
	note("set-up");
	prepare(20000);
	int64_t count = 0;
	for ([[maybe_unused]] auto _ : state) {
		work(state.range(0));
		planted(EXTRA_US);
		count++;
	}
	if (count != static_cast<int64_t>(state.iterations()))
		state.SkipWithError("iterations() is not the loop's count");
	state.SetBytesProcessed(count * 4096);
	state.SetItemsProcessed(count * 3);
	note("clean-up");
}
BENCHMARK(BM_Range)->RangeMultiplier(2)->Range(100, 200);

static void BM_KeepRunning(benchmark::State &state)
{
	while (state.KeepRunning())
		work(state.range(0) + state.range(1));
}
BENCHMARK(BM_KeepRunning)->Args({ 60, 40 })->ArgNames({ "first", "" });

static void BM_Batch(benchmark::State &state)
{
	while (state.KeepRunningBatch(7)) {
		work(700);
		std::vector<char> block(70);
		benchmark::DoNotOptimize(block.data());
	}
}
BENCHMARK(BM_Batch);

static void BM_Pause(benchmark::State &state)
{
	for ([[maybe_unused]] auto _ : state) {
		state.PauseTiming();
		prepare(400);
		state.ResumeTiming();
		work(100);
	}
}
BENCHMARK(BM_Pause);

template <class Number, int US> static void BM_Template(benchmark::State &state)
{
	for ([[maybe_unused]] auto _ : state)
		work(Number(US));
}
BENCHMARK_TEMPLATE(BM_Template, long, 100);

struct Fixture : benchmark::Fixture {
	long us = 0;
	using benchmark::Fixture::SetUp;
	void SetUp(const benchmark::State &) override
	{
		us = 100;
	}
};

BENCHMARK_F(Fixture, Work)(benchmark::State &state)
{
	for ([[maybe_unused]] auto _ : state)
		work(us);
}

// Each of its five inputs can be used once.
static void BM_Five(benchmark::State &state)
{
	prepare(1000);
	int left = 5;
	for ([[maybe_unused]] auto _ : state) {
		if (!left--)
			std::abort();
		work(100);
	}
}
BENCHMARK(BM_Five)->Iterations(5);

static void BM_Threads(benchmark::State &state)
{
	static std::atomic<int> inside;
	inside++;
	for ([[maybe_unused]] auto _ : state) {
		if (inside != 2)
			std::abort();
		work(100);
	}
	inside--;
	state.SetItemsProcessed(state.iterations());
}
BENCHMARK(BM_Threads)->Threads(2);

static void BM_Manual(benchmark::State &state)
{
	for ([[maybe_unused]] auto _ : state)
		state.SetIterationTime(1);
}
BENCHMARK(BM_Manual)->UseManualTime();

static void BM_Unsupported(benchmark::State &state)
{
	state.SkipWithError("this CPU has no warp drive");
}
BENCHMARK(BM_Unsupported);

static void BM_Wrong(benchmark::State &state)
{
	for ([[maybe_unused]] auto _ : state)
		work(100);
	state.SkipWithError("the sum is wrong");
}
BENCHMARK(BM_Wrong);

int main(int argc, char **argv)
{
	std::puts("A banner, which is no benchmark");
	// NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns it.
	benchmark::RegisterBenchmark("registered (c++) [\"x\"]", [](benchmark::State &state) {
		for ([[maybe_unused]] auto _ : state)
			work(100);
	});
	benchmark::Initialize(&argc, argv);
	benchmark::RunSpecifiedBenchmarks();
}
