#include "bench/plan/open_trace.h"
#include "support.h"

#include <fcntl.h>
#include <unistd.h>

static void open_late(void *is_opened)
{
	int fd = open("/dev/null", O_RDONLY);
	*(bool *)is_opened = !close(fd);
}

static struct error *open_at_exit(void *is_opened)
{
	static GPrivate key = G_PRIVATE_INIT(open_late);
	g_private_set(&key, is_opened);
	return NULL;
}

static void a_file_that_the_jobs_thread_opens_as_it_ends_is_no_deadlock(G_GNUC_UNUSED void **state)
{
	bool is_opened = false;
	SCOPED(open_trace) struct open_trace trace = { 0 };
	alarm(60);
	assert_null(open_trace_run(&trace, open_at_exit, &is_opened));
	assert_true(is_opened);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_that_the_jobs_thread_opens_as_it_ends_is_no_deadlock),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
