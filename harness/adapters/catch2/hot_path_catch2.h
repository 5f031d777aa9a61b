// Makes a Catch2 program a worker. Catch2 selects only whole test cases, so this picks among their
// benchmarks too. One that is not picked runs once, since the rest of its test may need its work.
//
//   $HOT_PATH_BENCHMARK  the one to serve
//   $HOT_PATH_ONLY       a file with those that Catch2 is to time, a name on each line
//   $HOT_PATH_NOTES      a file that gets the name of each one that came here
#ifndef HOT_PATH_CATCH2_H
#define HOT_PATH_CATCH2_H
#pragma GCC system_header

#include "../routine.h"

#include <fstream>
#include <map>
#include <string>

namespace hot_path
{

// Catch2 gives a sample a thousand ticks of its clock. A benchmark may size its data by that.
static const uint64_t SAMPLE_NS = 25000, CALIBRATION_NS = 1000000;

// As report.awk names it.
inline std::string name_of(const std::string &test, const std::string &benchmark)
{
	static std::map<std::string, int> counts;
	std::string name = test + "/" + benchmark;
	int count = ++counts[name];
	return count == 1 ? name : name + "#" + std::to_string(count);
}

inline bool is_picked(const std::string &name)
{
	if (hp_routine_wanted())
		return name == hp_routine_wanted();
	if (const char *notes = getenv("HOT_PATH_NOTES"))
		std::ofstream(notes, std::ios::app) << name << '\n';
	const char *only = getenv("HOT_PATH_ONLY");
	std::ifstream names(only ? only : "");
	for (std::string line; std::getline(names, line);)
		if (line == name)
			return true;
	return !only;
}

template <class Concept> struct Meter : Concept {
	bool pauses = false, reads_clock = true;
	uint64_t began_ns = 0, elapsed_ns = 0, stretches = 0;

	void start() override
	{
		stretches++;
		if (pauses)
			hp_routine_set_paused(0);
		else if (reads_clock)
			began_ns = hp_clock_ns_(HP_CLOCK_MONOTONIC_);
	}

	void finish() override
	{
		if (pauses)
			hp_routine_set_paused(1);
		else if (reads_clock)
			elapsed_ns = hp_clock_ns_(HP_CLOCK_MONOTONIC_) - began_ns;
	}
};

// A power of two, so that most processes choose the same.
template <class Chronometer, class Concept, class Function>
int sample_size(const Function &function)
{
	int size = 1;
	for (uint64_t spent_ns = 0; spent_ns < CALIBRATION_NS && size < 1 << 30;) {
		Meter<Concept> meter;
		function(Chronometer(meter, size));
		if (meter.stretches != 1)
			hp_routine_skip("it does not call measure exactly once");
		if (meter.elapsed_ns < SAMPLE_NS)
			size *= 2;
		else
			spent_ns += meter.elapsed_ns;
	}
	return size;
}

template <class Chronometer, class Concept, class Function>
void serve(const Function &function, bool has_set_up)
{
	uint64_t size = sample_size<Chronometer, Concept>(function);
	Meter<Concept> meter;
	meter.pauses = has_set_up;
	meter.reads_clock = false;
	while (uint64_t left = hp_routine_next()) {
		hp_routine_set_paused(has_set_up);
		for (; left; left -= left < size ? left : size)
			function(Chronometer(meter, static_cast<int>(left < size ? left : size)));
	}
	hp_routine_end();
}

template <class Chronometer, class Function> struct Marked {
	Function function;

	void operator()(Chronometer chronometer) const
	{
		hp_routine_mark_span();
		(*function)(chronometer);
		hp_routine_mark_span();
	}
};

// Gives whether Catch2 should go on to time it.
template <class Chronometer, class Concept, class Function>
bool offer(const std::string &name, Function &function, bool has_set_up)
{
	if (!is_picked(name)) {
		Meter<Concept> meter;
		function(Chronometer(meter, 1));
		return false;
	}
	if (hp_routine_wanted())
		serve<Chronometer, Concept>(function, has_set_up);
	if (hp_routine_.span_path)
		function = Function(
			Marked<Chronometer, Function *>{ new Function(std::move(function)) });
	return true;
}

} // namespace hot_path

#define HP_CATCH_(func)                                                                            \
	fun = Detail::BenchmarkFunction(func);                                                     \
	if (!::hot_path::offer<Chronometer, Detail::ChronometerConcept>(                           \
		    ::hot_path::name_of(getResultCapture().getCurrentTestName(), name), fun,       \
		    is_callable<decltype(func)(Chronometer)>::value))                              \
		return *this;

#endif
