// The standard library's maps and streams, and then some steps of a checksum.
#include <benchmark/benchmark.h>

#include <map>
#include <sstream>
#include <string>

__attribute__((noinline)) static unsigned long checksum()
{
	volatile long steps = 0;
	long count = steps;
	unsigned long state = count;
	for (long step = 0; step < count; step++)
		state = state * state + 5;
	return state;
}

static void Work(benchmark::State &state)
{
	std::string text;
	for (int id = 0; id < 25; id++)
		text += "person" + std::to_string(id * 7 % 25) + " " + std::to_string(id) + "\n";
	for ([[maybe_unused]] auto _ : state) {
		std::map<std::string, int> people;
		std::istringstream lines(text);
		for (std::string name; lines >> name;)
			lines >> people[name];
		benchmark::DoNotOptimize(people);
		benchmark::DoNotOptimize(checksum());
	}
}
BENCHMARK(Work);

static void Steps(benchmark::State &state)
{
	for ([[maybe_unused]] auto _ : state)
		benchmark::DoNotOptimize(checksum());
}
BENCHMARK(Steps);

BENCHMARK_MAIN();
