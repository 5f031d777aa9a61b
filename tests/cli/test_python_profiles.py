"""Profiles of Python's lines and allocations."""

import shutil

import pytest

from causes import line_of, site_rows
from driver import ROOT
from frameworks import AGES, python_for
from runtimes import graded_as_if_sampling_were_slow, needs, program

pytestmark = pytest.mark.timing

SUBJECT = ROOT / "benchmarks/subjects/kinds/python"
TEXT = (SUBJECT / "kinds.py").read_text()
ALLOCATIONS = ("--sample", "allocations")
TESTS = """import kinds
def test_lines(benchmark):
    kinds.set_up()
    benchmark(kinds.lines, bytes(60_000))
def test_allocate(benchmark):
    kinds.set_up()
    benchmark(kinds.allocate)
"""


def declare(project, python, folder=".", text=TEXT):
    project.write(f"{folder}/kinds.py", text)
    shutil.copy(SUBJECT / "kinds_worker.py", project.root / folder)
    project.write(f"{folder}/scenarios/cases.lua", f"""
        local operations = {{ "lines", "allocate", "paused", "spawn" }}
        worker {{ operations = operations, runtime = "python",
                  run = {{ "{python}", "kinds_worker.py" }} }}
        scenario {{ name = "plain", operations = operations }}""")


def assert_lines(made):
    report = made.text("perf.report.txt")
    table = report.split("Hottest source lines\n")[1].splitlines()[1:4]
    for row, (words, share) in zip(table, (("60_000", 60), ("30_000", 30), ("10_000", 10))):
        percent, _, place, function = row.split()
        assert (place, function) == (f"kinds.py:{line_of(TEXT, words)}", "lines"), report
        assert float(percent.rstrip("%")) == pytest.approx(share, abs=7), report
    assert 'text.count(b\\",\\", 0, 60_000)' in made.text("sources.json")
    assert not made.share("set_up") and made.share("lines") > 0.95


def assert_allocations(made):
    assert (made.case["bytes_per_op"], made.case["allocations_per_op"]) == (
        pytest.approx(1024, rel=0.002), pytest.approx(5, rel=0.002))
    assert made.share("make_large") == pytest.approx(0.75, abs=0.005)
    small = site_rows(made)["make_small"]
    assert (small[2], small[-2]) == ("4", f"kinds.py:{line_of(TEXT, 'bytes(SMALL)')}")


@pytest.mark.parametrize("age", AGES)
def test_a_worker_has_lines_and_allocations(project, age):
    declare(project, python_for(age))
    made = project.profile("lines", 500)
    assert_lines(made)
    before = made.text("perf.report.txt")
    project.run("report", made.path)
    assert made.text("perf.report.txt") == before
    assert_allocations(project.profile("paused", 500, *ALLOCATIONS))


@pytest.mark.slow
@pytest.mark.parametrize("age", AGES)
def test_a_suite_has_lines_and_allocations_without_pytest_s_frames(project, age):
    project.write("kinds.py", TEXT)
    project.write("test_kinds.py", TESTS)
    project.write("scenarios/suite.lua", f"""suite {{ framework = "pytest-benchmark",
        run = {{ "{python_for(age)}", "-m", "pytest" }} }}""")
    made = project.profile("test_lines", 500)
    assert_lines(made)
    assert max(made.stacks(), key=made.stacks().get)[1] == "test_lines"
    assert_allocations(project.profile("test_allocate", 500, *ALLOCATIONS))


def test_a_loop_that_starts_threads_has_its_functions_named_by_trampolines(project):
    needs("python")
    declare(project, program("python"))
    made = project.profile("spawn", 100)
    assert made.share("lines") > 0.05
    assert "are the interpreter's" in made.text("perf.report.txt")
    assert "with the perf map on" in graded_as_if_sampling_were_slow(project, made)


def test_waits_are_named_by_trampolines(project):
    needs("python")
    declare(project, program("python"), text=TEXT.replace('text.count(b",", 0, 10_000)',
                                                          "time.sleep(0.002)"))
    stacks = project.profile("lines", 20, "--sample", "wall").stacks()
    assert any("lines" in stack and stack[-1] == "[wait: clock_nanosleep]" for stack in stacks)


@pytest.mark.slow
def test_a_comparison_names_the_line_that_gained(project):
    edited = TEXT.replace("0, 10_000)", "0, 60_000)").replace("bytes(SMALL)", "bytes(2 * SMALL)")
    declare(project, python_for("oldest"), "base")
    declare(project, python_for("oldest"), "head", edited.replace('text.count(b",", 0, 30_000)',
                                                                  "text.count(b',', 0, 30_000)"))
    case, = project.json("compare", "base", "head", "lines/*", "--threshold", "10%",
                         code=3)["cases"]
    first = case["culprits"][0]
    assert (first["function"], first["line"]) == ("lines", line_of(TEXT, "10_000"))
    case, = project.json("compare", "base", "head", "allocate/*", "--metric", "bytes",
                         code=3)["cases"]
    assert [(one["function"], one["line"], one["bytes_per_op"]) for one in case["culprits"]] == [
        ("make_small", line_of(TEXT, "bytes(SMALL)"), pytest.approx(4 * 31))]


def test_record_samples_a_command_unless_it_ignores_the_environment(project):
    project.write("kinds.py", TEXT + "\nfor _ in range(100_000):\n    allocate()\n")
    python = python_for("oldest")
    made = project.profile("record", *ALLOCATIONS, "--", python, "kinds.py")
    assert site_rows(made)["make_large"][-2].endswith(f"kinds.py:{line_of(TEXT, 'bytes(LARGE)')}")
    assert "without -E or -I" in project.error("record", *ALLOCATIONS, "--", python, "-I",
                                               "kinds.py", code=2)
