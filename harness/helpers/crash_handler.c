// Loaded into profiled workers and recorded commands. When a fault is about to kill the process,
// this writes a note (probe/crash_note.h) and lets it die. It does nothing until then, and leaves
// alone any signal that already has a handler.
#include "probe/crash_note.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#define PIECE_BYTES 4096

static char path[PATH_MAX];

static void copy_registers(const mcontext_t *context, uint64_t *registers)
{
#if defined(__x86_64__)
	static const int order[REGISTER_COUNT] = { REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI,
						   REG_RDI, REG_RBP, REG_RSP, REG_R8,  REG_R9,
						   REG_R10, REG_R11, REG_R12, REG_R13, REG_R14,
						   REG_R15, REG_RIP };
	for (int i = 0; i < REGISTER_COUNT; i++)
		registers[i] = context->gregs[order[i]];
#else
	memcpy(registers, context->regs, sizeof context->regs);
	registers[REGISTER_SP] = context->sp;
	registers[REGISTER_PC] = context->pc;
#endif
}

// printf is not safe in a handler.
static void append_number(char *text, int number)
{
	char digits[16] = "", *at = digits + sizeof digits - 1;
	for (; number; number /= 10)
		*--at = (char)('0' + number % 10);
	memcpy(text + strlen(text), at, strlen(at) + 1);
}

static void write_note(int fd, const struct crash_note *note)
{
	if (write(fd, note, sizeof *note) < 0)
		return;
	// A page that cannot be read, as after an overflow, is left as a hole.
	uint64_t top = note->registers[REGISTER_SP];
	for (uint64_t done = 0, size; done < CRASH_STACK_BYTES; done += size) {
		size = PIECE_BYTES - (top + done) % PIECE_BYTES;
		if (size > CRASH_STACK_BYTES - done)
			size = CRASH_STACK_BYTES - done;
		// NOLINTNEXTLINE(performance-no-int-to-ptr)
		if (write(fd, (const void *)(top + done), size) < 0)
			lseek(fd, (off_t)size, SEEK_CUR);
	}
	static char text[PIECE_BYTES];
	int maps = open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
	for (ssize_t size; (size = read(maps, text, sizeof text)) > 0;)
		if (write(fd, text, size) < 0)
			break;
	close(maps);
}

static void die(int number, siginfo_t *info, void *context)
{
	// Of several threads that fault at once, the first is the one to tell of.
	static pid_t first;
	pid_t before = 0;
	if (!__atomic_compare_exchange_n(&first, &before, gettid(), 0, __ATOMIC_SEQ_CST,
					 __ATOMIC_SEQ_CST)) {
		sleep(1);
	} else if (info && context) {
		struct crash_note note = {
			getpid(), gettid(), number, info->si_code, (uintptr_t)info->si_addr, { 0 }
		};
		copy_registers(&((ucontext_t *)context)->uc_mcontext, note.registers);
		append_number(path, note.pid);
		int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		write_note(fd, &note);
		close(fd);
	}
	signal(number, SIG_DFL);
	raise(number);
}

__attribute__((constructor)) static void install(void)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS };
	const char *folder = getenv("HOT_PATH_MAPS");
	if (!folder || strlen(folder) > sizeof path - 64)
		return;
	stpcpy(stpcpy(path, folder), "/" CRASH_NOTE_PREFIX);

	static char room[64 << 10];
	stack_t stack;
	if (!sigaltstack(NULL, &stack) && stack.ss_flags & SS_DISABLE)
		sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof room }, NULL);
	struct sigaction ours = { .sa_sigaction = die, .sa_flags = SA_SIGINFO | SA_ONSTACK },
			 theirs;
	for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
		if (!sigaction(faults[i], NULL, &theirs) && theirs.sa_handler == SIG_DFL)
			sigaction(faults[i], &ours, NULL);
}
