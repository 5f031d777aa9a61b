// Makes a worker of a framework that can run a benchmark for any number of iterations. Unless
// $HOT_PATH_BENCHMARK names one, the program behaves as ever. It is C, and C++ too.
#ifndef HOT_PATH_ROUTINE_H
#define HOT_PATH_ROUTINE_H

#include <hot_path.h>

struct hp_routine_ {
	hp_context context;
	int has_begun, is_paused;
	const char *benchmark, *span_path;
	unsigned long from_ns, to_ns;
};

// Weak, so that every source file has the same one.
extern struct hp_routine_ hp_routine_;
__attribute__((weak)) struct hp_routine_ hp_routine_; // NOLINT(misc-definitions-in-headers)

static inline void hp_routine_write_span_(void)
{
	FILE *file = hp_routine_.to_ns ? fopen(hp_routine_.span_path, "w") : 0;
	if (file) {
		fprintf(file, "%lu %lu\n", hp_routine_.from_ns, hp_routine_.to_ns);
		fclose(file);
	}
}

// The name of the benchmark to serve, or NULL.
static inline const char *hp_routine_wanted(void)
{
	struct hp_routine_ *r = &hp_routine_;
	if (!r->has_begun) {
		r->has_begun = 1;
		r->benchmark = getenv("HOT_PATH_BENCHMARK");
		r->span_path = getenv("HOT_PATH_SPAN");
		if (r->span_path)
			atexit(hp_routine_write_span_);
	}
	return r->benchmark;
}

// Notes that the framework's own runner is in the benchmark now, and not in its analysis.
static inline void hp_routine_mark_span(void)
{
	struct hp_routine_ *r = &hp_routine_;
	if (r->span_path)
		r->to_ns = hp_clock_ns_(HP_CLOCK_MONOTONIC_);
	r->from_ns = r->from_ns ? r->from_ns : r->to_ns;
}

static inline hp_context *hp_routine_connect_(void)
{
	hp_context *c = &hp_routine_.context;
	if (!c->to_runner && !hp_connect_(c))
		_exit(1);
	return c;
}

// The framework's own runner may then time it.
__attribute__((noreturn)) static inline void hp_routine_skip(const char *reason)
{
	hp_quit_(hp_routine_connect_(), "skip", "%s", reason);
}

static inline void hp_routine_set_paused(int is_paused)
{
	if (hp_routine_.is_paused != is_paused)
		(is_paused ? hp_pause_ : hp_resume_)(&hp_routine_.context);
	hp_routine_.is_paused = is_paused;
}

// Ends any batch, and starts the next. Gives its iterations, or 0 for no more.
static inline uint64_t hp_routine_next(void)
{
	hp_context *c = hp_routine_connect_();
	if (!c->entered)
		hp_begin_(c);
	hp_routine_set_paused(0);
	return hp_next_(c);
}

// The rest of the program is other benchmarks, and reports.
__attribute__((noreturn)) static inline void hp_routine_end(void)
{
	fflush(0);
	hp_send_(&hp_routine_.context, "end\n");
	_exit(0);
}

#endif
