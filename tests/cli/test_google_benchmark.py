"""suite { framework = "google-benchmark" }, against the real library."""

import os
import re
import shutil
import subprocess

import pytest

from driver import tool
from frameworks import (AGES, BRIEF, assert_failed, assert_paces, assert_sets_up_once,
                        assert_skipped, by_name, google_flags, use_google)

pytestmark = pytest.mark.timing

SMALL = """
#include <benchmark/benchmark.h>
#include <vector>
static void BM_Small(benchmark::State &state) { %s }
BENCHMARK(BM_Small)%s;
BENCHMARK_MAIN();
"""
LOOP = "for (auto _ : state) benchmark::DoNotOptimize(new int[9]);"


def small_suite(project, body=LOOP, options="", build=None, run="./bench"):
    project.write("bench.cpp", SMALL % (body, options))
    build = build or f"c++ -O1 bench.cpp -o bench {google_flags('oldest')}"
    project.write("scenarios/suite.lua", f"""suite {{ framework = "google-benchmark",
        build = [[{build}]], run = {{ "{run}" }} }}""")


@pytest.mark.parametrize("age, compiler", [("oldest", "clang++"), ("newest", "g++")])
def test_each_feature_is_timed_as_the_framework_means_it_or_skipped(project, age, compiler):
    use_google(project, age, compiler)
    cases = by_name(project.json("bench", *BRIEF, code=2))
    assert_paces(cases, {
        "BM_Range/100": 100, "BM_Range/200": 200, "BM_KeepRunning/first:60/40": 100,
        "BM_Batch/default": 100, "BM_Pause/default": 100, "BM_Template<long, 100>/default": 100,
        "Fixture/Work": 100, "BM_Five/iterations:5": 100, 'registered (c++) ["x"]/default': 100})
    assert_skipped(cases, {"BM_Manual/manual_time": "UseManualTime",
                           "BM_Unsupported/default": "no warp drive"})
    assert_failed(cases, "BM_Wrong/default", "failed its check: the sum is wrong")
    assert len(cases) == 14

    assert cases["BM_KeepRunning/first:60/40"]["params"] == {"first": 60, "arg1": 40}
    ranged, batch = cases["BM_Range/100"], cases["BM_Batch/default"]
    assert (ranged["processed_bytes_per_op"], ranged["processed_items_per_op"]) == (4096, 3)
    assert batch["bytes_per_op"] == 10 and batch["iterations"] % 7 == 0
    threads = cases["BM_Threads/threads:2"]
    assert threads["processed_items_per_op"] == 1 and threads["ns_per_op"] > 45_000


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


def test_data_that_is_sized_by_max_iterations_is_never_overrun(project):
    small_suite(project, """std::vector<int> inputs(state.max_iterations); size_t next = 0;
        for (auto _ : state) benchmark::DoNotOptimize(new char[8 + inputs.at(next++)]);
        state.SetBytesProcessed(5 * state.iterations());""")
    case, = project.json("bench", *BRIEF)["cases"]
    assert (case["bytes_per_op"], case["processed_bytes_per_op"]) == (8, 5)


@pytest.mark.parametrize("body, options, message", [
    ("for (auto _ : state) break;", "", "left its loop early"),
    ("int size = 2; while (state.KeepRunningBatch(size++)) {}", "", "skipped: the size that it"),
    ("for (auto _ : state) { state.PauseTiming(); state.ResumeTiming(); }", "->Threads(2)",
     "skipped: it pauses the timer on one of several threads"),
    ("while (state.KeepRunningBatch(1000)) {}", "", "skipped: the compiler deleted the measured"),
    (LOOP, "->Iterations(9)->Repetitions(2)", "skipped: it fixes both"),
])
def test_a_loop_that_cannot_be_driven_gives_no_figure(project, body, options, message):
    small_suite(project, body, options, f"c++ -O2 bench.cpp -o bench {google_flags('newest')}")
    case, = project.json("bench", *BRIEF, code=2)["cases"]
    assert message in case["failure"] and case["ns_per_op"] is None


def test_the_usual_main_does_not_start_the_program_again(project):
    small_suite(project, build=f"c++ -O1 bench.cpp -o bench {google_flags('newest')}")
    assert project.json("bench", *BRIEF)["cases"][0]["bytes_per_op"] == 36


def test_a_program_that_the_build_did_not_compile_is_refused(project):
    small_suite(project, build="true")
    tool("c++", "bench.cpp", "-o", "bench", *google_flags("oldest").split(), cwd=project.root)
    assert "./bench was not compiled against Google Benchmark by" in project.error("list", code=2)


def test_a_main_that_chooses_its_own_benchmarks_is_refused(project):
    small_suite(project)
    source = project.root / "bench.cpp"
    source.write_text(source.read_text().replace(
        "BENCHMARK_MAIN();", 'int main() { benchmark::RunSpecifiedBenchmarks("Small"); }'))
    assert "cannot be told which to run" in project.error("list", code=2)


def test_a_header_of_another_shape_is_an_unknown_version(project):
    small_suite(project, build=f"c++ -I. bench.cpp -o bench {google_flags('oldest')}")
    shutil.copytree("/usr/include/benchmark", project.root / "benchmark")
    subprocess.run(["sed", "-i", "s/parent_/owner_/g", project.root / "benchmark/benchmark.h"],
                   check=True)
    assert "does not know this version of Google Benchmark" in project.error("list", code=2)
    assert not os.path.exists(project.root / "bench")
