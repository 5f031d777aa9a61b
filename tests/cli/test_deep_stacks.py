"""Managed stacks that are deeper than both a sample's copy and the kernel's own call chain."""

import re

import pytest

from driver import WORKERS
from runtimes import csharp_program, needs, slow

pytestmark = pytest.mark.timing

DEPTH = 2500


def declare(project, runtime, folder=".", edit=lambda source: source):
    needs(runtime)
    if runtime == "dotnet":
        worker = f'run = {{ "dotnet", [[{csharp_program("Deep.cs")}]] }}'
    elif runtime == "jvm":
        worker = f"""
            build = [[javac -d out '{WORKERS}/runtimes/Deep.java' "$HOT_PATH_BINDINGS"/*.java]],
            run = {{ "java", "-Xbatch", "-XX:CompileCommand=dontinline,Deep::*", "-cp", "out",
                     "Deep" }}"""
    else:
        project.write(f"{folder}/deep.js", edit((WORKERS / "runtimes/deep.js").read_text()))
        worker = 'run = { "node", "--no-turbo-inlining", "deep.js" }'
    project.write(f"{folder}/scenarios/cases.lua", f"""
        worker {{ operations = {{ "deep" }}, runtime = "{runtime}", {worker} }}
        scenario {{ name = "plain", operations = {{ "deep" }},
                    fixed = {{ depth = {DEPTH}, steps = 100000 }} }}""")


@pytest.mark.parametrize("runtime", [slow("dotnet"), slow("jvm"), "node"])
def test_a_deep_recursion_has_its_real_callers_and_its_real_depth(project, runtime):
    declare(project, runtime)
    made = project.profile("deep", "plain")
    report, stacks = made.text("perf.report.txt"), made.stacks()
    is_recursion = re.compile(r"\bdescend\b", re.I).search
    depths = [(sum(1 for frame in stack if is_recursion(frame)), count)
              for stack, count in stacks.items()]
    assert max(depths)[0] == DEPTH + 1
    often, seldom = made.share(r"(?i).*\boften\b.*"), made.share(r"(?i).*\bseldom\b.*")
    assert often / (often + seldom) == pytest.approx(0.75, abs=0.07), report

    # What has no caller is counted as cut short, and is little.
    samples = sum(stacks.values())
    rootless = sum(count for depth, count in depths if depth) / samples - often - seldom
    profile = made.case["profile"]
    assert rootless - 0.01 <= profile["truncated"] / profile["samples"] < 0.1, report


@pytest.mark.slow
def test_an_edit_at_the_root_of_a_deep_recursion_is_the_culprit(project):
    declare(project, "node", "base")
    declare(project, "node", "head", lambda source: source.replace(
        "descend(depth) + 2", " + ".join(["descend(depth)"] * 9)))
    case, = project.json("compare", "base", "head", "--budget", "60s", "--threshold", "10%",
                         code=3)["cases"]
    assert "seldom" in case["culprits"][0]["function"], case
