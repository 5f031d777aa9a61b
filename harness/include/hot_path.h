/*
 * hot_path.h: all that a C or C++ worker of profile-hot-path needs. There is nothing to link.
 * SPDX-License-Identifier: MIT
 *
 *	HP_OPERATION(deserialize_bytes, c)      // the operation "deserialize-bytes"
 *	{
 *		size_t size;
 *		const char *json = hp_input(c, &size);
 *		struct people people;
 *
 *		HP_MEASURE(c) {                 // only this is measured
 *			HP_HIDE(json);          // stops the compiler hoisting the work
 *			people_decode(&people, json, size);
 *			HP_KEEP(&people);       // stops it deleting the work
 *		}
 *		hp_check(c, people.count == hp_int(c, "records"), "lost records");
 *		hp_result(c, &people.checksum, sizeof people.checksum);
 *	}
 *
 *	HP_MAIN()
 *
 * For C99, C++11 or later, with GCC or Clang, on 64-bit Linux. Names that end in an underscore
 * are private.
 */
#ifndef HOT_PATH_H
#define HOT_PATH_H

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The running case: its parameters, its input, and the pipes to the runner. */
typedef struct hp_context hp_context;

/*
 * Defines an operation. An underscore in its name matches a hyphen in the scenario file.
 * Profiles show it as hp_operation_NAME.
 */
#define HP_OPERATION(name, c)                                                                      \
	static void hp_operation_##name(hp_context *);                                             \
	__attribute__((constructor)) static void hp_declare_##name##_(void)                        \
	{                                                                                          \
		static struct hp_entry_ entry = { #name, hp_operation_##name, 0 };                 \
		entry.next = hp_entries_;                                                          \
		hp_entries_ = &entry;                                                              \
	}                                                                                          \
	static void hp_operation_##name(__attribute__((unused)) hp_context *c) /* NOLINT */

/*
 * The measured loop. An operation reaches it once, and every batch runs inside it. Leaving it
 * with break, return or goto fails the run.
 */
#define HP_MEASURE(c)                                                                              \
	for (uint64_t hp_left_ = hp_begin_(c);                                                     \
	     __builtin_expect(hp_left_ != 0, 1) || (hp_left_ = hp_next_(c)) != 0; hp_left_--)

/*
 * A block inside the loop that is not measured, on the loop's own thread. A break or continue in
 * it leaves only this block.
 */
#define HP_UNTIMED(c) HP_UNTIMED_AS_(c, HP_JOIN_(hp_untimed_, __LINE__))

/* The compiler must assume that a variable, and what it points to, have changed. */
#ifdef __clang__
#define HP_HIDE(variable) __asm__ __volatile__("" : "+r,m"(variable) : : "memory")
#else
#define HP_HIDE(variable) __asm__ __volatile__("" : "+m,r"(variable) : : "memory")
#endif

/* The compiler must assume that a value, and what it points to, are read. */
#define HP_KEEP(value) __asm__ __volatile__("" : : "r,m"(value) : "memory")

/* Defines main. A program with a main of its own calls hp_main(). */
#define HP_MAIN()                                                                                  \
	int main(void)                                                                             \
	{                                                                                          \
		return hp_main();                                                                  \
	}

#ifdef __cplusplus
extern "C" {
#endif

/* Parameters. One that is missing, or of another type, fails the run. A boolean is 0 or 1. */
static inline int64_t hp_int(hp_context *c, const char *name);
static inline double hp_number(hp_context *c, const char *name);
static inline const char *hp_string(hp_context *c, const char *name);

/* The scenario's input, followed by a NUL that `size` leaves out. `size` may be NULL. */
static inline const char *hp_input(hp_context *c, size_t *size);

/* Fails the run with the message, unless the condition holds. */
static inline void hp_check(hp_context *c, int holds, const char *message);

/* Adds bytes to the answer, which must agree between the builds that are compared. */
static inline void hp_result(hp_context *c, const void *bytes, size_t size);

/* Runs the operation that the runner asks for, and returns the exit code. */
static inline int hp_main(void);

/* The rest is the worker's side of the protocol (docs/workers.md). */

/* A pointer is as good a condition as in an if. */
#define hp_check(c, holds, message) (hp_check)(c, (holds) ? 1 : 0, message)

#ifdef __cplusplus
#define HP_CAST_(type, value) static_cast<type>(value)
#else
#define HP_CAST_(type, value) ((type)(value))
#endif

#define HP_PASTE_(left, right) left##right
#define HP_JOIN_(left, right) HP_PASTE_(left, right)
#define HP_UNTIMED_AS_(c, block)                                                                   \
	for (__attribute__((cleanup(hp_leave_untimed_))) struct hp_untimed_ block =                \
		     hp_enter_untimed_(c);                                                         \
	     (block).is_new; (block).is_new = 0)

#define HP_OUT_OF_LINE_ __attribute__((noinline, unused)) static

struct hp_entry_ {
	const char *name;
	void (*run)(hp_context *);
	struct hp_entry_ *next;
};

/* Weak, so that the operations of several source files share one list. */
extern struct hp_entry_ *hp_entries_;
__attribute__((weak)) struct hp_entry_ *hp_entries_; /* NOLINT(misc-definitions-in-headers) */

/* Strict ISO modes hide clock_gettime, and a header comes too late to ask for it. */
struct hp_time_ {
	long seconds, ns;
};
extern int hp_clock_gettime_(int clock, struct hp_time_ *time) __asm__("clock_gettime");
extern int hp_getrusage_(int who, struct rusage *usage) __asm__("getrusage");
enum {
	HP_CLOCK_MONOTONIC_ = 1,
	HP_CLOCK_PROCESS_ = 2,
	HP_CLOCK_THREAD_ = 3,
	HP_RUSAGE_THREAD_ = 1
};

/* Called at each end of a timed stretch, so that Callgrind can count the loop alone. */
void hot_path_batch_edge(void);
__attribute__((weak, noinline, used)) void hot_path_batch_edge(void)
{
	__asm__ __volatile__("");
}

struct hp_account_ {
	unsigned long time_ns, cpu_ns, thread_cpu_ns, waited_ns, blocked, faults, switches;
};

struct hp_untimed_ {
	hp_context *c;
	int is_new;
};

struct hp_param_ {
	char *name, *type, *value;
	struct hp_param_ *next;
};

struct hp_context {
	int from_runner, to_runner;
	char unread[4096];
	size_t unread_from, unread_to;
	char *line;
	size_t line_capacity;

	char *operation, *input_path, *input;
	size_t input_size;
	struct hp_param_ *params;
	int wants_result;

	int entered, running, stopped, tracing, untimed_depth;
	int schedstat, counts;
	long step; /* for a loop that can only run a multiple of it */
	unsigned long batch_start_ns, pauses;
	struct hp_account_ start, total; /* of this stretch, and of this batch's stretches */
};

static inline uint64_t hp_clock_ns_(int clock)
{
	struct hp_time_ now;
	hp_clock_gettime_(clock, &now);
	return HP_CAST_(uint64_t, now.seconds) * 1000000000 + HP_CAST_(uint64_t, now.ns);
}

static inline void hp_send_(hp_context *c, const char *text)
{
	for (size_t left = strlen(text); left;) {
		ssize_t sent = write(c->to_runner, text, left);
		if (sent < 0 && errno == EINTR)
			continue;
		if (sent < 0)
			_exit(1);
		text += sent;
		left -= HP_CAST_(size_t, sent);
	}
}

__attribute__((noreturn, format(printf, 3, 4))) HP_OUT_OF_LINE_ void
hp_quit_(hp_context *c, const char *word, const char *format, ...)
{
	char message[1024], piece[4];
	va_list args;
	va_start(args, format);
	vsnprintf(message, sizeof message, format, args);
	va_end(args);

	fflush(0);
	hp_send_(c, word);
	hp_send_(c, " ");
	for (const char *at = message; *at; at++) {
		snprintf(piece, sizeof piece, *at == '%' || *at == '\n' ? "%%%02X" : "%c", *at);
		hp_send_(c, piece);
	}
	hp_send_(c, "\n");
	_exit(1);
}

static inline void *hp_resize_(hp_context *c, void *block, size_t size)
{
	block = realloc(block, size); /* NOLINT(bugprone-suspicious-realloc-usage) */
	if (!block)
		hp_quit_(c, "fail", "out of memory");
	return block;
}

/* The next line from the runner. It allocates nothing once the case has been read. */
HP_OUT_OF_LINE_ char *hp_receive_(hp_context *c)
{
	for (size_t length = 0;; length++) {
		while (c->unread_from == c->unread_to) {
			ssize_t got = read(c->from_runner, c->unread, sizeof c->unread);
			if (got == 0 || (got < 0 && errno != EINTR))
				_exit(1);
			c->unread_from = 0;
			c->unread_to = got < 0 ? 0 : HP_CAST_(size_t, got);
		}
		if (length == c->line_capacity) {
			c->line_capacity = 2 * length + 256;
			c->line = HP_CAST_(char *, hp_resize_(c, c->line, c->line_capacity));
		}
		c->line[length] = c->unread[c->unread_from++];
		if (c->line[length] == '\n') {
			c->line[length] = '\0';
			return c->line;
		}
	}
}

/* A copy of the word at *cursor with its %XX escapes undone. Moves the cursor past it. */
static inline char *hp_take_word_(hp_context *c, const char **cursor)
{
	const char *at = *cursor;
	char *word = HP_CAST_(char *, hp_resize_(c, 0, strlen(at) + 1)), *end = word;
	for (; *at && *at != ' '; at++) {
		*end++ = *at;
		if (*at == '%' && at[1] && at[2]) {
			char digits[3] = { at[1], at[2], '\0' };
			end[-1] = HP_CAST_(char, strtol(digits, 0, 16));
			at += 2;
		}
	}
	*end = '\0';
	*cursor = *at ? at + 1 : at;
	return word;
}

static inline void hp_read_case_(hp_context *c)
{
	for (const char *line; strcmp(line = hp_receive_(c), "start") != 0;) {
		char *kind = hp_take_word_(c, &line);
		if (!strcmp(kind, "operation")) {
			c->operation = hp_take_word_(c, &line);
		} else if (!strcmp(kind, "input")) {
			c->input_path = hp_take_word_(c, &line);
		} else if (!strcmp(kind, "want-result")) {
			c->wants_result = 1;
		} else if (!strcmp(kind, "param")) {
			struct hp_param_ *param =
				HP_CAST_(struct hp_param_ *, hp_resize_(c, 0, sizeof *param));
			param->name = hp_take_word_(c, &line);
			param->type = hp_take_word_(c, &line);
			param->value = hp_take_word_(c, &line);
			param->next = c->params;
			c->params = param;
		}
		free(kind);
	}
}

static inline const struct hp_param_ *hp_find_param_(hp_context *c, const char *name)
{
	for (const struct hp_param_ *param = c->params; param; param = param->next)
		if (!strcmp(param->name, name))
			return param;
	hp_quit_(c, "fail", "the scenario has no parameter \"%s\"", name);
}

static inline int64_t hp_int(hp_context *c, const char *name)
{
	const struct hp_param_ *param = hp_find_param_(c, name);
	if (!strcmp(param->type, "boolean"))
		return !strcmp(param->value, "true");
	char *end;
	errno = 0;
	int64_t value = strtoll(param->value, &end, 10);
	/* Lua's 2^10 is the number 1024.0. */
	if (*end == '.')
		end += 1 + strspn(end + 1, "0");
	if (!strcmp(param->type, "string") || *end || errno)
		hp_quit_(c, "fail", "the parameter \"%s\" is the %s %s, not an integer", name,
			 param->type, param->value);
	return value;
}

static inline double hp_number(hp_context *c, const char *name)
{
	const struct hp_param_ *param = hp_find_param_(c, name);
	if (strcmp(param->type, "integer") != 0 && strcmp(param->type, "number") != 0)
		hp_quit_(c, "fail", "the parameter \"%s\" is the %s %s, not a number", name,
			 param->type, param->value);
	/* strtod follows the program's locale, so it gets 1.25e3 without the point, as 125e1. */
	const char *text = param->value;
	int whole = HP_CAST_(int, strcspn(text, ".eE"));
	const char *fraction = text + whole + (text[whole] == '.');
	int decimals = HP_CAST_(int, strcspn(fraction, "eE"));
	long exponent = fraction[decimals] ? strtol(fraction + decimals + 1, 0, 10) : 0;
	char plain[400];
	snprintf(plain, sizeof plain, "%.*s%.*se%ld", whole, text, decimals, fraction,
		 exponent - decimals);
	return strtod(plain, 0);
}

static inline const char *hp_string(hp_context *c, const char *name)
{
	return hp_find_param_(c, name)->value;
}

static inline const char *hp_input(hp_context *c, size_t *size)
{
	if (!c->input_path)
		hp_quit_(c, "fail", "the operation asks for an input, and the scenario has none");
	if (!c->input) {
		FILE *file = fopen(c->input_path, "rb");
		long length = file && !fseek(file, 0, SEEK_END) ? ftell(file) : -1;
		if (length < 0 || fseek(file, 0, SEEK_SET))
			hp_quit_(c, "fail", "cannot open %s: %s", c->input_path, strerror(errno));
		c->input_size = HP_CAST_(size_t, length);
		c->input = HP_CAST_(char *, hp_resize_(c, 0, c->input_size + 1));
		if (fread(c->input, 1, c->input_size, file) != c->input_size)
			hp_quit_(c, "fail", "cannot read %s", c->input_path);
		c->input[c->input_size] = '\0';
		fclose(file);
	}
	if (size)
		*size = c->input_size;
	return c->input;
}

static inline void(hp_check)(hp_context *c, int holds, const char *message)
{
	if (__builtin_expect(!holds, 0))
		hp_quit_(c, "wrong", "%s", message);
}

static inline void hp_result(hp_context *c, const void *bytes, size_t size)
{
	const unsigned char *at = HP_CAST_(const unsigned char *, bytes);
	if (c->running)
		hp_quit_(c, "fail",
			 "hp_result was called inside HP_MEASURE; call it after the loop");
	if (!c->wants_result)
		size = 0;
	do {
		char line[4096] = "result ", *end = line + strlen(line);
		for (; size && end + 4 < line + sizeof line; size--, at++) {
			*end++ = "0123456789abcdef"[*at >> 4];
			*end++ = "0123456789abcdef"[*at & 15];
		}
		*end = '\n';
		hp_send_(c, line);
	} while (size);
}

static inline unsigned long hp_used_ns_(const struct rusage *usage)
{
	long us = (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1000000 +
		  usage->ru_utime.tv_usec + usage->ru_stime.tv_usec;
	return HP_CAST_(unsigned long, us) * 1000;
}

static inline void hp_add_events_(struct hp_account_ *account, const struct rusage *usage)
{
	account->faults += HP_CAST_(unsigned long, usage->ru_minflt + usage->ru_majflt);
	account->switches += HP_CAST_(unsigned long, usage->ru_nvcsw + usage->ru_nivcsw);
}

static inline void hp_read_events_(struct hp_account_ *account)
{
	struct rusage self;
	hp_getrusage_(RUSAGE_SELF, &self);
	hp_add_events_(account, &self);
}

static inline void hp_read_usage_(struct hp_account_ *account)
{
	struct rusage thread, children;
	hp_getrusage_(HP_RUSAGE_THREAD_, &thread);
	hp_getrusage_(RUSAGE_CHILDREN, &children);
	hp_add_events_(account, &children);
	account->blocked = HP_CAST_(unsigned long, thread.ru_nvcsw);
	account->thread_cpu_ns = hp_clock_ns_(HP_CLOCK_THREAD_);
	account->cpu_ns = hp_clock_ns_(HP_CLOCK_PROCESS_) + hp_used_ns_(&children);
}

/* How long this thread has stood in the run queue; 0 if the kernel does not say. */
static inline unsigned long hp_waited_ns_(hp_context *c)
{
	char text[96] = "";
	if (lseek(c->schedstat, 0, SEEK_SET) || read(c->schedstat, text, sizeof text - 1) <= 0)
		return 0;
	return strtoul(text + strcspn(text, " "), 0, 10);
}

/*
 * Reading a CPU clock is where a busy kernel is likeliest to take the CPU away. So those readings
 * lie outermost, and no wait is reported that the elapsed time does not hold.
 */
static inline void hp_start_stretch_(hp_context *c)
{
	c->start.faults = c->start.switches = 0;
	hp_read_usage_(&c->start);
	hp_read_events_(&c->start);
	c->start.waited_ns = hp_waited_ns_(c);
	c->start.time_ns = hp_clock_ns_(HP_CLOCK_MONOTONIC_);
	hot_path_batch_edge();
}

static inline void hp_add_stretch_(hp_context *c, const struct hp_account_ *end)
{
	unsigned long time_ns = end->time_ns - c->start.time_ns;
	unsigned long thread_ns = end->thread_cpu_ns - c->start.thread_cpu_ns;
	unsigned long cpu_ns = end->cpu_ns - c->start.cpu_ns;
	/* The CPU clocks also hold the time of reading them, which many pauses would add up. */
	unsigned long reading_ns = c->pauses && thread_ns > time_ns ? thread_ns - time_ns : 0;
	c->total.time_ns += time_ns;
	c->total.thread_cpu_ns += thread_ns - reading_ns;
	c->total.cpu_ns += cpu_ns > reading_ns ? cpu_ns - reading_ns : 0;
	c->total.waited_ns += end->waited_ns - c->start.waited_ns;
	c->total.blocked += end->blocked - c->start.blocked;
	c->total.faults += end->faults - c->start.faults;
	c->total.switches += end->switches - c->start.switches;
}

/* Gives the time at which it ended. */
static inline unsigned long hp_end_stretch_(hp_context *c)
{
	struct hp_account_ end;
	hot_path_batch_edge();
	end.time_ns = hp_clock_ns_(HP_CLOCK_MONOTONIC_);
	end.waited_ns = hp_waited_ns_(c);
	end.faults = end.switches = 0;
	hp_read_events_(&end);
	hp_read_usage_(&end);
	hp_add_stretch_(c, &end);
	if (c->tracing) {
		char line[64];
		snprintf(line, sizeof line, "timed %lu %lu\n", c->start.time_ns, end.time_ns);
		hp_send_(c, line);
	}
	return end.time_ns;
}

/* Tells the allocation counter, if there is one, whether to look away. */
static inline void hp_mark_untimed_(hp_context *c, char mark)
{
	if (c->counts >= 0 && (lseek(c->counts, 0, SEEK_SET) || write(c->counts, &mark, 1) != 1))
		hp_quit_(c, "fail", "cannot pause the allocation counter: %s", strerror(errno));
}

HP_OUT_OF_LINE_ void hp_pause_(hp_context *c)
{
	if (!c->running || c->untimed_depth++)
		return;
	c->pauses++;
	hp_end_stretch_(c);
	hp_mark_untimed_(c, '1');
}

HP_OUT_OF_LINE_ void hp_resume_(hp_context *c)
{
	if (!c->running || --c->untimed_depth)
		return;
	hp_mark_untimed_(c, '0');
	hp_start_stretch_(c);
}

static inline struct hp_untimed_ hp_enter_untimed_(hp_context *c)
{
	struct hp_untimed_ block = { c, 1 };
	hp_pause_(c);
	return block;
}

static inline void hp_leave_untimed_(const struct hp_untimed_ *block)
{
	hp_resume_(block->c);
}

static inline void hp_start_batch_(hp_context *c)
{
	memset(&c->total, 0, sizeof c->total);
	c->pauses = 0;
	hp_start_stretch_(c);
	c->batch_start_ns = c->start.time_ns;
}

static inline void hp_end_batch_(hp_context *c)
{
	char line[320];
	const struct hp_account_ *total = &c->total;
	unsigned long whole_ns = hp_end_stretch_(c) - c->batch_start_ns;
	snprintf(line, sizeof line,
		 "done %lu cpu=%lu thread-cpu=%lu waited=%lu blocked=%lu faults=%lu switches=%lu "
		 "pauses=%lu untimed=%lu\n",
		 total->time_ns, total->cpu_ns, total->thread_cpu_ns, total->waited_ns,
		 total->blocked, total->faults, total->switches, c->pauses,
		 whole_ns - total->time_ns);
	hp_send_(c, line);
}

/* Ends a batch, if one is running, and waits for the next. Gives its size, or 0 for no more. */
HP_OUT_OF_LINE_ uint64_t hp_next_(hp_context *c)
{
	for (;;) {
		if (c->running)
			hp_end_batch_(c);
		const char *order = hp_receive_(c);
		int only_pauses = !strncmp(order, "pause ", 6);
		c->tracing = !strncmp(order, "trace ", 6);
		c->running = only_pauses || c->tracing || !strncmp(order, "run ", 4);
		c->stopped = !c->running;
		if (c->stopped)
			return 0;
		uint64_t count = strtoull(strchr(order, ' '), 0, 10);
		hp_start_batch_(c);
		for (; only_pauses && count; count--)
			HP_UNTIMED(c) {
			}
		if (count)
			return count;
	}
}

HP_OUT_OF_LINE_ uint64_t hp_begin_(hp_context *c)
{
	if (c->entered++)
		hp_quit_(c, "fail", "HP_MEASURE was reached twice; an operation has one loop");
	c->schedstat = open("/proc/thread-self/schedstat", O_RDONLY);
	fcntl(c->schedstat, F_SETFD, FD_CLOEXEC);
	const char *counts = getenv("HOT_PATH_COUNTS");
	c->counts = counts ? open(counts, O_WRONLY) : -1;
	fcntl(c->counts, F_SETFD, FD_CLOEXEC);
	/* What set-up printed must reach the log even if the loop crashes. */
	fflush(0);
	char line[48] = "ready\n";
	if (c->step > 1)
		snprintf(line, sizeof line, "ready step=%ld\n", c->step);
	hp_send_(c, line);
	return 0;
}

static inline int hp_names_match_(const char *declared, const char *asked)
{
	for (; *declared && (*declared == *asked || (*declared == '_' && *asked == '-')); asked++)
		declared++;
	return !*declared && !*asked;
}

/* Greets the runner, and reads the case. Gives 0 if no runner started this program. */
static inline int hp_connect_(hp_context *c)
{
	const char *pipes = getenv("HOT_PATH_PIPES"), *comma = pipes ? strchr(pipes, ',') : 0;
	if (!comma)
		return 0;
	c->from_runner = HP_CAST_(int, strtol(pipes, 0, 10));
	c->to_runner = HP_CAST_(int, strtol(comma + 1, 0, 10));
	fcntl(c->from_runner, F_SETFD, FD_CLOEXEC);
	fcntl(c->to_runner, F_SETFD, FD_CLOEXEC);
	hp_send_(c, "hot-path 1\n");
	hp_read_case_(c);
	return 1;
}

static inline int hp_main(void)
{
	/* Static, so that an operation's buffers stay valid in the program's destructors. */
	static hp_context context;
	hp_context *c = &context;
	if (!hp_connect_(c)) {
		fputs("This is a worker: profile-hot-path runs it. Its operations are:\n", stderr);
		for (const struct hp_entry_ *entry = hp_entries_; entry; entry = entry->next)
			fprintf(stderr, "  %s\n", entry->name);
		return 1;
	}

	const char *name = c->operation ? c->operation : "";
	const struct hp_entry_ *entry = hp_entries_;
	while (entry && !hp_names_match_(entry->name, name))
		entry = entry->next;
	if (!entry)
		hp_quit_(c, "fail", "it has no HP_OPERATION for \"%s\"", name);
	entry->run(c);
	if (!c->entered)
		hp_quit_(c, "fail", "the operation returned without reaching HP_MEASURE");
	if (!c->stopped)
		hp_quit_(c, "fail", "the operation left HP_MEASURE early (break, return or goto)");
	fflush(0);
	hp_send_(c, "end\n");
	return 0;
}

#ifdef __cplusplus
}
#endif

#endif
