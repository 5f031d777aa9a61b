"""A verdict agrees with running each build alone, whatever the program's habits."""

import os
import resource

import pytest

from driver import Project
from sides import WIDE, write_exact_sides

pytestmark = pytest.mark.timing


def write_sides(project, operation, scenario=""):
    for head, name in enumerate(("base", "head")):
        Project(project.root / name).worker("habits.c", operation, f"-DHEAD={head}",
                                            scenario=scenario)


def compare(project, *options, code=0):
    [case] = project.json("compare", "base", "head", *WIDE, *options, code=code)["cases"]
    return case


@pytest.mark.slow
def test_a_late_cost_is_found_and_named(project):
    write_sides(project, "late", 'horizon = "50k"')
    case = compare(project, code=3)
    assert case["horizon_iterations"] == case["base"]["horizon_iterations"] == 50000
    assert 1 < case["change"] < 4 and case["culprits"][0]["function"] == "tidy"

    before = compare(project, "--horizon", "10k")
    assert (before["verdict"], before["horizon_iterations"]) == ("same", 10000)
    assert compare(project, "--metric", "allocations", code=3)["allocations_per_op"] == 1 / 50000


def test_a_late_cost_is_told_of_and_sampled_over_the_horizon_only(project):
    write_exact_sides(project, "late", "horizon = 200")
    case = compare(project, "--budget", "10m", code=3)
    assert case["change"] == pytest.approx(20)
    assert "life: the first tenth of the horizon alone would show +0.0%" in case["reason"]
    assert case["profile"]["iterations"] == 200


def test_a_cache_that_turns_empty_does_not_dilute_a_change(project):
    write_exact_sides(project, "cached", "horizon = 200")
    [case] = project.json("compare", "base", "head", "--budget", "3s", code=3)["cases"]
    assert case["change"] == pytest.approx(0.03, abs=0.001)
    assert case["base"]["ns_per_op"] == pytest.approx(1e6, rel=0.01)
    assert case["method"] == "solo" and "both sides are much slower in turns" in case["reason"]

    case = compare(project)
    assert (case["verdict"], case["method"]) == ("same", "turns")
    assert case["change"] < 0.02 and case["high"] == pytest.approx(0.03, abs=0.001)
    assert "2.0 times those of a side that runs alone" in case["reason"]


@pytest.mark.slow
def test_bench_covers_the_horizon_and_says_when_it_cannot(project):
    write_sides(project, "late", "horizon = 50000")
    base, head = (project.json("-C", side, "bench", "--budget", "5s")["cases"][0]
                  for side in ("base", "head"))
    assert head["horizon_iterations"] == 50000 and not head["horizon_was_cut"]
    assert head["ns_per_op"] > 1.5 * base["ns_per_op"]
    assert "cut its horizon short" in project.run("-C", "head", "bench", "--budget", "9ms").stdout


def test_a_budget_that_cuts_the_horizon_is_reported(project):
    write_sides(project, "late")
    case = compare(project, "--horizon", "1G", "--budget", "20ms", "--threshold", "900%")
    assert case["base"]["horizon_was_cut"] and "cut the horizon short" in case["reason"]


@pytest.mark.slow
def test_a_rate_limit_is_not_hidden_by_turns(project):
    write_sides(project, "paced", "horizon = 100")
    # Its size is not checked: on a busy machine, waiting for a CPU takes the place of sleep.
    assert compare(project, code=3)["verdict"] == "slower"


@pytest.mark.slow
def test_sides_that_share_a_file_run_alone(project):
    write_sides(project, "scratch-file")
    case = compare(project, code=3)
    assert case["method"] == "solo" and f"{project.root}/scratch" in case["reason"]
    forced = compare(project, "--schedule", "turns", "--budget", "1s")
    assert forced["verdict"] == "inconclusive" and "--schedule solo" in forced["reason"]


@pytest.mark.parametrize("operation", ["exclusive", "waits-for-lock", "hates-signals"])
def test_sides_that_cannot_take_turns_run_alone(project, operation):
    write_sides(project, operation)
    case = compare(project)
    assert (case["verdict"], case["method"]) == ("same", "solo")
    assert "cannot both be alive, or cannot be stopped" in case["reason"]


@pytest.mark.slow
@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_sides_that_are_not_equally_parallel_run_alone(project):
    write_sides(project, "second-thread", 'horizon = "200ms"')
    case = compare(project, "--threshold", "900%", "--budget", "2s")
    assert case["method"] == "solo" and "CPUs busy" in case["reason"]


def test_a_scenario_may_ask_to_run_alone(project):
    write_sides(project, "exclusive", 'schedule = "solo"')
    case = compare(project)
    assert case["method"] == "solo" and "ran alone" not in case["reason"]
    assert "--schedule solo" in compare(project, "--schedule", "turns", code=2)["reason"]


@pytest.mark.slow
def test_a_helper_process_is_counted_in_full(project):
    write_sides(project, "helper", "horizon = 100")
    [culprit, *_] = compare(project, code=3)["culprits"]
    # The elapsed gain grows with load. But no CPU does the 400,000 more multiplications faster.
    assert culprit["function"] == "tidy" and culprit["ns_per_op"] > 100_000


def test_a_helper_that_nobody_waits_for_is_not_another_programs_load(project):
    def ours_ns():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return 1e9 * (usage.ru_utime + usage.ru_stime)

    project.worker("habits.c", "helper", "-DHEAD=1", scenario="horizon = 1000")
    before_ns = ours_ns()
    [case] = project.json("bench", "--budget", "1s")["cases"]
    # Load is the CPUs' time less that of the runner and of all that it has reaped.
    assert ours_ns() - before_ns > 0.8 * case["counter_details"]["task-clock"]["total"] > 1e8


@pytest.mark.slow
def test_memory_and_allocations_are_told_of_and_can_gate(project):
    write_sides(project, "hoards")
    reason = compare(project)["reason"]
    assert "Peak memory went from 2" in reason
    assert "Allocations per iteration went from 0 to 1" in reason

    case = compare(project, "--metric", "time,memory, bytes", "--shard", "1/1",
                   "--save", "saved.json")
    others = case["other_metrics"]
    assert case["verdict"] == "same" and set(others) == {"memory", "bytes"}
    assert others["memory"]["verdict"] == "slower" and 0.5 < others["memory"]["change"] < 1.1
    assert others["bytes"]["from_zero"]
    merged = project.run("merge", "saved.json", code=3).stdout
    assert "more peak memory" in merged and "1 case: 1 higher" in merged
    assert compare(project, "--metric", "memory", "--accept", "hoards")["verdict"] == "slower"


def test_an_answer_that_became_unsteady_fails_a_strict_gate(project):
    write_sides(project, "races")
    assert compare(project)["became_unsteady"]
    assert "unsteady answer" in project.run("compare", "base", "head", *WIDE, "--strict",
                                            code=2).stderr
    project.run("compare", "head", "head", *WIDE, "--strict")


@pytest.mark.quick
@pytest.mark.parametrize("option, said", [
    (("--horizon", "2m"), "millions or minutes"),
    (("--schedule", "alone"), "auto, turns or solo"),
    (("--metric", "time,ram"), '"ram"'),
    (("--metric", ","), "unknown metric"),
])
def test_a_mistyped_option_is_named(project, option, said):
    write_sides(project, "late")
    assert said in project.error("compare", "base", "head", *option, code=1)
