import json
import signal
from pathlib import Path

import pytest

from driver import Artifacts, wait_until
from sides import DOUBLE, WIDE, verdicts, write_exact_sides, write_side

pytestmark = pytest.mark.timing

BOTH = '"work", "steady"'


def compare(project, base, head, *options, code=0):
    write_side(project.root / "base", **base)
    write_side(project.root / "head", **head)
    return project.json("compare", "base", "head", *WIDE, *options, code=code)


def test_identical_code_is_the_same(project):
    [case] = compare(project, {}, {})["cases"]
    assert case["verdict"] == "same"
    assert -0.3 < case["low"] <= case["change"] <= case["high"] < 0.3
    assert case["culprits"] == []
    assert len(case["process_ns_per_op"]) == len(case["base"]["process_ns_per_op"]) >= 3


def test_a_regression_names_its_function_and_keeps_both_stacks(project):
    [case] = compare(project, {}, {"flags": DOUBLE}, code=3)["cases"]
    assert case["verdict"] == "slower"
    assert case["culprits"][0]["function"] == "parse_string"
    gained = case["ns_per_op"] - case["base"]["ns_per_op"]
    assert case["culprits"][0]["ns_per_op"] == pytest.approx(gained, rel=0.3)
    kept = project.root / ".artifacts/compare/work-plain"
    assert Artifacts(kept / "head").share("parse_string") > Artifacts(kept / "base").share(
        "parse_string"
    )


def test_an_ordinary_user_gets_culprits_too(project):
    write_side(project.root / "base")
    write_side(project.root / "head", DOUBLE)
    project.become_ordinary_user()
    assert "of it in parse_string" in project.run("compare", "base", "head", *WIDE, code=3).stdout


def test_an_improvement_passes(project):
    [case] = compare(project, {"flags": DOUBLE}, {})["cases"]
    assert case["verdict"] == "faster"
    assert case["culprits"][0]["function"] == "parse_string"
    assert case["culprits"][0]["ns_per_op"] < 0


def test_an_added_sleep_is_slower_and_said_to_be_off_the_cpu(project):
    [case] = compare(project, {}, {"flags": "-DSLEEP_US=200"}, "--budget", "2s", code=3)["cases"]
    assert case["verdict"] == "slower"
    assert "off the CPU" in case["reason"]


def test_an_accepted_change_passes_and_is_listed(project):
    [case] = compare(project, {}, {"flags": DOUBLE}, "--accept", "work/*")["cases"]
    assert (case["verdict"], case["accepted"]) == ("slower", True)
    assert "--accept" in project.error("compare", "base", "head", "--accept", "wrok/*", code=1)


def test_a_changed_answer_beats_a_failure(project):
    broken = """worker { operations = { "broken" }, run = { "false" } }
                scenario { name = "plain", operations = { "broken" } }"""
    document = compare(project, {"more": broken}, {"flags": "-DANSWER=43", "more": broken}, code=3)
    assert verdicts(document) == {"work/plain": "changed-result", "broken/plain": "failed"}


def test_an_answer_that_varies_is_not_checked(project):
    [case] = compare(project, {}, {"flags": "-DANSWER='getpid()'"})["cases"]
    assert case["verdict"] == "same"
    assert "head disagrees with itself" in case["reason"]


def test_one_failed_case_keeps_the_others_and_cannot_be_accepted(project):
    document = compare(
        project,
        {"operations": BOTH},
        {"operations": BOTH, "flags": "-DCRASH"},
        "--accept",
        "*",
        code=2,
    )
    assert verdicts(document) == {"work/plain": "failed", "steady/plain": "same"}
    assert "SIGSEGV" in document["cases"][0]["reason"]


def test_a_side_that_does_not_build_says_which(project):
    [case] = compare(project, {"flags": "-DPARSE=nonsense"}, {"records": 2}, code=2)["cases"]
    assert case["verdict"] == "failed"
    assert case["reason"].startswith("base") and "nonsense" in case["reason"]


def test_added_and_removed_cases_pass_if_another_is_compared(project):
    document = compare(project, {"operations": '"steady"'}, {}, code=2)
    assert verdicts(document) == {"work/plain": "added", "steady/plain": "removed"}
    assert document["cases"][0]["change"] is None
    project.run("compare", "base", "head", "--accept", "steady")
    project.run("compare", "base", "head", "work/*", "--strict")
    assert verdicts(compare(project, {"operations": BOTH}, {}))["steady/plain"] == "removed"
    project.run("compare", "base", "head", *WIDE, "--strict", code=2)


def test_a_new_case_that_is_broken_does_not_pass_as_added(project):
    document = compare(project, {"operations": '"steady"'}, {"flags": "-DCRASH"}, "work/*", code=2)
    assert verdicts(document) == {"work/plain": "failed"}


def test_a_base_that_fails_on_an_override_does_not_pass_as_added(project):
    document = compare(project, {"flags": "-DMOST_RECORDS=10"}, {}, "--records", 500, code=2)
    assert verdicts(document) == {"work/plain": "failed"}


def test_an_edited_scenario_is_given_to_both_sides(project):
    [case] = compare(
        project,
        {"scenario": "input = function() return 'a' end"},
        {"records": 500, "scenario": "input = function() return 'bb' end"},
    )["cases"]
    assert case["verdict"] == "same"
    assert case["base"]["params"] == {"records": 500}
    assert case["base"]["input_digest"] == case["input_digest"]


def test_an_edit_that_base_rejects_is_added_but_a_broken_base_fails(project):
    [case] = compare(project, {"flags": "-DMOST_RECORDS=10"}, {"records": 500})["cases"]
    assert case["verdict"] == "added"
    assert "too many records" in case["reason"]
    assert verdicts(compare(project, {"flags": "-DCRASH"}, {"records": 500}, code=2)) == {
        "work/plain": "failed"
    }


def test_a_loosened_threshold_is_used_and_listed(project):
    write_side(project.root / "base", scenario='threshold = "5%"')
    write_side(project.root / "head", DOUBLE, scenario='threshold = "900%"')
    printed = project.run("compare", "base", "head").stdout
    assert "same" in printed and "900" in printed and "loosened" in printed


def test_too_little_evidence_is_inconclusive(project):
    write_exact_sides(project, "uneven", 'schedule = "solo"')
    [case] = project.json("compare", "base", "head", "--threshold", "0%", "--budget", "1ms",
                          "--strict", code=2)["cases"]
    assert case["verdict"] == "inconclusive" and case["low"] < 0 < case["high"]
    assert "--budget" in case["reason"]


def test_commands_are_compared_whole(project):
    for side, seconds in (("base", "0.01"), ("head", "0.2")):
        project.write(
            f"{side}/scenarios/nap.lua",
            f"""
            command {{ operation = "nap", run = {{ "sleep", "{seconds}" }} }}
            scenario {{ name = "plain", operations = {{ "nap" }} }}""",
        )
    [case] = project.json("compare", "base", "head", "--budget", "3s", code=3)["cases"]
    assert case["verdict"] == "slower"
    assert case["ns_per_op"] > 0.19e9


def test_the_waiting_side_is_stopped_and_ctrl_c_leaves_only_the_report(project):
    write_side(project.root / "base", "-DSPINNER")
    write_side(project.root / "head", "-DSPINNER")

    def a_worker_is_stopped():
        for pid in project.processes():
            try:
                if "(worker) T" in Path(f"/proc/{pid}/stat").read_text():
                    return True
            except OSError:
                pass

    # Left to choose, the gate may run a spinning worker alone on a busy machine, and stop nothing.
    endless = ("--schedule", "turns", "--threshold", "0%", "--budget", "10m")
    with project.start("compare", "base", "head", *endless, "--save", "out.json") as process:
        stopped = wait_until(a_worker_is_stopped)
        process.send_signal(signal.SIGINT)
        # At a threshold of 0, even the same code may be found slower.
        assert stopped and process.wait() in (2, 3)
    assert not json.loads((project.root / "out.json").read_text())["is_complete"]


def test_shards_exit_0_and_merge_gives_the_gate_s_code(project):
    for shard in (1, 2):
        document = compare(
            project,
            {"operations": BOTH},
            {"operations": BOTH, "flags": DOUBLE},
            "--shard",
            f"{shard}/2",
            "--save",
            f"{shard}.json",
        )
        assert len(document["cases"]) == 1
    assert verdicts(project.json("merge", "2.json", "1.json", code=3)) == {
        "work/plain": "slower",
        "steady/plain": "same",
    }


def test_a_pattern_that_matches_nothing_is_an_error(project):
    write_side(project.root)
    assert 'no case matches "nothing*"' in project.error("compare", ".", ".", "nothing*", code=1)
