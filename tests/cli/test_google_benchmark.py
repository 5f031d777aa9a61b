"""suite { framework = "google-benchmark" }, against the real library."""

import re
import shutil

import pytest

from driver import tool
from frameworks import (ADAPTER_ONLY, AGES, BRIEF, assert_failed, assert_paces, assert_sets_up_once,
                        assert_skipped, by_name, google_flags, use_google)
from own_runner import listed, own_report
from runtimes import slow

pytestmark = [pytest.mark.timing, ADAPTER_ONLY]

SMALL = """
#include <benchmark/benchmark.h>
#include <vector>
static void BM_Small(benchmark::State &state) { %s }
BENCHMARK(BM_Small)%s;
BENCHMARK_MAIN();
"""
LOOP = "for (auto _ : state) benchmark::DoNotOptimize(std::vector<int>(9).data());"
UNUSUAL = """
#include <benchmark/benchmark.h>
#include <unistd.h>
using benchmark::State;
static void Sleep(State &state) { for (auto _ : state) usleep(1000); }
BENCHMARK(Sleep);
BENCHMARK(Sleep)->Name("Unwanted");
BENCHMARK(Sleep)->MinTime(3600);
BENCHMARK(Sleep)->Iterations(3)->Repetitions(2)->ReportAggregatesOnly();
BENCHMARK(Sleep)->Threads(2);
static void Manual(State &state) { for (auto _ : state) state.SetIterationTime(0.25); }
BENCHMARK(Manual)->UseManualTime()->Threads(4)->Unit(benchmark::kMillisecond);
static void Other(State &state) { for (auto _ : state) usleep(3000); }
BENCHMARK(Other)->Name("Sleep");
static void Pauses(State &state) {
  for (auto _ : state) { state.PauseTiming(); state.ResumeTiming(); usleep(100); }
}
BENCHMARK(Pauses)->Threads(2);
static void Varies(State &state) { for (int n = 1; state.KeepRunningBatch(n); n++) usleep(n); }
BENCHMARK(Varies);

struct Memory : benchmark::MemoryManager {
  void Start() {}
  void Stop(Result &) {}
  void Stop(Result *) {}
} memory;
static int registered = (benchmark::RegisterMemoryManager(&memory), 0);
BENCHMARK_MAIN();
"""
UNSOUND = """
#include <benchmark/benchmark.h>
#include <unistd.h>
using benchmark::State;
#define LOOP(name, body) static void name(State &s) { int i = 0; while (s.KeepRunning()) { \\
  usleep(10); i++; body; } } BENCHMARK(name)
LOOP(Leaves, break);
LOOP(NoResume, s.PauseTiming());
LOOP(NoPause, s.ResumeTiming());
LOOP(PausesOnce, if (i == 1) s.PauseTiming());
LOOP(EndsPaused, s.ResumeTiming(); usleep(10); s.PauseTiming());
static void Deleted(State &state) { while (state.KeepRunningBatch(1000)) {} }
BENCHMARK(Deleted);
BENCHMARK_MAIN();
"""


def small_suite(project, body=LOOP, options="", build=None, run="./bench"):
    project.write("bench.cpp", SMALL % (body, options))
    build = build or f"c++ -O1 bench.cpp -o bench {google_flags('oldest')}"
    project.write("scenarios/suite.lua", f"""suite {{ framework = "google-benchmark",
        build = [[{build}]], run = {{ "{run}" }} }}""")


@pytest.mark.parametrize("age, compiler", [slow("oldest", "clang++"), ("newest", "g++")])
def test_each_feature_is_timed_as_the_framework_means_it_or_skipped(project, age, compiler):
    use_google(project, age, compiler)
    cases = by_name(project.json("bench", *BRIEF, code=2))
    assert_paces(cases, {
        "BM_Range/100": 100, "BM_Range/200": 200, "BM_KeepRunning/first:60/40": 100,
        "BM_Batch/default": 100, "BM_Pause/default": 100, "BM_Template<long, 100>/default": 100,
        "Fixture/Work": 100, "BM_Five/iterations:5": 100, 'registered (c++) ["x"]/default': 100})
    assert_skipped(cases, {"BM_Unsupported/default": "no warp drive"})
    manual = cases["BM_Manual/manual_time"]
    assert "UseManualTime" in manual["framework_reason"] and manual["ns_per_op"] == 1e9
    assert_failed(cases, "BM_Wrong/default", "failed its check: the sum is wrong")
    assert len(cases) == 14

    assert cases["BM_KeepRunning/first:60/40"]["params"] == {"first": 60, "arg1": 40}
    ranged, batch = cases["BM_Range/100"], cases["BM_Batch/default"]
    assert (ranged["processed_bytes_per_op"], ranged["processed_items_per_op"]) == (4096, 3)
    assert batch["bytes_per_op"] == 10 and batch["iterations"] % 7 == 0
    threads = cases["BM_Threads/threads:2"]
    assert threads["processed_items_per_op"] == 1 and threads["ns_per_op"] > 45_000

    own = own_report(project)
    assert own.keys() == listed(project).keys()
    assert own["BM_Unsupported"]["skip"] == "this CPU has no warp drive"
    assert own["BM_Wrong"]["failure"] == "the sum is wrong"
    asked = ["BM_Range/200", 'registered (c++) ["x"]']
    assert list(own_report(project, *asked)) == asked


@pytest.mark.parametrize("age", AGES)
def test_what_the_loop_cannot_do_is_timed_by_the_framework(project, age):
    small_suite(project, build=f"c++ bench.cpp -o bench {google_flags(age)}",
                run='./bench", "--benchmark_filter=-Unwanted')
    project.write("bench.cpp", UNUSUAL)
    cases = by_name(project.json("bench", *BRIEF))
    for name, reason in {"Sleep/default#2": "the same name", "Varies/default": "varies",
                         "Sleep/iterations:3/repeats:2": "both Iterations and Repetitions",
                         "Pauses/threads:2": "one of several threads"}.items():
        assert reason in cases[name]["framework_reason"] and cases[name]["ns_per_op"] > 0
    assert cases["Sleep/default#2"]["ns_per_op"] >= 3e6
    assert cases["Sleep/threads:2"]["ns_per_op"] >= 0.5e6, "it has a memory manager"
    # The versions differ in whether they divide by the threads.
    assert cases["Manual/manual_time/threads:4"]["ns_per_op"] == pytest.approx(0.25e9 / 4)
    assert len(cases) == 8


@pytest.mark.slow
@pytest.mark.parametrize("age", AGES)
def test_only_the_loop_is_sampled_and_the_program_still_runs_alone(project, age):
    use_google(project, age)
    artifacts, set_ups = assert_sets_up_once(project, "BM_Range/100")
    assert set_ups == 1 and artifacts.case["iterations"] == 2000

    printed = tool("./bench", "--benchmark_filter=Pause|Batch|Unsupported",
                   "--benchmark_min_time=0.01", cwd=project.root)
    for name in ("BM_Pause", "BM_Batch"):
        assert 90_000 < int(re.search(rf"{name} +(\d+) ns", printed)[1])
    assert re.search("BM_Unsupported +ERROR OCCURRED: .*warp drive", printed)


@pytest.mark.slow
def test_a_vendored_header_is_found_through_cmake_as_init_declares_it(project):
    google_flags("oldest")
    shutil.copytree("/usr/include/benchmark", project.root / "third_party/include/benchmark")
    project.write("bench.cpp", SMALL % (LOOP, ""))
    project.write("CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.10)
        project(small CXX)
        option(SMALL_BENCHMARKS "" OFF)
        if(SMALL_BENCHMARKS)
          add_executable(small_bench bench.cpp)
          target_include_directories(small_bench PRIVATE third_party/include)
          target_link_libraries(small_bench PRIVATE benchmark pthread)
          file(COPY third_party/include DESTINATION ${CMAKE_SOURCE_DIR}/copied)
        endif()""")
    assert "google-benchmark" in project.run("init").stdout
    assert project.json("bench", *BRIEF)["cases"][0]["bytes_per_op"] == 36
    for copy in ("third_party", "copied"):
        tool("diff", "-r", "/usr/include/benchmark", project.root / copy / "include/benchmark")


def test_what_make_had_built_before_is_built_again_once(project):
    project.write("bench.cpp", SMALL % (LOOP, ""))
    project.write("Makefile", f"bench: bench.cpp\n\t$(CXX) -O1 $< -o $@ {google_flags('oldest')}\n")
    tool("make", cwd=project.root)
    project.run("init")
    assert project.run("list").stdout == "BM_Small/default\n"
    built = (project.root / "bench").stat().st_mtime_ns
    project.run("list")
    assert (project.root / "bench").stat().st_mtime_ns == built


@pytest.mark.parametrize("place", ["source", "header"])
def test_data_that_is_sized_by_max_iterations_is_never_overrun(project, place):
    body = """std::vector<int> inputs(state.max_iterations); size_t next = 0;
        for (auto _ : state)
          benchmark::DoNotOptimize(std::vector<char>(8 + inputs.at(next++)).data());
        state.SetBytesProcessed(5 * state.iterations());"""
    project.write("body.h", body)
    small_suite(project, body if place == "source" else '\n#include "body.h"\n',
                build=f"test -e bench || c++ -O1 bench.cpp -o bench {google_flags('oldest')}")
    project.run("list")
    case, = project.json("bench", *BRIEF)["cases"]
    assert (case["bytes_per_op"], case["processed_bytes_per_op"]) == (8, 5)


def test_a_loop_with_no_true_time_gives_no_figure(project):
    small_suite(project, build=f"c++ -O2 bench.cpp -o bench {google_flags('newest')}")
    project.write("bench.cpp", UNSOUND)
    cases = by_name(project.json("bench", *BRIEF, code=2))
    for name, message in {"Leaves": "left its loop early", "NoResume": "PauseTiming twice",
                          "NoPause": "ResumeTiming twice",
                          "PausesOnce": "never ResumeTiming"}.items():
        assert_failed(cases, f"{name}/default", message)
    assert_skipped(cases, {"Deleted/default": "the compiler deleted the measured"})
    assert cases["EndsPaused/default"]["ns_per_op"] > 0
    assert "ResumeTiming twice" in own_report(project, "NoPause")["NoPause"]["failure"]


def test_the_usual_main_does_not_start_the_program_again(project):
    small_suite(project, build=f"c++ -O1 bench.cpp -o bench {google_flags('newest')}")
    assert project.json("bench", *BRIEF)["cases"][0]["bytes_per_op"] == 36


def assert_handed_over(project, reason):
    case, = project.json("bench", *BRIEF)["cases"]
    assert case["operation"] == "BM_Small" and case["ns_per_op"] > 0
    assert reason in case["framework_reason"]


@pytest.mark.parametrize("scrub", ["env -i PATH=/usr/bin:/bin", "env -u CPATH"])
def test_a_build_that_scrubs_its_environment_is_timed_by_the_framework(project, scrub):
    small_suite(project, build=f"{scrub} c++ bench.cpp -o bench {google_flags('oldest')}")
    assert_handed_over(project, "cannot get into its build")


def test_a_main_that_chooses_its_own_benchmarks_is_timed_by_the_framework(project):
    small_suite(project)
    source = project.root / "bench.cpp"
    source.write_text(source.read_text().replace(
        "BENCHMARK_MAIN();", 'int main() { puts("Hi"); benchmark::RunSpecifiedBenchmarks("Sm"); }'))
    assert_handed_over(project, "its main chooses")


@pytest.mark.parametrize("renamed, reason", [("parent_", "does not know its version"),
                                             ("batch_leftover_", "does not compile with")])
def test_a_header_of_another_shape_is_timed_by_the_framework(project, renamed, reason):
    small_suite(project, build=f"c++ -I. bench.cpp -o bench {google_flags('oldest')}")
    shutil.copytree("/usr/include/benchmark", project.root / "benchmark")
    tool("sed", "-i", f"s/{renamed}/other_/g", project.root / "benchmark/benchmark.h")
    assert_handed_over(project, reason)


def test_benchmarks_that_the_linker_dropped_are_the_cause_that_is_named(project):
    small_suite(project, build="c++ -c bench.cpp && ar rcs libb.a bench.o && "
                f"c++ libb.a -o bench -lbenchmark_main {google_flags('oldest')}")
    project.write("bench.cpp", (SMALL % (LOOP, "")).replace("BENCHMARK_MAIN();", ""))
    message = project.error("list", code=2)
    assert "./bench has no benchmarks" in message and "--whole-archive" in message
