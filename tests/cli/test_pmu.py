"""Hardware counters, on any machine: workers/pmu_shim.c stands in for the kernel's part."""

import os

import pytest

import runtimes
from driver import WORKERS, tool

pytestmark = pytest.mark.timing


def pretend(project, mode):
    tool("cc", "-O1", "-shared", "-fPIC", "-D_GNU_SOURCE", "-U_FORTIFY_SOURCE",
         WORKERS / "pmu_shim.c", "-o", project.root.parent / "shim.so", "-ldl")
    cpus = range(os.cpu_count())
    for name, kind, own in [("cpu_core", 4, cpus[::2]), ("cpu_atom", 10, cpus[1::2])]:
        if mode == "hybrid":
            project.write(f"devices/{name}/type", f"{kind}\n")
            project.write(f"devices/{name}/cpus", ",".join(map(str, own)) + "\n")
    project.env.update(LD_PRELOAD=str(project.root.parent / "shim.so"), PMU=mode,
                       PMU_DEVICES=str(project.root / "devices"),
                       ASAN_OPTIONS="abort_on_error=1:verify_asan_link_order=0")


@pytest.fixture
def work(project):
    project.copy("stages.c", "spin.h")
    project.write("scenarios/cases.lua", """
        worker { operations = { "work" }, run = { "./worker" }, cpus = 1,
                 build = "cc -O2 -D_GNU_SOURCE $HOT_PATH_CFLAGS stages.c -o worker -pthread" }
        scenario { name = "plain", operations = { "work" }, iterations = 10 }""")
    return project


@pytest.mark.parametrize("mode, running", [("works", 1), ("shared", 0.5), ("hybrid", 1)])
def test_counts_are_whole_and_samples_are_of_cycles(work, mode, running):
    if mode == "hybrid" and not {0, 1} <= os.sched_getaffinity(0):
        pytest.skip("a hybrid CPU needs two")
    pretend(work, mode)
    made = work.profile("work", "--clock", "cycles")
    counters = made.case["counters"]
    assert counters["cycles"] == pytest.approx(3 * counters["task-clock"], rel=0.1)
    assert counters["instructions"] == pytest.approx(2 * counters["cycles"], rel=0.1)
    assert made.case["counter_details"]["cycles"]["running"] == pytest.approx(running, abs=0.01)
    assert made.case["profile"]["event"] == "cycles" and made.share("heavy") > 0.5
    assert work.json("report", made.path)["host"]["core_kind"] == (
        "performance" if mode == "hybrid" else None)


def test_a_pinned_worker_gets_a_performance_core(project):
    if not {0, 1} <= os.sched_getaffinity(0):
        pytest.skip("a hybrid CPU needs two")
    pretend(project, "hybrid")
    project.write("scenarios/cases.lua", """
        command { operation = "where", cpus = 1, stdout = "where.txt",
                  run = { "grep", "Cpus_allowed_list", "/proc/self/status" } }
        scenario { name = "plain", operations = { "where" } }""")
    project.run("bench", "--budget", "100ms")
    assert int((project.root / "where.txt").read_text().split()[1]) % 2 == 0


def test_counters_that_open_and_never_fire_are_not_believed(work):
    pretend(work, "dead")
    made = work.profile("work")
    assert made.case["profile"]["event"] == "cpu-clock" and made.share("heavy") > 0.5
    assert made.case["counters"]["cycles"] is None is made.case["instructions_per_op"]
    assert "cannot sample cycles" in work.error("work", "--clock", "cycles", code=2)
    assert "no hardware counters" in work.run("doctor").stdout


@pytest.mark.slow
def test_the_clock_is_taken_if_it_is_chosen_or_the_kernel_is_out_of_sight(work):
    pretend(work, "works")
    assert "hardware counters work" in work.run("doctor").stdout
    assert work.profile("work", "--clock", "cpu-clock").case["profile"]["event"] == "cpu-clock"
    if os.geteuid() == 0:
        assert work.profile("work").case["profile"]["event"] == "cycles"
        work.become_ordinary_user()
    with open("/proc/sys/kernel/perf_event_paranoid") as setting:
        expected = "cpu-clock" if int(setting.read()) == 2 else "cycles"
    assert work.profile("work", "-o", "out").case["profile"]["event"] == expected


def test_instructions_come_from_a_counter_that_ran_throughout(work):
    pretend(work, "works")
    case, = work.json("bench", "--metric", "instructions", "--budget", "100ms")["cases"]
    assert case["instructions_source"] == "pmu" and case["instructions_per_op"] > 1e6
    work.env["PMU"] = "shared"
    done = work.run("bench", "--metric", "instructions", "--budget", "100ms", code=2)
    assert "did not run for the whole batch" in " ".join((done.stdout + done.stderr).split())


@pytest.mark.slow
def test_managed_code_is_warm_before_its_instructions_are_counted(project):
    runtimes.needs("node")
    pretend(project, "works")
    project.write("worker.js", """
        require("hot_path").main({ late(c) {
          let first;
          c.measure(() => { if (Date.now() - (first ??= Date.now()) < 150) { spin(300000); }
                            return spin(1000); });
        } });
        function spin(n) { let x = 1; while (n--) { x = (x * 31 + n) | 0; } return x; }""")
    project.write("scenarios/cases.lua", """
        worker { operations = { "late" }, runtime = "node", run = { "node", "worker.js" } }
        scenario { name = "plain", operations = { "late" }, iterations = 50 }""")
    case, = project.json("bench", "--metric", "instructions", "--budget", "100ms")["cases"]
    assert case["instructions_per_op"] < 6 * 100_000
