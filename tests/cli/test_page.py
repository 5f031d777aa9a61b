"""The web pages, in Chromium, where tests/page/checks.mjs does the clicking, and in Firefox."""

import json
import os
import shutil
from xml.etree import ElementTree

import pytest

import builds
import causes
import runtimes
import saved_gate
from driver import ROOT, Artifacts, Project, tool
from firefox import Firefox
from saved import HOST, changed, edit, measured, shards, unmeasured
from sides import WIDE

pytestmark = pytest.mark.timing

NASTY = "</script><!-- <b>&amp;\"';"
NAME = "<b>&amp;\"';"
ODD = "odd</script><!--&'"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    node = runtimes.program("node")
    runtimes.npm_package("playwright-core")
    if not (chromium and node):
        runtimes.give_up("Chromium or Node is missing; run: scripts/setup.sh browser")
    return lambda *words: tool(node, ROOT / "tests/page/checks.mjs", *words,
                               env={**os.environ, "CHROMIUM": chromium})


def make_profile(folder):
    project = Project(folder / "project")
    project.copy("stages.c", "spin.h")
    project.write("renames", f"odd {ODD}\n")
    project.write("scenarios/cases.lua", f"""
        worker {{ operations = {{ "work" }}, run = {{ "./worker" }}, build = [[
          cc -O2 -D_GNU_SOURCE $HOT_PATH_CFLAGS stages.c -o worker -pthread &&
          objcopy --redefine-syms renames worker]] }}
        scenario {{ name = [[{NASTY}]], operations = {{ "work" }} }}""")
    (folder / "profile").symlink_to(project.profile("work", 40, NASTY).path)


@pytest.fixture(scope="module")
def made():
    return Artifacts(builds.once("page", make_profile) / "profile")


def test_a_flame_graph_zooms_by_pointer_and_by_keyboard(browser, made):
    browser("zoom", made.path / "report.html")


@pytest.mark.slow
def test_search_marks_frames_and_gives_their_share(browser, made):
    browser("search", made.path / "report.html", made.share("heavy"))


@pytest.mark.slow
def test_functions_sort_and_show_their_callees(browser, made):
    browser("sort", made.path / "report.html")


@pytest.mark.slow
def test_names_and_source_stay_text_in_the_page(browser, made):
    browser("profileText", made.path / "report.html", NASTY)


@pytest.mark.slow
@pytest.mark.parametrize("check", ["link", "firstScreen", "pointer", "phone"])
def test_a_profile_leads_to_its_answer_and_keeps_its_view(browser, made, check):
    browser(check, made.path / "report.html")


@pytest.mark.slow
def test_long_names_keep_their_method_and_are_searched_before_signatures(browser, project):
    run = "Company.Product.Benchmarks.Program::<Main>g__Run|0_0(System.Text.Json.Utf8JsonWriter)"
    write = ("System.Text.Json.Serialization.Converter[System.Collections.List[System.Byte]]"
             "::OnTryWrite(System.Text.Json.Utf8JsonWriter, !0)")
    leaf = "System.Text.Json.Utf8JsonWriter::WriteString(System.String)"
    browser("longNames",
            folded_page(project, {f"{run};{write}": 70, run: 5, f"{run};{write};{leaf}": 25}))


@pytest.mark.slow
def test_python_opens_on_its_own_functions(browser, project):
    runtimes.needs("python")
    browser("python", project.profile("python-json-loads", 2000).path / "report.html")


@pytest.mark.slow
def test_inlined_code_has_its_lines_and_instructions_and_is_marked_in_its_host(browser, project):
    page = project.profile("serialize", 20000).path / "report.html"
    browser("inlined", page)
    browser("inlinedLeaf", page)


def folded_page(project, stacks):
    project.write("in.folded", "".join(f"{stack} {count}\n" for stack, count in stacks.items()))
    project.run("report", "in.folded", "--output", "out")
    return project.root / "out/report.html"


def merged_page(project, cases, code=0, **keys):
    project.run("merge", *shards(project, cases, **keys), "--html", "page.html", code=code)
    return project.root / "page.html"


@pytest.mark.slow
@pytest.mark.parametrize("check", ["address", "backspace"])
def test_both_graphs_follow_the_address_and_the_keyboard(browser, project, check):
    browser(check, folded_page(project, saved_gate.stacks(737, 210)))
    browser(check, merged_page(project, [saved_gate.explained("parse/large")], 3))


@pytest.mark.slow
def test_the_theme_is_in_the_address(browser, project):
    browser("theme", folded_page(project, {"main": 1}))


@pytest.mark.slow
def test_a_list_that_is_sorted_starts_at_its_top(browser, project):
    browser("sortedList", folded_page(project, {f"main;f{n}": n for n in range(1, 100)}))


@pytest.mark.slow
def test_pages_of_what_an_earlier_release_stored_fit_every_screen(browser, project):
    shutil.copytree(ROOT / "tests/fixtures/format-1", project.root / "old")
    project.run("report", "old/artifacts")
    browser("everyTab", project.root / "old/artifacts/report.html")
    project.run("merge", "old/shard-1.json", "old/shard-2.json", "--html", "page.html", code=3)
    browser("opens", project.root / "page.html", "scan_text")


@pytest.mark.slow
def test_two_profiles_of_no_case_are_compared_as_shares(browser, project):
    project.write("base.folded", "main;a 50\nmain;b 50\n")
    project.write("head.folded", "main;a 90\nmain;b 10\n")
    project.run("compare", "base.folded", "head.folded", "--html", "page.html")
    browser("opens", project.root / "page.html", "a")


@pytest.mark.slow
@pytest.mark.parametrize("check", ["everyState", "narrowing"])
def test_a_large_comparison_opens_on_what_failed_and_shows_every_state(browser, project, check):
    page = merged_page(project, saved_gate.large_suite(), 3, is_complete=False)
    assert page.stat().st_size < 1_000_000
    browser(check, page)


@pytest.mark.slow
def test_a_run_that_was_cut_short_says_why_cases_are_missing_and_claims_no_pass(browser, project):
    late = [unmeasured(f"late/size-{size}") for size in range(400)]
    browser("unmeasured", merged_page(project, [changed("a/x"), *late], 2, is_complete=False))
    browser("unfinished", merged_page(project, [changed("a/x")], is_complete=False))


@pytest.mark.slow
def test_a_cause_is_clear_on_every_screen_and_its_graph_stays_still(browser, project):
    browser("cause", merged_page(project, [saved_gate.explained("parse/large")], 3))


@pytest.mark.slow
@pytest.mark.parametrize("operation, kind, expected", [
    ("waits", "wall", ["nap", "[wait: clock_nanosleep]", "nanosleep(", r"\([\d.]+ ms\)"]),
    ("allocate", "allocations", ["make_large", "causes.c:", "malloc(300)", r"\(400 bytes\)"])])
def test_waits_and_allocations_open_on_their_sites(browser, project, operation, kind, expected):
    causes.declare(project, "c")
    # The sleep is long enough to stay the largest share when other programs hold the CPUs.
    made = project.profile(operation, 3 if kind == "wall" else 50000, "--sample", kind,
                           "--set", "unit_us=20000")
    browser("sites", made.path / "report.html", json.dumps(expected))


def test_names_stay_text_in_the_picture_and_the_folded_stacks(made):
    assert ODD in "".join(ElementTree.fromstring(made.text("flamegraph.svg")).itertext())
    assert any(stack[0] == "</script>&:\"'" and ODD in stack for stack in made.stacks())


def test_only_the_source_near_sampled_lines_is_kept(made):
    for name in ("sources.json", "report.html"):
        assert "SPIN(6000000)" in made.text(name)
        assert "Stages of known weight" not in made.text(name)


@pytest.mark.slow
def test_merge_draws_code_that_appeared_and_vanished(browser, project):
    case = changed("op/a", "slower", 1.5, sampled_ns_per_op=2500, base_sampled_ns_per_op=1000,
                   culprits=[{"function": "new_stage", "ns_per_op": 2100}],
                   stacks={"base": saved_gate.packed({"main;old_stage": 600, "main;rest": 400}),
                           "head": saved_gate.packed({"main;new_stage": 2100, "main;rest": 400})})
    browser("difference", merged_page(project, [case], 3))

    edit(project, "shard-1.json", lambda saved: saved["cases"][0]["stacks"]["head"].update(
        nodes="7 0"))
    assert 'stacks of head: row 1 of "nodes"' in project.error("merge", "shard-1.json", code=1)


@pytest.mark.slow
def test_a_culprit_leads_to_its_callers_and_both_sides_source(browser, project):
    edited = causes.declare_sides(project, "c", "301", "6001")
    printed = project.json("compare", "base", "head", "lines/*", *WIDE, "--shard", "1/1",
                           "--save", "saved.json")
    assert not {"listing", "stacks"} & set(printed["cases"][0])
    project.run("merge", "saved.json", "--html", "page.html", code=3)
    browser("culprit", project.root / "page.html", causes.line_of(edited, "6001"))


def test_a_comparison_opens_on_what_failed_the_gate(browser, project):
    cases = [changed("op/accepted", "slower", 0.5, accepted=True),
             changed("op/quicker", "faster", -0.1, culprits=[{"function": "f", "ns_per_op": -150}]),
             changed("op/drifts", ns_per_op=990),
             changed("op/answer", "changed-result", reason="The digests differ.")]
    browser("failure", merged_page(project, cases, 3))


@pytest.mark.slow
def test_every_case_is_plotted_against_its_threshold(browser, project):
    cases = [changed("op/a"), changed("op/b", "slower", 0.1), changed(f"op/{NASTY}")]
    browser("verdicts", merged_page(project, cases, 3), NASTY)


@pytest.mark.slow
def test_time_is_plotted_against_a_varied_parameter(browser, project):
    cases = [measured(f"{operation}/batch-{records}", 50.0 * records,
                      params={"records": records, "shape": NASTY})
             for operation in (NAME, "plain") for records in (1, 25, 250)]
    browser("sweeps", merged_page(project, [*cases, measured("lone/default")]), NAME)


@pytest.mark.slow
def test_a_chart_is_honest_about_zero_and_gaps_and_gives_each_value(browser, project):
    cases = [measured(f"op{10 + index}/n-{n}", 10.0 * (index + 1) * (n + 1), params={"n": n})
             for index in range(13) for n in (0, 10, 500, 1000) if (index, n) != (11, 500)]
    cases[-2].update(ns_per_op=None, failure="it crashed")
    browser("honest", merged_page(project, cases, 2))


def test_long_labels_still_differ(browser, project):
    cases = [measured(f"op/{size}", params={"file": f"corpus/documents/of/size/{size}/input.json"})
             for size in ("small", "medium", "large")]
    browser("labels", merged_page(project, cases))


def write_history(project, figures, commit_of=lambda day: day):
    for day in range(20):
        project.write(f"results/day-{day}.json", json.dumps({
            "format": 1, "commit": f"{commit_of(day):02}" * 20, "host": HOST,
            "date": f"2025-01-{day + 1:02}T00:00:00Z",
            "cases": [measured(name, float(ns)) for name, ns in figures(day).items()]}))
    return project.run("history", "results", "--html", "history.html").stdout


@pytest.mark.slow
def test_a_history_marks_its_steps(browser, project):
    write_history(project, lambda day: {f"op/{NASTY}": 100 if day < 10 else 150})
    browser("steps", project.root / "history.html", NASTY)


@pytest.mark.slow
def test_a_history_opens_on_its_newest_step_even_if_unconfirmed(browser, project):
    printed = write_history(project, lambda day: {
        "op/near": 100 if day < 10 else 110 if day < 12 else 220,
        "op/new": 100 if day < 19 else 200,
        "op/odd": 9000 if day == 18 else 100}, lambda day: 11 if day == 12 else day)
    assert [line.split()[0] for line in printed.splitlines() if "not confirmed" in line] == [
        "op/new"]
    browser("newest", project.root / "history.html")


@pytest.mark.slow
def test_a_capture_marks_its_trigger_on_a_timeline(browser, project):
    project.run("watch", "--when", "rss>1K", "--output", "out", "--", "sleep", 2)
    browser("timeline", project.root / "out/report.html")


@pytest.mark.slow
def test_each_kind_of_page_works_in_firefox(project, made):
    if not shutil.which(Firefox.PROGRAM):
        runtimes.give_up("Firefox is missing; run: scripts/setup.sh browser")
    write_history(project, lambda day: {"op/a": 100 if day < 10 else 150})
    project.run("merge", *shards(project, [changed("op/a"), changed("op/b", "slower", 0.1)]),
                "--html", "comparison.html", code=3)
    project.run("merge", *shards(project, [measured(f"op/{n}", params={"n": n}) for n in (1, 2)]),
                "--html", "result.html")
    with Firefox(project.root / "firefox") as firefox:
        firefox.open(made.path / "report.html")
        firefox.wait_for("document.querySelector('canvas').clientHeight > 0")
        firefox.click("[role=tab]:nth-child(3)")
        firefox.click(".tall tr:nth-child(2) .link")
        firefox.call("WebDriver:Refresh")
        firefox.wait_for_text(".pane h2", "light")
        firefox.call("WebDriver:Back")
        firefox.wait_for_text(".pane h2", "heavy")
        firefox.open(project.root / "comparison.html")
        firefox.click("tr:nth-child(2) .link")
        firefox.wait_for_text(".case h2", "op/a")
        for page in ("history.html", "result.html"):
            firefox.open(project.root / page)
            firefox.click(".chart")
            firefox.wait_for_text(".reading", "0 ns")
