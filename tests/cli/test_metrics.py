"""Allocations, bytes and instructions."""

import os
import shutil
import subprocess

import pytest

from driver import PERF, RUNNER, Project, tool
from runtimes import slow

pytestmark = pytest.mark.timing

ALLOCATOR = """
    #include <stddef.h>
    static _Alignas(16) char arena[1 << 24];
    static size_t used;
    void *malloc(size_t size) { void *at = arena + used; used += (size + 15) & -16; return at; }
    void *calloc(size_t count, size_t size) { return malloc(count * size); }
    void *realloc(void *old, size_t size) {
        return old ? __builtin_memmove(malloc(size), old, size) : malloc(size);
    }
    void free(void *block) {}
"""
THREE_BLOCKS = """
    #include <stdlib.h>
    int main(void) { for (int i = 0; i < 3; i++) { void *volatile p = malloc(10); free(p); } }
"""


def has_pmu():
    done = subprocess.run([PERF, "stat", "-x,", "-e", "instructions:u", "true"],
                          capture_output=True, text=True)
    return any(line[:1] in tuple("123456789") for line in done.stderr.splitlines())


with_pmu = pytest.mark.skipif(not has_pmu(), reason="this host has no instruction counter")
without_pmu = pytest.mark.skipif(has_pmu(), reason="Callgrind serves only where there is no PMU")


def declare(project, source, operation, **options):
    project.worker(source, operation, scenario="iterations = 100", **options)


def declare_command(project, run, flags=""):
    project.write("three.c", THREE_BLOCKS)
    project.write("scenarios/cases.lua", f"""
        command {{ operation = "whole", run = {{ {run} }}, build = "cc three.c -o three {flags}" }}
        scenario {{ name = "plain", operations = {{ "whole" }}, iterations = 2 }}""")


def measured(project, metric, **options):
    return project.json("bench", "--metric", metric, "--budget", "50ms", **options)["cases"][0]


def allocated(project, **options):
    case = measured(project, "allocations", **options)
    return case["allocations_per_op"], case["bytes_per_op"]


def instructions(project, **options):
    return measured(project, "instructions", **options)["instructions_per_op"]


def refusal(project, metric, **options):
    done = project.run("bench", "--metric", metric, "--budget", "50ms", code=2, **options)
    return " ".join((done.stdout + done.stderr).split())


@pytest.mark.parametrize("operation, expected", [
    ("none", (0, 0)), ("family", (10, 1023)), ("threads", (3, 72)), ("child", (1, 24))])
def test_allocations_are_exactly_those_of_the_loop(project, operation, expected):
    declare(project, "allocating.c", operation)
    assert allocated(project) == expected


def test_new_counts_once(project):
    project.write("new.cpp", """
        #include <hot_path.h>
        HP_OPERATION(make, c) { HP_MEASURE(c) { long *p = new long[5]; HP_KEEP(p); delete[] p; } }
        HP_MAIN()""")
    project.write("scenarios/cases.lua", """
        worker { operations = { "make" }, run = { "./new" }, build = "c++ -O2 new.cpp -o new" }
        scenario { name = "plain", operations = { "make" } }""")
    assert allocated(project) == (1, 40)


def test_a_command_is_counted_whole_without_its_launcher(project):
    declare_command(project, '"./three"')
    assert allocated(project) == (3, 30)


def test_a_shell_adds_the_allocations_of_what_it_runs(project):
    declare_command(project, '"sh", "-c", "./three; ./three"')
    assert allocated(project)[0] > 6


@pytest.mark.parametrize("options, reason", [
    ({"flags": "-static"}, "linked statically"),
    ({"flags": "-fsanitize=address"}, "sanitizer"),
    ({"flags": "-fno-builtin arena.c"}, "malloc of its own"),
    ({"declared": 'runtime = "node",'}, "node runtime")])
def test_a_worker_that_bypasses_the_counter_has_no_figure(project, options, reason):
    project.write("arena.c", ALLOCATOR)
    declare(project, "allocating.c", "none", **options)
    assert reason in refusal(project, "allocations")


@pytest.mark.parametrize("run, flags", [
    ('"./three"', "-static"), ('"sh", "-c", "./three"', "-static"),
    ('"sh", "-c", "./three; true"', "-static"), ('"env", "-i", "./three"', "")])
def test_a_command_that_escapes_the_counter_reads_null(project, run, flags):
    declare_command(project, run, flags)
    case = measured(project, "time")
    assert case["allocations_per_op"] is None and case["bytes_per_op"] is None


def test_the_users_own_preload_still_gets_the_calls(project):
    project.write("spy.c", """
        #define _GNU_SOURCE
        #include <dlfcn.h>
        #include <stdlib.h>
        #include <fcntl.h>
        #include <unistd.h>
        void *malloc(size_t size) {
            if (size == 10 && getenv("HOT_PATH_COUNTS")) close(creat("seen", 0600));
            static void *(*next)(size_t);
            if (!next) next = dlsym(RTLD_NEXT, "malloc");
            return next(size);
        }""")
    library = project.root.parent / "spy.so"
    tool("cc", "-shared", "-fPIC", project.root / "spy.c", "-o", library)
    declare_command(project, '"./three"')
    environment = {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}
    assert allocated(project, env=environment) == (3, 30)
    assert (project.root / "seen").exists()


def test_the_runner_may_live_in_a_folder_with_spaces_and_colons(project):
    home = project.root.parent / "my tools: new"
    home.mkdir()
    for path in [RUNNER, *RUNNER.parent.glob("hot-path-*")]:
        shutil.copy(path, home)
    project.runner = home / RUNNER.name
    declare_command(project, '"./three"')
    assert allocated(project) == (3, 30)


@pytest.mark.parametrize("source, operation, flags, metric", [
    ("allocating.c", "blocks", "-DBLOCKS=2", "allocations"),
    slow("stepping.c", "steps", "-DSTEPS=1001", "instructions")])
def test_one_more_fails_the_gate(project, source, operation, flags, metric):
    base = Project(project.root / "base")
    head = Project(project.root / "a head with a longer name")
    declare(base, source, operation)
    declare(head, source, operation, flags=flags)
    result = project.json("compare", base.root, head.root, "--metric", metric,
                          "--threshold", "0.05%", code=3)
    assert result["cases"][0]["verdict"] == "slower"


@pytest.mark.slow
def test_a_varying_count_against_none_fails_the_gate(project):
    for side, blocks in (("base", "0"), ("head", "'1 + getpid() % 97'")):
        declare(Project(project.root / side), "allocating.c", "blocks", flags=f"-DBLOCKS={blocks}")
    [case] = project.json("compare", "base", "head", "--metric", "allocations", code=3)["cases"]
    assert (case["verdict"], case["from_zero"]) == ("slower", True)


@pytest.mark.slow
def test_a_varying_count_is_no_exact_change_from_a_saved_one(project):
    declare(project, "allocating.c", "blocks", flags="-DBLOCKS=10")
    project.run("bench", "--budget", "50ms", "--save", "saved.json")
    # Processes make 11 and 22 allocations in turn.
    project.write("turns.h", """
        #include <unistd.h>
        static int blocks = 11;
        __attribute__((constructor)) static void choose(void) {
            if (unlink("turn") && !symlink(".", "turn")) blocks = 22;
        }""")
    declare(project, "allocating.c", "blocks",
            flags="-D_GNU_SOURCE -include turns.h -DBLOCKS=blocks")
    [case] = project.json("compare", "saved.json", "--metric", "allocations", code=2)["cases"]
    assert case["verdict"] == "inconclusive" and "count varies" in case["reason"]
    assert case["low"] < 0 < 1.2 < case["high"]

    declare(project, "allocating.c", "blocks", flags="-DBLOCKS=11")
    [case] = project.json("compare", "saved.json", "--metric", "allocations", code=3)["cases"]
    assert case["low"] == case["high"] == pytest.approx(0.1)


@with_pmu
def test_the_pmu_counts_the_loop_alone(project):
    declare(project, "stepping.c", "steps")
    case = measured(project, "instructions")
    assert case["instructions_source"] == "pmu"
    assert 999 <= case["instructions_per_op"] <= 1010


@without_pmu
@pytest.mark.parametrize("compiler", ["cc", "clang"])
def test_callgrind_counts_the_loop_alone_and_leaves_nothing(project, compiler):
    declare(project, "stepping.c", "steps", compiler=f"TMPDIR=. {compiler}")
    scratch = project.root.parent / "100% temporary"
    scratch.mkdir()
    before = set(os.listdir(project.root))
    case = measured(project, "instructions", env={"TMPDIR": str(scratch)})
    assert case["instructions_source"] == "callgrind"
    assert 1000 <= case["instructions_per_op"] <= 1010
    assert not os.listdir(scratch)
    assert set(os.listdir(project.root)) - before <= {".artifacts", "worker"}


@pytest.mark.parametrize("operation, copies", [("thread", 1), ("child", 2)])
def test_threads_and_children_are_counted_once(project, operation, copies):
    project.worker("stepping.c", operation, flags="-DSTEPS=100000", scenario="iterations = 3")
    assert instructions(project) == pytest.approx(copies * 100000, rel=0.1)


@without_pmu
def test_the_length_of_a_folders_name_does_not_change_the_count(project):
    counts = set()
    for name in ("a", "a" * 77):
        copy = Project(project.root / name)
        declare(copy, "stepping.c", "stack")
        counts.add(instructions(copy))
    assert len(counts) == 1


def test_a_command_counts_the_instructions_before_and_after_an_exec(project):
    def count(script):
        declare_command(project, f'"sh", "-c", "{script}"')
        return instructions(project)

    shell = count("exit")
    assert count("exec sh -c 'exec sh -c exit'") == pytest.approx(3 * shell, rel=0.15)


@without_pmu
@pytest.mark.parametrize("options, remedy", [
    ({"flags": "-s"}, "do not strip"),
    ({"declared": 'runtime = "python",'}, "--metric time")])
def test_a_worker_that_callgrind_cannot_count_gets_the_remedy(project, options, remedy):
    declare(project, "stepping.c", "steps", **options)
    assert remedy in refusal(project, "instructions")


@without_pmu
def test_a_child_that_outlives_a_batch_is_not_left_out_in_silence(project):
    declare(project, "stepping.c", "server")
    assert "outlives a batch" in refusal(project, "instructions")


@without_pmu
def test_a_missing_valgrind_gets_the_remedy(project):
    project.write("scenarios/cases.lua", """
        command { operation = "whole", run = { "/bin/true" } }
        scenario { name = "plain", operations = { "whole" } }""")
    assert "install valgrind" in refusal(project, "instructions", env={"PATH": str(project.root)})
