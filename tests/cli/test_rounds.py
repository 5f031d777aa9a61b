"""Many cases at once: lanes, the time limit, signals and going on from the journal."""

import json
import os
import re
import select
import signal

import pytest

from driver import PATIENCE_S, Project, tool, wait_until
from sides import WIDE, commit, verdicts

pytestmark = pytest.mark.timing

FOUR = {f"plain/n{n}": "slower" if n == 1 else "same" for n in range(1, 5)}
CORES = {line for line in tool("lscpu", "--parse=core").splitlines() if not line.startswith("#")}
needs_lanes = pytest.mark.skipif(len(CORES) < 2 or len(os.sched_getaffinity(0)) < os.cpu_count(),
                                 reason="needs two cores")


def write_side(project, head, operation="plain", cases=4, more=""):
    project.worker("lanes.c", operation, f"-DHEAD={head}")
    declared = project.root / "scenarios/cases.lua"
    values = ", ".join(map(str, range(1, cases + 1)))
    declared.write_text(declared.read_text().replace(
        'name = "plain",', f'name = "n{{n}}", vary = {{ n = {{ {values} }} }}, {more}'))


def write_sides(project, *arguments, **options):
    for head, name in enumerate(("base", "head")):
        write_side(Project(project.root / name), head, *arguments, **options)
    project.env.update(EVENTS=str(project.root.parent / "events"),
                       HOLD=str(project.root.parent / "hold"))
    return ("compare", "base", "head", *WIDE)


def events(project):
    path = project.root.parent / "events"
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


def most_cases_alive(project):
    alive, most = {}, 0
    for event, case, pid in events(project):
        if event == "start":
            alive[pid] = case
        else:
            del alive[pid]
        most = max(most, len(set(alive.values())))
    return most


def stop_at_the_last_case(project, words, stop=signal.SIGTERM, meanwhile=lambda: None):
    """With one lane the cases go in order, so the others have been screened by then."""
    hold = project.root.parent / "hold"
    hold.touch()
    with project.start(*words, "--jobs", 1, "--save", "out.json", "--junit", "out.xml") as process:
        assert wait_until(lambda: any(event == "held" for event, _, _ in events(project)))
        meanwhile()
        process.send_signal(stop)
        printed, _ = process.communicate()
    hold.unlink()
    assert not project.strays()
    (project.root.parent / "events").unlink()
    return process.returncode, printed


def cases_run(project):
    return {case for _, case, _ in events(project)}


def checkouts(project):
    """The words that compare a work tree with its commit."""
    write_side(project, 0)
    commit(project.root)
    write_side(project, 1)
    project.env.update(EVENTS=str(project.root.parent / "events"),
                       HOLD=str(project.root.parent / "hold"))
    return ("compare", "HEAD", *WIDE)


@pytest.mark.slow
@needs_lanes
@pytest.mark.parametrize("options, more, is_side_by_side", [
    ((), "", True), (("--jobs", 1), "", False), ((), 'schedule = "solo",', False)])
def test_cases_run_side_by_side_unless_told_not_to(project, options, more, is_side_by_side):
    words = write_sides(project, more=more)
    done = project.run(*words, *options, "--json", code=3)
    assert verdicts(json.loads(done.stdout)) == FOUR
    assert (most_cases_alive(project) > 1) == is_side_by_side
    assert "plain/n1: " in done.stderr and "% slower [" in done.stderr


@needs_lanes
def test_cases_that_cannot_live_together_are_given_the_machine(project):
    document = project.json(*write_sides(project, "jealous", cases=2))
    assert set(verdicts(document).values()) == {"same"}
    assert any("the folder is taken" in case["reason"] for case in document["cases"])


@pytest.mark.slow
def test_a_signal_keeps_every_case_and_the_same_command_goes_on(project):
    words = checkouts(project)
    code, printed = stop_at_the_last_case(project, words)
    saved = json.loads((project.root / "out.json").read_text())
    assert code == 3 and not saved["is_complete"] and "cut short" in printed
    assert verdicts(saved) == {**FOUR, "plain/n4": "skipped"}
    assert "Not measured: interrupted by SIGTERM" in saved["cases"][3]["reason"]
    assert 'errors="1"' in (project.root / "out.xml").read_text()

    done = project.run(*words, "--save", "out.json", "--junit", "out.xml", code=3)
    saved = json.loads((project.root / "out.json").read_text())
    assert "Going on from" in done.stderr and saved["is_complete"]
    assert verdicts(saved) == FOUR and cases_run(project) == {"1", "4"}
    assert saved["cases"][0]["culprits"][0]["function"] == "serve"

    again = project.run(*words, "--save", "out.json", "--junit", "out.xml", code=3)
    assert "Going on" not in again.stderr and cases_run(project) == {"1", "2", "3", "4"}


def test_checkouts_go_on_even_after_a_kill(project):
    words = checkouts(project)
    stop_at_the_last_case(project, words, signal.SIGKILL)
    assert verdicts(project.json(*words, code=3)) == FOUR
    assert cases_run(project) == {"1", "4"}


@pytest.mark.slow
@pytest.mark.parametrize("change", [None, "file", "option", "variable"])
@pytest.mark.parametrize("sides", [checkouts, write_sides])
def test_it_goes_on_only_if_nothing_has_changed(project, sides, change):
    words = sides(project)
    stop_at_the_last_case(project, words)
    if change == "file":
        project.write("data.txt" if sides is checkouts else "head/data.txt", "new")
    options = ("--horizon", "10ms") if change == "option" else ()
    done = project.run(*words, *options, "--save", "out.json", "--junit", "out.xml", code=3,
                       env={"CFLAGS": "-O1"} if change == "variable" else {})
    assert ("Going on" in done.stderr) == (change is None) == ("2" not in cases_run(project))


@pytest.mark.slow
def test_it_does_not_go_on_from_pairs_of_files_that_were_edited_meanwhile(project):
    words = write_sides(project)
    stop_at_the_last_case(project, words, meanwhile=lambda: project.write("head/late.txt", "new"))
    assert "Going on" not in project.run(*words, code=3).stderr


def test_a_new_case_that_there_was_no_time_to_try_stops_the_gate(project):
    write_side(Project(project.root / "base"), 0, cases=1)
    write_side(Project(project.root / "head"), 1, cases=2)
    document = project.json("compare", "base", "head", "plain/n2", "--time-limit", "1ms", code=2)
    assert verdicts(document) == {"plain/n2": "skipped"}


def test_the_time_limit_leaves_a_row_for_every_case(project):
    words = write_sides(project)
    (project.root.parent / "hold").touch()
    document = project.json(*words, "plain/n4", "--time-limit", "300ms", code=2)
    [case] = document["cases"]
    assert not document["is_complete"] and case["change"] is None
    assert "Not measured: the time limit was reached" in case["reason"]
    project.run(*words, "plain/n4", "--time-limit", "300ms", "--accept", "plain/n4")


@pytest.mark.slow
def test_one_case_s_input_error_keeps_the_others(project):
    words = write_sides(project, cases=3,
                        more="input = function(p) return ('x'):rep(3 // (3 - p.n)) end,")
    document = project.json(*words, code=3)
    assert verdicts(document) == {"plain/n1": "slower", "plain/n2": "same", "plain/n3": "failed"}
    assert document["is_complete"] and "scenarios/cases.lua" in document["cases"][2]["reason"]


@pytest.mark.slow
def test_a_cost_in_one_process_of_four_counts_in_full(project):
    [case] = project.json(*write_sides(project, "moody", cases=1), "--threshold", "10%",
                          "--budget", "60s", code=3)["cases"]
    assert case["verdict"] == "slower" and 0.4 < case["change"] < 2.5
    assert case["ns_per_op"] / case["base"]["ns_per_op"] - 1 == pytest.approx(case["change"])


def test_a_first_call_that_became_slow_is_told_of(project):
    [case] = project.json(*write_sides(project, "lazy", cases=1))["cases"]
    assert case["verdict"] == "same" and "The first call takes" in case["reason"]


@pytest.mark.slow
def test_a_regression_is_found_with_every_default(project, monkeypatch):
    monkeypatch.delenv("HOT_PATH_COMPARE_HORIZON")
    words = write_sides(project, cases=1)[:3]
    [case] = project.json(*words, code=3)["cases"]
    assert (case["verdict"], case["threshold"]) == ("slower", 0.02)
    assert case["horizon_iterations"] * case["base"]["ns_per_op"] > 100e6


def read_until(fd, pattern):
    shown = ""
    while not re.search(pattern, shown):
        assert select.select([fd], [], [], PATIENCE_S)[0], shown
        shown += (more := os.read(fd, 4096).decode())
        assert more, shown


@pytest.mark.slow
@pytest.mark.parametrize("connect, shown", [
    (os.openpty, r"\[#+ *\] [23] of 4 cases done"), (os.pipe, r"(?m)^\d of 4 cases done.*\n")])
def test_progress_is_a_bar_on_a_terminal_and_a_line_in_a_log(project, connect, shown):
    ours, theirs = connect()
    (project.root.parent / "hold").touch()
    with project.start(*checkouts(project), "--jobs", 1, "--json", stderr=theirs,
                       env={"TERM": "xterm"}) as process:
        os.close(theirs)
        try:
            read_until(ours, shown)
        finally:
            (project.root.parent / "hold").unlink()
        assert verdicts(json.load(process.stdout)) == FOUR
    os.close(ours)
