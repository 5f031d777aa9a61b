// Makes a Google Benchmark program a worker. header_patch.c puts this file, and the macros at its
// end, into the framework's header. Unless the runner has started it, the program behaves as ever.
//
// $HOT_PATH_LOOP says what to do when a loop's count runs out:
//   refill     Go on with the runner's next batch, so that the benchmark is entered once.
//   repeat     End the loop where the framework said, and go on in its next repetition.
//
// It is C++03, as the oldest header is.
#ifndef HOT_PATH_BENCHMARK_H
#define HOT_PATH_BENCHMARK_H
#pragma GCC system_header

#include <hot_path.h>
#include <pthread.h>
#include <string>
#include <sys/personality.h>

// One session, even if the benchmarks are spread over shared libraries.
#pragma GCC visibility push(default)
namespace hot_path
{

enum {
	MOST_THREADS = 4096
};

struct Session {
	hp_context context;
	bool has_begun, is_driven, is_watched, repeats, is_in_loop, is_paused, has_barrier;
	int threads;
	// For each thread: what is left of the batch, done in this loop, and to do next.
	int64_t left, done, grant;
	int64_t bytes[MOST_THREADS], items[MOST_THREADS];
	pthread_mutex_t lock;
	pthread_barrier_t barrier;
};

inline Session &session()
{
	static Session one;
	return one;
}

// How one thread has used the timer in its present loop.
struct Timer {
	bool is_in_loop, is_paused;
	bool is_idle; // it has been paused ever since this batch began
	int stray_resumes;
};

inline Timer &timer()
{
	static __thread Timer one;
	return one;
}

// The library's, if it has them. Its header declares them later.
extern void
set_memory_manager(void *) __asm__("_ZN9benchmark21RegisterMemoryManagerEPNS_13MemoryManagerE")
	__attribute__((weak));
extern void set_profiler_manager(void *) __asm__(
	"_ZN9benchmark23RegisterProfilerManagerEPNS_15ProfilerManagerE") __attribute__((weak));

// Tells discover.sh what the program was compiled with.
inline void note(const char *fact)
{
	const char *path = getenv("HOT_PATH_NOTES");
	if (FILE *file = path ? fopen(path, "a") : 0) {
		fprintf(file, "%s\n", fact);
		fclose(file);
	}
}

__attribute__((noreturn)) inline void quit(const char *word, const char *message)
{
	pthread_mutex_lock(&session().lock);
	hp_quit_(&session().context, word, "%s", message);
}

inline void send_total(const char *key, const int64_t *figures)
{
	long total = 0;
	for (int i = 0; i < session().threads; i++)
		total += figures[i];
	char text[48];
	snprintf(text, sizeof text, " %s=%ld", key, total);
	if (total > 0)
		hp_send_(&session().context, text);
}

inline void finish()
{
	Session &s = session();
	if (!s.context.entered)
		quit("fail", "the program ended before it reached the benchmark's loop");
	if (s.is_in_loop)
		quit("fail", "the benchmark left its loop early");
	if (!s.context.stopped)
		quit("skip", "its fixed iterations and repetitions are too few to measure");
	fflush(0);
	char text[48];
	snprintf(text, sizeof text, "end iterations=%ld", static_cast<long>(s.done * s.threads));
	hp_send_(&s.context, text);
	send_total("bytes", s.bytes);
	send_total("items", s.items);
	hp_send_(&s.context, "\n");
}

inline void begin()
{
	Session &s = session();
	if (s.has_begun)
		return;
	s.has_begun = true;
	note("patched");
	const char *mode = getenv("HOT_PATH_LOOP");
	s.is_driven = mode && hp_connect_(&s.context);
	s.is_watched = s.is_driven || getenv("HOT_PATH_OWN_RUN");
	// Newer versions would start the program again to turn address randomisation off. It is
	// what keeps one build from having the same lucky layout in every process.
	if (s.is_watched)
		personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
	if (!s.is_driven)
		return;
	s.repeats = !strcmp(mode, "repeat");
	unsetenv("HOT_PATH_LOOP");
	atexit(finish);
}

inline void set_paused(bool is_paused)
{
	Session &s = session();
	if (s.is_paused != is_paused)
		(is_paused ? hp_pause_ : hp_resume_)(&s.context);
	s.is_paused = is_paused;
}

inline void pause(bool is_paused)
{
	if (session().threads > 1)
		quit("skip", "it pauses the timer on one of several threads");
	set_paused(is_paused);
}

// An error that is raised once the loop has begun is a check that failed.
inline void skip(const char *message, bool is_error)
{
	if (session().is_driven)
		quit(is_error && session().context.entered ? "wrong" : "skip", message);
}

inline void enter_loop(int64_t step)
{
	Session &s = session();
	// The framework wants another run, and the runner does not.
	if (s.context.stopped) {
		finish();
		_exit(0);
	}
	s.is_in_loop = true;
	s.done = 0;
	if (!s.context.entered) {
		// Each would add a run, in which one thread waits for the rest for ever.
		if (set_memory_manager)
			set_memory_manager(0);
		if (set_profiler_manager)
			set_profiler_manager(0);
		s.context.step = step * s.threads;
		hp_begin_(&s.context);
	}
	set_paused(false);
}

// How many iterations each thread does next; 0 ends the loop.
inline int64_t next_grant(int64_t most, int64_t step)
{
	Session &s = session();
	if (!s.is_in_loop)
		enter_loop(step);
	int64_t room = most > s.done ? (most - s.done + step - 1) / step * step : 0;
	if (!s.left && !s.context.stopped && (room || !s.repeats)) {
		bool was_paused = s.is_paused;
		set_paused(false);
		s.left = hp_next_(&s.context) / s.threads;
		set_paused(was_paused);
	}
	// After the last batch, the framework still insists on its own count.
	int64_t grant = s.context.stopped || (s.repeats && room < s.left) ? room : s.left;
	s.left -= s.context.stopped ? 0 : grant;
	s.done += grant;
	s.is_in_loop = grant > 0;
	if (!grant)
		set_paused(true);
	return grant;
}

inline void meet_other_threads(int threads)
{
	Session &s = session();
	if (threads > MOST_THREADS)
		quit("skip", "it has too many threads");
	pthread_mutex_lock(&s.lock);
	if (!s.has_barrier)
		pthread_barrier_init(&s.barrier, 0, s.threads = threads);
	s.has_barrier = true;
	pthread_mutex_unlock(&s.lock);
	if (threads > 1)
		pthread_barrier_wait(&s.barrier);
}

// The part that needs the private members of benchmark::State.
struct Loop {
	template <class State> static void enter(const State &state)
	{
		if (!state.thread_index_ && session().is_in_loop)
			quit("fail", "the benchmark left its loop early");
		timer() = Timer();
		timer().is_in_loop = session().is_watched;
	}

	template <class State> static void refuse(State &state, const char *message)
	{
		if (session().is_driven)
			quit("fail", message);
		timer().is_in_loop = false;
		state.RealSkipWithError(message);
	}

	// Only a debug build of the library checks this. Any other gives a meaningless time.
	template <class State> static void check_pairing(State &state, bool is_paused)
	{
		Timer &t = timer();
		// A loop may start with ResumeTiming, if it ends with PauseTiming.
		if (t.is_in_loop && t.is_paused == is_paused && (is_paused || t.stray_resumes++))
			refuse(state,
			       is_paused
				       ? "it calls PauseTiming twice, with no ResumeTiming between"
				       : "it calls ResumeTiming twice, with no PauseTiming "
					 "between");
		t.is_paused = is_paused;
		t.is_idle &= is_paused;
	}

	template <class State>
	__attribute__((noinline)) static int64_t first_count(const State &state)
	{
		enter(state);
		return session().is_driven ? 0 : state.max_iterations;
	}

	template <class State>
	__attribute__((noinline)) static int64_t refill(State &state, int64_t step)
	{
		Session &s = session();
		Timer &t = timer();
		if (!s.is_driven) {
			t.is_in_loop = false;
			return 0;
		}
		if (t.is_idle)
			refuse(state, "it calls PauseTiming, and never ResumeTiming");
		t.is_idle = t.is_paused;
		meet_other_threads(state.threads_);
		if (!state.thread_index_)
			s.grant = next_grant(state.max_iterations, step);
		meet_other_threads(state.threads_);
		// That makes State::iterations() count all of them.
		state.batch_leftover_ = s.done - state.max_iterations;
		t.is_in_loop = s.grant > 0;
		return s.grant;
	}

	template <class State>
	__attribute__((noinline)) static bool keep_running(State &state, int64_t step,
							   bool is_batch)
	{
		Session &s = session();
		if (!state.started_)
			enter(state);
		if (!s.is_driven) {
			bool goes_on = state.KeepRunningInternal(step, is_batch);
			timer().is_in_loop &= goes_on;
			return goes_on;
		}
		if (!state.started_) {
			state.StartKeepRunning();
		} else if (state.total_iterations_ || s.context.step != step * s.threads) {
			quit("skip", "the size that it gives to KeepRunningBatch varies");
		}
		int64_t count = refill(state, step);
		state.total_iterations_ = count ? count - step : 0;
		if (!count)
			state.FinishKeepRunning();
		return count > 0;
	}

	template <class State>
	static void note_total(const State &state, int64_t *totals, int64_t total)
	{
		if ((state.started_ || !session().context.stopped) &&
		    state.thread_index_ < MOST_THREADS)
			totals[state.thread_index_] = total;
	}
};

} // namespace hot_path
#pragma GCC visibility pop

__attribute__((constructor)) static void hot_path_begin_()
{
	hot_path::begin();
}

// A method of the library's is declared under another name, and its own name goes to a wrapper.
// The wrapper's spare parameter gives it a symbol of its own.
#define HP_GB_SYMBOL_(method) __asm__("_ZN9benchmark5State" method)
#if defined(_LIBCPP_VERSION)
#define HP_GB_STRING_ "ERKNSt3__112basic_stringIcNS1_11char_traitsIcEENS1_9allocatorIcEEEE"
#elif _GLIBCXX_USE_CXX11_ABI
#define HP_GB_STRING_ "ERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
#else
#define HP_GB_STRING_ "ERKSs"
#endif

#define HP_GB_TIMER_(method, symbol, is_paused)                                                    \
	void Real##method() HP_GB_SYMBOL_(symbol);                                                 \
	void method(int = 0)                                                                       \
	{                                                                                          \
		::hot_path::Loop::check_pairing(*this, is_paused);                                 \
		::hot_path::session().is_driven ? ::hot_path::pause(is_paused) : Real##method();   \
	}
#define HP_GB_PAUSE_ HP_GB_TIMER_(PauseTiming, "11PauseTimingEv", true)
#define HP_GB_RESUME_ HP_GB_TIMER_(ResumeTiming, "12ResumeTimingEv", false)

#define HP_GB_SKIP_(method, symbol, Text, is_error)                                                \
	void Real##method(Text) HP_GB_SYMBOL_(symbol);                                             \
	void method(Text message, int = 0)                                                         \
	{                                                                                          \
		::hot_path::skip(std::string(message).c_str(), is_error);                          \
		Real##method(message);                                                             \
	}
#define HP_GB_OLD_ERROR_ HP_GB_SKIP_(SkipWithError, "13SkipWithErrorEPKc", const char *, true)
#define HP_GB_ERROR_                                                                               \
	HP_GB_SKIP_(SkipWithError, "13SkipWithError" HP_GB_STRING_, const std::string &, true)
#define HP_GB_MESSAGE_                                                                             \
	HP_GB_SKIP_(SkipWithMessage, "15SkipWithMessage" HP_GB_STRING_, const std::string &, false)

#define HP_GB_BYTES_                                                                               \
	void SetBytesProcessed(int64_t bytes)                                                      \
	{                                                                                          \
		::hot_path::Loop::note_total(*this, ::hot_path::session().bytes, bytes);
#define HP_GB_ITEMS_                                                                               \
	void SetItemsProcessed(int64_t items)                                                      \
	{                                                                                          \
		::hot_path::Loop::note_total(*this, ::hot_path::session().items, items);

#define HP_GB_FRIEND_                                                                              \
	const int thread_index_;                                                                   \
	friend struct ::hot_path::Loop;

#define HP_GB_KEEP_(step, is_batch)                                                                \
	if (__builtin_expect(total_iterations_ >= (step), 1)) {                                    \
		total_iterations_ -= (step);                                                       \
		return true;                                                                       \
	}                                                                                          \
	return ::hot_path::Loop::keep_running(*this, step, is_batch);
#define HP_GB_FIRST_(state) ::hot_path::Loop::first_count(*(state))
#define HP_GB_REFILL_                                                                              \
	if ((const_cast<IterationCount &>(cached_) = ::hot_path::Loop::refill(*parent_, 1)))       \
		return true;                                                                       \
	parent_->FinishKeepRunning();

#endif
