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

std::vector<Family> &all_families()
{
	static std::vector<Family> families;
	if (!families.empty())
		return families;
	families = standard_families();
	for (const library_family *row = library_families; row->name; row++)
		families.push_back({ row->name,
				     { std::begin(row->sizes), std::end(row->sizes) },
				     [=](int size) { return set_up_library(row, size); } });
	return families;
}

static void run(benchmark::State &state, const Family *family)
{
	Body body = family->set_up(state.range(0));
	for ([[maybe_unused]] auto _ : state)
		body();
}

int main(int argc, char **argv)
{
	for (const Family &family : all_families()) {
		// NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns it
		auto *registered = benchmark::RegisterBenchmark(family.name.c_str(), run, &family);
		for (int size : family.sizes)
			registered->Arg(size);
	}
	benchmark::Initialize(&argc, argv);
	benchmark::RunSpecifiedBenchmarks();
}
