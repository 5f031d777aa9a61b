"""watch's core dumps, and what is left when a capture cannot be finished."""

import os
import resource
import signal
import time
import zipfile

import pytest

from driver import tool, wait_until
from programs import compiled, copy_compiled
from recorder import let_burn, running
from watcher import attached, captured, order, status, watching

pytestmark = pytest.mark.timing


@pytest.fixture(scope="module")
def spiky():
    return compiled("spiky.c")


def marks(project):
    return list(project.root.rglob("completed"))


def test_gdb_shows_every_stack_and_the_heap_and_the_target_runs_on(project, spiky):
    with attached(project, spiky, "--after", 0, "--capture", "trace,dump") as (target, watcher):
        order(target, "grow 3")
        order(target, "two")
        let_burn(target.pid)
        watcher.fire()
        watcher.end()
        let_burn(target.pid)
    artifacts, facts = captured(project)
    core = artifacts.path / facts["dump"]
    assert core.name == f"core.{target.pid}" and core.stat().st_mode & 0o077 == 0
    shown = tool("gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off",
                 "-ex", "thread apply all backtrace", "-ex", "print keepsake", spiky, core)
    for part in ("spike_two ()", "main ()", "doze (", '"kept 3 MiB"'):
        assert part in shown
    project.run("pack", "out")
    assert core.name not in zipfile.ZipFile(project.root / "out.zip").namelist()


def test_a_dump_alone_needs_no_perf_events_and_a_stopped_target_stays_so(project, spiky):
    copy_compiled("refuse_perf.c", project.root / "refuse")
    with attached(project, spiky, "--capture", "dump", "--after", 0, prefix=["./refuse"]) as (
            target, watcher):
        target.send_signal(signal.SIGSTOP)
        assert wait_until(lambda: status(target.pid, "State") == "T")
        watcher.fire()
        watcher.end()
        assert wait_until(lambda: status(target.pid, "State") == "T")
    names = set(os.listdir(project.root / "out"))
    assert {f"core.{target.pid}", "trigger.txt", "completed"} < names


def test_a_refusal_of_ptrace_is_told_at_arming(project, spiky):
    copy_compiled("refuse_perf.c", project.root / "refuse", "-DREFUSED=SYS_ptrace")
    with running(project, spiky) as target:
        # The leak check of a sanitized runner needs ptrace too.
        said = project.error("watch", "-p", target.pid, "--capture", "dump", code=2,
                             prefix=["./refuse"], env={"LSAN_OPTIONS": "detect_leaks=0"})
    assert "ptrace is not allowed" in said and "Armed" not in said


def test_a_watcher_killed_in_a_dump_leaves_the_target_running_and_no_capture(project, spiky):
    with attached(project, spiky, "--capture", "trace,dump", "--after", "1h") as (target, watcher):
        order(target, "grow 200")
        watcher.process.send_signal(signal.SIGUSR1)
        while status(target.pid, "State") != "t" and not any(
                core.stat().st_size > 200 << 20 for core in project.root.rglob("core.*")):
            assert watcher.process.poll() is None
            time.sleep(0.001)
        watcher.process.kill()
        watcher.process.wait()
        assert order(target, "rest") == target.pid
        assert status(target.pid, "TracerPid") == "0"
    assert wait_until(lambda: not os.listdir(project.root))


@pytest.mark.parametrize("capture, room", [("trace", 100), ("trace", 20_000),
                                           ("trace,dump", 1 << 20)])
def test_a_full_disk_leaves_nothing_marked_complete(project, spiky, capture, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    with attached(project, spiky, "--capture", capture, "--after", 0, preexec_fn=limit) as (
            target, watcher):
        order(target, "grow 3")
        watcher.fire()
        watcher.end(code=2)
        assert order(target, "rest") == target.pid
    assert "cannot write" in watcher.said and "out.failed" in watcher.said
    assert os.listdir(project.root) == ["out.failed"] and not marks(project)
    assert (project.root / "out.failed/perf.data").exists()


def test_the_child_that_grew_is_the_one_dumped(project, spiky):
    with watching(project, "--when", "rss>32M", "--capture", "dump", "--after", 0, "--",
                  "sh", "-c", f"sleep 0.3; '{spiky}'; true") as watcher:
        assert watcher.process.stdout.readline() == "ready\n"
        pid = order(watcher.process, "grow 40")
        watcher.hear("Disarmed")
        watcher.process.stdin.close()
        watcher.end()
    assert (project.root / f"out/core.{pid}").stat().st_size > 40 << 20
