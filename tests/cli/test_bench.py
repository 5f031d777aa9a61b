import json
import os
import subprocess

import pytest

from runtimes import needs
from sides import DOUBLE, verdicts, write_side

pytestmark = pytest.mark.timing

QUICK = ("--budget", "200ms")


def test_a_matrix_has_intervals_allocations_and_memory(project):
    write_side(
        project.root, operations='"work", "steady"', scenario="input = function() return 'x' end"
    )
    work, steady = project.json("bench", *QUICK)["cases"]
    assert (work["operation"], steady["operation"]) == ("work", "steady")
    assert work["ns_per_op_low"] <= work["ns_per_op"] <= work["ns_per_op_high"]
    assert len(work["process_ns_per_op"]) >= 3
    assert (work["allocations_per_op"], work["bytes_per_op"], work["instructions_per_op"]) == (
        0,
        0,
        None,
    )
    assert 1e5 < work["peak_rss_bytes"] < 2e7
    assert work["result_digest"] and steady["result_digest"] is None
    assert "/s" in project.run("bench", "work/*", *QUICK).stdout


def test_ratios_are_to_the_named_operation(project):
    write_side(project.root, DOUBLE, operations='"work", "steady"')
    work, steady = project.json("bench", "--relative-to", "steady")["cases"]
    assert (work["relative_to"], steady["ratio"]) == ("steady", 1)
    assert work["ratio"] == pytest.approx(4, rel=0.3)
    assert 'did you mean "steady"' in project.error("bench", "--relative-to", "stedy", code=1)


def test_a_failed_case_has_no_figure_and_the_others_are_saved(project):
    write_side(project.root, "-DCRASH", operations='"work", "steady"')
    project.run("bench", *QUICK, "--save", "out.json", code=2)
    work, steady = json.loads((project.root / "out.json").read_text())["cases"]
    assert work["ns_per_op"] is None and "SIGSEGV" in work["failure"]
    assert steady["ns_per_op"] > 0


@pytest.fixture
def saved(project):
    """A saved result of the project, and a way to save an edited copy of it."""
    write_side(project.root)
    document = project.json("bench", *QUICK)

    def edited(name, host=(), **case):
        project.write(
            name,
            json.dumps(
                {
                    **document,
                    "host": {**document["host"], **dict(host)},
                    "cases": [{**document["cases"][0], **case}],
                }
            ),
        )
        return name

    return edited


def times(ns):
    return {"ns_per_op": ns, "process_ns_per_op": [ns * (1 + i / 1000) for i in range(10)]}


def test_a_saved_result_is_judged_and_said_not_to_be_in_turns(project, saved):
    [case] = project.json(
        "compare", saved("a.json", **times(100)), saved("b.json", **times(200)), code=3
    )["cases"]
    assert case["verdict"] == "slower" and case["low"] < 1 < case["high"]
    assert "Not measured in turns" in case["reason"]


def test_a_saved_result_meets_the_project(project, saved):
    base = saved("a.json", **times(0.5))
    assert verdicts(project.json("compare", base, code=3)) == {"work/plain": "slower"}
    write_side(project.root, "-DANSWER=43")
    assert verdicts(project.json("compare", base, ".", code=3)) == {"work/plain": "changed-result"}


@pytest.mark.parametrize(
    "edit, named",
    [
        ({"host": {"cpu_model": "Another CPU"}}, "Another CPU"),
        ({"host": {"governor": "unusual"}}, "governor"),
        ({"host": {"power_source": "a bicycle"}}, "power source"),
        ({"input_digest": "0123"}, "another input"),
        ({"process_ns_per_op": [100]}, "one process"),
    ],
)
def test_unlike_sides_are_inconclusive(project, saved, edit, named):
    [case] = project.json(
        "compare", saved("a.json", **{**times(100), **edit}), saved("b.json", **times(200)),
        code=2,
    )["cases"]
    assert case["verdict"] == "inconclusive" and named in case["reason"]


def test_a_metric_that_was_not_saved_exits_2(project, saved):
    [case] = project.json("compare", saved("a.json"), "a.json", "--metric", "instructions", code=2)[
        "cases"
    ]
    assert "bench --metric instructions" in case["reason"]


def test_a_damaged_or_newer_file_is_refused(project, saved):
    project.write("cut.json", (project.root / saved("a.json")).read_text()[:200])
    project.write("newer.json", '{"format": 2, "cases": []}')
    assert "cut.json" in project.error("compare", "cut.json", "a.json", code=1)
    assert "is newer than" in project.error("compare", "newer.json", "a.json", code=1)


def test_artifact_folders_are_paired_whatever_their_names(project):
    write_side(project.root, DOUBLE, operations='"work", "steady"')
    steady, work = project.profile("steady", 20000).path, project.profile("work", 20000).path
    [case] = project.json("compare", steady, work, "--strict")["cases"]
    assert case["change"] == pytest.approx(case["ns_per_op"] / case["base"]["ns_per_op"] - 1)
    assert "task-clock" in project.run("compare", steady, work).stdout

    write_side(project.root, "-DANSWER=43")
    project.profile("work", 20000)
    assert verdicts(project.json("compare", f"{work}.previous", work, code=3)) == {
        "work/plain": "changed-result"
    }


def test_a_machine_that_slowed_down_is_no_regression(project, saved):
    [case] = project.json(
        "compare",
        saved("a.json", **times(100), gauge_ns=1000),
        saved("b.json", **times(190), gauge_ns=2000),
        code=2,
    )["cases"]
    assert (
        case["verdict"] == "inconclusive"
        and "The machine itself took 100.0% longer" in case["reason"]
    )


@pytest.mark.slow
def test_a_neighbour_on_the_same_cpu_is_graded_in_a_profile_and_left_out_of_a_bench(project):
    write_side(project.root)
    one_cpu = ("taskset", "-c", str(min(os.sched_getaffinity(0))))
    with subprocess.Popen([*one_cpu, "sh", "-c", "while :; do :; done"]) as neighbour:
        try:
            profile = project.profile("work", 100000, prefix=one_cpu)
            [case] = project.json("bench", prefix=one_cpu)["cases"]
        finally:
            neighbour.kill()
    assert profile.case["contended"] > 0.2
    assert "other programs had the CPU" in profile.text("perf.report.txt")
    assert case["ns_per_op"] < 1.5 * case["counters"]["task-clock"]


def test_scenarios_of_one_name_from_one_line_keep_their_own_inputs(project):
    project.write("scenarios/cases.lua", """
        for operation, text in pairs { long = "12345", short = "1" } do
          command { operation = operation, run = { "true" } }
          scenario { name = "one", operations = { operation }, input = function() return text end }
        end""")
    cases = project.json("bench", *QUICK)["cases"]
    assert {case["operation"]: case["input_bytes"] for case in cases} == {"long": 5, "short": 1}


def test_a_new_case_that_was_saved_as_failed_does_not_pass(project, saved):
    head = saved("b.json", operation="new", failure="it crashed")
    document = project.json("compare", saved("a.json"), head, code=2)
    assert verdicts(document) == {"new/plain": "failed", "work/plain": "removed"}
    assert "it crashed" in document["cases"][0]["reason"]


def test_a_ratio_is_taken_under_both_runtimes_settings(project):
    needs("node")
    project.write("scenarios/cases.lua", """
        command { operation = "plain", run = { "sh", "-c", 'echo "$NODE_PATH" >> seen' } }
        command { operation = "scripted", runtime = "node", run = { "true" } }
        scenario { name = "once", operations = { "plain", "scripted" } }""")
    project.run("bench", "scripted", "--relative-to", "plain", "--budget", "50ms")
    seen = (project.root / "seen").read_text().splitlines()
    assert seen and all("bindings" in line for line in seen)
