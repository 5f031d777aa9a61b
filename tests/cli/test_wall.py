"""Profiles of time on and off the CPU."""

import os
import re
import subprocess

import pytest

import causes
from driver import WORKERS, tool, wait_until
from runtimes import slow

pytestmark = pytest.mark.timing

STEPS = ("doze", "take_locks", "drain")


def weight(made, *patterns):
    """Of the stacks that have a frame for each pattern."""
    return sum(count for stack, count in made.stacks().items()
               if all(any(re.fullmatch(one, frame) for frame in stack) for one in patterns))


@pytest.mark.alone
@pytest.mark.parametrize("flags", ["", "-fno-omit-frame-pointer", "-O0"])
def test_an_ordinary_user_sees_waits_split_as_they_were(project, flags):
    causes.declare(project, "c")
    project.become_ordinary_user()
    made = project.profile("waits", 100, "--sample", "wall", env={"FLAGS": flags})
    report = made.text("perf.report.txt")
    assert made.path.name == "waits-plain-100iters-wall"
    profile = made.case["profile"]
    assert (profile["kind"], profile["unit"]) == ("wall", "microseconds")

    # The worker's own clock says 60/30/10, give or take what the machine adds to each wait.
    took = [int(ns) for ns in made.text("worker.log").split()[1:4]]
    waits = (r"\[wait: clock_nanosleep\]", r"\[wait: futex \w+_lock\]", r"\[wait: read\]")
    seen = [weight(made, "main", "hp_operation_waits", *pair) for pair in zip(STEPS, waits)]
    for seen_us, took_ns in zip(seen, took):
        assert seen_us / sum(seen) == pytest.approx(took_ns / sum(took), abs=0.05), report
    assert sum(seen) * 1000 / profile["iterations"] == pytest.approx(made.case["ns_per_op"],
                                                                     rel=0.3), report
    assert weight(made, r"\[wait: futex table_lock\]") > weight(made, r".* queue_lock\]") > 0
    line = causes.line_of(causes.text_of("c"), "read(ends[0]")
    assert re.search(rf"\[wait: read\] +causes.c:{line} +drain", report), report
    assert profile["truncated"] < 0.02 * profile["samples"]


@pytest.mark.slow
def test_time_behind_another_program_is_not_a_wait(project):
    causes.declare(project, "c")
    cpu = {min(os.sched_getaffinity(0))}

    def confine():
        os.sched_setaffinity(0, cpu)

    with subprocess.Popen(["sh", "-c", "while :; do :; done"], preexec_fn=confine) as rival:
        try:
            made = project.profile("lines", 20000, "--sample", "wall", preexec_fn=confine)
        finally:
            rival.kill()
    assert made.share(r"\[preempted\]") > 0.3
    assert made.share(r"\[wait: .*") < 0.03
    assert made.share("mix") > 0.03


def test_a_cpu_profile_that_mostly_waits_says_so_first(project):
    causes.declare(project, "c")
    first = project.run("waits", 40, "-F", 9999, env={"HOT_PATH_PROFILE_STACK_SIZE": "4K"}).stdout
    assert re.match(r"waits/plain\n  waiting +\d.*off the CPU[^%]*--sample wall", first), first
    assert project.folders() == ["waits-plain-40iters"]


@pytest.mark.parametrize("language", [slow("csharp"), slow("java"), "javascript"])
def test_a_managed_wait_is_laid_to_its_caller_and_idle_threads_are_left_out(project, language):
    causes.declare(project, language)
    made = project.profile("waits", 50, "--sample", "wall")
    report = made.text("perf.report.txt")
    first = report.split("in the loop's thread\n")[1].splitlines()[1]
    assert re.search(r"\[wait: futex .*([Dd]oze|Waits)", first), report
    assert made.case["profile"]["idle_threads"] > 0


@pytest.mark.slow
def test_an_added_wait_names_its_culprit(project):
    edited = causes.declare_sides(project, "c", "// A wait goes here.", "usleep(300);")
    # Only on one CPU can a wait be told from the time behind other programs.
    for cases in project.root.glob("*/scenarios/cases.lua"):
        cases.write_text(cases.read_text().replace("worker {", "worker { cpus = 1,"))
    project.become_ordinary_user()
    case, = project.json("compare", "base", "head", "store/*", "--threshold", "30%",
                         code=3)["cases"]
    first = case["culprits"][0]
    assert (first["function"], first["file"], first["line"], first["in_diff"], first["wait"]) == (
        "save", "src/causes.c", causes.line_of(edited, "usleep"), True, "[wait: clock_nanosleep]")
    gained = case["ns_per_op"] - case["base"]["ns_per_op"]
    assert first["ns_per_op"] > 0.5 * gained


def test_record_sees_a_process_that_never_wakes(project):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stuck:
        wait_until(lambda: "(cat) S" in open(f"/proc/{stuck.pid}/stat").read())
        made = project.profile("record", "-p", stuck.pid, "-d", "300ms", "--sample", "wall")
        plain = project.run("record", "-p", stuck.pid, "-d", "100ms").stdout
    assert made.path.name.endswith("-wall")
    assert made.share(r"\[wait: read\]") > 0.99 and made.share("__libc_start_main") > 0.99
    assert sum(made.stacks().values()) >= 290_000
    assert plain.startswith("It was on a CPU for only 0.0%") and "--sample wall" in plain


def test_the_runs_of_a_command_have_their_waits(project):
    project.write("scenarios/cases.lua", """
        command { operation = "nap", run = { "sleep", "0.01" } }
        scenario { name = "plain", operations = { "nap" } }""")
    made = project.profile("nap", 10, "--sample", "wall", "-F", 1999)
    slept_us = weight(made, r"\[wait: clock_nanosleep\]") / made.case["profile"]["iterations"]
    assert 9000 < slept_us < 12000, made.text("perf.report.txt")


def test_a_host_that_hides_waits_is_named(project):
    causes.declare(project, "c")
    wrapper = project.root / "refuse"
    tool("cc", "-DREFUSED=SYS_process_vm_readv", WORKERS / "refuse_perf.c", "-o", wrapper)
    message = project.error("waits", 5, "--sample", "wall", prefix=[wrapper], code=2)
    assert "cannot see where process" in message and "ptrace_scope" in message
    assert "whole machine" in project.error("record", "-a", "--sample", "wall", code=2)
    assert "use cpu, wall or allocations" in project.error("waits", "--sample", "io", code=1)
