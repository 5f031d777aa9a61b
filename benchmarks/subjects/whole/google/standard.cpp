// Benchmarks of the C++ standard library.
#include "family.h"
extern "C" {
#include "libraries.h"
}

#include <benchmark/benchmark.h>

#include <algorithm>
#include <deque>
#include <list>
#include <map>
#include <numeric>
#include <queue>
#include <random>
#include <regex>
#include <sstream>
#include <unordered_map>

using benchmark::DoNotOptimize;
using Numbers = std::vector<int>;

static Numbers shuffled(int size)
{
	Numbers numbers(size);
	std::iota(numbers.begin(), numbers.end(), 0);
	std::shuffle(numbers.begin(), numbers.end(), std::mt19937(1));
	return numbers;
}

template <class Sequence> static Body push_back(int size)
{
	return [=] {
		Sequence sequence;
		for (int i = 0; i < size; i++)
			sequence.insert(sequence.end(), i);
		DoNotOptimize(sequence);
	};
}

template <class Map> static Map map_of(const Numbers &keys)
{
	Map map;
	for (int key : keys)
		map[key] = key;
	return map;
}

template <class Map> static Body insert(int size)
{
	return [keys = shuffled(size)] { DoNotOptimize(map_of<Map>(keys)); };
}

template <class Map> static Body find(int size)
{
	return [size, map = map_of<Map>(shuffled(size)), random = std::minstd_rand()]() mutable {
		DoNotOptimize(map.find(random() % size)->second);
	};
}

// Each iteration works on a fresh copy of the numbers.
template <void (*algorithm)(Numbers &)> static Body on_copy(int size)
{
	return [numbers = shuffled(size), copy = Numbers()]() mutable {
		copy = numbers;
		algorithm(copy);
		DoNotOptimize(copy);
	};
}

static void sort(Numbers &numbers)
{
	std::sort(numbers.begin(), numbers.end());
}

static void stable_sort(Numbers &numbers)
{
	std::stable_sort(numbers.begin(), numbers.end());
}

static void median(Numbers &numbers)
{
	std::nth_element(numbers.begin(), numbers.begin() + numbers.size() / 2, numbers.end());
}

static void drain_heap(Numbers &numbers)
{
	for (std::priority_queue<int> heap(numbers.begin(), numbers.end()); !heap.empty();)
		heap.pop();
}

static Body accumulate(int size)
{
	return [numbers = Numbers(size, 3)] {
		DoNotOptimize(std::accumulate(numbers.begin(), numbers.end(), 0L));
	};
}

static Body lower_bound(int size)
{
	Numbers numbers(size);
	std::iota(numbers.begin(), numbers.end(), 0);
	return [size, numbers = std::move(numbers), random = std::minstd_rand()]() mutable {
		DoNotOptimize(std::lower_bound(numbers.begin(), numbers.end(), random() % size));
	};
}

static Body append(int size)
{
	return [=] {
		std::string text;
		for (int i = 0; i < size; i++)
			text += std::to_string(i);
		DoNotOptimize(text);
	};
}

static Body find_words(int size)
{
	return [text = std::string(make_text(size)), word = std::regex("[a-z]+ [0-9]+")] {
		std::sregex_iterator first(text.begin(), text.end(), word);
		DoNotOptimize(std::distance(first, {}));
	};
}

static Body write_stream(int size)
{
	return [=] {
		std::ostringstream stream;
		for (int i = 0; i < size; i++)
			stream << i << ' ' << i * 0.37 << '\n';
		DoNotOptimize(stream.str());
	};
}

static Body read_stream(int size)
{
	return [text = std::string(make_text(size))] {
		std::istringstream stream(text);
		for (std::string word; stream >> word;)
			DoNotOptimize(word);
	};
}

static Body draw_normal(int size)
{
	return [size, random = std::mt19937(), normal = std::normal_distribution<>()]() mutable {
		for (int i = 0; i < size; i++)
			DoNotOptimize(normal(random));
	};
}

std::vector<Family> standard_families()
{
	return {
		{ "vector_push_back", { 8, 1024, 262144 }, push_back<Numbers> },
		{ "deque_push_back", { 8, 1024, 262144 }, push_back<std::deque<int>> },
		{ "list_push_back", { 8, 512, 32768 }, push_back<std::list<int>> },
		{ "map_insert", { 8, 512, 16384 }, insert<std::map<int, int>> },
		{ "map_find", { 64, 4096, 131072 }, find<std::map<int, int>> },
		{ "unordered_map_insert", { 8, 512, 32768 }, insert<std::unordered_map<int, int>> },
		{ "unordered_map_find", { 64, 4096, 262144 }, find<std::unordered_map<int, int>> },
		{ "sort", { 16, 1024, 32768 }, on_copy<sort> },
		{ "stable_sort", { 16, 1024, 32768 }, on_copy<stable_sort> },
		{ "nth_element", { 16, 1024, 131072 }, on_copy<median> },
		{ "priority_queue", { 16, 1024, 32768 }, on_copy<drain_heap> },
		{ "accumulate", { 64, 16384, 8388608 }, accumulate },
		{ "lower_bound", { 64, 16384, 4194304 }, lower_bound },
		{ "string_append", { 4, 256, 16384 }, append },
		{ "regex_search", { 64, 1024, 16384 }, find_words },
		{ "ostringstream", { 1, 32, 1024 }, write_stream },
		{ "istringstream", { 64, 4096, 262144 }, read_stream },
		{ "normal_distribution", { 2, 128, 8192 }, draw_normal },
	};
}
