"""A benchmark that was edited is marked, and runs as HEAD has it on both sides where that is safe.

Most cases count allocations, which are exact.
"""

import csv

import pytest

from builds import cached_cc
from frameworks import by_name, python_for
from sides import commit, git, verdicts

LIBRARY = """#include <stdlib.h>
static void allocate(int times) { while (times--) { void *volatile p = malloc(8); free(p); } }
static void steady(int size) { allocate(size); }
static void doubled(int size) { allocate(1 * size); }
"""
WORKER = """#include <hot_path.h>
#include "../library.h"
static void own(void) { steady(6); }
HP_OPERATION(grown, c) { HP_MEASURE(c) { steady(3); } }
HP_OPERATION(halved, c) { HP_MEASURE(c) { doubled(8); } }
HP_OPERATION(inside, c) { HP_MEASURE(c) { own(); } }
HP_OPERATION(untouched, c) { HP_MEASURE(c) { steady(1); } }
HP_MAIN()
"""
COUNTS = ("compare", "HEAD", "--metric", "allocations")
BOTH = "The benchmark changed (scenarios/worker.c). Both sides got head's version."
EXTRA_BUILD = "is built with head's version"


def start(project):
    project.write("library.h", LIBRARY)
    project.write("scenarios/worker.c", WORKER)
    project.write("scenarios/cases.lua", f"""
        local all = {{ "grown", "halved", "inside", "untouched" }}
        worker {{ operations = all, run = {{ "./worker" }},
                  build = "{cached_cc()} -O2 $HOT_PATH_CFLAGS scenarios/worker.c -o worker" }}
        scenario {{ name = "s", operations = all, fixed = {{ size = 1 }}, threshold = "5%" }}""")
    commit(project.root)


def edit(project, name, *changes):
    text = (project.root / name).read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    project.write(name, text)


@pytest.mark.slow
def test_the_verdict_is_about_the_code_when_the_benchmark_was_edited(project):
    start(project)
    edit(project, "library.h", ("1 * size", "2 * size"))
    edit(project, "scenarios/worker.c", ("(3)", "(9)"), ("(8)", "(4)"))
    edit(project, "scenarios/cases.lua", ("5%", "10%"))
    compared = project.json(*COUNTS, "untouched", "grown", "halved", "--shard", "1/1",
                            "--save", "saved.json")
    assert list(verdicts(compared).items()) == [
        ("grown/s", "same"), ("halved/s", "slower"), ("untouched/s", "same")]
    cases = by_name(compared)
    assert [case["benchmark_changed"] for case in cases.values()] == [True, True, False]
    assert cases["grown/s"]["benchmark_note"] == BOTH
    assert cases["halved/s"]["change"] == 1 and cases["halved/s"]["loosened_from"] == 0.05
    assert git(project.root, "diff", "--shortstat").startswith("3 files changed")

    printed = project.run("merge", "saved.json", "--csv", "out.csv", "--junit", "out.xml", code=3)
    assert f"halved/s\n  {BOTH}\n  100% more" in printed.stdout.replace("100.00%", "100%")
    assert "The benchmark changed" in (project.root / "out.xml").read_text()
    rows = csv.DictReader((project.root / "out.csv").read_text().splitlines())
    assert sorted(row["benchmark_changed"] for row in rows) == ["false", "true", "true"]


def test_a_benchmark_that_base_cannot_build_is_compared_as_each_side_has_it(project):
    start(project)
    project.write("library.h", LIBRARY + "#define NEW_SIZE 9\n")
    edit(project, "scenarios/worker.c", ("(3)", "(NEW_SIZE)"))
    case, = project.json(*COUNTS, "grown", code=3)["cases"]
    assert case["change"] == 2 and "own version, because head's does not" in case["benchmark_note"]


@pytest.mark.slow
def test_code_beside_a_benchmark_is_never_copied_and_a_scenario_needs_no_build(project):
    start(project)
    edit(project, "scenarios/worker.c", ("(6)", "(12)"))
    edit(project, "scenarios/cases.lua", ("size = 1", "size = 2"))
    done = project.run(*COUNTS, "grown", "inside", code=3)
    assert "the edit may be to the code under test" in " ".join(done.stdout.split())
    assert "The benchmark changed (its parameters). Both sides got head's version." in done.stdout
    assert EXTRA_BUILD not in done.stderr


@pytest.mark.slow
def test_what_head_adds_removes_or_skips_is_judged_by_base_as_it_is(project):
    project.write("scenarios/suite.lua", f"""suite {{ framework = "pytest-benchmark",
        run = {{ "{python_for("oldest")}", "-m", "pytest" }} }}""")
    project.write("mine.py", "def work(size):\n    return size\n")
    project.write("test_it.py", """import pytest, mine
def test_old(benchmark):
    benchmark(mine.work, 1)
def test_kept(benchmark):
    benchmark(mine.work, 2)
""")
    commit(project.root)
    edit(project, "test_it.py", ("test_old", "test_new"),
         ("    benchmark(mine.work, 2)", "    pytest.skip('later')\n    benchmark(mine.work, 2)"))
    compared = project.json("compare", "HEAD", code=2)
    assert verdicts(compared) == {"test_new/default": "added", "test_kept/default": "skipped",
                                  "test_old/default": "removed"}
    kept = by_name(compared)["test_kept/default"]
    assert "does not run on base" in kept["benchmark_note"]
    assert "Base did not skip" in kept["reason"]
