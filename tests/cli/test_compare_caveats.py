"""What compare and bench say when a figure or a pass could mislead."""

import pytest

from sides import DOUBLE, WIDE, commit, verdicts, write_side

pytestmark = pytest.mark.timing

SAME_CODE = "Both sides ran the same machine code"
BUSY = "kept the machine busy"


def rewrite(path, old, new):
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.slow
def test_a_build_that_misses_the_change_is_pointed_out(project):
    for side in ("base", "head"):
        cases = write_side(project.root / side, compiler="cc") / "scenarios/cases.lua"
        rewrite(cases, 'build = "', 'build = "test -e worker || ')
    project.run("-C", "head", "bench", "--budget", "50ms")
    rewrite(project.root / "head/knobs.c", "state >> 7", "state >> 9")
    assert SAME_CODE in project.run("compare", "base", "head", *WIDE).stdout
    (project.root / "head/worker").unlink()
    assert SAME_CODE not in project.run("compare", "base", "head", *WIDE).stdout


@pytest.mark.slow
def test_a_culprit_with_no_debug_information_is_pointed_out(project):
    write_side(project.root / "base")
    for flags, is_said in (("-g0", True), ("-g", False)):
        write_side(project.root / "head", f"{DOUBLE} {flags}")
        [case] = project.json("compare", "base", "head", *WIDE, code=3)["cases"]
        assert case["culprits"][0]["function"] == "parse_string"
        assert ("without -g" in (case["reason"] or "")) == is_said


@pytest.mark.slow
@pytest.mark.alone
def test_brief_threads_on_a_busy_host_stay_unpinned_and_are_warned_of(project, host_load):
    write_side(project.root, operations='"work", "brief-threads"')
    printed = project.run("bench", "--budget", "300ms", "--save", "saved.json").stdout
    assert f"\nbrief-threads/plain\n  other programs {BUSY}" in printed
    cases = project.json("compare", ".", ".", "--budget", "1s", "--threshold", "500%")["cases"]
    assert [(case["cpus"] > 1, BUSY in (case["reason"] or "")) for case in cases] == [
        (False, False), (True, True)]
    assert cases[0]["crowded"] is None and cases[1]["crowded"] > 0.25


def test_a_pattern_needs_no_head_and_a_dot_works_from_a_subfolder(project):
    commit(write_side(project.root, operations='"work", "steady"'))
    assert verdicts(project.json("compare", "main", "st*", *WIDE)) == {"steady/plain": "same"}
    assert verdicts(project.json("-C", "scenarios", "compare", "main", ".", "work", *WIDE)) == {
        "work/plain": "same"}
    assert "not a file, a folder or a git revision" in project.error("compare", "main", "mian",
                                                                     code=1)


def test_a_source_that_was_never_committed_is_suspected(project):
    write_side(project.root)
    project.write(".gitignore", "knobs.c")
    commit(project.root)
    assert "fresh checkout" in project.run("compare", "main", code=2).stdout
