"""No two timed processes of a side need share the luck of where its code lies in memory."""

import os

import pytest

from driver import tool

QUICK = ("--budget", "1s", "--threshold", "500%")


def noted(project):
    return [line.split() for line in (project.root / "frames").read_text().splitlines()]


@pytest.mark.parametrize("command", [("bench", "--budget", "100ms"), ("compare", ".", ".", *QUICK)])
def test_each_timed_worker_has_its_own_copy_of_its_code(project, command):
    project.worker("frames.c", "note")
    project.become_ordinary_user()
    [case] = project.json(*command)["cases"]
    timed = len(case["process_ns_per_op"]) + len(case.get("base", {}).get("process_ns_per_op", []))
    assert [kind for kind, _ in noted(project)].count("own") == timed >= 3


@pytest.mark.parametrize("run", ['"./tool"', '"sh", "-c", "true && ./tool"'])
def test_a_commands_library_is_read_into_other_pages(project, run):
    if os.geteuid() or tool("stat", "-f", "-c", "%T", project.root).strip() == "tmpfs":
        pytest.skip("this needs root, and a temporary folder on a disk")
    project.copy("frames.c")
    project.write("tool.c", 'void note_frame(char *); int main(void) { note_frame("frames"); }')
    project.write("scenarios/cases.lua", f"""
        command {{ operation = "tool", run = {{ {run} }}, build = [[
          cc -DLIBRARY -shared -fPIC frames.c -o libframes.so &&
          cc tool.c -L. -lframes '-Wl,-rpath,$ORIGIN' -o tool]] }}
        scenario {{ name = "plain", operations = {{ "tool" }} }}""")
    project.run("compare", ".", ".", *QUICK)
    frames = {frame for _, frame in noted(project)}
    if frames == {"0"}:
        pytest.skip("this container hides physical addresses")
    assert len(frames) > 1
