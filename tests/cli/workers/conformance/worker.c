// The operations of test_conformance.py. Every worker in this folder has the same.
#include <hot_path.h>

static void idle(hp_context *c)
{
	HP_MEASURE(c) {
		HP_KEEP(c);
	}
}

HP_OPERATION(read_integer, c)
{
	int64_t value = hp_int(c, "value");
	idle(c);
	hp_result(c, &value, sizeof value);
}

HP_OPERATION(read_number, c)
{
	double value = hp_number(c, "value");
	idle(c);
	hp_result(c, &value, sizeof value);
}

HP_OPERATION(read_string, c)
{
	const char *value = hp_string(c, hp_string(c, "name"));
	idle(c);
	hp_result(c, value, strlen(value));
}

HP_OPERATION(read_input, c)
{
	size_t size;
	const char *input = hp_input(c, &size);
	idle(c);
	hp_result(c, input, size);
}

HP_OPERATION(count, c)
{
	int64_t count = 0;
	puts("done 1");
	fputs("fail not really\n", stderr);
	HP_MEASURE(c) {
		HP_HIDE(count);
		count++;
		HP_KEEP(count);
	}
	hp_check(c, 1, "a check that holds");
	hp_result(c, "n=", 2);
	hp_result(c, &count, sizeof count);
	printf("after the loop");
}

HP_OPERATION(sleep, c)
{
	HP_MEASURE(c) {
		usleep(20000);
	}
}

HP_OPERATION(untimed, c)
{
	HP_UNTIMED(c) {
	}
	HP_MEASURE(c) {
		HP_UNTIMED(c) {
			HP_UNTIMED(c) {
				break;
			}
			usleep(20000);
		}
	}
}

HP_OPERATION(allocate, c)
{
	HP_MEASURE(c) {
		void *block = malloc(10000);
		HP_KEEP(block);
		free(block);
	}
}

HP_OPERATION(start_child, c)
{
	hp_check(c, !system("ls -l /proc/self/fd/"), "ls failed"); // NOLINT(cert-env33-c)
	idle(c);
}

HP_OPERATION(wrong, c)
{
	idle(c);
	hp_check(c, 0, hp_string(c, "message"));
}

HP_OPERATION(no_loop, c)
{
}

HP_OPERATION(leave_early, c)
{
	HP_MEASURE(c) {
		break;
	}
}

HP_OPERATION(loop_twice, c)
{
	idle(c);
	idle(c);
}

HP_OPERATION(result_inside, c)
{
	HP_MEASURE(c) {
		hp_result(c, "x", 1);
	}
}

HP_MAIN()
