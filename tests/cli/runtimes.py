"""The optional runtimes: a test that needs one is skipped without it."""

import functools
import json
import os
import subprocess
from pathlib import Path

import pytest

import builds
from driver import ROOT, WORKERS, tool

# Read before conftest.py gives the tests a cache of their own.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
TOOLS = CACHE / "profile-hot-path/tools"
GO_CACHE = str(CACHE / "go-build")
# Set by --quick.
are_left_out = False


@functools.cache
def program(runtime):
    """The path of the runtime's program (dotnet, node, javac, python3 or go), or None."""
    found = subprocess.run([ROOT / "scripts/find-runtime.sh", runtime], capture_output=True,
                           text=True, env={**os.environ, "XDG_CACHE_HOME": str(CACHE)})
    return Path(found.stdout.rstrip("\n")) if found.returncode == 0 else None


def give_up(reason):
    """Skips the test. With REQUIRE_RUNTIMES=1, fails it."""
    (pytest.fail if os.environ.get("REQUIRE_RUNTIMES") == "1" else pytest.skip)(reason)


def slow(*values):
    """The row of a parametrized test that `make test` leaves to `make check-slow`."""
    return pytest.param(*values, marks=pytest.mark.slow)


def skip_if_left_out(name):
    if are_left_out:
        pytest.skip(f"--quick leaves out what needs {name}")


def needs(runtime):
    """Call it in a test or fixture."""
    if runtime == "native":
        return
    skip_if_left_out(runtime)
    if not program(runtime):
        give_up(f"{runtime} is missing; install it with: scripts/setup.sh {runtime}")


def go(*arguments, **options):
    """Its library and its tools take long to compile, so every run shares the user's cache."""
    needs("go")
    return tool(program("go"), *arguments, env={**os.environ, "GOCACHE": GO_CACHE}, **options)


def csharp_program(source):
    """The assembly of a file in workers/. It has a folder of its own, which other tests share."""
    needs("dotnet")
    root, name = program("dotnet").resolve().parent, Path(source).with_suffix(".dll").name
    return builds.once(name, lambda folder: tool(
        ROOT / "scenarios/json/dotnet/compile.sh", folder / name, WORKERS / source,
        env={**os.environ, "DOTNET_ROOT": str(root), "PATH": f"{root}:{os.environ['PATH']}",
             "HOT_PATH_BINDINGS": str(ROOT / "harness/bindings")})) / name


def npm_package(name):
    """The folder of a package in tests/package.json, which a test is skipped without."""
    skip_if_left_out(name)
    folder = ROOT / "tests/node_modules" / name
    if not folder.exists():
        give_up(f"{name} is missing; install it with: scripts/setup.sh browser")
    return folder


def forge_program(name, package=None, group="lint"):
    """The path of a program or a file from conda-forge, which a test is skipped without."""
    skip_if_left_out(name)
    found = subprocess.run([ROOT / "scripts/forge.sh", name, package or name], capture_output=True,
                           text=True, env={**os.environ, "XDG_CACHE_HOME": str(CACHE)})
    if found.returncode != 0:
        give_up(f"{name} is missing; install it with: scripts/setup.sh {group}")
    return found.stdout.rstrip("\n")


def link_tools(cache):
    """Lets a runner with another cache find the runtimes that scripts/setup.sh installed."""
    (cache / "profile-hot-path").mkdir(parents=True, exist_ok=True)
    if TOOLS.exists():
        (cache / "profile-hot-path/tools").symlink_to(TOOLS)


def graded_as_if_sampling_were_slow(project, made):
    result = json.loads(made.text("result.json"))
    result["cases"][0]["counters"]["task-clock"] /= 100
    (made.path / "result.json").write_text(json.dumps(result))
    return project.run("report", made.path).stdout


def assert_named(made, most):
    """Debian strips its Python, and the reports show its work under Python's own functions."""
    report, profile = made.text("perf.report.txt"), made.case["profile"]
    if "Hottest Python functions" in report:
        assert "in unnamed functions" not in report
    else:
        assert profile["unnamed"] < most * profile["samples"]
