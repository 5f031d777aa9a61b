"""A pytest plug-in that lists a suite's benchmarks, or runs one of them as a worker.

pytest-benchmark stays loaded, so its options and its fixture work as ever. Only the fixture's two
methods that time a function are replaced.
"""

from __future__ import annotations

import contextlib
import gc
import json
import math
import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn

import pytest
from _pytest.runner import runtestprotocol

import hot_path

# Programs that a benchmark starts must not inherit these.
LISTING = os.environ.pop("HOT_PATH_LISTING", "")
PROGRESS = os.environ.pop("HOT_PATH_PROGRESS", "")
WANTED = os.environ.pop("HOT_PATH_BENCHMARK", "")
os.environ.pop("PYTEST_PLUGINS", None)

KNOWN_VERSIONS = ("3", "4", "5")
WALL_CLOCKS = (time.perf_counter, time.monotonic, time.time)
LONGEST_PARAMETER = 200
Function = Callable[..., Any]


def give_up(cause: str, remedy: str) -> NoReturn:
    Path(os.environ["HOT_PATH_PROBLEM"]).write_text(f"{cause}\n{remedy}\n")
    os._exit(1)


def check_version() -> None:
    try:
        from pytest_benchmark import __version__ as version
    except ImportError:
        give_up("pytest-benchmark is not installed for this Python",
                "install it, or put the path of another Python in run")
    if version.split(".")[0] not in KNOWN_VERSIONS:
        give_up(f"this version of pytest-benchmark is unknown: {version}", "use 3 to 5")


def parameter(value: object) -> object:
    """None for a value that has no short spelling."""
    is_plain = (type(value) is bool
                or type(value) is int and abs(value) < 2**63
                or type(value) is float and math.isfinite(value)
                or type(value) is str and len(value) <= LONGEST_PARAMETER and value.isprintable())
    return value if is_plain else None


def write_listing(items: list[Any]) -> None:
    """A test is named with its class, and with its file too if another file has that name."""
    command = [os.fsdecode(word) for word in
               Path(LISTING).with_name("command").read_bytes().split(b"\0")[:-1]]
    places = [item.nodeid.split("::", 1) for item in items]
    tests = [(file, rest.split("[")[0].replace("::", ".")) for file, rest in places]
    files = Counter(name for _, name in set(tests))
    cases = []
    for item, (file, name) in zip(items, tests):
        call = getattr(item, "callspec", None)
        params = {key: parameter(value) for key, value in (call.params if call else {}).items()}
        cases.append({
            "operation": name if files[name] == 1 else f"{os.path.splitext(file)[0]}.{name}",
            "scenario": call.id if call else "",
            "params": {key: value for key, value in params.items() if value is not None},
            "run": [command[0], f"HOT_PATH_BENCHMARK={item.nodeid}", *command[1:]],
        })
    Path(LISTING).write_text(json.dumps(cases))


def name_functions() -> None:
    """CPython 3.12 does that by a detour in every call, so it is left off while they are timed."""
    with contextlib.suppress(AttributeError, ValueError):
        getattr(sys, "activate_stack_trampoline")("perf")


class Worker:
    """Runs the fixture's function in the runner's batches."""

    def __init__(self) -> None:
        self.pipes = hot_path._connect()
        self.context = hot_path.Context(self.pipes, before_sampling=name_functions)
        self.loop = self.context.loop()
        self.pause = contextlib.ExitStack()
        self.was_called = False

    @contextlib.contextmanager
    def timing(self, fixture: Any) -> Iterator[None]:
        if fixture._timer not in WALL_CLOCKS:
            self.pipes.quit("skip", "it has a timer of its own")
        self.was_called = True
        collects = gc.isenabled()
        if fixture._disable_gc:
            gc.disable()
        yield
        if collects:
            gc.enable()

    def call_once(self, fixture: Any, function: Function, args: Any, kwargs: Any) -> Any:
        """Gives the test its result, and the one time that `benchmark.stats` then holds."""
        began = time.perf_counter()
        result = function(*args, **kwargs)
        fixture._make_stats(1).update(time.perf_counter() - began)
        return result

    def run(self, fixture: Any, function: Function, args: Any, kwargs: Any) -> Any:
        with self.timing(fixture):
            for _ in self.loop:
                function(*args, **kwargs)
        return self.call_once(fixture, function, args, kwargs)

    def run_between(self, fixture: Any, function: Function, prepare: Function,
                    teardown: Function | None) -> Any:
        untimed = self.context.untimed()
        args, kwargs = prepare()
        with self.timing(fixture):
            for _ in self.loop:
                function(*args, **kwargs)
                with untimed:
                    if teardown:
                        teardown(*args, **kwargs)
                    args, kwargs = prepare()
        result = self.call_once(fixture, function, args, kwargs)
        if teardown:
            teardown(*args, **kwargs)
        return result

    def run_single(self, fixture: Any, function: Function, args: Any, kwargs: Any) -> Any:
        """The call may use up its arguments, so the whole test is repeated, in a pause."""
        stats = fixture._make_stats(1)
        began = time.perf_counter()
        with self.timing(fixture):
            self.pause.close()
            next(self.loop, None)
            result = function(*args, **kwargs)
            self.pause.enter_context(self.context.untimed())
        stats.update(time.perf_counter() - began)
        return result

    def run_pedantic(self, fixture: Any, function: Function, args: Any = (), kwargs: Any = None,
                     setup: Function | None = None, teardown: Function | None = None,
                     rounds: int = 1, warmup_rounds: int = 0, iterations: int = 1) -> Any:
        def prepare() -> Any:
            return (setup and setup()) or (args, kwargs or {})

        if teardown and iterations > 1:
            self.pipes.quit("skip", "it has a teardown, and more than one iteration a round")
        if setup or teardown:
            return self.run_between(fixture, function, prepare, teardown)
        is_repeated = rounds + warmup_rounds > 1 or iterations > 1
        return (self.run if is_repeated else self.run_single)(fixture, function, *prepare())

    def check(self, report: Any) -> None:
        if report.skipped:
            reason = getattr(report, "wasxfail", None)
            self.pipes.quit("skip", report.longrepr[2].removeprefix("Skipped: ") if reason is None
                            else f"it is expected to fail. {reason}".strip())
        if report.failed:
            is_check = report.when == "call" and self.context._stopped
            crash = getattr(report.longrepr, "reprcrash", None)
            summary = f"{crash.message.splitlines()[0]}\n" if crash else ""
            self.pipes.quit("wrong" if is_check else "fail", summary + report.longreprtext)

    def run_test(self, item: Any) -> None:
        from pytest_benchmark.fixture import BenchmarkFixture
        BenchmarkFixture._raw = lambda fixture, function, /, *args, **kwargs: self.run(
            fixture, function, args, kwargs)
        BenchmarkFixture._raw_pedantic = lambda *args, **kwargs: self.run_pedantic(*args, **kwargs)
        while not self.context._stopped:
            self.was_called = False
            # With its parent as the next item, wider fixtures last until the session ends.
            for report in runtestprotocol(item, log=False, nextitem=item.parent):
                self.check(report)
            if not self.was_called:
                self.pipes.quit("skip", "the test never calls its benchmark fixture")
            item.config._benchmarksession.benchmarks.clear()
        hot_path._flush()
        self.pipes.send("end")


# It connects at once, so that the runner knows a slow start from a wrong program.
worker = Worker() if WANTED else None


def pytest_load_initial_conftests(early_config: Any) -> Iterator[None]:
    if LISTING:
        check_version()
    # Coverage would be most of what is measured, and this is where it starts.
    early_config.known_args_namespace.cov_source = []
    yield


def pytest_cmdline_main(config: Any) -> Iterator[None]:
    """Undoes settings that a project has for its usual test runs."""
    vars(config.option).update(
        benchmark_skip=False, benchmark_save=None, benchmark_autosave=None, benchmark_json=None,
        benchmark_compare=[], benchmark_compare_fail=None, benchmark_histogram=[],
        numprocesses=0, dist="no", cov_source=[], xmlpath=None, lf=False)
    yield


pytest.hookimpl(hookwrapper=True, tryfirst=True)(pytest_load_initial_conftests)
pytest.hookimpl(hookwrapper=True, tryfirst=True)(pytest_cmdline_main)


def pytest_sessionstart(session: Any) -> None:
    """A worker collects only the file that it needs."""
    config = session.config
    file = Path(config.rootpath, WANTED.split("::")[0])
    if WANTED and file.is_file():
        config.args = [str(file)]
    if config.pluginmanager.has_plugin("timeout"):
        config.pluginmanager.unregister(name="timeout")


def pytest_collectstart(collector: Any) -> None:
    if LISTING:
        Path(PROGRESS).write_bytes(os.fsencode(collector.nodeid))


def pytest_runtestloop(session: Any) -> bool:
    items = [item for item in session.items if "benchmark" in getattr(item, "fixturenames", ())]
    if session.testsfailed:
        raise session.Interrupted("some files could not be collected")
    if not worker:
        write_listing(items)
        return True
    for item in items:
        if item.nodeid == WANTED:
            worker.run_test(item)
            return True
    worker.pipes.quit("fail", f"there is no test {WANTED} now; its name may vary from run to run")


def pytest_sessionfinish(session: Any) -> None:
    # The runner has its own message for a suite with no benchmarks.
    if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
        session.exitstatus = 0
