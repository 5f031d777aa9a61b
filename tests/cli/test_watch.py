"""watch, on real processes: its triggers, its ring and its settings."""

import contextlib
import json
import os
import signal
import subprocess
import time

import pytest

from driver import PERF, tool, wait_until
from programs import copy_compiled
from recorder import let_burn, running
from watcher import BUSY, attached, captured, order, status, watching

pytestmark = pytest.mark.timing


@pytest.fixture
def spiky(project):
    return str(copy_compiled("spiky.c", project.root / "spiky"))


def spike(target, watcher, name):
    order(target, name)
    line = watcher.hear("Event")
    order(target, "rest")
    time.sleep(1)
    return line


def test_skipping_one_of_three_spikes_captures_the_second_and_names_it(project, spiky):
    with attached(project, spiky, *BUSY, "--skip", 1, "--after", 0) as (target, watcher):
        assert "letting it pass" in spike(target, watcher, "one")
        assert sorted(os.listdir(project.root)) == ["spiky"]
        assert "capturing" in spike(target, watcher, "two")
        order(target, "three")
        printed = watcher.end()
        assert order(target, "rest") == target.pid
    artifacts, facts = captured(project)
    assert artifacts.share("spike_two") > 0.8
    assert artifacts.share("spike_one|spike_three") == 0
    assert (facts["occurrence"], facts["hottest"]["function"]) == (2, "spike_two")
    assert facts["value"] > 0.03 and facts["held_seconds"] >= 0.2
    assert artifacts.text("trigger.txt") in printed and "left running" in printed
    for part in ("cpu>3%", "occurrence: 2", "spike_two", f"{target.pid}, {spiky}"):
        assert part in artifacts.text("trigger.txt")
    newest = max(path.stat().st_mtime_ns for path in artifacts.path.iterdir())
    assert (artifacts.path / "completed").stat().st_mtime_ns == newest


def test_a_count_puts_each_capture_in_a_numbered_folder(project, spiky):
    with attached(project, spiky, *BUSY, "--count", 2, "--after", "100ms", "--json") as (
            target, watcher):
        spike(target, watcher, "one")
        spike(target, watcher, "two")
        document = json.loads(watcher.end())
    assert [one["folder"] for one in document["captures"]] == ["out/1", "out/2"]
    assert captured(project, "out/1")[0].share("spike_one") > 0.8
    assert captured(project, "out/2")[0].share("spike_two") > 0.8


def test_a_ring_that_has_wrapped_holds_the_end_with_names_from_the_start(project, spiky):
    with attached(project, spiky, "--buffer", "8K", "-F", 999, "--after", 0) as (target, watcher):
        order(target, "breed")
        time.sleep(0.3)
        order(target, "one")
        os.unlink(spiky)
        let_burn(target.pid, ticks=80)
        order(target, "two")
        let_burn(target.pid, ticks=20)
        watcher.fire()
        watcher.end()
    artifacts, _ = captured(project)
    assert 20 < sum(artifacts.stacks().values()) < 60
    assert artifacts.share("spike_two") == artifacts.share("main") == 1
    assert {stack[0] for stack in artifacts.stacks()} == {"spiky"}


def test_stock_perf_reads_a_capture_and_report_draws_its_timeline_again(project, spiky):
    with attached(project, spiky, *BUSY, "--after", "200ms") as (target, watcher):
        order(target, "one")
        watcher.end()
    artifacts, _ = captured(project)
    assert "spike_one" in tool(PERF, "report", "--stdio", "-i", artifacts.path / "perf.data")
    timeline = json.loads(artifacts.text("timeline.json"))
    cpu = timeline["series"][0]
    assert cpu["limit"] == 0.03 and cpu["values"][timeline["seconds"].index(0)] > 0.03

    project.run("pack", "out", "--output", "out.zip")
    project.run("report", "out.zip", "--output", "again")
    assert "fired at" in (project.root / "again/report.html").read_text()
    project.write("out/timeline.json", '{"heading": "", "seconds": [0], "series": [{}]}')
    assert "is not a timeline" in project.error("report", "out", code=1)


def test_recording_goes_on_past_the_trigger(project, spiky):
    with attached(project, spiky, "--after", "1h", "-F", 499) as (target, watcher):
        watcher.fire()
        order(target, "three")
        let_burn(target.pid)
        watcher.process.terminate()
        watcher.end()
    assert captured(project)[0].share("spike_three") > 0.8


@pytest.mark.parametrize("trigger, line, least", [
    ("rss>32M", "grow 64", 32 << 20), ("faults>100/s", "grow 64", 100), ("cpu>10%", "breed", 0.1)])
def test_a_figure_fires_when_it_passes_its_limit(project, spiky, trigger, line, least):
    with attached(project, spiky, "--when", "rss>1G", "--when", trigger, "--after", 0) as (
            target, watcher):
        time.sleep(0.3)
        assert not (project.root / "out").exists()
        order(target, line)
        watcher.end()
        order(target, "rest")
    facts = captured(project)[1]
    assert facts["trigger"] == trigger and facts["value"] > least


@pytest.mark.parametrize("trigger", ["cpu<50%", "steal<100%", "throttled<100%"])
def test_a_figure_may_have_a_floor(project, spiky, trigger):
    with running(project, spiky) as target:
        with project.start("watch", "-p", target.pid, "--when", trigger, "--after", 0,
                           "-o", "out") as process:
            _, said = process.communicate(timeout=60)
    if "no cgroup whose throttling" in said:
        pytest.skip("there is no CPU controller here")
    assert 0 <= captured(project)[1]["value"] < 1


def test_a_command_keeps_its_streams_and_is_waited_for(project, spiky):
    with watching(project, "--when", "rss>32M", "--after", 0, "--", spiky) as watcher:
        assert watcher.process.stdout.readline() == "ready\n"
        watcher.process.stdin.write("grow 64\n")
        watcher.process.stdin.flush()
        watcher.hear("Disarmed")
        captured(project)
        watcher.process.stdin.write("exit 7\n")
        watcher.process.stdin.flush()
        assert "The command exited with code 7." in watcher.end()


def test_a_signal_to_stop_is_passed_on_to_the_command(project, spiky):
    with watching(project, "--when", "crash", "--", spiky) as watcher:
        watcher.process.terminate()
        assert "killed by SIGTERM" in watcher.end()


@pytest.mark.quick
def test_if_nothing_fired_it_says_so_and_leaves_nothing(project):
    assert "Nothing fired" in project.run("watch", "--when", "rss>1G, crash", "--", "false").stdout
    done = project.run("watch", "--when", "exit", "--match", "absent", "--json", "--", "echo", "hi")
    assert json.loads(done.stdout)["captures"] == []
    assert "hi\n" in done.stderr and 'starts with "absent"' in done.stderr
    assert os.listdir(project.root) == []


def test_match_arms_for_one_child_of_a_script(project, spiky):
    project.write("job.sh", """
        sh -c 'while :; do :; done' &
        trap 'kill $!' EXIT
        ./spiky chosen""")
    with watching(project, *BUSY, "--after", 0, "--match", "spiky cho", "--", "sh",
                  "job.sh") as watcher:
        assert watcher.process.stdout.readline() == "ready\n"
        time.sleep(0.6)
        pid = order(watcher.process, "two")
        watcher.hear("Disarmed")
        watcher.process.stdin.close()
        watcher.end()
    artifacts, facts = captured(project)
    assert facts["pid"] == pid
    assert {stack[0] for stack in artifacts.stacks()} == {"spiky"}


COUNTING = "i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done"


@contextlib.contextmanager
def behind(watcher):
    """Keeps the watcher from looking, as a crowded machine does."""
    watcher.process.send_signal(signal.SIGSTOP)
    assert wait_until(lambda: status(watcher.process.pid, "State") == "T")
    yield
    watcher.process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize("script", [
    f"{COUNTING}; exec ./spiky chosen",
    f"({COUNTING}; exec ./spiky chosen); true",
    f"exec sh -c '{COUNTING}; exec ./spiky chosen'"], ids=["itself", "child", "twice"])
def test_match_leaves_out_what_a_process_did_before_it_ran_the_program(project, spiky, script):
    with watching(project, "--when", "cpu>20%", "--after", "1h", "--match", "spiky cho", "--",
                  "sh", "-c", f"echo; read -r go; {script}") as watcher:
        watcher.process.stdout.readline()
        time.sleep(0.3)
        with behind(watcher):
            print(file=watcher.process.stdin, flush=True)
            assert watcher.process.stdout.readline() == "ready\n"
        time.sleep(0.5)
        assert "SIGUSR1" in watcher.fire()
        let_burn(order(watcher.process, "two"))
        watcher.process.stdin.close()
        watcher.end()
    assert {stack[0] for stack in captured(project)[0].stacks()} == {"spiky"}


def test_the_crash_of_a_commands_child_is_captured_with_its_stack(project, spiky):
    with watching(project, "--when", "crash", "--", "sh", "-c", "./spiky; true") as watcher:
        assert watcher.process.stdout.readline() == "ready\n"
        pid = order(watcher.process, "rest")
        held = f"/proc/{watcher.process.pid}/fdinfo"
        assert wait_until(lambda: f"Pid:\t{pid}\n" in tool("sh", "-c", f"cat {held}/*; true"))
        order(watcher.process, "crash")
        watcher.end()
    if "does not tell" in watcher.said:
        pytest.skip("this kernel forgets the status of a reaped process")
    artifacts, facts = captured(project)
    assert facts["pid"] == pid and "SIGSEGV" in facts["ended"]
    assert "stumble" in artifacts.text("crash.txt")


@pytest.mark.parametrize("trigger, line, ended", [
    ("crash", "crash", "was killed by SIGSEGV"), ("exit", "exit 3", "exited with code 3"),
    ("crash", "exit 3", None)])
def test_the_end_of_an_attached_process_is_told_apart(project, spiky, trigger, line, ended):
    with attached(project, spiky, "--when", trigger) as (target, watcher):
        order(target, line)
        printed = watcher.end()
    assert captured(project)[1]["ended"].startswith(ended) if ended else "Nothing fired" in printed


def test_a_status_that_has_been_reaped_is_known_or_said_to_be_unknown(project, spiky):
    with attached(project, spiky, "--when", "crash") as (target, watcher):
        watcher.process.send_signal(signal.SIGSTOP)
        order(target, "crash")
        target.wait()
        watcher.process.send_signal(signal.SIGCONT)
        watcher.end()
    if tuple(map(int, os.uname().release.split("-")[0].split(".")[:2])) >= (6, 15):
        assert "SIGSEGV" in captured(project)[1]["ended"]
    else:
        assert "does not tell" in watcher.said or "SIGSEGV" in watcher.said


def test_the_environment_alone_arms_it_and_beats_the_file(project, spiky):
    project.write("hot-path.ini", "[watch]\nwhen = cpu>900%\nafter = 0\noutput = from-file\n")
    with running(project, spiky) as target:
        document = project.json("watch", env={"HOT_PATH_WATCH_PID": str(target.pid),
                                              "HOT_PATH_WATCH_WHEN": "crash, rss > 1K"})
    assert document["stopped_by"] == "count"
    assert captured(project, "from-file")[1]["trigger"] == "rss>1K"


def test_an_ordinary_user_can_watch(project, spiky):
    project.become_ordinary_user()
    with attached(project, spiky, *BUSY, "--after", 0, "--capture", "trace,dump") as (
            target, watcher):
        order(target, "one")
        watcher.end()
    assert captured(project)[0].share("spike_one") > 0.8


@pytest.mark.quick
@pytest.mark.parametrize("words, env, part", [
    (["--when", "cup>80%"], {}, "cpu>80%, rss>2G, faults>5000/s, steal>10%, throttled>20%, exit"),
    (["--when", "cpu"], {}, "in quotes"),
    ([], {"HOT_PATH_WATCH_WHEN": "rss>"}, "HOT_PATH_WATCH_WHEN"),
    ([], {"HOT_PATH_WATCH_FOR": "2s"}, "incomplete"),
    (["--when", "exit", "--for", "2s"], {}, "can last"),
    (["--when", "crash", "--capture", "dump"], {}, "cannot be dumped"),
    (["--capture", "core"], {}, "trace,dump"),
    (["--buffer", "64"], {}, "with its unit"),
    (["-p", "1"], {}, "one target"),
    (["--output", "mine"], {}, "no run wrote"),
    (["--output", "mine/notes.txt/out"], {}, "Not a directory"),
])
def test_a_bad_request_is_refused_before_the_command_starts(project, words, env, part):
    project.write("mine/notes.txt", "")
    assert part in project.error("watch", *words, "--", "touch", "ran", code=1, env=env)
    assert os.listdir(project.root) == ["mine"]


@pytest.mark.quick
def test_a_target_that_cannot_be_had_is_named(project):
    assert "cannot run ./absent" in project.error("watch", "--", "./absent", code=1)
    with subprocess.Popen(["true"]) as gone:
        gone.wait()
    assert "no process" in project.error("watch", "-p", gone.pid, code=2)
    assert "running process" in project.error("watch", "-p", gone.pid, "--when", "gen2>1M", code=1)


@pytest.mark.quick
def test_without_perf_events_it_does_not_start_the_command(project):
    copy_compiled("refuse_perf.c", project.root / "refuse")
    project.error("watch", "--when", "exit", "--", "touch", "ran", code=2, prefix=["./refuse"])
    assert os.listdir(project.root) == ["refuse"]
