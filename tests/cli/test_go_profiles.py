"""Profiles of a Go benchmark's allocations and waits."""

import shutil

import pytest

from causes import line_of, site_rows
from driver import ROOT, tool
from frameworks import ADAPTER_ONLY, AGES, use_go

pytestmark = [pytest.mark.timing, ADAPTER_ONLY]

SUBJECT = ROOT / "benchmarks/subjects/kinds/go/kinds_test.go"
TEXT = SUBJECT.read_text()
PACKAGE = "example/suite/kinds."


def declare(project, age):
    use_go(project, age, "./kinds")
    (project.root / "kinds").mkdir()
    shutil.copy(SUBJECT, project.root / "kinds")


def place(words):
    return f"kinds_test.go:{line_of(TEXT, words)}"


@pytest.mark.parametrize("age", AGES)
def test_allocations_are_those_of_the_timed_loop(project, age):
    declare(project, age)
    # With more, Go could sample a pause's first allocation on another processor.
    project.env.update(GOMAXPROCS="1")
    for name, iterations, error in (("BenchmarkAllocate", 500_000, 0.03),
                                    ("BenchmarkPaused", 2000, 0.005)):
        made = project.profile(name, iterations, "--sample", "allocations")
        assert made.case["bytes_per_op"] == pytest.approx(1024, rel=0.01)
        assert made.share(".*makeLarge") == pytest.approx(0.75, abs=error)
        assert made.share(".*makeSmall") == pytest.approx(0.25, abs=error)
        assert made.share(".*(setUp|prepare)") < 0.01
        small = site_rows(made)["kinds.makeSmall"]
        assert float(small[2]) == pytest.approx(4, rel=0.05) and small[3] == place("byte, 64)")


@pytest.mark.slow
@pytest.mark.parametrize("age", AGES)
def test_waits_are_named_by_state_and_line(project, age):
    declare(project, age)
    made = project.profile("BenchmarkWait", 5, "--sample", "wall")
    stacks = made.stacks()
    for function, state in (("nap", "sleep"), ("receive", "chan receive"), ("fetch", "IO wait"),
                            ("takeLock", "semacquire" if age == "oldest" else "sync.Mutex.Lock")):
        own = {stack: weight for stack, weight in stacks.items() if PACKAGE + function in stack}
        assert max(own, key=own.get)[-1] == f"[wait: {state}]"
    assert place("<-answer") in made.text("perf.report.txt") and not made.share(".*setUp")


@pytest.mark.slow
def test_the_goroutines_of_run_parallel_are_the_loop(project):
    declare(project, "newest")
    printed = project.run("BenchmarkContend", 10, "--sample", "wall").stdout
    first = next(line for line in printed.splitlines() if "kinds_test.go" in line)
    assert "[wait: sync.Mutex.Lock]" in first and place("// contended") in first


@pytest.mark.slow
def test_a_comparison_names_the_site_that_gained(project):
    declare(project, "newest")
    head = project.root.with_name("head")
    tool("cp", "-r", project.root, head)
    (head / "kinds/kinds_test.go").write_text(TEXT.replace("i < 4;", "i < 6;"))
    case, = project.json("compare", ".", head, "BenchmarkAllocate", "--metric", "allocations,bytes",
                         code=3)["cases"]
    assert [(one["function"], one["line"], one["in_diff"]) for one in case["culprits"]] == [
        (PACKAGE + "makeSmall", line_of(TEXT, "i < 4;"), True)] * 2
    assert case["culprits"][0]["allocations_per_op"] == pytest.approx(2, rel=0.02)
    assert case["culprits"][1]["bytes_per_op"] == pytest.approx(128, rel=0.02)
