#include "family.h"
extern "C" {
#include "libraries.h"
}

#include <benchmark/benchmark.h>

static Body set_up_library(const library_family *row, int size)
{
	make_text(size);
	if (row->set_up)
		row->set_up(size);
	return [=] { row->body(size); };
}

static std::vector<Family> all_families()
{
	std::vector<Family> families = standard_families();
	for (const library_family *row = library_families; row->name; row++)
		families.push_back({ row->name,
				     { std::begin(row->sizes), std::end(row->sizes) },
				     [=](int size) { return set_up_library(row, size); } });
	return families;
}

__attribute__((weak)) Body edited(const Family &, int, Body body)
{
	return body;
}

static void run(benchmark::State &state, const Family *family)
{
	int size = static_cast<int>(state.range(0));
	Body body = edited(*family, size, family->set_up(size));
	for ([[maybe_unused]] auto _ : state)
		body();
}

int main(int argc, char **argv)
{
	const std::vector<Family> families = all_families();
	for (const Family &family : families) {
		// NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns it
		auto *registered = benchmark::RegisterBenchmark(family.name.c_str(), run, &family);
		for (int size : family.sizes)
			registered->Arg(size);
	}
	benchmark::Initialize(&argc, argv);
	benchmark::RunSpecifiedBenchmarks();
}
