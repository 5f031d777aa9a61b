"""Nothing but their own sources may set the two sides apart."""

import sys

import pytest

from driver import tool
from sides import DOUBLE, WIDE, commit, git, verdicts, write_side

pytestmark = pytest.mark.timing

COUNT = ("--metric", "allocations")


def declare(project, build, more=""):
    write_side(project.root)
    project.write("scenarios/cases.lua", f"""
        worker {{ operations = {{ "work" }}, run = {{ "./worker" }}, build = [[{build}]] }}
        scenario {{ name = "plain", operations = {{ "work" }}, fixed = {{ records = 1 }},
                    {more} }}""")


@pytest.mark.slow
def test_no_object_survives_from_an_earlier_build(project):
    declare(project, "make -s")
    project.write("Makefile", "worker: knobs.c\n\tcc -O2 $(FLAGS) $(HOT_PATH_CFLAGS) $< -o $@\n")
    commit(project.root)
    project.run("compare", "main", *COUNT, env={"FLAGS": DOUBLE})
    # This product is not ignored, and is newer than its source.
    project.run("bench", "--budget", "10ms", env={"FLAGS": DOUBLE})
    assert verdicts(project.json("compare", "main", *WIDE)) == {"work/plain": "same"}


@pytest.mark.slow
def test_a_checkout_has_no_file_that_an_earlier_run_left(project):
    declare(project, "test ! -e table.db && touch table.db && "
                     "cc $HOT_PATH_CFLAGS knobs.c -o worker")
    project.write(".gitignore", "table.db\n")
    commit(project.root)
    project.write("table.db", "")
    for _ in range(2):
        assert verdicts(project.json("compare", "main", *COUNT)) == {"work/plain": "same"}


def test_a_build_may_ask_git_for_its_version(project):
    log = project.root.parent / "versions"
    declare(project, f"git describe --dirty --abbrev=0 >>{log} && "
                     "cc $HOT_PATH_CFLAGS knobs.c -o worker")
    commit(project.root)
    git(project.root, "tag", "--annotate", "--message", "first", "v1")
    with open(project.root / "knobs.c", "a") as source:
        source.write("\n")
    project.run("compare", "main", *COUNT)
    assert sorted(log.read_text().split()) == ["v1", "v1-dirty"]


def test_an_input_that_git_ignores_is_named_as_the_cause(project):
    declare(project, "cc $HOT_PATH_CFLAGS knobs.c -o worker", 'input = "big.json"')
    project.write(".gitignore", "big.json\n")
    project.write("big.json", "{}")
    commit(project.root)
    assert "git ignores" in project.json("compare", "main", code=2)["cases"][0]["reason"]
    [case] = project.json("compare", "main", ".", *COUNT)["cases"]
    assert case["verdict"] == "same" and "Only base was built in a fresh" in case["reason"]


@pytest.mark.slow
def test_code_from_outside_a_checkout_is_refused(project):
    project.write("src/codec/__init__.py", "def encode(): return sum(range(100))\n")
    project.write("scenarios/worker.py", "import codec, hot_path\n"
                  "@hot_path.operation\ndef work(c):\n"
                  "    for _ in c.loop():\n        codec.encode()\nhot_path.main()\n")
    project.write("scenarios/cases.lua", f"""
        worker {{ operations = {{ "work" }}, run = {{ "sh", "-c",
          'PYTHONPATH=$SOURCES:$HOT_PATH_BINDINGS exec {sys.executable} scenarios/worker.py' }} }}
        scenario {{ name = "plain", operations = {{ "work" }} }}""")
    project.write(".gitignore", "__pycache__\n")
    commit(project.root)
    project.write("src/codec/__init__.py", "def encode(): return sum(range(1000))\n")
    tool(sys.executable, "-m", "compileall", project.root / "src")

    [case] = project.json("compare", "main", *WIDE, code=2,
                          env={"SOURCES": str(project.root / "src")})["cases"]
    assert f"loads {project.root}/src/codec/__init__.py" in case["reason"]
    assert "PYTHONPATH=src" in case["reason"]
    project.run("compare", "main", *WIDE, "--metric", "memory", env={"SOURCES": "src"})


CODEC = "def encode():\n    return sum(range({}))\n"


def declare_import(project, site, module, iteration=0):
    project.write("w.py", f"""import sys; sys.path.append("{site}")
import hot_path
@hot_path.operation
def work(c):
    for count, _ in enumerate(c.loop()):
        if count == {iteration}:
            import {module}
hot_path.main()""")
    project.write("scenarios/cases.lua", f"""
        worker {{ operations = {{ "work" }}, runtime = "python",
                  run = {{ "{sys.executable}", "w.py" }} }}
        scenario {{ name = "plain", operations = {{ "work" }}, horizon = 9000 }}""")


@pytest.mark.parametrize("steps, iteration", [(200, 0), (100, 8000), (50, 0)],
                         ids=["head", "base-late", "older"])
def test_an_installed_copy_of_changed_code_is_refused(project, steps, iteration):
    site = project.root.parent / "site-packages"
    declare_import(project, site, "codec.core", iteration)
    for folder, version in ((project.root / "lib", 100), (site, steps)):
        project.write(folder / "codec/__init__.py", "")
        project.write(folder / "codec/core.py", CODEC.format(version))
    commit(project.root)
    project.write("lib/codec/core.py", CODEC.format(200))
    [case] = project.json("compare", "main", "--changed-only", *WIDE, code=2)["cases"]
    assert f"load {site}/codec/core.py, and not their own lib/codec/core.py" in case["reason"]


def test_a_file_that_only_has_the_same_name_is_not_refused(project):
    site = project.root.parent / "site-packages"
    declare_import(project, site, "codec.core, util")
    for folder in (project.root / "app/vendor/codec", site / "codec"):
        project.write(folder / "__init__.py", "")
        project.write(folder / "core.py", CODEC.format(100))
    project.write("app/vendor/__init__.py", "")
    project.write("tools/util.py", CODEC.format(100))
    project.write(site / "util.py", "NAME = 'theirs'")
    commit(project.root)
    for name in ("app/vendor/codec/__init__.py", "app/vendor/codec/core.py", "tools/util.py"):
        project.write(name, CODEC.format(200))
    [case] = project.json("compare", "main", "--changed-only", *WIDE)["cases"]
    assert case["method"] == "unchanged"


@pytest.mark.parametrize("flags", ["", "-s"])
def test_one_output_of_both_builds_is_refused(project, flags):
    shared = project.root.parent / "worker"
    project.write("main.c", "int main(void) { return 0; }")
    project.write("scenarios/cases.lua", f"""
        command {{ operation = "work", run = {{ "{shared}" }},
                   build = "cc {flags} main.c -o {shared}" }}
        scenario {{ name = "plain", operations = {{ "work" }} }}""")
    commit(project.root)
    project.write("main.c", "int main(int count, char **words) { return !count; }")
    [case] = project.json("compare", "main", "--changed-only", *WIDE, code=2)["cases"]
    assert f"both sides load {shared}" in case["reason"] and "main.c" in case["reason"]


def test_a_benchmark_runner_as_a_command_gets_no_verdict(project):
    project.write("suite.cpp", "#include <benchmark/benchmark.h>\n"
                  "static void idle(benchmark::State &s) { for (auto _ : s) {} }\n"
                  "BENCHMARK(idle); BENCHMARK_MAIN();\n")
    tool("c++", "suite.cpp", "-lbenchmark", "-o", "suite", cwd=project.root)
    project.write("scenarios/cases.lua", """
        command { operation = "suite", run = { "./suite", "--benchmark_min_time=0.001" } }
        scenario { name = "plain", operations = { "suite" } }""")
    [case] = project.json("compare", ".", ".", "--threshold", "900%", "--budget", "1s")["cases"]
    assert case["verdict"] == "inconclusive" and "Google Benchmark" in case["reason"]


@pytest.mark.slow
def test_a_slow_set_up_is_paid_few_times(project):
    write_side(project.root)
    project.write("scenarios/cases.lua", (project.root / "scenarios/cases.lua").read_text().replace(
        '{ "./worker" }', '{ "sh", "-c", "sleep 1; echo >>starts; exec ./worker" }'))
    project.run("compare", ".", ".", "--threshold", "900%", "--budget", "1s")
    assert (project.root / "starts").read_text().count("\n") <= 14
