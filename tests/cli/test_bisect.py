"""bisect and --current-benchmarks. Most histories change allocations, which are counted exactly."""

import fcntl
import json
import signal

import pytest

from builds import cached_cc
from driver import PATIENCE_S
from sides import DOUBLE, WIDE, commit, git, verdicts, write_side

pytestmark = pytest.mark.timing

COUNTS = ("work", "--metric", "allocations", "--horizon", "100")
WORKER = """
#include <hot_path.h>
#include "count.h"
HP_OPERATION(work, c) { HP_MEASURE(c) { for (int i = 0; i < COUNT; i++) {
    void *block = malloc(8); HP_KEEP(block); free(block); } } }
HP_MAIN()
"""
CASES = """worker { operations = { "work" }, run = { "./worker" }, build = "%s -o worker" }
           scenario { name = "plain", operations = { "work" } }"""


def add_benchmarks(project, source="worker.c", first=""):
    project.write(source, WORKER)
    project.write("scenarios/cases.lua", CASES % f"{first}{cached_cc()} -I. {source}")


def history(project, *counts, benchmarks=True):
    """A commit for each count of allocations. None does not build."""
    if benchmarks:
        add_benchmarks(project)
    commits = []
    for count in counts:
        project.write("count.h", f"#define COUNT {count}\n")
        commits.append(commit(project.root))
    return commits


def bisect(project, commits, *more, code=0):
    return project.json("bisect", commits[0], commits[-1], *COUNTS, *more, code=code)


@pytest.mark.slow
def test_a_slowdown_is_found_with_its_subject_size_and_function_and_git_is_left_alone(project):
    commits = []
    for flags in ("", "", "-DSYNTAX -include nothing.h", "", DOUBLE, DOUBLE):
        write_side(project.root, flags, compiler=cached_cc())
        commits.append(commit(project.root))
    git(project.root, "bisect", "start", commits[-1], commits[0])
    project.write("knobs.c", "an edit")
    state = [git(project.root, *words.split()) for words in ("status -s", "bisect log", "log -1")]
    done = project.run("bisect", commits[0], commits[-1], "work", *WIDE, "--save", "../found.json")
    ending = done.stdout.split(f"The commit is {commits[4][:12]} change\n")[1]
    assert "% slower" in ending and "parse_string" in ending and "spread" not in ending
    assert "commits left" in done.stderr
    saved = json.loads((project.root.parent / "found.json").read_text())
    assert (saved["first_bad"], saved["base"]["commit"]) == (commits[4], commits[3])
    assert saved["skipped"] == [commits[2]] and saved["cases"][0]["verdict"] == "slower"
    assert state == [git(project.root, *words.split())
                     for words in ("status -s", "bisect log", "log -1")]


@pytest.mark.parametrize("counts, place", [
    ((10, 20, 20, 20), 1), ((10, 10, 10, 20), 3), ((20, 20, 10, 10), 2), ((0, 0, 1, 1), 2),
    ((10, None, None, None, 10, 20, None, 20), 5),
])
def test_the_first_commit_with_the_change_is_the_answer(project, counts, place):
    commits = history(project, *counts)
    found = bisect(project, commits)
    assert found["first_bad"] == commits[place] and found["candidates"] == [commits[place]]
    assert set(found["skipped"]) <= {one for one, count in zip(commits, counts) if count is None}
    assert not found["is_spread"]


def test_ends_that_do_not_differ_have_no_answer(project):
    found = bisect(project, history(project, 10, 20, 10))
    assert (found["first_bad"], found["candidates"]) == (None, [])
    assert verdicts(found) == {"work/plain": "same"}


def test_a_change_among_commits_that_do_not_build_gives_them_all(project):
    commits = history(project, 10, 10, None, None, 20, 20)
    found = bisect(project, commits, code=2)
    assert found["first_bad"] is None and found["candidates"] == commits[2:5]


@pytest.mark.slow
def test_a_change_that_is_spread_is_said_to_be(project):
    commits = history(project, 100, 100, 110, 120, 130, 140, 140)
    found = bisect(project, commits)
    assert found["is_spread"] and found["first_bad"] in commits[2:6]
    slight = bisect(project, commits, "--threshold", "15%", code=2)
    assert slight["is_spread"] and slight["first_bad"] is None and len(slight["candidates"]) > 1


@pytest.mark.slow
@pytest.mark.parametrize("branch, is_in_merge", [
    ((10, 20, 20), False), ((10, 20, None), False), ((10, 10, 10), True)])
def test_a_merge_is_followed_into_its_branch(project, branch, is_in_merge):
    fork, = history(project, 10)
    git(project.root, "switch", "-c", "side")
    side = history(project, *branch)
    git(project.root, "switch", "main")
    project.write("other", "")
    good = commit(project.root)
    git(project.root, "merge", "--no-commit", "--no-ff", "side")
    merge, last = history(project, 20, 20)
    assert git(project.root, "merge-base", good, side[-1]) == fork
    assert bisect(project, [good, last])["first_bad"] == (merge if is_in_merge else side[1])


@pytest.mark.slow
def test_after_ctrl_c_the_same_command_goes_on(project):
    # The search needs the commit before the change, whose build waits for this lock.
    lock = project.root.with_name("lock")
    add_benchmarks(project, first=f"grep -q held count.h && flock {lock} true; ")
    commits = history(project, *[10] * 4, "10 // held", *[20] * 11, benchmarks=False)
    held = open(lock, "w")
    fcntl.flock(held, fcntl.LOCK_EX)
    with held, project.start("bisect", commits[0], commits[-1], *COUNTS) as process:
        first = next(line for line in process.stderr if "changed" in line)
        next(line for line in process.stderr if "commits left" in line)
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=PATIENCE_S)
    done = project.run("bisect", commits[0], commits[-1], *COUNTS)
    assert f"The commit is {commits[5][:12]}" in done.stdout
    assert process.returncode and "Going on from" in done.stderr and first not in done.stderr
    assert "Going on" not in project.run("bisect", commits[0], commits[-1], *COUNTS).stderr


def test_a_rise_from_no_allocations_is_put_in_words(project):
    commits = history(project, 0, 3)
    done = project.run("bisect", *commits, *COUNTS, "--save", "../found.json")
    assert "They differ: the older one has none" in done.stderr
    assert "higher" in done.stdout and "slower" not in done.stdout
    assert json.loads((project.root.parent / "found.json").read_text())["exit_code"] == 0


def test_mistakes_are_named(project):
    commits = history(project, 10, 20)
    assert "is not an ancestor" in project.error("bisect", *reversed(commits), "work", code=1)
    assert "the same commit" in project.error("bisect", "HEAD", "HEAD", "work", code=1)
    assert 'did you mean "work"' in project.error("bisect", *commits, "wrok", code=1)


def test_an_operation_may_still_be_named_bisect(project):
    project.write("scenarios/cases.lua", """command { operation = "bisect", run = { "true" } }
        scenario { name = "plain", operations = { "bisect" } }""")
    assert "unknown scenario" in project.error("bisect", "5", "plian", code=1)


@pytest.mark.slow
def test_benchmarks_that_are_not_even_committed_run_on_the_past(project):
    project.write("scenarios/old.lua", "error('an old file')")
    commits = history(project, 10, 10, 20, 20, benchmarks=False)
    (project.root / "scenarios/old.lua").unlink()
    add_benchmarks(project, "my_bench/worker.c")
    project.write("hot-path.ini", "[project]\nbenchmark_files = my_bench/*.c, nothing")
    words = ("compare", commits[0], commits[-1], *COUNTS, "--current-benchmarks")
    assert '"nothing", which matches no file' in project.error(*words, code=1)
    project.write("hot-path.ini", "[project]\nbenchmark_files = my_bench/*.c")
    assert verdicts(project.json(*words, code=3)) == {"work/plain": "slower"}
    assert bisect(project, commits, "--current-benchmarks")["first_bad"] == commits[2]


def test_a_comparison_of_nothing_says_so_and_suggests_the_option(project):
    commits = history(project, 10, benchmarks=False) + history(project, 20)
    words = ("compare", commits[0], *COUNTS)
    assert "Nothing was compared" in project.run(*words).stdout
    assert "--current-benchmarks" in project.run(*words, "--json").stderr
    assert "--current-benchmarks" in project.error("bisect", *commits, *COUNTS, code=2)
    assert "neither side is one" in project.error("compare", ".", ".", "--current-benchmarks",
                                                  code=1)
