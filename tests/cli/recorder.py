"""A program to record, and ways to record it."""

import contextlib
import json
import subprocess

from driver import PATIENCE_S, Artifacts, wait_until
from programs import copy_compiled

FILES = {"perf.data", "perf.report.txt", "stacks.folded", "flamegraph.svg", "report.html",
         "result.json", "host.txt", "command.txt", "symbols.json"}


def build_service(project, name="service"):
    return copy_compiled("service.c", project.root / name)


@contextlib.contextmanager
def running(project, *argv):
    with subprocess.Popen(argv, cwd=project.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True, bufsize=1, **project.options) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            process.kill()


def complete(project, folder="out"):
    artifacts = Artifacts(project.root / folder)
    assert FILES <= {path.name for path in artifacts.path.iterdir()}
    return artifacts


def facts(artifacts):
    return json.loads(artifacts.text("result.json"))["recording"]


@contextlib.contextmanager
def recording(project, *arguments, **options):
    """Gives the runner once it is sampling. It must then be stopped, and must succeed."""
    with project.start("record", "--output", "out", *arguments, **options) as runner:
        try:
            assert any(line.startswith("Recording") for line in runner.stderr)
            yield runner
            _, said = runner.communicate(timeout=PATIENCE_S)
            assert runner.returncode == 0, said
        finally:
            runner.kill()


def let_burn(*pids, ticks=10):
    """Waits until each of these tasks has had that many more hundredths of a second on a CPU."""
    def used(pid):
        with open(f"/proc/{pid}/task/{pid}/stat") as stat:
            return sum(map(int, stat.read().rsplit(")", 1)[1].split()[11:13]))
    goals = {pid: used(pid) + ticks for pid in pids}
    assert wait_until(lambda: all(used(pid) >= goal for pid, goal in goals.items()))
