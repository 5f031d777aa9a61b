"""The web pages, in headless Chromium. tests/page/checks.mjs does the clicking."""

import json
import os
import shutil
from xml.etree import ElementTree

import pytest

import builds
import runtimes
from driver import ROOT, Artifacts, Project, tool
from saved import HOST, changed, edit, measured, shards
from sides import WIDE, write_side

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


def test_search_marks_frames_and_gives_their_share(browser, made):
    browser("search", made.path / "report.html", made.share("heavy"))


def test_functions_sort_and_show_their_callees(browser, made):
    browser("sort", made.path / "report.html")


def test_names_and_source_stay_text_in_the_page(browser, made):
    browser("profileText", made.path / "report.html", NASTY)


def test_names_stay_text_in_the_picture_and_the_folded_stacks(made):
    assert ODD in "".join(ElementTree.fromstring(made.text("flamegraph.svg")).itertext())
    assert any(stack[0] == "</script>&:\"'" and ODD in stack for stack in made.stacks())


def test_only_the_source_near_sampled_lines_is_kept(made):
    for name in ("sources.json", "report.html"):
        assert "SPIN(6000000)" in made.text(name)
        assert "Stages of known weight" not in made.text(name)


def test_merge_draws_code_that_appeared_and_vanished(browser, project):
    base = write_side(project.root / "base", "-Dparse_string=old_stage -DPARSE=3000")
    head = write_side(project.root / "head", "-Dparse_string=new_stage -DPARSE=12000")
    printed = project.json("compare", base, head, *WIDE, "--shard", "1/1", "--save", "saved.json")
    assert "stacks" not in printed["cases"][0]
    project.run("merge", "saved.json", "--html", "page.html", code=3)
    browser("difference", project.root / "page.html")

    edit(project, "saved.json", lambda saved: saved["cases"][0]["stacks"]["head"].update(
        nodes="7 0"))
    assert 'stacks of head: row 1 of "nodes"' in project.error("merge", "saved.json", code=1)


def test_every_case_is_plotted_against_its_threshold(browser, project):
    cases = [changed("op/a"), changed("op/b", "slower", 0.1), changed(f"op/{NASTY}")]
    project.run("merge", *shards(project, cases), "--html", "page.html", code=3)
    browser("verdicts", project.root / "page.html", NASTY)


def test_time_is_plotted_against_a_varied_parameter(browser, project):
    cases = [measured(f"{operation}/batch-{records}", 50.0 * records,
                      params={"records": records, "shape": NASTY})
             for operation in (NAME, "plain") for records in (1, 25, 250)]
    project.run("merge", *shards(project, cases), "--html", "page.html")
    browser("sweeps", project.root / "page.html", NAME)


def test_a_history_marks_its_steps(browser, project):
    for day in range(20):
        project.write(f"results/{day}.json", json.dumps({
            "format": 1, "commit": f"{day:02}" * 20, "date": f"2025-01-{day + 1:02}T00:00:00Z",
            "host": HOST, "cases": [measured(f"op/{NASTY}", 100.0 if day < 10 else 150.0)]}))
    project.run("history", "results", "--html", "page.html")
    browser("steps", project.root / "page.html", NASTY)


def test_a_capture_marks_its_trigger_on_a_timeline(browser, project):
    project.run("watch", "--when", "rss>1K", "--output", "out", "--", "sleep", 2)
    browser("timeline", project.root / "out/report.html")
