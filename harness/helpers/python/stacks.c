// Loaded into a Python process that is sampled. It writes the Python stack behind each sample as
// notes (docs/formats.md), and adds nothing to the calls in between.
#include "helpers/python/stacks.h"

#include "base/clock.h"
#include "helpers/python/frames.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST_FRAMES 2048
#define TABLE_BITS 16
#define MOST_FILE_BYTES (256 << 20)
#define GROWTH_BYTES (64 << 10)
#define LONGEST_TEXT 1024
#define LONGEST_ROW (3 * LONGEST_TEXT)
#define NO_CALLER UINT32_MAX // in the key of a code object's names

// What has a number in the notes already.
struct entry {
	const char *code;
	uint64_t identity;
	uint32_t caller;
	int offset;
	uint32_t number;
};

static char folder[PATH_MAX];
static bool is_usable;
static const void *root_code;
static struct sigaction usual_actions[NSIG];

// The rest belongs to the thread that holds this.
static _Atomic pid_t holder;
static bool catches_faults;
static sigjmp_buf escape;
static volatile bool is_reading;
static struct python_frame frames[MOST_FRAMES];
static struct entry table[1 << TABLE_BITS];
static uint32_t entries, last_number;
// The file is mapped, so that a row costs no system call and outlasts a kill.
static char *rows;
static size_t used, room;

// No descriptor is kept, since the program might close it and open another in its place.
static bool make_room(size_t bytes)
{
	if (used + bytes <= room)
		return true;
	char path[PATH_MAX + 32];
	snprintf(path, sizeof path, "%s/jit-%d.notes", folder, getpid());
	int fd = room < MOST_FILE_BYTES
			 ? open(path, O_RDWR | O_CREAT | O_CLOEXEC | (room ? 0 : O_TRUNC), 0600)
			 : -1;
	if (fd < 0)
		return false;
	void *mapped =
		rows ?: mmap(NULL, MOST_FILE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	rows = mapped == MAP_FAILED ? NULL : mapped;
	if (rows && !posix_fallocate(fd, (off_t)room, GROWTH_BYTES))
		room += GROWTH_BYTES;
	close(fd);
	return used + bytes <= room;
}

static void __attribute__((format(printf, 1, 2))) add_row(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	if (make_room(LONGEST_ROW))
		used += vsnprintf(rows + used, LONGEST_ROW, format, args);
	va_end(args);
}

// The entry has no number if it is new.
static struct entry *find(const char *code, uint32_t caller, int offset)
{
	struct entry key = { code, frames_identity(code), caller, offset, 0 };
	uint64_t hash = ((uintptr_t)code + ((uint64_t)caller << 32) + ((uint64_t)offset << 20)) *
			0x9e3779b97f4a7c15;
	for (size_t i = hash >> (64 - TABLE_BITS);; i = (i + 1) % (1 << TABLE_BITS)) {
		struct entry *entry = &table[i];
		if (!entry->code) {
			entries++;
			*entry = key;
		}
		if (entry->code == code && entry->identity == key.identity &&
		    entry->caller == caller && entry->offset == offset)
			return entry;
	}
}

// The number of its name. That of its file is the next.
static uint32_t number_names(const char *code)
{
	static char name[LONGEST_TEXT], file[LONGEST_TEXT];
	struct entry *entry = find(code, NO_CALLER, 0);
	if (!entry->number) {
		frames_name(code, name, sizeof name);
		frames_file(code, file, sizeof file);
		entry->number = ++last_number;
		add_row("name %u py::%s:%s\n", last_number, name, file);
		add_row("file %u %s\n", ++last_number, file);
	}
	return entry->number;
}

static uint32_t number_stack(void)
{
	if (entries > (1 << TABLE_BITS) / 2) {
		memset(table, 0, sizeof table);
		entries = 0;
	}
	uint32_t caller = 0;
	for (size_t i = frames_read(root_code, frames, MOST_FRAMES); i--;) {
		struct entry *call = find(frames[i].code, caller, frames[i].offset);
		if (!call->number) {
			uint32_t name = number_names(frames[i].code);
			int line = frames_line(frames[i]);
			call->number = ++last_number;
			add_row("call %u %u %u:%u:%d\n", call->number, caller, name, name + 1,
				line);
		}
		caller = call->number;
	}
	return caller;
}

static void on_fault(int number, siginfo_t *info, void *context)
{
	if (is_reading && holder == gettid())
		siglongjmp(escape, 1);
	const struct sigaction *usual = &usual_actions[number];
	if (usual->sa_flags & SA_SIGINFO && !(usual->sa_flags & SA_RESETHAND)) {
		usual->sa_sigaction(number, info, context);
		return;
	}
	// A fault comes again by itself, and a signal that was sent does not.
	sigaction(number, usual, NULL);
	if (info->si_code <= 0)
		raise(number);
}

// As late as can be, so that it comes before Python's faulthandler.
static void catch_faults(void)
{
	struct sigaction ours = { .sa_sigaction = on_fault,
				  .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK },
			 now;
	for (const int *number = (const int[]){ SIGSEGV, SIGBUS, 0 }; *number; number++)
		if (!sigaction(*number, &ours, &now) && now.sa_sigaction != on_fault)
			usual_actions[*number] = now;
}

// Gives the stack's number, which is 0 if it has none.
static uint32_t note(void)
{
	int saved_errno = errno;
	pid_t tid = gettid();
	for (pid_t other = 0; !atomic_compare_exchange_strong(&holder, &other, tid); other = 0) {
		if (other == tid)
			return 0;
		sched_yield();
	}
	// Only once, or it and a later handler would pass a fault back and forth.
	if (!catches_faults)
		catch_faults();
	catches_faults = true;
	volatile uint32_t stack = 0;
	if (!sigsetjmp(escape, 0)) {
		is_reading = true;
		stack = number_stack();
	}
	is_reading = false;
	add_row("stack %lu %d %u\n", clock_now_ns(), tid, stack);
	holder = 0;
	errno = saved_errno;
	return stack;
}

void hot_path_python_note(void)
{
	if (is_usable)
		note();
}

static void on_sample(__attribute__((unused)) int number)
{
	note();
}

bool hot_path_python_start(const void *root)
{
	struct sigaction ours = { .sa_handler = on_sample, .sa_flags = SA_RESTART }, now;
	root_code = root;
	if (!is_usable || sigaction(SIGURG, NULL, &now) ||
	    (now.sa_handler != SIG_DFL && now.sa_handler != on_sample))
		return false;
	// The caller has a frame, unless this build is laid out in another way.
	return note() && !sigaction(SIGURG, &ours, NULL);
}

static void start_own_file(void)
{
	if (rows)
		munmap(rows, MOST_FILE_BYTES);
	if (entries)
		memset(table, 0, sizeof table);
	rows = NULL;
	used = room = entries = 0;
	holder = 0;
}

__attribute__((constructor)) static void prepare(void)
{
	const char *maps = getenv("HOT_PATH_MAPS");
	is_usable = maps && snprintf(folder, sizeof folder, "%s", maps) < PATH_MAX &&
		    frames_prepare() && !pthread_atfork(NULL, NULL, start_own_file);
}
