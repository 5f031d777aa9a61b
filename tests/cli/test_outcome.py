"""The gate's exit code and last line, and that every export agrees with them."""

import csv
import json
from xml.etree import ElementTree

import pytest

from saved import changed, edit, measured, shards, unmeasured

MIB = 1 << 20


def merge(project, cases, *options, code=0, **keys):
    return project.run("merge", *shards(project, cases, 2, **keys), *options, code=code,
                       env={"GITHUB_ACTIONS": "true"})


def exports(project, cases, *options, code, **keys):
    names = ("save", "csv", "junit", "comment", "markdown", "html")
    done = merge(project, cases, *options, *(f"--{name}=out/{name}" for name in names), code=code,
                 **keys)
    return {"stdout": done.stdout, "stderr": done.stderr,
            **{name: (project.root / "out" / name).read_text() for name in names}}


def with_memory(verdict, change, base=100 * MIB):
    other = {"verdict": verdict, "change": change, "low": change / 2, "high": change * 2}
    return changed("a/x", other_metrics={"memory": other}, peak_rss_bytes=base * (1 + change),
                   base=measured("a/x", 1000, peak_rss_bytes=base))


@pytest.mark.parametrize("case, code", [
    (changed("a/x", "inconclusive", 0.099, 0.2), 0),
    (changed("a/x", "inconclusive", 0.1, 0.2), 2),
    (changed("a/x", "inconclusive", -0.5, 0.6), 0),
    (changed("a/x", "inconclusive", 0.5, 0.6, accepted=True), 0),
    (changed("a/x", "inconclusive", 0.5, 0.6, threshold=0), 0),
    (with_memory("inconclusive", 0.3), 2),
    (with_memory("inconclusive", 0.3, base=2 * MIB), 0),
    (unmeasured("a/x"), 2),
    ({**unmeasured("a/x"), "accepted": True}, 0),
])
def test_a_large_estimate_or_no_measurement_stops_the_gate(project, case, code):
    document = json.loads(merge(project, [case], "--json", code=code).stdout)
    assert document["exit_code"] == document["cases"][0]["exit_code"] == code


def test_a_renamed_case_that_leaves_nothing_to_compare_stops_the_gate(project):
    cases = [changed("new/x", "added", base=None), changed("old/x", "removed", in_head=False)]
    got = exports(project, cases, code=2)
    assert "1 removed, and nothing was compared" in got["stderr"] and "--accept" in got["stderr"]
    assert [case["exit_code"] for case in json.loads(got["save"])["cases"]] == [0, 2]
    assert 'errors="1"' in got["junit"]


def test_a_regression_in_the_second_metric_is_in_every_export(project):
    got = exports(project, [with_memory("slower", 9)], code=3)
    assert [(line["metric"], line["verdict"], line["change"], line["exit_code"])
            for line in csv.DictReader(got["csv"].splitlines())] == [
        ("time", "same", "0.001", "0"), ("memory", "slower", "9", "3")]
    failure = ElementTree.fromstring(got["junit"]).find(".//failure")
    assert failure.get("message") == "higher (memory) +900.0% [+450.0, +1800.0]"
    assert json.loads(got["save"])["cases"][0]["exit_code"] == 3
    assert "::error title=profile-hot-path::the gate is not passed: 1 higher" in got["stderr"]
    assert '"verdict_text":"higher (memory)"' in got["html"]
    for name in ("stdout", "comment", "markdown"):
        assert "1 higher" in got[name] and "slower" not in got[name]


@pytest.mark.parametrize("options, code, tag", [([], 0, "skipped"), (["--strict"], 2, "error")])
def test_junit_shows_a_second_metric_that_is_inconclusive(project, options, code, tag):
    got = exports(project, [with_memory("inconclusive", 0.03)], *options, code=code)
    outcome = ElementTree.fromstring(got["junit"]).find(".//testcase")[0]
    assert outcome.tag == tag and outcome.get("message").startswith("inconclusive (memory) +3.0%")


def test_every_report_says_that_a_run_was_cut_short(project):
    got = exports(project, [changed("a/x"), unmeasured("b/x")], code=2, is_complete=False)
    for name in ("stdout", "stderr", "junit", "comment", "markdown", "html"):
        assert "goes on where it stopped" in got[name], name
        assert "not measured" in got[name].lower(), name
    assert "skipped" not in got["stdout"] + got["stderr"] + got["comment"]
    assert [line["is_complete"] for line in csv.DictReader(got["csv"].splitlines())] == [
        "false", "false"]


def test_a_merged_run_is_complete_only_if_every_shard_is(project):
    files = shards(project, [changed("a/x"), changed("b/x")], 2)
    assert project.json("merge", *files)["is_complete"] is True
    edit(project, files[1], lambda shard: shard.update(is_complete=False))
    assert project.json("merge", *files)["is_complete"] is False


UNTIMED = {"change": None, "low": None, "high": None, "method": "unchanged"}


@pytest.mark.parametrize("other, code, resolution, line", [
    (changed("b/x", "inconclusive", 0.01, high=0.0301), 0, 0.0301,
     "No case is slower by more than 3.1%."),
    (changed("b/x", "slower", 0.5), 3, 0.012, "No other case is slower by more than 1.2%."),
    (changed("b/x", "slower", 0.5, accepted=True), 0, 0.012,
     "No other case is slower by more than 1.2%."),
    ({**changed("b/x"), **UNTIMED}, 0, 0.012, "No case is slower by more than 1.2%."),
    (changed("b/x", "inconclusive", high=None), 0, None,
     "A case that passes has no upper bound, so it could hide a regression of any size."),
])
def test_the_last_line_gives_the_resolution(project, other, code, resolution, line):
    got = exports(project, [changed("a/x", high=0.012), other], code=code)
    assert got["stdout"].splitlines()[-1] == line
    assert json.loads(got["save"])["resolution"] == resolution


def test_no_resolution_is_claimed_when_nothing_was_timed(project):
    got = exports(project, [{**changed("a/x"), **UNTIMED}], code=0)
    assert got["stdout"].endswith("1 case: 1 same.\n")
    assert json.loads(got["save"])["resolution"] is None


def test_an_interval_may_have_no_upper_end(project):
    got = exports(project, [changed("a/x", "slower", 0.5, low=0.3, high=None)], code=3)
    assert "[+30.0, inf]" in got["stdout"] and "50.0% slower [30.0, inf]" in got["stdout"]
    case, = json.loads(got["save"])["cases"]
    assert (case["change"], case["low"], case["high"], case["from_zero"]) == (0.5, 0.3, None, False)
