#include "base/interrupt.h"

#include "base/clock.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGALRM };
static volatile sig_atomic_t arrived;

static void note_signal(int number)
{
	if (number != SIGALRM || !arrived)
		arrived = number;
}

// Recordings and binaries are mapped, and another program may cut one short meanwhile.
static void end_at_missing_page(int number, siginfo_t *cause, void *context)
{
	(void)context;
	static const char message[] = "profile-hot-path: a file was cut short, or its disk failed, "
				      "while it was being read\n"
				      "  hint: run this again once nothing is writing the file\n";
	if (cause->si_code != BUS_ADRERR || write(STDERR_FILENO, message, sizeof message - 1) < 0)
		(void)raise(number);
	else
		_exit(FAULT_MEASURE);
}

void interrupt_install(void)
{
	struct sigaction action = { .sa_handler = note_signal };
	for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++) {
		// Under nohup, a hang-up must stay harmless.
		struct sigaction before;
		sigaction(stop_signals[i], NULL, &before);
		if (stop_signals[i] != SIGHUP || before.sa_handler != SIG_IGN)
			sigaction(stop_signals[i], &action, NULL);
	}
	sigaction(SIGBUS,
		  &(struct sigaction){ .sa_sigaction = end_at_missing_page,
				       .sa_flags = SA_SIGINFO | SA_RESETHAND },
		  NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
}

void interrupt_at(uint64_t deadline_ns)
{
	uint64_t now_ns = clock_now_ns();
	uint64_t left_us =
		deadline_ns > now_ns ? (deadline_ns - now_ns) / 1000 + 1 : deadline_ns > 0;
	setitimer(ITIMER_REAL,
		  &(struct itimerval){ .it_value = { left_us / 1000000, left_us % 1000000 } },
		  NULL);
}

int interrupt_signal(void)
{
	return arrived;
}

int interrupt_take(void)
{
	return __atomic_exchange_n(&arrived, 0, __ATOMIC_SEQ_CST);
}

struct error *interrupt_check(void)
{
	if (!arrived)
		return NULL;
	if (arrived == SIGALRM)
		return error_new(FAULT_MEASURE, "the time limit was reached");
	return error_new(FAULT_MEASURE, "interrupted by SIG%s", sigabbrev_np(arrived));
}

static sigset_t stop_set(void)
{
	sigset_t set;
	sigemptyset(&set);
	for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++)
		sigaddset(&set, stop_signals[i]);
	return set;
}

void interrupt_hold(bool is_held)
{
	sigset_t set = stop_set();
	sigprocmask(is_held ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL);
}

struct error *interrupt_poll(struct pollfd *fds, size_t count, uint64_t deadline_ns)
{
	// The signals are held from the check until ppoll waits, so that none slips in between.
	sigset_t held = stop_set(), usual;
	sigprocmask(SIG_BLOCK, &held, &usual);

	int ready = -1;
	errno = EINTR;
	while (ready < 0 && errno == EINTR && !arrived) {
		uint64_t now = clock_now_ns(), left = deadline_ns > now ? deadline_ns - now : 0;
		struct timespec timeout = { left / NS_PER_S, left % NS_PER_S };
		ready = ppoll(fds, count, &timeout, &usual);
	}
	struct error *err =
		ready < 0 && !arrived ? error_errno(FAULT_MEASURE, "cannot wait") : NULL;
	sigprocmask(SIG_SETMASK, &usual, NULL);
	return err ? err : interrupt_check();
}
