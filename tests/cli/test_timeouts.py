"""Stopping a worker and listing a suite's cases both end in time."""

import signal

import pytest

from driver import wait_until
from frameworks import google_flags, python_for, use_go

pytestmark = pytest.mark.timing

# A thread spends nearly all its time in vfork, where it cannot be stopped.
VFORKS = """
#include <hot_path.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
static volatile int has_forked;
static void *start_children(void *unused) {
    for (;;) {
        if (!vfork()) { has_forked = 1; %s; _exit(0); }
        wait(0);
    }
    return unused;
}
HP_OPERATION(work, c) {
    pthread_t thread;
    pthread_create(&thread, 0, start_children, 0);
    while (!has_forked) usleep(100);
    HP_MEASURE(c) usleep(1000);
}
HP_MAIN()
"""
IN_TURNS = ("compare", ".", ".", "--schedule", "turns", "--budget", "0.1s", "--threshold", "900%")


def declare_vforks(project, in_child):
    project.write("worker.c", VFORKS % in_child)
    project.write("scenarios/cases.lua", """
        worker { operations = { "work" }, run = { "./worker" },
                 build = "cc -pthread worker.c -o worker" }
        scenario { name = "plain", operations = { "work" } }""")


def test_a_worker_whose_thread_starts_programs_is_measured(project):
    declare_vforks(project, "usleep(2000)")
    case, = project.json(*IN_TURNS)["cases"]
    assert case["base"]["ns_per_op"] > 0 and case["ns_per_op"] > 0


def test_a_worker_that_cannot_be_stopped_times_out(project):
    declare_vforks(project, "pause()")
    printed = project.run(*IN_TURNS, "--timeout", "2s", code=2).stdout
    assert "could not be stopped between its turns" in printed


def test_sigterm_ends_the_wait_for_a_worker_to_stop(project):
    def is_stopped(pid):
        try:
            with open(f"/proc/{pid}/stat") as stat:
                return "(worker) T" in stat.read()
        except OSError:
            return False

    declare_vforks(project, "pause()")
    with project.start(*IN_TURNS, "--timeout", "10m") as runner:
        assert wait_until(lambda: any(map(is_stopped, project.processes())))
        runner.send_signal(signal.SIGTERM)
        assert "SIGTERM" in runner.communicate(timeout=60)[1]


def test_the_go_benchmark_that_hangs_is_named(project):
    use_go(project, "oldest", "./own")
    project.write("own/own_test.go", """package own
import ("testing"; "time")
\nfunc BenchmarkOuter(b *testing.B) {
    b.Run("fine", func(b *testing.B) {})
    b.Run("stuck", func(b *testing.B) { time.Sleep(time.Hour) })
}""")
    message = project.error("list", "--timeout", "3s", code=2)
    assert "BenchmarkOuter/stuck hung while the cases were being listed" in message


@pytest.mark.slow
def test_the_python_file_that_hangs_is_named(project):
    project.write("test_stuck.py", "import time\ntime.sleep(3600)\n")
    project.write("scenarios/suite.lua", f"""suite {{ framework = "pytest-benchmark",
        run = {{ "{python_for('oldest')}", "-m", "pytest" }} }}""")
    assert "test_stuck.py hung" in project.error("list", "--timeout", "8s", code=2)


def test_the_timeout_is_for_the_listing_and_not_for_the_build(project):
    project.write("bench.cpp", """#include <benchmark/benchmark.h>
        #include <unistd.h>
        int main() { pause(); }""")
    project.write("scenarios/suite.lua", f"""suite {{ framework = "google-benchmark",
        build = "sleep 0.5 && c++ bench.cpp -o bench {google_flags('oldest')}",
        run = {{ "./bench" }} }}""")
    message = project.error("compare", ".", ".", "--timeout", "0.2s", code=2)
    assert "the program hung while the cases were being listed" in message
    assert (project.root / "bench").exists()
