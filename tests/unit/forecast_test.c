#include "journals.h"
#include "support.h"

#include "bench/rounds/forecast.h"

#define CASES 10
#define LANES 4

struct suite {
	struct gate_case all[CASES], *cases[CASES];
	struct decision_pool pool;
	struct noise noise;
};

static int make_suite(void **state)
{
	struct suite *suite = g_new0(struct suite, 1);
	for (size_t i = 0; i < CASES; i++)
		suite->cases[i] = &suite->all[i];
	suite->pool.cases = CASES;
	suite->noise = (struct noise){ .random = g_rand_new_with_seed(1), .kind = NOISE_NORMAL };
	*state = suite;
	return 0;
}

static int free_suite(void **state)
{
	struct suite *suite = *state;
	for (size_t i = 0; i < CASES; i++)
		decision_cleanup(&suite->all[i].decisions[METRIC_TIME]);
	g_rand_free(suite->noise.random);
	g_free(suite);
	return 0;
}

static struct decision *screen(struct suite *suite, size_t index, struct habits habits)
{
	struct decision *decision = &suite->all[index].decisions[METRIC_TIME];
	suite->all[index].next_task = TASK_PAIR;
	decision_begin(decision, USUAL_GOAL, &suite->pool);
	while (decision->stage == GATE_SCREEN)
		give_a_pair(decision, &habits, &suite->noise);
	return decision;
}

static struct forecast forecast_of(const struct suite *suite, unsigned count)
{
	return forecast_make(suite->cases, count, &suite->pool, LANES);
}

static void cases_to_come_take_as_long_as_those_before(void **state)
{
	struct suite *suite = *state;
	assert_true(isnan(forecast_of(suite, CASES).lanes_ns));

	const struct decision *first = screen(suite, 0, (struct habits){ .luck = 0.001 });
	assert_int_equal(first->stage, GATE_DONE);
	assert_near(forecast_of(suite, 1).lanes_ns, 0, 1);
	assert_near(forecast_of(suite, CASES).lanes_ns, (CASES - 1) * first->spent_ns, 1);

	suite->all[1].needs_machine = true;
	assert_near(forecast_of(suite, CASES).lanes_ns, (CASES - 2 + LANES) * first->spent_ns, 1);
}

static void a_suspect_that_runs_solo_holds_every_lane(void **state)
{
	struct suite *suite = *state;
	struct decision *suspect = screen(suite, 0, (struct habits){ 0.2, USUAL_NOISE });
	assert_int_equal(suspect->stage, GATE_CONFIRM);
	double in_turns_ns = forecast_of(suite, 1).lanes_ns;
	assert_true(in_turns_ns > 0);

	suspect->runs_alone = true;
	assert_near(forecast_of(suite, 1).lanes_ns, LANES * in_turns_ns, 1);
}

static void an_undecided_case_takes_no_more_than_the_pool_has(void **state)
{
	struct suite *suite = *state;
	const struct decision *noisy = screen(suite, 0, (struct habits){ .luck = 0.03 });
	assert_int_equal(decision_claim(noisy).rank, CLAIM_POOL);
	assert_near(forecast_of(suite, 1).lanes_ns, noisy->spent_ns, 1);

	suite->pool.spent_ns += decision_pool_left_ns(&suite->pool) - noisy->spent_ns / 2;
	assert_near(forecast_of(suite, 1).lanes_ns, noisy->spent_ns / 2, 1);
}

static void a_second_opinion_starts_each_of_the_suites_programs_once(void **state)
{
	struct suite *suite = *state;
	static const char *const runs[][2] = { { "./first" }, { "./second" } };
	for (size_t i = 0; i < CASES; i++) {
		suite->all[i].next_task = TASK_PAIR;
		suite->all[i].programs[HEAD].own.run = runs[i >= CASES / 2];
		suite->all[i].plan.solo[BASE].setup_ns = 1e9;
		suite->all[i].plan.solo[HEAD].pace.warm_up_ns = 2e9;
	}
	assert_near(forecast_of(suite, CASES).second_opinion_ns, 2 * 3e9, 1);
}

#define SUITE_TEST(test) cmocka_unit_test_setup_teardown(test, make_suite, free_suite)

int main(void)
{
	const struct CMUnitTest tests[] = {
		SUITE_TEST(cases_to_come_take_as_long_as_those_before),
		SUITE_TEST(a_suspect_that_runs_solo_holds_every_lane),
		SUITE_TEST(an_undecided_case_takes_no_more_than_the_pool_has),
		SUITE_TEST(a_second_opinion_starts_each_of_the_suites_programs_once),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
