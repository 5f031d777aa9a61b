"""Runs a test in the runner's batches, and then any others that the runner asks for.

pytest-benchmark stays loaded, so its options and its fixture work as ever. Only the fixture's two
methods that time a function are replaced. So are pytest-codspeed's, and `fixture` is then None.
"""

from __future__ import annotations

import contextlib
import gc
import itertools
import json
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from _pytest.python import pytest_pyfunc_call
from _pytest.runner import runtestprotocol

import hot_path

from . import codspeed
from .finder import own_name
from .outcome import NEVER_CALLED, failure_text, reason_to_refuse, skip_reason

WALL_CLOCKS = (time.perf_counter, time.monotonic, time.time)
# A pause costs more than pytest-benchmark's two readings of the clock, and more still if a whole
# test ran in it. Shorter calls than these are left to pytest-benchmark.
SHORTEST_BETWEEN_S = 2e-6
SHORTEST_SINGLE_S = 20e-6
INSPECTED_CALLS = 8
Function = Callable[..., Any]


class Worker:
    def __init__(self, wanted: str, list_of_files: str) -> None:
        self.list_of_files = list_of_files
        self.pipes = hot_path._connect()
        # Kept here, since a test may freeze the clocks of every module.
        self.clock = time.perf_counter
        self.begin(wanted)

    def begin(self, wanted: str) -> None:
        self.wanted = wanted
        self.context = hot_path.Context(self.pipes, pytest_pyfunc_call.__code__, "ready stays=1")
        self.loop = self.context.loop()
        self.untimed = self.context.untimed()
        self.calls = 0
        self.was_called = self.is_paused = False

    @contextlib.contextmanager
    def timing(self, fixture: Any) -> Iterator[None]:
        if fixture and fixture._timer not in WALL_CLOCKS:
            self.pipes.quit("skip", "it has a timer of its own")
        self.was_called = True
        collects = gc.isenabled()
        if fixture and fixture._disable_gc:
            gc.disable()
        yield
        if collects:
            gc.enable()

    def inspect(self, result: object, seconds: float = 0, shortest_s: float = 0) -> None:
        """Only the first calls count, so that a case is not given up half way."""
        self.calls += 1
        if self.calls > INSPECTED_CALLS:
            return
        if reason := reason_to_refuse(result):
            self.pipes.quit("skip", reason)
        if seconds < shortest_s:
            self.pipes.quit("skip", f"it times single calls of under {shortest_s * 1e6:g} us")

    def call_once(self, function: Function, args: Any, kwargs: Any) -> tuple[Any, float]:
        began = self.clock()
        return function(*args, **kwargs), self.clock() - began

    def finish(self, fixture: Any, result: Any, seconds: float) -> Any:
        """Gives the test its result, and the one time that `benchmark.stats` then holds."""
        if fixture:
            fixture._make_stats(1).update(seconds)
        return result

    def run(self, fixture: Any, function: Function, args: Any, kwargs: Any) -> Any:
        with self.timing(fixture):
            for _ in itertools.islice(self.loop, 1):
                self.inspect(function(*args, **kwargs))
            for _ in self.loop:
                function(*args, **kwargs)
        return self.finish(fixture, *self.call_once(function, args, kwargs))

    def run_between(self, fixture: Any, function: Function, prepare: Function,
                    teardown: Function | None) -> Any:
        def renew() -> Any:
            if teardown:
                teardown(*args, **kwargs)
            return prepare()

        untimed = self.untimed
        args, kwargs = prepare()
        with self.timing(fixture):
            for _ in itertools.islice(self.loop, INSPECTED_CALLS):
                called = self.call_once(function, args, kwargs)
                with untimed:
                    self.inspect(*called, SHORTEST_BETWEEN_S)
                    del called
                    args, kwargs = renew()
            for _ in self.loop:
                function(*args, **kwargs)
                with untimed:
                    args, kwargs = renew()
        result = self.finish(fixture, *self.call_once(function, args, kwargs))
        if teardown:
            teardown(*args, **kwargs)
        return result

    def run_single(self, fixture: Any, function: Function, args: Any, kwargs: Any) -> Any:
        """The call may use up its arguments, so the whole test is repeated, in a pause."""
        with self.timing(fixture):
            if self.is_paused:
                self.untimed.__exit__(None, None, None)
            next(self.loop, None)
            result, seconds = self.call_once(function, args, kwargs)
            self.untimed.__enter__()
        self.is_paused = True
        self.inspect(result, seconds, SHORTEST_SINGLE_S)
        return self.finish(fixture, result, seconds)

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
            self.pipes.quit("skip", skip_reason(report))
        if report.failed:
            is_check = report.when == "call" and self.context._stopped
            self.pipes.quit("wrong" if is_check else "fail", failure_text(report))

    def pytest_collection_finish(self, session: Any) -> None:
        if codspeed.plugin_of(session.config):
            codspeed.lend_fixture(self)
        if not hasattr(session.config, "_benchmarksession"):
            return
        from pytest_benchmark.fixture import BenchmarkFixture
        BenchmarkFixture._raw = lambda fixture, function, /, *args, **kwargs: self.run(
            fixture, function, args, kwargs)
        BenchmarkFixture._raw_pedantic = lambda *args, **kwargs: self.run_pedantic(*args, **kwargs)

    def run_test(self, item: Any) -> None:
        while not self.context._stopped:
            self.was_called = False
            # With its parent as the next item, wider fixtures last until the session ends.
            for report in runtestprotocol(item, log=False, nextitem=item.parent):
                self.check(report)
            if not self.was_called:
                self.pipes.quit("skip", NEVER_CALLED)
            if hasattr(item.config, "_benchmarksession"):
                item.config._benchmarksession.benchmarks.clear()
        hot_path._flush()
        self.pipes.send("end")

    def pytest_sessionstart(self, session: Any) -> None:
        """Only the files that it may need are collected. A second collection loses fixtures."""
        root = session.config.rootpath
        names = (json.loads(Path(root, self.list_of_files).read_text()) if self.context._stays
                 else [self.wanted.split("::")[0]])
        if all(Path(root, name).is_file() for name in names):
            session.config.args = [str(Path(root, name)) for name in names]

    def pytest_runtestloop(self, session: Any) -> bool:
        items = {own_name(item): item for item in reversed(session.items)}
        while self.wanted in items:
            if session._setupstate.stack:
                # The last test's class and module are still set up.
                session._setupstate.teardown_exact(items[self.wanted])
            self.run_test(items[self.wanted])
            if not self.context._stays or (order := self.pipes.receive())[0] != "next":
                return True
            self.begin(unquote(order[1], errors="surrogateescape"))
        self.pipes.quit(
            "fail", f"there is no test {self.wanted} now; its name may vary from run to run")
