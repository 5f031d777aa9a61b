// Goes wrong in the way that the variable TROUBLE names.
#include "spin.h"

#include <signal.h>

static int is(const char *trouble)
{
	const char *wanted = getenv("TROUBLE");
	return wanted && strstr(wanted, trouble);
}

static void hang(void)
{
	close(open("hanging", O_WRONLY | O_CREAT, 0666));
	for (;;)
		pause();
}

static void leave_a_grandchild(void)
{
	if (fork())
		return;
	signal(SIGTERM, SIG_IGN);
	signal(SIGINT, SIG_IGN);
	if (is("daemon"))
		setsid();
	if (fork())
		_exit(0);
	// Should the runner miss it, it still ends.
	sleep(90);
	_exit(0);
}

HP_OPERATION(trouble, c)
{
	struct rlimit no_core = { 0, 0 };
	setrlimit(RLIMIT_CORE, &no_core);
	puts("last words");
	fflush(stdout);
	if (is("grandchild"))
		leave_a_grandchild();
	if (is("hang-in-set-up"))
		hang();
	if (is("no-loop"))
		return;
	if (is("parameter"))
		hp_int(c, "absent");
	HP_MEASURE(c) {
		SPIN(20000);
		if (is("crash"))
			raise(SIGSEGV);
		if (is("exit"))
			exit(0);
		if (is("hang-in-loop"))
			hang();
		if (is("break"))
			break;
	}
	hp_check(c, !is("wrong"), "100% wrong");
	if (is("abort-at-end"))
		abort();
}

HP_OPERATION(deleted, c)
{
	uint64_t unused = 0;
	HP_MEASURE(c)
		unused = unused * 3 + 1;
}

HP_MAIN()
