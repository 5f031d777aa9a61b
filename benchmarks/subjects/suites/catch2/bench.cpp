// The standard library's sets and strings, and then some steps of a checksum.
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_macros.hpp>
#else
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#endif

#include <set>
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

TEST_CASE("Work")
{
	BENCHMARK("default")
	{
		std::set<std::string> people;
		for (int id = 0; id < 25; id++)
			people.insert("a person of number " + std::to_string(id * 7 % 25));
		return people.size() + checksum();
	};
}

TEST_CASE("Steps")
{
	BENCHMARK("default")
	{
		return checksum();
	};
}
