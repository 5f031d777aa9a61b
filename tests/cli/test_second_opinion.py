"""The framework's own runner checks a suite's figures, and times what the adapter gets wrong."""

import json
import os
import re

import pytest

from driver import Project
from frameworks import BRIEF, by_name, google_flags, use_go
from sides import commit

pytestmark = pytest.mark.timing

# Manual times are exact, so only the cases that need a real clock have one.
SOURCE = """
#include <benchmark/benchmark.h>
#include <fstream>
#include <unistd.h>
using benchmark::State;
static const bool is_adapted = getenv("HOT_PATH_PIPES");
static bool is_warm;
__attribute__((noinline)) static void spin(long steps) {
  for (long i = 0; i < steps; i++) benchmark::DoNotOptimize(i);
}
%s
BENCHMARK_MAIN();
"""
TWO_FACED = """
static void Odd(State &state) { for (auto _ : state) spin(is_adapted ? 100 : 100000 * FACTOR); }
BENCHMARK(Odd);
"""
GROSS = ("--threshold", "50%")


def write_suite(project, benchmarks, factor=1, more=""):
    project.write("bench.cpp", SOURCE % benchmarks)
    build = f"c++ -O1 -g -DFACTOR={factor} bench.cpp -o bench {google_flags('oldest')}"
    project.write("scenarios/suite.lua", f"""suite {{ framework = "google-benchmark", {more}
        build = "test -e bench || {build}", run = {{ "./bench" }} }}""")


def write_sides(project, benchmarks, more=""):
    for side, factor in (("base", 1), ("head", 10)):
        write_suite(Project(project.root / side), benchmarks, factor, more)
    return ("compare", "base", "head", *GROSS)


@pytest.mark.slow
def test_a_regression_that_only_the_framework_shows_fails_the_gate(project):
    compare = write_sides(project, TWO_FACED)
    case, = project.json(*compare, code=3)["cases"]
    assert (case["verdict"], case["method"]) == ("slower", "framework")
    assert re.search(r"own runner timed it, because it took .* there, and .* in our loop",
                     case["reason"])
    assert case["framework_ns_per_op"] >= 50e3 and case["base"]["ns_per_op"] >= 10e3
    assert case["horizon_iterations"] is None

    declared = project.root / "head/scenarios/suite.lua"
    declared.write_text(declared.read_text().replace("framework =", 'driver = "loop", framework ='))
    case, = project.json(*compare, "--threshold", "400%")["cases"]
    assert case["method"] != "framework" and "Its figures are in doubt" in case["reason"]


def test_a_case_runs_after_just_the_benchmark_that_it_needs_and_a_good_run_is_reused(project):
    log = project.root.parent / "runs"
    write_suite(project, f"""
        static void Idle(State &state) {{
          if (!is_adapted) std::ofstream("{log}", std::ios::app) << "idle ";
          for (auto _ : state) state.SetIterationTime(1);
        }}
        static void Warm(State &state) {{
          is_warm = true;
          for (auto _ : state) state.SetIterationTime(1);
        }}
        static void Read(State &state) {{
          for (auto _ : state) state.SetIterationTime(is_warm ? 2 : 30);
        }}
        BENCHMARK(Idle)->UseManualTime()->DenseRange(1, 2);
        BENCHMARK(Warm)->UseManualTime();
        BENCHMARK(Idle)->UseManualTime()->DenseRange(3, 5);
        BENCHMARK(Read)->UseManualTime();""")
    read = by_name(project.json("bench", *BRIEF))["Read/manual_time"]
    assert read["ns_per_op"] == 2e9 and "after earlier benchmarks" in read["framework_reason"]
    assert by_name(project.json("bench", "Read", *BRIEF))["Read/manual_time"]["ns_per_op"] == 30e9

    def runs():
        log.unlink()
        assert project.json("bench", "Idle/1/*", *BRIEF)["cases"][0]["framework_ns_per_op"] == 1e9
        return len(log.read_text().split())

    first, again = runs(), runs()
    project.write("data.txt", "a file that it might read")
    assert (again, runs()) == (first - 1, first)


@pytest.mark.slow
def test_an_odd_first_run_does_not_cost_a_process_for_each_case(project):
    log = project.root.parent / "runs"
    write_suite(project, f"""
        static bool is_first_run() {{
          bool is_first = access("{log}", F_OK);
          std::ofstream("{log}", std::ios::app) << "run ";
          return is_first;
        }}
        static void Nap(State &state) {{
          static bool is_odd = !is_adapted && is_first_run();
          for (auto _ : state) is_odd ? spin(100) : (void)usleep(5000);
        }}
        BENCHMARK(Nap)->UseRealTime()->DenseRange(1, 8);""")
    cases = project.json("bench", *BRIEF)["cases"]
    assert len(cases) == 8 and not any(case["framework_reason"] for case in cases)
    assert all(case["framework_ns_per_op"] >= 5e6 for case in cases)
    assert 2 <= len(log.read_text().split()) < len(cases)


@pytest.mark.slow
def test_a_benchmark_that_only_the_framework_lists_is_compared_too(project):
    compare = write_sides(project, """
        static void Timed(State &state) { for (auto _ : state) state.SetIterationTime(FACTOR); }
        static void Plain(State &state) { for (auto _ : state) usleep(1000); }
        BENCHMARK(Plain);
        static auto *hidden = getenv("BENCHMARK_LIST_TESTS") ? nullptr
            : benchmark::RegisterBenchmark("Hidden", Timed)->UseManualTime();""")
    hidden = by_name(project.json(*compare, code=3))["Hidden/manual_time"]
    assert hidden["verdict"] == "slower" and hidden["change"] == pytest.approx(9)
    assert "only that runner lists it" in hidden["reason"]


@pytest.mark.slow
def test_the_framework_driver_names_culprits_and_gives_no_count_of_its_whole_process(project):
    compare = write_sides(project, """
        static void Spin(State &state) { for (auto _ : state) spin(20000 * FACTOR); }
        BENCHMARK(Spin);""", 'driver = "framework",')
    case, = project.json(*compare, code=3)["cases"]
    assert case["method"] == "framework" and "spin" in case["culprits"][0]["function"]
    assert case["peak_rss_bytes"] is None and case["allocations_per_op"] is None
    head = project.root / "head"
    profiled, = project.json("Spin", cwd=head)["cases"]
    assert profiled["profile"]["samples"] > 100 and profiled["profile"]["iterations"] is None
    assert profiled["ns_per_op"] > 0 and not profiled["counters"]
    assert "chooses the iterations" in project.error("Spin", "100", cwd=head, code=2)
    for metric in ("allocations", "memory"):
        assert f"counts no {metric}" in project.run(*compare, "--metric", metric, code=2).stdout


def test_a_worker_that_is_pinned_still_counts_every_cpu_unless_cpus_is_set(project):
    seen = project.root.parent / "seen"
    project.write("count.c", f"""
        #define _GNU_SOURCE
        #include <hot_path.h>
        #include <sched.h>
        HP_OPERATION(count, context) {{
          int fewest = CPU_SETSIZE;
          HP_MEASURE(context) {{
            cpu_set_t cpus;
            sched_getaffinity(0, sizeof cpus, &cpus);
            fewest = CPU_COUNT(&cpus) < fewest ? CPU_COUNT(&cpus) : fewest;
          }}
          FILE *file = fopen("{seen}", "a");
          fprintf(file, "%d\\n", fewest);
          fclose(file);
        }}
        HP_MAIN()""")
    for declared, cpus in (("", len(os.sched_getaffinity(0))), ("cpus = 1,", 1)):
        project.write("scenarios/cases.lua", f"""
            worker {{ operations = {{ "count" }}, {declared} run = {{ "./count" }},
                      build = "cc -O2 count.c -o count" }}
            scenario {{ name = "plain", operations = {{ "count" }} }}""")
        seen.unlink(missing_ok=True)
        printed = project.run("compare", ".", ".", "--threshold", "300%").stdout
        assert set(seen.read_text().split()) == {str(cpus)}
        assert f"The programs saw {cpus} CPU" in printed


GO_SOURCE = """package cpus
import ("runtime"; "testing")
var kept []byte
func BenchmarkGarbage(b *testing.B) {
    for i := 0; i < b.N; i++ {
        if runtime.GOMAXPROCS(0) != %d { b.Fatal("it lost a CPU") }
        for j := 0; j < %d; j++ { kept = make([]byte, 4096) }
    }
}
"""


LATE_COLLECTOR = """package heap
import ("runtime"; "testing"; "time")
var kept []*[4]*int
var small *[4]*int
func BenchmarkHeap(b *testing.B) {
    for kept = nil; len(kept) < 500000; { kept = append(kept, new([4]*int)) }
    runtime.GC()
    b.ResetTimer()
    for i := 0; i < b.N; i++ {
        for began := time.Now(); time.Since(began) < 100*time.Microsecond; {}
        small = new([4]*int)
        if i >= 1000 && %s { for j := 0; j < 20000; j++ { small = new([4]*int) } }
    }
}
"""


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is no other CPU")
@pytest.mark.parametrize("collects", ["true", "false"])
def test_a_collector_that_starts_after_the_warm_up_gets_the_other_cpus(project, collects):
    use_go(project, "newest", "./heap")
    project.env["GOMAXPROCS"] = ""
    project.write("scenarios/suite.lua",
                  'suite { framework = "go", package = "./heap", driver = "loop" }')
    project.write("heap/heap_test.go", LATE_COLLECTOR % collects)
    case, = project.json("bench", "--horizon", "1200", "--budget", "3s")["cases"]
    assert (case["collections_per_op"] > 0) == (collects == "true")
    assert case["cpus"] == (case["cpus_seen"] if collects == "true" else 1)
    project.run("BenchmarkHeap", "1200", "--output", "profile")
    case, = json.loads((project.root / "profile/result.json").read_text())["cases"]
    assert case["cpus"] == case["cpus_seen"], "a profile has no lanes to keep it for"


@pytest.mark.slow
def test_a_lone_goroutine_keeps_gomaxprocs_and_gets_one_cpu_of_a_busy_machine(project, request):
    use_go(project, "newest", "./cpus")
    project.env["GOMAXPROCS"] = ""
    # A loaded machine can make the second opinion disagree, and go test has all the CPUs.
    project.write("scenarios/suite.lua",
                  'suite { framework = "go", package = "./cpus", layouts = 5, driver = "loop" }')
    cpus = len(os.sched_getaffinity(0))
    project.write("cpus/cpus_test.go", GO_SOURCE % (cpus, 1))
    commit(project.root)
    project.write("cpus/cpus_test.go", GO_SOURCE % (cpus, 10))
    project.run("list")
    request.getfixturevalue("host_load")
    # Linking is slow under this load, and must not use up the budget.
    case, = project.json("compare", "HEAD", *GROSS, "--budget", "5m", code=3)["cases"]
    assert (case["verdict"], case["cpus_seen"]) == ("slower", cpus)
    assert case["cpus"] == 1
    assert 3 <= case["layouts"] <= 5, "the key sets the most, and three can decide it"
