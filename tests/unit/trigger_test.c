#include "support.h"

#include "base/clock.h"
#include "live/watch/crossing.h"

#include <math.h>

#define TICK_MS 50

static void each_figure_takes_its_own_unit(G_GNUC_UNUSED void **state)
{
	struct triggers all;
	assert_ok(triggers_parse("CPU > 150 %, rss>1.5 G; faults>5,000/s or steal>10% throttled<1% "
				 "gen1>2M,exit crash SIGUSR1",
				 &all));
	const double limits[] = { 1.5, 0x1.8p30, 5000, 0.1, 0.01, 0x2p20, 0, 0, 0 };
	assert_int_equal(all.count, TRIGGER_KINDS);
	for (unsigned i = 0; i < all.count; i++) {
		assert_near(all.items[i].limit, limits[i], 1e-12);
		assert_non_null(triggers_find(&all, i));
	}
	assert_string_equal(all.items[0].text, "cpu>150 %");
	assert_true(triggers_find(&all, TRIGGER_THROTTLED)->is_floor);
	assert_int_equal(triggers_find(&all, TRIGGER_GENERATION)->generation, 1);
}

static void a_bad_trigger_names_its_fault(G_GNUC_UNUSED void **state)
{
	const char *cases[][2] = {
		{ "memory>1G", "rss>2G" },     { "gen3>1M", "gen2>100M" },
		{ ">80%", "no such trigger" }, { "cpu", "incomplete" },
		{ "exit,rss>", "incomplete" }, { "cpu>80", "percent sign" },
		{ "rss>100", "no unit" },      { "cpu=80%", "> or <" },
		{ "cpu>=80%", "> or <" },      { "exit>0", "takes no value" },
		{ "faults>5%", "5000/s" },     { "steal>100%", "never" },
		{ "cpu<0%", "never" },	       { "gen2>4G", "under 4G" },
		{ "gen2<1M", "more bytes" },   { "gen1>1M,gen2>1M", "one generation" },
		{ " , ", "no trigger" },       { "cpu>\xff", "not a percentage" },
	};
	struct triggers triggers;
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		assert_error(triggers_parse(cases[i][0], &triggers), cases[i][1]);
	g_autoptr(GString) many = g_string_new(NULL);
	for (int i = 0; i <= TRIGGER_MOST; i++)
		g_string_append(many, "exit,");
	assert_error(triggers_parse(many->str, &triggers), "at most 16");
}

struct story {
	struct trigger trigger;
	uint64_t lasting_ms, now_ms;
	struct crossing crossing;
};

// The events in a stretch of time at one value.
static int stay(struct story *story, double value, uint64_t ms)
{
	int events = 0;
	for (uint64_t end_ms = story->now_ms + ms; story->now_ms < end_ms;) {
		story->now_ms += TICK_MS;
		events += crossing_read(&story->crossing, &story->trigger,
					story->lasting_ms * NS_PER_MS, story->now_ms * NS_PER_MS,
					value);
	}
	return events;
}

static void a_spike_with_dips_is_one_event(G_GNUC_UNUSED void **state)
{
	struct story story = { .trigger.limit = 80 };
	assert_int_equal(stay(&story, 80, 1000), 0);
	assert_int_equal(stay(&story, 99, TICK_MS), 1);
	const double dips[][2] = { { 0, 150 }, { 50, 900 }, { 79, 4000 }, { NAN, 9000 } };
	for (size_t i = 0; i < G_N_ELEMENTS(dips); i++)
		assert_int_equal(stay(&story, dips[i][0], dips[i][1]) + stay(&story, 99, 5000), 0);
}

static void a_figure_that_has_settled_makes_a_new_event(G_GNUC_UNUSED void **state)
{
	struct story story = { .trigger.limit = 80 };
	assert_int_equal(stay(&story, 99, 500), 1);
	const double rests[][2] = { { 0, 250 }, { 50, 1050 }, { 79, 5050 } };
	for (size_t i = 0; i < G_N_ELEMENTS(rests); i++) {
		uint64_t ended_ms = story.now_ms + TICK_MS;
		assert_int_equal(stay(&story, rests[i][0], rests[i][1]), 0);
		assert_int_equal(stay(&story, 99, 500), 1);
		assert_int_equal(story.crossing.earlier_ended_ns, ended_ms * NS_PER_MS);
	}
}

static void a_condition_must_last_with_only_brief_lapses(G_GNUC_UNUSED void **state)
{
	struct story story = { .trigger.limit = 80, .lasting_ms = 2000 };
	assert_int_equal(stay(&story, 99, 1900), 0);
	assert_int_equal(stay(&story, 70, 250), 0);
	assert_int_equal(stay(&story, 99, 1000), 0);
	assert_int_equal(stay(&story, 70, 200), 0);
	assert_int_equal(stay(&story, 99, 800), 0);
	assert_int_equal(stay(&story, 99, TICK_MS), 1);
}

static void a_floor_is_crossed_from_above(G_GNUC_UNUSED void **state)
{
	struct story story = { .trigger = { .limit = 5, .is_floor = true } };
	assert_int_equal(stay(&story, NAN, 1000) + stay(&story, 50, 1000), 0);
	assert_int_equal(stay(&story, 1, 1000), 1);
	assert_int_equal(stay(&story, 50, 1000), 0);
	assert_int_equal(stay(&story, 1, 1000), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_figure_takes_its_own_unit),
		cmocka_unit_test(a_bad_trigger_names_its_fault),
		cmocka_unit_test(a_spike_with_dips_is_one_event),
		cmocka_unit_test(a_figure_that_has_settled_makes_a_new_event),
		cmocka_unit_test(a_condition_must_last_with_only_brief_lapses),
		cmocka_unit_test(a_floor_is_crossed_from_above),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
