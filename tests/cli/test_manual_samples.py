"""The manual's code runs, and the links, options and settings that it names exist."""

import re

import pytest

from driver import RUNNER, tool
from manual import INDEX, PAGES, blocks
from runtimes import needs

SCENARIO = """
    scenario { name = "plain", operations = { "%s" }, fixed = { records = 200 },
               input = function(params) return "[" .. ("1,"):rep(%d) .. "1]" end }"""


# test_manual_commands.py runs the one in C.
@pytest.mark.timing
@pytest.mark.parametrize("runtime, language, file, commas, function", [
    ("node", "js", "worker.js", 199, "parse_json"),
    pytest.param("jvm", "java", "Worker.java", 200, "Worker.decode.*", marks=pytest.mark.slow),
    ("python", "python", "worker.py", 200, "count_commas"),
])
def test_each_worker_is_profiled(project, runtime, language, file, commas, function):
    needs(runtime)
    declared = next(block for block in blocks("workers.md", "lua") if f'"{runtime}"' in block)
    operation = re.search(r'operations = { "(.*?)"', declared)[1]
    project.write(file, blocks("workers.md", language)[0])
    project.write("scenarios/cases.lua", declared + SCENARIO % (operation, commas))
    made = project.profile(operation, 100000)
    assert made.share(function) > 0.5


def test_the_scenario_files_and_settings_load(project):
    first, *others = blocks("scenarios.md", "lua")
    project.write("hot-path.ini", blocks("scenarios.md", "ini")[0])
    project.write("scenarios/first.lua", first)
    assert len(project.run("list").stdout.split()) == 5
    project.write("scenarios/others.lua", "".join(others))
    assert "encode/person-batch-25" in project.run("list", "old-name").stdout


def prose(page):
    return re.sub(r"^```.*?^```", "", PAGES[page].read_text(), flags=re.S | re.M)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = PAGES[page].parent / path if path else PAGES[page]
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-")
                              for text in headings]


def test_the_readme_leads_to_the_index_and_that_to_every_page():
    assert f"({INDEX})" in PAGES["README.md"].read_text()
    linked = re.findall(r"\((?:\.\./)?([\w-]+\.md)", PAGES[INDEX].read_text())
    assert set(linked) == set(PAGES) - {"README.md", INDEX}


def test_options_in_the_manual_and_in_the_help_are_the_same():
    overview = tool(RUNNER, "--help")
    commands = re.findall(r"^  (\w+)  ", overview.split("Commands")[1], re.M)
    helped = overview + "".join(tool(RUNNER, command, "--help") for command in commands)
    real = set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", helped, re.M))
    manual = "".join(path.read_text() for path in PAGES.values())
    assert real - set(re.findall(r"--[\w-]+", manual)) == set()
    named = {option for page in PAGES for option in re.findall(r"`(--[\w-]+)", prose(page))}
    of_other_programs = {"--cap-add", "--threads", "--kcore", "--call-graph", "--perf-basic-prof",
                         "--token", "--benchmark-disable", "--benchmark-skip", "--benchmark_filter",
                         "--codspeed", "--rng-seed"}
    assert named - real <= of_other_programs


@pytest.mark.parametrize("page", PAGES)
def test_no_sample_of_output_is_a_placeholder(page):
    assert not re.search(r"@@\w+@@", PAGES[page].read_text())
