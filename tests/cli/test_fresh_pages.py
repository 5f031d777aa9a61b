"""No two timed processes of a side need share the luck of where its code lies in memory."""

import os
import subprocess

import pytest

from driver import WORKERS, tool
from sides import DOUBLE, WIDE, write_side

pytestmark = pytest.mark.timing

QUICK = ("--budget", "1s", "--threshold", "500%")
STUCK = "Could not randomise where"


def noted(project):
    return [line.split() for line in (project.root / "frames").read_text().splitlines()]


@pytest.mark.parametrize("command", [("bench", "--budget", "100ms"), ("compare", ".", ".", *QUICK)])
def test_each_timed_worker_has_its_own_copy_of_its_code(project, command):
    project.worker("frames.c", "note")
    project.become_ordinary_user()
    [case] = project.json(*command)["cases"]
    timed = len(case["process_ns_per_op"]) + len(case.get("base", {}).get("process_ns_per_op", []))
    kinds = [kind for kind, _ in noted(project)]
    # Each side has two that are not timed: one for its answer, and one for its allocations.
    assert kinds.count("own") >= timed >= 3
    assert kinds.count("shared") == (4 if "base" in case else 2)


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


@pytest.mark.slow
def test_a_change_is_doubted_where_the_kernel_forbids_the_copy(project):
    write_side(project.root / "base")
    write_side(project.root / "head", DOUBLE)
    tool("cc", "-DREFUSED=SYS_pwrite64", WORKERS / "refuse_perf.c", "-o", project.root / "refuse")
    for prefix in (["./refuse"], []):
        [case] = project.json("compare", "base", "head", *WIDE, code=3, prefix=prefix)["cases"]
        assert (STUCK in (case["reason"] or "")) == bool(prefix)


@pytest.mark.slow
def test_a_change_in_a_command_on_a_tmpfs_is_doubted(project):
    own_mounts = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*own_mounts, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make a mount namespace")
    for side, seconds in (("base", "0"), ("head", "0.2")):
        project.write(f"{side}/scenarios/nap.lua", f"""
            command {{ operation = "nap", build = "cp /bin/sleep .",
                       run = {{ "./sleep", "{seconds}" }} }}
            scenario {{ name = "plain", operations = {{ "nap" }} }}""")
    script = 'mkdir ram && mount -t tmpfs none ram && cp -r base head ram && cd ram && exec "$@"'
    [case] = project.json("compare", "base", "head", "--budget", "2s", code=3,
                          prefix=[*own_mounts, "sh", "-c", script, "sh"])["cases"]
    assert STUCK in case["reason"] and "tmpfs" in case["reason"]
