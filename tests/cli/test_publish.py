"""The tables and exports of bench, compare and merge, on figures that the tests choose."""

import csv
import json
import re
from xml.etree import ElementTree

import cmarkgfm
import pytest

from saved import changed, measured, shards

SLOWER = changed("parse/big", "slower", 0.041, low=0.0389, high=0.0431, stacks_folder="kept/here",
                 culprits=[{"function": "parse_string", "ns_per_op": 37.2}])
FULL = {"ns_per_op_low": 99.0, "ns_per_op_high": 101.21, "input_bytes": 1024,
        "allocations_per_op": 1234, "bytes_per_op": 123456, "peak_rss_bytes": 3 << 20}
NAMES = ["=1+1", " @SUM(A1)", "-2", "a|b", "a\\|b", "`x`", "<img src=x>&amp;", "[a](b)", "**a**",
         'say "a,b"', "www.example.com|", "]]>", "名前"]


def report(project, cases, *options, code=0, **keys):
    return project.run("merge", *shards(project, cases, **keys), *options, code=code).stdout


def export(project, option, cases, code=0):
    report(project, cases, option, "out/file", code=code)
    return (project.root / "out/file").read_text()


def row(printed, start):
    return next(" ".join(line.split()) for line in printed.splitlines() if line.startswith(start))


def test_a_bench_row_has_each_measured_figure(project):
    printed = report(project, [measured("a/x", **FULL), measured("b/x")])
    assert row(printed, "a/x") == "a/x 100.0 ns ±1.3% 9.5 GiB 1,234 123,456 3.0 MiB"
    assert row(printed, "b/x") == "b/x 100.0 ns - - - - -"


def test_columns_with_nothing_measured_are_dropped(project):
    assert row(report(project, [measured("a/x")]), "case") == "case time"


def test_a_ratio_has_its_bounds_and_its_reference(project):
    printed = report(project, [measured("a/x"), measured(
        "b/x", relative_to="a", ratio=1.25, ratio_low=1.229, ratio_high=1.261)])
    assert row(printed, "a/x").endswith("reference")
    assert row(printed, "b/x").endswith("1.25x [1.22, 1.27]")


@pytest.mark.parametrize("gains, said", [
    ([46], "; all of it in f0"), ([46, 9], "; 46 ns more in f0, 9.0 ns more in f1")])
def test_no_part_of_a_change_is_said_to_be_more_than_the_whole(project, gains, said):
    culprits = [{"function": f"f{i}", "ns_per_op": gain} for i, gain in enumerate(gains)]
    assert said + "\n" in report(project, [{**SLOWER, "culprits": culprits}], code=3)


def test_a_gate_that_passes_undecided_says_so(project):
    assert "may hide a regression" in report(project, [changed("a/x", "inconclusive")])


def test_a_regression_is_explained_with_bounds_rounded_outward(project):
    printed = report(project, [SLOWER], code=3)
    assert row(printed, "parse/big") == "parse/big 1.000 us 1.041 us +4.1% [+3.8, +4.4] slower"
    assert "  4.1% slower [3.8, 4.4]; 37 ns of it in parse_string\n  stacks: kept/here" in printed
    assert printed.endswith("1 case: 1 slower.\n")


def test_accepted_cases_and_loosened_thresholds_are_listed(project):
    printed = report(project, [{**SLOWER, "accepted": True}, changed("b/x", loosened_from=0.005)])
    assert "accepted with --accept" in printed and "1 slower (1 accepted)" in printed
    assert "b/x\n  its threshold was loosened from 0.5% to 2%" in printed


@pytest.mark.parametrize("method, words", [
    ("stored", "measured in turns"), ("callgrind", "Callgrind"), ("pmu", "PMU")])
def test_a_method_other_than_turns_is_named_once(project, method, words):
    cases = [changed(f"a/{name}", method=method) for name in "xyz"]
    assert report(project, cases).count(words) == 1
    assert "a/x, a/y, a/z\n" in report(project, [*cases, changed("b/x")])


def test_a_small_change_in_a_count_shows(project):
    cases = [changed("a/x", "slower", 0.001, 0), changed("b/x", "slower", 0.000012, 0)]
    printed = report(project, cases, metric="instructions", code=3)
    assert "0.10% more instructions\n" in printed and "+0.0012%" in printed


def test_a_rise_from_zero_is_no_number(project):
    case = {**changed("a/x", "slower", method="exact", from_zero=True),
            "change": None, "low": None, "high": None}
    printed = report(project, [case], "--save", "all.json", metric="allocations", code=3)
    assert "from 0" in printed and "up from none" in printed
    saved = json.loads((project.root / "all.json").read_text())["cases"][0]
    assert saved["from_zero"] and saved["change"] is None


def test_rival_operations_get_a_ratio_and_their_counters(project):
    case = changed("ours/x", "slower", 1.5, 0.1, method="stored", counters={"cycles": 900},
                   base=measured("theirs/x", 1000, counters={"cycles": 300}))
    printed = report(project, [case], is_gate=False)
    assert "Base is theirs/x, and head is ours/x." in printed
    assert row(printed, "time") == "time 1.000 us 2.500 us 2.50x [2.40, 2.60]"
    assert row(printed, "cycles") == "cycles 300 900 3.00x -"
    assert "cycles" in report(project, [case], code=3)


@pytest.mark.parametrize("count", [1, 63])
def test_long_names_fit_100_columns_uncut(project, count):
    names = [f"typed-experiment-deserialize-byte{i % 7}/decode-flat-objects-{i // 7}-unknown-fields"
             for i in range(count)]
    ratio = {"relative_to": "a", "ratio": 1.25, "ratio_low": 1.2, "ratio_high": 1.3}
    for cases in ([measured(name, **FULL, **ratio) for name in names],
                  [changed(name, "inconclusive", -0.12, reason="noisy " * 40) for name in names]):
        printed = report(project, cases)
        assert max(map(len, printed.splitlines())) <= 100
        assert all(part in printed for name in names for part in name.split("/"))


def test_a_verdict_stays_beside_its_figures(project):
    cases = [changed(f"{name}/{'scenario' * 5}", "slower", 0.5, threshold=threshold)
             for name, threshold in (("short", 0.02), ("Benchmark" * 5, 0.03))]
    lines = report(project, cases, code=3).splitlines()
    assert max(map(len, lines)) <= 100 and sum(line.startswith("case") for line in lines) == 1
    assert sum("+50.0%" in line and line.endswith("slower") for line in lines) == 2


def test_names_stay_text_in_markdown(project):
    cases = [changed(f"{name}/x", "faster", reason="```\n<b>x</b>") for name in NAMES]
    page = ElementTree.fromstring("<page>" + cmarkgfm.github_flavored_markdown_to_html(
        export(project, "--markdown", cases)) + "</page>")
    cells = ["".join(line[0].itertext()) for line in page.find("table/tbody")]
    assert sorted(cells) == sorted(f"{name}/x" for name in NAMES)
    assert not {element.tag for element in page.iter()} & {"a", "img", "b", "strong"}
    assert "<b>x</b>" in page.find("pre/code").text


def test_names_stay_text_in_xml(project):
    cases = [measured(f"{name}/a\x01\x1b\uffff") for name in NAMES]
    tests = list(ElementTree.fromstring(export(project, "--junit", cases)).iter("testcase"))
    assert sorted(test.get("classname") for test in tests) == sorted(NAMES)
    assert tests[0].get("name") == "a  \ufffd"


def test_junit_marks_what_stops_the_gate(project):
    cases = [SLOWER, changed("a/x"), changed("b/x", "failed"), changed("c/x", "inconclusive")]
    suite = ElementTree.fromstring(export(project, "--junit", cases, code=3))[0]
    assert [test[0].tag for test in suite] == ["system-out", "error", "skipped", "failure"]
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == list("4111")
    assert "37 ns of it in parse_string" in suite[3][0].get("message")


def test_csv_has_no_formula_and_keeps_negative_numbers(project):
    text = export(project, "--csv", [changed(f"{name}/x", "faster", -0.25) for name in NAMES])
    lines = list(csv.DictReader(text.splitlines()))
    assert sorted(line["operation"].lstrip("'") for line in lines) == sorted(NAMES)
    assert not any(re.match(r"\s*[-=+@]", line["operation"]) for line in lines)
    assert all(line["change"] == "-0.25" and line["reason"] == "" for line in lines)


def test_csv_leaves_unmeasured_figures_empty(project):
    line, = csv.DictReader(export(project, "--csv", [measured("a/x", bytes_per_op=0)]).split("\n"))
    assert (line["bytes_per_op"], line["allocations_per_op"], line["failure"]) == ("0", "", "")


def test_benchmark_json_has_the_measured_cases_alone(project):
    cases = [measured("a/x", counters={"task-clock": 90}), measured("b/x", None, failure="crash")]
    entry, = json.loads(export(project, "--benchmark-json", cases, code=2))["benchmarks"]
    assert [entry[key] for key in ("name", "run_type", "real_time", "cpu_time", "time_unit")] == [
        "a/x", "iteration", 100, 90, "ns"]
    assert None not in entry.values()


@pytest.mark.parametrize("options, part", [
    (["--csv", "new/a", "--junit", "./new/../new/a"], "--junit and --csv would both write"),
    (["--csv", "new/a", "--junit", "new"], "would both write"),
    (["--save", "."], "it is a folder"),
    (["--save", "new/"], "it is a folder"),
    (["--save", "shard-1.json/a"], "Not a directory"),
    (["--save", ""], "--save"),
    (["--csv", "-"], "/dev/stdout"),
    (["--csv", "shard-1.json"], "one of the inputs"),
    (["--csv", "/dev/stdout", "--json"], "stdout goes there too"),
])
def test_a_bad_output_is_refused_before_anything_is_written(project, options, part):
    files = shards(project, [measured("a/x")])
    assert part in project.error("merge", *files, *options, code=1)
    assert [path.name for path in project.root.iterdir()] == files


def test_a_folder_without_write_permission_is_refused(project):
    files = shards(project, [measured("a/x")])
    (project.root / "locked").mkdir(0o555)
    project.become_ordinary_user()
    assert "Permission denied" in project.error("merge", *files, "--csv", "locked/a/b", code=1)


@pytest.mark.parametrize("case, code", [(changed("parse/big"), 2), (SLOWER, 3)])
def test_a_file_that_fails_loses_nothing_else(project, case, code):
    done = project.run("merge", *shards(project, [case]), "--markdown", "/dev/full",
                       "--csv", "a.csv", code=code)
    assert "cannot write /dev/full" in done.stderr and "parse/big" in done.stdout
    assert '"parse","big"' in (project.root / "a.csv").read_text()


def test_the_step_summary_is_added_to_and_kept_within_its_limit(project):
    files = shards(project, [SLOWER])
    for before, has_table in (("earlier\n", True), ("x" * ((1 << 20) - 300), False)):
        summary = project.write("summary.md", before)
        project.json("merge", *files, code=3, env={"GITHUB_STEP_SUMMARY": str(summary)})
        text = summary.read_text()
        assert text.startswith(before) and "1 slower" in text and len(text) <= 1 << 20
        assert ("| `parse/big` |" in text) == has_table
