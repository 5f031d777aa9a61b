"""The profile and list commands: their options, their folders and what they print."""

import json
import os
import pty
import re
from contextlib import suppress

import pytest

from driver import contents

pytestmark = pytest.mark.timing

ARTIFACTS = {"perf.stat.txt", "perf.data", "perf.report.txt", "stacks.folded", "flamegraph.svg",
             "result.json", "host.txt", "command.txt", "worker.log", "symbols.json",
             "report.html", "sources.json"}
ECHO = """fixed = { records = 3, ratio = 0.5, label = "x" },
          input = function(params) return string.rep("ab", params.records) end"""


@pytest.fixture
def echo(project):
    project.worker("loads.c", "echo", scenario=ECHO)
    return project


def echoed(made):
    return made.text("worker.log").splitlines()[0]


def test_a_run_leaves_every_artifact_and_keeps_the_run_before(echo):
    echo.worker("loads.c", "echo", compiler="cc", scenario=ECHO)
    first = echo.profile("echo", "1_000", "plain")
    before = contents(first.path)
    assert ARTIFACTS <= before.keys()
    assert echoed(first) == "1|1|3|0.5|x|ababab"
    for fact in ("CPU", "kernel", "governor", "turbo", "power source", "virtualisation",
                 "cgroup CPU limit", "throttled", "steal ticks", "steal share"):
        assert fact in first.text("host.txt")

    second = echo.profile("echo", "1,000")
    assert echo.folders() == ["echo-plain-1000iters", "echo-plain-1000iters.previous"]
    assert contents(second.path.with_name("echo-plain-1000iters.previous")) == before
    digest = json.loads(before["result.json"])["cases"][0]["result_digest"]
    assert digest and second.case["result_digest"] == digest


def test_a_worker_sets_up_once_and_its_output_is_kept(project):
    project.worker("loads.c", "tally")
    made = project.profile("tally", "1k")
    ran = int(re.fullmatch(r"set up\nran (\d+)\n", made.text("worker.log"))[1])
    assert ran > 1000 + made.case["profile"]["iterations"], "there was no warm-up"


def test_a_loop_with_no_iterations_is_sized(echo):
    assert echo.profile("echo/plain").case["iterations"] > 1
    assert echo.folders() == ["echo-plain-autoiters"]


def test_declared_iterations_are_the_default(project):
    project.worker("split.c", "split", scenario='iterations = "1.5k"')
    assert project.profile("split").path.name == "split-plain-1500iters"


@pytest.mark.parametrize("arguments", [["5"], ["--records", "5"]])
def test_records_reach_the_worker_the_input_and_the_folder(echo, arguments):
    made = echo.profile("echo", 100, *arguments)
    assert echoed(made) == "1|1|5|0.5|x|ababababab"
    assert made.path.name == "echo-5-100iters"


def test_set_reaches_the_worker_as_typed_and_marks_the_folder(echo):
    made = echo.profile("echo", 100, "--set", "label=$(é) 50%41=", "--set=ratio=1e-3")
    assert echoed(made) == "1|1|3|0.001|$(é) 50%41=|ababab"
    assert re.fullmatch(r"echo-plain~\w+-100iters", made.path.name)


@pytest.mark.parametrize("name, seen", [("DOTNET_PerfMapEnabled", "3|1|"),
                                        ("COMPlus_PerfMapEnabled", "3|3|")])
def test_the_users_perf_map_setting_is_kept_and_3_is_explained(echo, name, seen):
    done = echo.run("echo", 100, "-o", "out", env={name: "3"})
    assert "no JIT dump" in done.stderr
    assert (echo.root / "out/worker.log").read_text().startswith(seen)


def test_a_flag_beats_the_environment_which_beats_the_file(echo):
    echo.write("hot-path.ini", "[profile]\nfrequency = 3001\nevents = major-faults\n")
    case = echo.json("echo", 100, "-F", 4003, env={
        "HOT_PATH_PROFILE_FREQUENCY": "3502", "HOT_PATH_PROFILE_EVENTS": "faults"})["cases"][0]
    assert case["profile"]["frequency_hz"] == 4003
    assert list(case["counters"]) == ["task-clock", "page-faults"]


def test_json_prints_the_result_and_output_starts_at_the_folder_of_c(echo):
    printed = echo.json("-C", echo.root / "scenarios", "echo", 100, "--output", "a b/c", cwd="/")
    assert printed == json.loads((echo.root / "scenarios/a b/c/result.json").read_text())
    assert echo.folders() == []


def test_any_scenario_name_gets_a_folder_of_its_own(project):
    names = ["a b", "a/b", "../..", "größe"]
    project.worker("split.c", "split")
    project.write("scenarios/more.lua", "\n".join(
        f'scenario {{ name = "{name}", operations = {{ "split" }} }}' for name in names))
    made = [project.profile("split", 10, name) for name in names]
    assert [one.case["scenario"] for one in made] == names
    assert len(project.folders()) == len(names)


def test_a_command_gets_its_input_as_a_path_and_its_parameters_as_words(project):
    project.write("check.sh", 'cat "$1" >seen; echo "|$2" >>seen\n')
    project.write("data/in put.txt", "the input")
    project.write("scenarios/cases.lua", """
        command { operation = "check", run = { "sh", "check.sh", "{input}", "<{word}>" } }
        scenario { name = "plain", operations = { "check" }, input = "data/in put.txt",
                   fixed = { word = "a b; $c" } }""")
    assert project.profile("check", 3).case["is_command"]
    assert (project.root / "seen").read_text() == "the input|<a b; $c>\n"


def test_a_terminal_gets_progress_and_then_one_screen(echo):
    ours, theirs = pty.openpty()
    shown = b""
    with echo.start("echo", 1000, stdout=theirs, stderr=theirs, env={"TERM": "xterm"}) as process:
        os.close(theirs)
        with suppress(OSError):
            while piece := os.read(ours, 4096):
                shown += piece
    os.close(ours)
    assert process.returncode == 0
    progress, summary = shown.decode().rsplit("\r\033[K", 1)
    assert re.search("Building.*Warming up.*Counting 1,000 iterations.*Sampling", progress)
    assert summary.startswith("echo/plain")
    assert "Grade: " in summary and len(summary.splitlines()) <= 30


def test_a_pipe_gets_no_progress(echo):
    done = echo.run("echo", 100)
    assert done.stderr == "" and "\033" not in done.stdout


@pytest.mark.quick
def test_list_prints_a_case_a_line_and_builds_nothing(project):
    project.write("scenarios/cases.lua", """
        worker { operations = { "a", "b" }, build = "touch built", run = { "./none" } }
        scenario { name = "n-{n}", operations = { "a", "b" }, vary = { n = { 1, 2 } },
                   skip = { { operation = "b", n = 1 } },
                   input = function() error("made") end }""")
    assert sorted(project.run("list").stdout.splitlines()) == ["a/n-1", "a/n-2", "b/n-2"]
    assert project.run("list", "*-1").stdout == "a/n-1\n"
    assert [case["params"] for case in project.json("list", "b/*")["cases"]] == [{"n": 2}]
    assert "c/*" in project.error("list", "c/*", code=1)
    assert os.listdir(project.root) == ["scenarios"]


@pytest.mark.quick
@pytest.mark.parametrize("command", [[], ["profile"], ["list"]])
def test_help_has_examples_and_fits_the_screen(project, command):
    lines = project.run(*command, "--help").stdout.splitlines()
    assert any(line.strip().startswith("profile-hot-path ") for line in lines)
    assert max(map(len, lines)) <= 100
