// A suite with one of each feature, for Catch2 2 and 3. An iteration spins for a known time.
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#else
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#endif

void prepare(long us);
void work(long us);

TEST_CASE("Loops, [and] <signs>", "[!benchmark]")
{
	bool has_run = false;
	prepare(2000);
	BENCHMARK("first")
	{
		work(500);
		has_run = true;
	};
	REQUIRE(has_run);
	BENCHMARK("second")
	{
		work(100);
	};
	BENCHMARK_ADVANCED("advanced")(Catch::Benchmark::Chronometer meter)
	{
		prepare(500);
		meter.measure([] { work(100); });
	};
}

TEST_CASE("Sizes", "[!benchmark]")
{
	long us = GENERATE(100, 500);
	DYNAMIC_SECTION("us=" << us)
	{
		BENCHMARK("spin")
		{
			work(us);
		};
	}
}

TEST_CASE("Checks", "[checks][.]")
{
	BENCHMARK("a name that is so long that the table has to wrap it over 2 lines or 3")
	{
		for (int i = 0; i < 1000; i++)
			REQUIRE(i >= 0);
	};
}

TEST_CASE("Wrong", "[wrong][.]")
{
	BENCHMARK("spin")
	{
		work(100);
	};
	REQUIRE(1 + 1 < 2);
}
