// A small shop's back office. bench_causes.py edits it.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

using Names = std::vector<std::string>;

static Names make_names()
{
	Names names;
	for (int id = 0; id < 200; id++)
		names.push_back("a customer with the number " + std::to_string(id * 37 % 200));
	return names;
}

static unsigned long digest(const std::string &text)
{
	unsigned long state = 5381;
	for (char letter : text)
		state = state * 33 + letter;
	return state;
}

static unsigned long longest(const Names &names)
{
	unsigned long most = 0;
	for (const std::string &name : names)
		most = std::max(most, digest(name));
	return most;
}

static unsigned long median_price(const Names &names)
{
	std::vector<unsigned long> prices(names.size() * 4);
	for (size_t i = 0; i < prices.size(); i++)
		prices[i] = i * 2654435761 % 1009;
	std::nth_element(prices.begin(), prices.begin() + 400, prices.end());
	return prices[400];
}

static std::string label(unsigned long number)
{
	return std::to_string(number);
}

static unsigned long print_labels(const Names &names)
{
	unsigned long size = 0;
	for (const std::string &name : names)
		size += label(digest(name) % 1000).size();
	return size;
}

static unsigned long sign(const Names &names)
{
	unsigned long signature = 0;
	const size_t signed_names = names.size() / 4;
	for (size_t i = 0; i < signed_names; i++)
		signature ^= digest(names[i]);
	return signature;
}

static unsigned long merkle(const Names &names, size_t from, size_t to)
{
	if (to - from == 1)
		return digest(names[from]);
	size_t middle = (from + to) / 2;
	unsigned long left = merkle(names, from, middle);
	return left * 31 + merkle(names, middle, to);
}

static unsigned long audit(const Names &names)
{
	return merkle(names, 0, names.size());
}

static unsigned long count_known(const Names &names)
{
	static const std::map<std::string, int> known = [&names] {
		std::map<std::string, int> all;
		for (const std::string &name : names)
			all[name] = 1;
		return all;
	}();
	unsigned long count = 0;
	for (const std::string &name : names)
		count += known.find(name) != known.end();
	return count;
}

template <unsigned long (*work)(const Names &)> static void Shop(benchmark::State &state)
{
	Names names = make_names();
	for ([[maybe_unused]] auto _ : state) {
		benchmark::DoNotOptimize(names);
		benchmark::DoNotOptimize(work(names));
	}
}
BENCHMARK(Shop<longest>)->Name("copy");
BENCHMARK(Shop<median_price>)->Name("sort");
BENCHMARK(Shop<print_labels>)->Name("stream");
BENCHMARK(Shop<sign>)->Name("bound");
BENCHMARK(Shop<audit>)->Name("recursion");
BENCHMARK(Shop<count_known>)->Name("search");

BENCHMARK_MAIN();
