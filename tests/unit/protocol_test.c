#include "support.h"

#include "bench/worker/pauses.h"
#include "bench/worker/protocol.h"

#include <math.h>

// The message is valid until the next call.
static struct error *parse(const char *text, struct message *message)
{
	static char line[256];
	g_strlcpy(line, text, sizeof line);
	return protocol_parse(line, message);
}

static void a_batch_may_leave_figures_out_and_add_unknown_ones(G_GNUC_UNUSED void **state)
{
	struct message message;
	assert_ok(parse("done 1500 colour=red cpu=1400", &message));
	assert_int_equal(message.kind, MESSAGE_DONE);
	assert_near(message.batch.elapsed_ns, 1500, 0);
	assert_near(message.batch.cpu_ns, 1400, 0);
	assert_true(isnan(message.batch.waited_ns));
}

static struct batch batch_of(const char *line)
{
	struct message message;
	assert_ok(parse(line, &message));
	return message.batch;
}

static void the_median_cost_of_a_pause_is_subtracted(G_GNUC_UNUSED void **state)
{
	struct pause_cost cost = { 0 };
	for (int i = 0; pause_cost_wants_trial(&cost); i++) {
		struct batch trial = batch_of(i == 4 ? "done 90000 pauses=9 untimed=72000"
						     : "done 400 pauses=9 untimed=72000");
		pause_cost_add_trial(&cost, &trial);
	}
	struct batch batch =
		batch_of("done 104000 cpu=109000 thread-cpu=104000 pauses=100 untimed=900000");
	pause_cost_subtract(&cost, &batch);
	assert_near(batch.elapsed_ns, 100000, 0);
	assert_near(batch.cpu_ns, 100000, 0);
	assert_near(batch.untimed_ns, 904000, 0);
	assert_false(pause_cost_wants_trial(&cost));

	batch = batch_of("done 104000 cpu=309000 thread-cpu=104000 pauses=100 untimed=9000000");
	pause_cost_subtract(&cost, &batch);
	assert_near(batch.cpu_ns, 305000, 0);
	assert_true(pause_cost_wants_trial(&cost));
}

static void results_and_messages_are_decoded(G_GNUC_UNUSED void **state)
{
	struct message message;
	assert_ok(parse("result 00fF41", &message));
	assert_int_equal(message.size, 3);
	assert_memory_equal(message.data, "\0\377A", 3);
	assert_ok(parse("wrong 5%25 off%0Aor 100%", &message));
	assert_int_equal(message.kind, MESSAGE_WRONG);
	assert_string_equal(message.data, "5% off\nor 100%");
}

static void a_line_outside_the_protocol_is_refused(G_GNUC_UNUSED void **state)
{
	const char *lines[] = { "",	      "hello",	      "readyish",
				"done",	      "done -1",      "done 1.5",
				"result 0",   "result zz",    "done 99999999999999999999",
				"done 1 cpu", "done 1 cpu=x", "timed 1",
				"timed 1 x" };
	struct message message;
	for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
		assert_error(parse(lines[i], &message), "not in the protocol");
}

static void another_version_is_refused(G_GNUC_UNUSED void **state)
{
	struct message message;
	assert_ok(parse("hot-path 1", &message));
	assert_error(parse("hot-path 10", &message), "speaks version 1");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_batch_may_leave_figures_out_and_add_unknown_ones),
		cmocka_unit_test(the_median_cost_of_a_pause_is_subtracted),
		cmocka_unit_test(results_and_messages_are_decoded),
		cmocka_unit_test(a_line_outside_the_protocol_is_refused),
		cmocka_unit_test(another_version_is_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
