"""ps and monitor against the kernel's own account, and the demo server."""

import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest

from driver import PATIENCE_S, RUNNER

# Runs each line that it is sent, and answers with what that cost.
PUPPET = """
import json, mmap, resource, sys, threading, time
def work():
    end = time.thread_time() + 0.5
    while time.thread_time() < end: pass
    for _ in range(500): time.sleep(0.0001)
    for _ in range(5000): mmap.mmap(-1, 4096).write(b"x")
def nap(go, done):
    go.wait()
    for _ in range(50): time.sleep(0.0001)
    done.release()
    threading.Event().wait()
def spin():
    while True: pass
def usage():
    own = resource.getrusage(resource.RUSAGE_SELF)
    return own.ru_utime + own.ru_stime, own.ru_nvcsw + own.ru_nivcsw, own.ru_minflt
for line in sys.stdin:
    before = usage()
    exec(line)
    print(json.dumps([b - a for a, b in zip(before, usage())]), flush=True)
"""


@contextmanager
def running(*argv):
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        try:
            yield child
        finally:
            child.kill()


def ask(target, line):
    print(line, file=target.stdin, flush=True)
    return json.loads(target.stdout.readline())


@pytest.fixture
def target():
    with running(sys.executable, "-c", PUPPET, "--password=hunter2") as child:
        ask(child, "pass")
        yield child


def samples_during(project, target, line, interval, **options):
    with project.start(
        "monitor", "-p", target.pid, "--json", "--refresh-interval", interval, **options
    ) as run:
        head = run.stdout.readline()
        account = ask(target, f"{line}; time.sleep(0.5)")
        run.send_signal(signal.SIGINT)
        samples = json.loads(head + run.stdout.read())["samples"]
    assert run.returncode == 0
    return samples, account


@pytest.mark.timing
def test_monitor_agrees_with_getrusage_and_proc(project, target):
    samples, account = samples_during(project, target, "work()", "1h")
    keys = "cpu_percent", "context_switches_per_second", "minor_faults_per_second"
    cpu, *counts = (sum(one[key] * one["interval_seconds"] for one in samples) for key in keys)
    assert [cpu / 100, *counts] == pytest.approx(account, rel=0.05)
    with open(f"/proc/{target.pid}/statm") as statm:
        resident = int(statm.read().split()[1]) * os.sysconf("SC_PAGESIZE")
    assert samples[-1]["rss_bytes"] == pytest.approx(resident, rel=0.05)
    assert samples[0]["busiest_threads"][0]["tid"] == target.pid


@pytest.mark.timing
def test_a_thread_that_came_and_went_keeps_its_cpu_and_makes_switches_a_bound(project, target):
    line = "t = threading.Thread(target=work); t.start(); t.join()"
    (sample,), account = samples_during(project, target, line, "1h")
    assert sample["cpu_percent"] * sample["interval_seconds"] / 100 == pytest.approx(
        account[0], rel=0.05
    )
    assert sample["context_switches_per_second"] is None
    assert sample["context_switches_per_second_at_least"] > 0


@pytest.mark.timing
@pytest.mark.parametrize("files", [64, 1024])
def test_switches_cover_old_and_new_threads_whatever_the_limit_on_files(project, target, files):
    ask(target, "go, done = threading.Event(), threading.Semaphore(0)")
    start = "for _ in range(50): threading.Thread(target=nap, args=(go, done)).start()"
    ask(target, start)
    line = f"exec({start!r}); go.set(); [done.acquire() for _ in range(100)]"
    (sample,), account = samples_during(
        project, target, line, "1h", prefix=["prlimit", f"--nofile={files}"]
    )
    switches = sample["context_switches_per_second"] * sample["interval_seconds"]
    assert (sample["threads"], switches) == (101, pytest.approx(account[1], rel=0.05))


def test_the_targets_exit_leaves_whole_json(project, target):
    with project.start("monitor", "-p", target.pid, "--json") as run:
        head = run.stdout.readline()
        target.kill()
        assert json.loads(head + run.stdout.read())["ended_by"] == "exit"
    assert run.returncode == 0


def test_monitor_ends_quietly_when_its_reader_has_had_enough(project, target):
    with project.start("monitor", "-p", target.pid, "--refresh-interval", "1h") as run:
        assert "cpu-usage%" in run.stdout.readline()
        run.stdout.close()
        assert (run.wait(PATIENCE_S), run.stderr.read()) == (0, "")


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_someone_elses_process_is_listed_and_not_monitored(project, target):
    project.become_ordinary_user()
    assert "as its owner" in project.error("monitor", "-p", target.pid, code=2)
    (row,) = (one for one in project.json("ps")["processes"] if one["pid"] == target.pid)
    assert (row["runtime"], row["frames"]) == (None, "unknown")


@pytest.mark.parametrize("names", ["cpu-usage, RSS", "System.Runtime[cpu-usage,working-set]"])
def test_piped_rows_hold_the_chosen_counters(project, target, names):
    done = project.run("monitor", "-p", target.pid, "--duration", "100ms", "--counters", names)
    heading, row = map(str.split, done.stdout.splitlines())
    assert heading == ["seconds", "cpu-usage%", "rss-MiB"]
    assert float(row[2]) > 1


@pytest.mark.parametrize(
    "arguments, code, said",
    [
        ([], 1, "needs -p PID"),
        (["-p", "web"], 1, "not a process id"),
        (["-p", 2**31 - 1], 2, "there is no process"),
        (["--counters", "ram"], 1, "cpu-usage, user"),
        (["--refresh-interval", "1ms"], 1, "50ms or more"),
    ],
)
def test_bad_input_names_its_cause(project, arguments, code, said):
    assert said in project.error("monitor", *arguments, code=code)


def test_an_odd_name_stays_text_and_arguments_stay_secret(project, target):
    ask(target, r"with open('/proc/self/comm', 'w') as comm: comm.write('a) (b\x1b[31m')")
    ask(target, "threading.Thread(target=spin).start()")
    rows = project.json("ps")["processes"]
    (row,) = (one for one in rows if one["pid"] == target.pid)
    assert (row["name"], row["runtime"]) == ("a) (b\x1b[31m", "python")
    assert row["cpu_percent"] > 0
    assert rows == sorted(rows, key=lambda one: -one["cpu_percent"])
    listed = project.run("ps").stdout
    assert "a) (b [31m" in listed and "hunter2" not in listed

    screen, terminal = pty.openpty()
    project.run(
        "monitor", "-p", target.pid, "--duration", "300ms", stdout=terminal, env={"TERM": "xterm"}
    )
    os.close(terminal)
    shown = b""
    while b"Host, by CPU" not in shown:
        shown += os.read(screen, 4096)
    os.close(screen)
    assert b"Busiest threads" in shown and b"a) (b [31m" in shown and b"\x1b[31m" not in shown


def test_a_kernel_thread_has_no_runtime_and_no_memory_of_its_own(project):
    rows = [one for one in project.json("ps")["processes"] if one["name"] == "kthreadd"]
    if not rows:
        pytest.skip("a container sees no kernel threads")
    assert (rows[0]["runtime"], rows[0]["rss_bytes"]) == ("kernel", None)


def test_the_demo_server_answers_beside_a_long_request_and_bounds_the_time():
    with running(RUNNER.parent / "demo-server", "0") as server:
        port = int(server.stdout.readline().rsplit(":", 1)[1])

        def request(milliseconds):
            connection = HTTPConnection("127.0.0.1", port)
            connection.request("GET", f"/api/diagscenario/highcpu/{milliseconds}")
            return closing(connection)

        with request(60000):
            for milliseconds, status in (10, 200), (60001, 400), (-1, 400):
                with request(milliseconds) as connection:
                    assert connection.getresponse().status == status
