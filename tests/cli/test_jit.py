"""The runner's side of managed runtimes: settings, maps, and what is left behind."""

import os
import re
import shutil
from pathlib import Path

import pytest

from driver import PERF, tool, wait_until
from runtimes import needs

pytestmark = pytest.mark.timing

SPIN = """
function spin() { let x = 1; for (let i = 0; i < 3e7; i++) x = (x * 31 + i) | 0; return x; }
require("fs").appendFileSync("pids", process.pid + "\\n");
do spin(); while (process.env.FOREVER);
"""


@pytest.fixture
def node(project):
    """A command whose Node is a child of the program that the runner starts."""
    needs("node")
    project.write("spin.js", SPIN)
    project.write("scenarios/cases.lua", """
        command { operation = "spin", runtime = "node",
                  run = { "sh", "-c", "node spin.js && test -z $FAIL" } }
        scenario { name = "plain", operations = { "spin" } }""")
    project.env["TMPDIR"] = str(project.root / "tmp")
    (project.root / "tmp").mkdir()
    return project


def litter(project):
    pids = (project.root / "pids").read_text().split()
    return [*(pid for pid in pids if Path(f"/tmp/perf-{pid}.map").exists()),
            *project.root.glob("isolate-*"), *(project.root / "tmp").iterdir()]


def run_printed(made, word, scratch):
    """Runs the command of the report that holds the word."""
    commands = re.findall(r"^  \$ ((?:.*&&\n)*.*)", made.text("perf.report.txt"), re.M)
    [command] = [command for command in commands if word in command]
    try:
        return tool("sh", "-c", command, cwd=made.path, env={
            "PATH": f"{Path(shutil.which(PERF)).parent}:{os.environ['PATH']}",
            "HOME": str(scratch), "TMPDIR": str(scratch)})
    finally:
        for path in made.path.glob("perf-*.map"):
            Path("/tmp", path.name).unlink(missing_ok=True)


@pytest.mark.slow
def test_a_childs_code_is_named_here_and_by_the_printed_command(node, tmp_path):
    made = node.profile("spin", 2, env={"NODE_OPTIONS": "--title=secret"})
    assert made.share("spin") > 0.1
    assert not litter(node)
    assert "--interpreted-frames-native-stack $NODE_OPTIONS" in made.text("command.txt")
    assert "secret" not in made.text("command.txt")
    assert "*spin" in run_printed(made, "perf-*.map", tmp_path)


@pytest.mark.slow
def test_the_printed_command_injects_a_dotnet_dump(project, tmp_path):
    needs("dotnet")
    made = project.profile("stj-serialize", 20000, "person-batch-25")
    assert made.case["bytes_per_op"] > 0
    assert re.search(r"jitted-.*System\.Text\.Json", run_printed(made, "inject", tmp_path))


def test_a_failure_leaves_nothing(node):
    node.run("bench", env={"FAIL": "1"}, code=2)
    assert not litter(node)


def test_a_killed_runner_leaves_nothing(node):
    with node.start("bench", env={"FOREVER": "1"}) as runner:
        assert wait_until((node.root / "pids").exists)
        runner.kill()
    assert wait_until(lambda: not litter(node))


def test_a_missing_runtime_is_skipped_aloud_unless_it_is_asked_for(project, tmp_path):
    project.write("scenarios/cases.lua", """
        worker { operations = { "managed" }, runtime = "dotnet", run = { "dotnet", "a.dll" } }
        command { operation = "plain", run = { "/bin/true" } }
        scenario { name = "one", operations = { "managed", "plain" } }""")
    project.env = {"PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    assert [case["runtime"] for case in project.json("list", "managed")["cases"]] == ["dotnet"]
    done = project.run("bench", "--budget", "100ms")
    assert re.search("skipped 1 case.*dotnet-sdk", done.stderr)
    for shard in "12":
        project.run("bench", "--budget", "100ms", "--shard", f"{shard}/2", "--save", shard)
    assert [case["operation"] for case in project.json("merge", "1", "2")["cases"]] == ["plain"]

    compare = ("compare", ".", ".", "--threshold", "900%", "--budget", "100ms")
    managed, plain = project.json(*compare, code=2)["cases"]
    assert managed["verdict"] == "skipped" and "dotnet-sdk" in managed["reason"]
    assert plain["ns_per_op"] > 0
    project.run(*compare, "--accept", "managed")
    assert "dotnet-sdk" in project.error("managed", code=2)
    assert "dotnet-sdk" in project.run("bench", "managed", code=2).stdout
