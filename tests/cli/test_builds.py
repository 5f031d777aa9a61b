"""The two sides are built at once, compilers' caches hit, and nothing stale is ever measured."""

import os
import shutil
import signal

import pytest

from driver import tool, wait_until
from frameworks import google_flags, use_go
from sides import commit

pytestmark = pytest.mark.timing

ALLOCATIONS = ("--metric", "allocations", "--budget", "0.1s")
WORKER = """
#include <hot_path.h>
#include <count.h>
void *volatile kept;
HP_OPERATION(work, c) { HP_MEASURE(c) for (int i = 0; i < COUNT; i++) free(kept = malloc(8)); }
HP_MAIN()
"""
BENCHMARK = """
#include <benchmark/benchmark.h>
#include <count.h>
static void BM_Work(benchmark::State &state) {
  for (auto _ : state) for (int i = 0; i < COUNT; i++) benchmark::DoNotOptimize(new char);
}
BENCHMARK(BM_Work);
BENCHMARK_MAIN();
"""
COMPILE = "cc -O1 $HOT_PATH_CFLAGS -Ifirst -Isecond -c worker.c"
BUILD = f"{COMPILE} && cc worker.o -o worker"
# Ends only if the other side's build runs meanwhile.
MEET = """touch "$MEETING/$$"
    until [ $(ls "$MEETING" | wc -l) -ge 2 ]; do sleep 0.02; done; """


def declare_worker(project, build):
    project.write("worker.c", WORKER)
    project.write("scenarios/cases.lua", f"""
        worker {{ operations = {{ "work" }}, run = {{ "./worker" }}, build = [[{build}]] }}
        scenario {{ name = "plain", operations = {{ "work" }} }}""")


def declare_suite(project, build):
    project.write("bench.cpp", BENCHMARK)
    project.write("scenarios/cases.lua", f"""suite {{ framework = "google-benchmark",
        build = [[{build}]], run = {{ "./bench" }} }}""")


def commit_and_double(project):
    project.write("second/count.h", "#define COUNT 1\n")
    commit(project.root)
    project.write("second/count.h", "#define COUNT 2\n")
    meeting = project.root.with_name("meeting")
    meeting.mkdir()
    project.env.update(MEETING=str(meeting), XDG_CACHE_HOME=str(project.root.with_name("cache")))
    return meeting


def counts(project, *sides, code=3):
    case, = project.json("compare", *(sides or ["HEAD"]), *ALLOCATIONS, code=code)["cases"]
    return [round(side["allocations_per_op"]) for side in (case["base"], case)]


@pytest.mark.slow
def test_both_sides_of_a_worker_are_built_at_once(project):
    declare_worker(project, MEET + BUILD)
    commit_and_double(project)
    assert counts(project) == [1, 2]


@pytest.mark.slow
def test_both_sides_of_a_suite_are_built_at_once(project):
    declare_suite(project, f"{MEET} c++ -Isecond bench.cpp -o bench {google_flags('oldest')}")
    commit_and_double(project)
    assert counts(project) == [1, 2]


def test_builds_that_fail_together_are_both_made_again_alone(project):
    # The first two meet, and one loses. The winner is left with a wrong program.
    declare_worker(project, f"""{MEET} if mkdir tried; then
        mkdir "$MEETING.won" && cp /bin/false worker; else {BUILD}; fi""")
    meeting = commit_and_double(project)
    assert counts(project) == [1, 2]
    assert len(list(meeting.iterdir())) == 4


@pytest.mark.slow
@pytest.mark.parametrize("named_in", ["line", "script"])
def test_builds_that_name_a_shared_path_do_not_get_each_others_code(project, named_in):
    shared = project.root.with_name("shared.o")
    build = f"{COMPILE} -o {shared} && sleep 0.5 && cc {shared} -o worker"
    if named_in == "script":
        project.write("build.sh", build)
    declare_worker(project, build if named_in == "line" else "sh build.sh")
    commit_and_double(project)
    assert counts(project) == [1, 2]


@pytest.mark.parametrize("head", [".", "inner"])
def test_sides_in_one_folder_are_built_in_turn(project, head):
    declare_worker(project, f"""mkdir "$MEETING/busy" || touch "$MEETING/met"
        {BUILD} && sleep 0.3 && rmdir "$MEETING/busy" """)
    meeting = commit_and_double(project)
    shutil.copytree(project.root, project.root.with_name("inner"))
    project.root.with_name("inner").rename(project.root / "inner")
    assert counts(project, ".", head, code=0) == [2, 2]
    assert not list(meeting.iterdir())


def test_sigterm_ends_both_builds(project):
    declare_worker(project, 'echo $$ >"$MEETING/$$"; exec sleep 600')
    meeting = commit_and_double(project)
    with project.start("compare", "HEAD") as runner:
        assert wait_until(lambda: len(list(meeting.iterdir())) == 2)
        runner.send_signal(signal.SIGTERM)
        assert "SIGTERM" in runner.communicate(timeout=60)[1]
    assert not [path for path in meeting.iterdir() if os.path.exists(f"/proc/{path.name}")]


class Ccache:
    """Takes the place of the compilers, with settings that would serve stale objects."""

    def __init__(self, project):
        folder = project.root.with_name("compilers")
        folder.mkdir()
        for name in ("cc", "c++"):
            (folder / name).symlink_to(shutil.which("ccache"))
        project.env.update(
            PATH=f"{folder}:{os.environ['PATH']}", CCACHE_DIR=str(folder / "cache"),
            CCACHE_SLOPPINESS="include_file_mtime,include_file_ctime,system_headers",
            CCACHE_NOHASHDIR="1", CCACHE_DIRECT="1")
        self.env = {**os.environ, **project.env}

    def take(self):
        """The hits and the misses since the last call."""
        lines = tool("ccache", "--print-stats", env=self.env).splitlines()
        stats = {key: int(value) for key, value in map(str.split, lines)}
        tool("ccache", "--zero-stats", env=self.env)
        return stats["direct_cache_hit"] + stats["preprocessed_cache_hit"], stats["cache_miss"]


@pytest.mark.slow
def test_ccache_serves_a_second_comparison_and_every_edit_is_compiled(project):
    declare_worker(project, BUILD)
    commit_and_double(project)
    ccache = Ccache(project)
    assert (counts(project), ccache.take()) == ([1, 2], (0, 2))
    assert (counts(project), ccache.take()) == ([1, 2], (2, 0))
    project.write("second/count.h", "#define COUNT 3\n")
    assert (counts(project), ccache.take()) == ([1, 3], (1, 1))
    # No file that the last build read has changed.
    project.write("first/count.h", "#define COUNT 4\n")
    assert (counts(project), ccache.take()) == ([1, 4], (1, 1))


@pytest.mark.slow
@pytest.mark.parametrize("build", [
    "make", "CXXFLAGS=$HOT_PATH_CFLAGS cmake -B out && cmake --build out && cp out/bench ."])
def test_ccache_serves_a_second_comparison_of_a_suite(project, build):
    project.write("Makefile", f"""CXXFLAGS = -Isecond $(HOT_PATH_CFLAGS)
bench: bench.o\n\tc++ $< -o $@ {google_flags('oldest')}\nbench.o: CXX = c++\n""")
    project.write("CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.10)
        set(CMAKE_CXX_COMPILER_FORCED ON)
        project(small CXX)
        add_executable(bench bench.cpp)
        target_include_directories(bench PRIVATE second)
        target_link_libraries(bench PRIVATE benchmark pthread)""")
    declare_suite(project, build)
    commit_and_double(project)
    ccache = Ccache(project)
    assert counts(project) == [1, 2]
    ccache.take()
    project.write("second/count.h", "#define COUNT 3\n")
    assert counts(project) == [1, 3]
    hits, misses = ccache.take()
    assert hits >= 1 and misses == 1


def test_ccache_keeps_each_form_of_the_patched_header_apart(project):
    build = f"c++ -Isecond -c bench.cpp && c++ bench.o -o bench {google_flags('oldest')}"
    declare_suite(project, build)
    commit_and_double(project)
    ccache = Ccache(project)

    def own_build_is_patched():
        tool("sh", "-c", build, cwd=project.root, env=ccache.env)
        return b"hot_path" in (project.root / "bench.o").read_bytes()

    assert not own_build_is_patched()
    assert project.run("list").stdout == "BM_Work/default\n"
    assert not own_build_is_patched()
    assert ccache.take() == (1, 2)

    project.write("bench.cpp", BENCHMARK + "// state.max_iterations\n")
    project.run("list")
    assert b"hot_path_note_bound_" in (project.root / "bench.o").read_bytes()


@pytest.mark.slow
def test_go_compiles_only_what_was_edited_and_sees_a_header_in_another_folder(project):
    use_go(project, "newest", "./own")
    project.write("own/own_test.go", """package own
import ("testing"; "example/suite/count")
var kept []byte
\nfunc BenchmarkWork(b *testing.B) {
    for b.Loop() { for i := 0; i < count.Count; i++ { kept = make([]byte, 64) } }
}""")
    project.write("count/count.go", "package count\nconst Count = 1\n")
    log = project.root.with_name("compiled")
    spy = project.root.with_name("spy")
    spy.write_text(f"""#!/bin/sh
        case "$1 $2" in *-V=full) ;; */compile*) echo "$TOOLEXEC_IMPORTPATH" >>{log} ;; esac
        exec "$@" """)
    spy.chmod(0o755)
    project.env.update(GOFLAGS=f"-toolexec={spy}")
    commit_and_double(project)
    assert counts(project, code=0) == [1, 1]
    log.write_text("")
    assert counts(project, code=0) == [1, 1] and log.read_text() == ""
    project.write("count/count.go", "package count\nconst Count = 2\n")
    assert counts(project) == [1, 2]
    assert log.read_text().splitlines().count("example/suite/count") == 1

    project.env.update(CGO_ENABLED="1", CC="cc")
    project.write("count/count.go", 'package count\n// #include "../second/count.h"\n'
                                    'import "C"\nconst Count = C.COUNT\n')
    assert counts(project) == [1, 2]
    project.write("second/count.h", "#define COUNT 3\n")
    assert counts(project) == [1, 3]
