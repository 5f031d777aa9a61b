"""Counts cover the loop, all of it, and nothing else."""

import re
import resource
from pathlib import Path

import pytest

from driver import PERF, tool
from stranger import STRANGER

pytestmark = pytest.mark.timing

PARANOID = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
HARDWARE = ["cycles", "instructions", "branches", "branch-misses", "cache-references",
            "cache-misses"]
unprivileged = pytest.mark.skipif(PARANOID != 2, reason="kernel.perf_event_paranoid is not 2")


def stock_count(event, *command):
    """What perf stat counts, or None if it cannot."""
    printed = tool(PERF, "stat", "-x", ";", "--log-fd", "1", "-e", event, "--", *command)
    counts = re.findall(r"^(\d+);", printed, re.M)
    return sum(map(int, counts)) if counts else None


def declare_pages(project, arguments):
    project.copy("pages.c", "spin.h")
    project.write("scenarios/cases.lua", f"""
        command {{ operation = "pages", run = {{ "./pages", {arguments} }},
                   build = "cc -O2 $HOT_PATH_CFLAGS pages.c -o pages" }}
        scenario {{ name = "plain", operations = {{ "pages" }}, fixed = {{ count = 2000 }} }}""")


def test_exactly_the_iterations_asked_for_are_counted(project):
    project.worker("loads.c", "faults")
    made = project.profile("faults", 37)
    assert made.case["iterations"] == 37
    assert made.total("page-faults") == pytest.approx(3700, abs=20)
    assert re.search(r"page-faults +3,7\d\d +100\b", made.text("perf.stat.txt"))


def test_the_hand_over_is_not_reported_as_the_work_of_a_tiny_loop(project):
    made = project.profile("serialize", 1, "small-message")
    report = made.text("perf.report.txt")
    hottest_ns = re.search(r"% +[\d.]+% +([\d,.]+) ", report)[1].replace(",", "")
    assert float(hottest_ns) <= made.case["ns_per_op"] * made.case["cpus"]
    assert all(float(used) <= 1.5 for used in re.findall(r"([\d.]+) CPUs used", report))


def test_a_long_set_up_adds_no_sample_and_no_count(project):
    project.worker("loads.c", "long-set-up")
    made = project.profile("long-set-up", 100)
    assert made.share("prepare") == 0
    assert made.share("work") > 0.9
    assert made.total("page-faults") < 20


def test_new_threads_and_children_are_counted_and_sampled(project):
    project.worker("loads.c", "new-threads-and-children")
    made = project.profile("new-threads-and-children", 20)
    assert 1100 <= made.case["counters"]["page-faults"] < 1300
    assert made.share("on_thread") > 0.05
    assert made.share("in_child") > 0.05


def test_a_thread_from_the_set_up_is_counted_and_sampled(project):
    project.worker("loads.c", "old-thread")
    made = project.profile("old-thread", 20)
    assert made.case["counters"]["page-faults"] == pytest.approx(100, abs=1)
    assert made.share("on_thread") > 0.8


def test_what_the_host_lacks_is_not_supported_and_never_zero(project):
    project.worker("split.c", "split")
    made = project.profile("split", 100)
    for event in HARDWARE:
        if stock_count(event, "true") is None:
            assert made.case["counters"][event] is None
            assert re.search(rf"{event} +not (supported|counted)", made.text("perf.stat.txt"))
        else:
            assert made.case["counter_details"][event]["absence"] != "not supported"


def test_a_real_pmu_counts_instructions_and_samples_cycles(project):
    if not stock_count("instructions", "true"):
        pytest.skip("this machine has no hardware counters")
    project.worker("split.c", "split")
    made = project.profile("split", 2000, "--events", "cycles,instructions")
    # A step is a multiplication, an addition and a branch, give or take.
    assert 2 * 20000 < made.case["counters"]["instructions"] < 8 * 20000
    assert made.case["counters"]["cycles"] > 20000
    assert "cycles per instruction" in made.text("perf.stat.txt")


def test_events_picks_other_counters(project):
    project.worker("loads.c", "faults")
    counters = project.profile("faults", 50, "--events", "minor-faults,cs").case["counters"]
    assert list(counters) == ["task-clock", "minor-faults", "context-switches"]
    assert counters["minor-faults"] == pytest.approx(100, abs=1)


def test_a_command_runs_once_an_iteration_and_perf_stat_agrees(project):
    declare_pages(project, '"{count}"')
    made = project.profile("pages", 5)
    stock = stock_count("page-faults", project.root / "pages", 2000)
    assert made.case["counters"]["page-faults"] == pytest.approx(stock, rel=0.02)
    assert made.share("compute") > 0.05
    assert "start-up" in made.text("perf.report.txt")


def test_a_command_with_iterations_runs_once_in_all(project):
    declare_pages(project, '"1", "{iterations}"')
    made = project.profile("pages", 20)
    stock = stock_count("page-faults", project.root / "pages", 1, 20)
    assert made.total("page-faults") == pytest.approx(stock, rel=0.5)
    assert made.share("compute") > 0.8


@unprivileged
def test_an_ordinary_user_gets_a_profile_with_no_false_zero(project):
    project.worker("loads.c", "naps")
    project.become_ordinary_user()
    made = project.profile("naps", 50)
    assert made.total("context-switches") >= 25
    assert made.total("task-clock") > 0
    assert made.share("hp_operation_naps") >= 0.99


@unprivileged
def test_an_ordinary_user_is_told_of_the_kernel_time_that_went_unseen(project):
    project.worker("loads.c", "system-calls")
    project.become_ordinary_user()
    made = project.profile("system-calls", 1000)
    assert made.case["profile"]["unseen"] > 0.1
    assert "sysctl kernel.perf_event_paranoid=1" in made.text("perf.report.txt")


@unprivileged
def test_an_ordinary_user_who_may_lock_no_memory_gets_a_profile(project):
    project.worker("split.c", "split")
    # All of a user's profilers share one allowance, so this user runs no others.
    project.become_ordinary_user(user=STRANGER)
    made = project.profile("split", 1000, preexec_fn=lambda: resource.setrlimit(
        resource.RLIMIT_MEMLOCK, (0, 0)))
    assert made.share("sixty") == pytest.approx(0.6, abs=0.05)
