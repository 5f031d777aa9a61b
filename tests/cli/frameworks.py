"""The oldest and newest of each benchmark framework, and the suites in suites/ that use them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from driver import RUNNER
from runtimes import GO_CACHE, TOOLS, forge_program, give_up, needs, skip_if_left_out, slow

SUITES = Path(__file__).parent / "suites"
CRATES = Path("/usr/share/cargo/registry")
AGES = [slow("oldest"), "newest"]
BENCHMARKDOTNET = {"oldest": "0.13.1", "newest": "0.15.8", "unknown": "0.16.0-preview.2"}
GO = {"oldest": "1.19", "newest": "1.26"}
VITEST = {"oldest": "2.1.9", "newest": "5.1.2"}
BRIEF = ("--budget", "0.1s")
INSTALL = "install it with: scripts/setup.sh frameworks"
ADAPTER_ONLY = pytest.mark.skipif(
    RUNNER.parent.name == "sanitize",
    reason="an adapter is not sanitized, and other frameworks take the runner along the same paths")


def forge(path, package):
    return Path(forge_program(path, package, "frameworks"))


def declare(project, suite, declaration):
    shutil.copytree(SUITES / suite, project.root, dirs_exist_ok=True)
    project.write("scenarios/suite.lua", declaration)


def google_flags(age):
    skip_if_left_out("Google Benchmark")
    if age == "oldest":
        return "-lbenchmark -lpthread"
    prefix = forge("lib/libbenchmark.so", "benchmark=1.9").parents[1]
    return f"-I{prefix}/include -L{prefix}/lib -Wl,-rpath,{prefix}/lib -lbenchmark -lpthread"


def use_google(project, age, compiler="c++", more=""):
    build = (f"{compiler} -std=c++17 -O2 -Wall -Wextra -Werror $HOT_PATH_CFLAGS bench.cpp -o bench "
             + google_flags(age))
    declare(project, "google-benchmark", f"""suite {{ framework = "google-benchmark", {more}
        build = [[{build}]], run = {{ "./bench" }} }}""")


def python_for(age):
    skip_if_left_out("pytest-benchmark")
    if age == "newest":
        return forge("bin/pytest-benchmark", "pytest-benchmark=5").with_name("python3")
    if subprocess.run([sys.executable, "-c", "import pytest_benchmark"]).returncode:
        give_up(f"pytest-benchmark is missing; {INSTALL}")
    return sys.executable


def use_pytest(project, age):
    declare(project, "pytest-benchmark", f"""suite {{ framework = "pytest-benchmark",
        run = {{ "{python_for(age)}", "-m", "pytest", "bench_features.py" }} }}""")


def use_go(project, age, package="./codec"):
    go = forge("bin/go", f"go-nocgo={GO[age]}")
    # The standard library takes long to compile, so every run shares the user's cache.
    project.env.update(PATH=f"{go.parent}:{os.environ['PATH']}", GOCACHE=GO_CACHE)
    declare(project, "go", f'suite {{ framework = "go", package = "{package}" }}')
    if age == "newest":
        project.write("go.mod", "module example/suite\n\ngo 1.24\n")


def use_dotnet(project, age, language="csharp"):
    needs("dotnet")
    packages = Path(os.environ.get("NUGET_PACKAGES") or Path.home() / ".nuget/packages")
    if not (packages / "benchmarkdotnet" / BENCHMARKDOTNET[age]).exists():
        give_up(f"BenchmarkDotNet is missing; {INSTALL}")
    project.env.update(BENCHMARKDOTNET=BENCHMARKDOTNET[age])
    declare(project, language, f"""suite {{ framework = "benchmarkdotnet",
        project = "Benchmarks.{language[0]}sproj" }}""")


def use_criterion(project, more=""):
    skip_if_left_out("criterion")
    if not (shutil.which("cargo") and list(CRATES.glob("criterion-0*"))):
        give_up(f"criterion is missing; {INSTALL}")
    project.write(".cargo/config.toml", '[source.crates-io]\nreplace-with = "system"\n'
                  f'[source.system]\ndirectory = "{CRATES}"\n')
    project.env.update(RUSTUP_HOME=os.environ.get("RUSTUP_HOME") or str(Path.home() / ".rustup"),
                       RUST_BACKTRACE="0")
    declare(project, "criterion", f'suite {{ framework = "criterion", package = ".", {more} }}')


def catch2_build(age):
    skip_if_left_out("Catch2")
    compile_both = "c++ -O2 -Wall -Wextra -Werror $HOT_PATH_CFLAGS bench.cpp work.cpp -o bench"
    if age == "newest":
        prefix = forge("lib/libCatch2.so", "catch2=3").parents[1]
        return (f"{compile_both} -isystem {prefix}/include -L{prefix}/lib -Wl,-rpath,{prefix}/lib "
                "-lCatch2Main -lCatch2")
    if not Path("/usr/include/catch2/catch.hpp").exists():
        give_up(f"Catch2 is missing; {INSTALL}")
    return ("{ test -e main.o || c++ -c -DCATCH_CONFIG_MAIN -DCATCH_CONFIG_ENABLE_BENCHMARKING "
            f"-x c++ /usr/include/catch2/catch.hpp -o main.o; }} && {compile_both} main.o")


def use_catch2(project, age, more="", arguments=""):
    declare(project, "catch2", f"""suite {{ framework = "catch2", {more}
        build = [[{catch2_build(age)}]], run = {{ "./bench", {arguments} }} }}""")


def use_vitest(project, age, run='"npx", "vitest", "bench"', more=""):
    node, installed = forge("bin/node", "nodejs=24"), TOOLS / f"vitest-{VITEST[age]}"
    if not (installed / "package-lock.json").exists():
        give_up(f"vitest is missing; {INSTALL}")
    project.env.update(PATH=f"{node.parent}:{os.environ['PATH']}")
    shutil.copytree(installed, project.root, symlinks=True, dirs_exist_ok=True)
    project.copy(SUITES / "vitest/work.ts", SUITES / f"vitest/{age}.bench.ts")
    project.write("scenarios/suite.lua",
                  f'suite {{ framework = "vitest", run = {{ {run} }}, {more} }}')


def by_name(document):
    return {f"{case['operation']}/{case['scenario']}": case for case in document["cases"]}


def assert_paces(cases, expected_us):
    """Wide enough for any load. Timing the untimed, or miscounting, is off by more."""
    for name, us in expected_us.items():
        assert not cases[name]["failure"], cases[name]["failure"]
        times = [ns / 1000 / us for ns in cases[name]["process_ns_per_op"]]
        assert min(times) < 3.9 and max(times) > 0.75, (name, times)


def assert_skipped(cases, reasons):
    for name, reason in reasons.items():
        assert cases[name]["is_skipped"] and reason in cases[name]["failure"], cases[name]
        assert cases[name]["ns_per_op"] is None


def assert_failed(cases, name, text):
    assert text in cases[name]["failure"] and not cases[name]["is_skipped"]
    assert cases[name]["ns_per_op"] is None


def assert_sets_up_once(project, name, folder="."):
    """A profile is one process, and has many batches."""
    events = project.root / folder / "events"
    events.unlink(missing_ok=True)
    artifacts = project.profile(name, "2000")
    assert events.read_text().split()[-2:] == ["set-up", "clean-up"]
    assert artifacts.share(r"(?i).*\bwork\b.*") > 0.7
    assert artifacts.share(r"(?i).*\bprepare\b.*") == 0
    return artifacts, events.read_text().count("set-up")
