"""What is particular to pytest-codspeed.

With both plug-ins, `benchmark` is pytest-benchmark's fixture unless pytest is given --codspeed.
"""

from __future__ import annotations

import contextlib
import functools
import gc
import importlib.util
import os
import random
import time
from collections.abc import Callable, Iterator
from typing import Any

import pytest

MARKS = ("benchmark", "codspeed_benchmark")
Function = Callable[..., Any]


def plugin_of(config: Any) -> Any:
    """None if it is not loaded."""
    return config.pluginmanager.get_plugin("codspeed_plugin")


def is_marked(item: Any) -> bool:
    return bool(plugin_of(item.config)) and any(map(item.get_closest_marker, MARKS))


def owns(item: Any) -> bool:
    """Whether CodSpeed's fixture is the one that times a benchmark."""
    fixtures = getattr(item, "fixturenames", ())
    return bool(plugin_of(item.config)) and (
        item.config.option.codspeed or "codspeed_benchmark" in fixtures
        or "benchmark" not in fixtures and is_marked(item))


def set_options(config: Any) -> None:
    """It is then as on a developer's machine, whatever CodSpeed's own CI has set."""
    is_in_its_ci = os.environ.pop("CODSPEED_ENV", None) is not None
    if hasattr(config.option, "codspeed"):
        config.option.codspeed |= is_in_its_ci or not importlib.util.find_spec("pytest_benchmark")
        config.option.codspeed_mode = "walltime"


class Switch:
    """Has it on only while a test runs. It then leaves no test out, and writes no results."""

    def __init__(self, uses_fixture: Callable[[Any], bool]) -> None:
        self.uses_fixture = uses_fixture

    def pytest_collection(self, session: Any) -> None:
        plugin_of(session.config).is_codspeed_enabled = False

    def pytest_runtest_setup(self, item: Any) -> None:
        from pytest_codspeed.plugin import BenchmarkFixture
        plugin_of(item.config).is_codspeed_enabled = True
        if "runtest" not in vars(item) and is_marked(item) and not self.uses_fixture(item):
            whole_test = item.runtest
            item.runtest = lambda: BenchmarkFixture(item._request)(whole_test)

    def pytest_runtest_teardown(self, item: Any) -> None:
        plugin_of(item.config).is_codspeed_enabled = False

    for hook in (pytest_collection, pytest_runtest_setup, pytest_runtest_teardown):
        pytest.hookimpl(tryfirst=True)(hook)


@contextlib.contextmanager
def its_conditions() -> Iterator[None]:
    """Those under which it times every function."""
    random.seed(0)
    collects = gc.isenabled()
    if collects:
        gc.collect()
        gc.disable()
    try:
        yield
    finally:
        if collects:
            gc.enable()


def lend_fixture(worker: Any) -> None:
    """Replaces the fixture's two methods with the worker's loops."""
    from pytest_codspeed.plugin import BenchmarkFixture

    def call(_: Any, target: Function, /, *args: Any, **kwargs: Any) -> Any:
        with its_conditions():
            return worker.run(None, target, args, kwargs)

    def pedantic(_: Any, target: Function, args: Any = (), kwargs: Any = None,
                 setup: Function | None = None, teardown: Function | None = None,
                 rounds: int = 1, warmup_rounds: int = 0, iterations: int = 1) -> Any:
        # Its `setup` is given the arguments, and it calls the target once more for the result.
        prepare = setup and functools.partial(setup, *args, **kwargs or {})
        with its_conditions():
            return worker.run_pedantic(None, target, args, kwargs, prepare, teardown, rounds + 1,
                                       warmup_rounds, iterations)

    BenchmarkFixture.__call__ = call
    if hasattr(BenchmarkFixture, "pedantic"):
        BenchmarkFixture.pedantic = pedantic


def watch_fixture(plugin: Any, note: Callable[[Any, Any, tuple[float, int]], None]) -> None:
    """Has `note` told of each use: the fixture, the result, and the mean time with the calls."""
    from pytest_codspeed.plugin import BenchmarkFixture
    its_call, its_pedantic = BenchmarkFixture.__call__, getattr(BenchmarkFixture, "pedantic", None)
    clock = time.perf_counter

    def last_figures() -> tuple[float, int]:
        stats = plugin.instrument.benchmarks.pop().stats
        return stats.mean_ns / 1e9, stats.rounds * stats.iter_per_round

    def call(fixture: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = its_call(fixture, *args, **kwargs)
        note(fixture, result, last_figures())
        return result

    def pedantic(fixture: Any, target: Function, args: Any = (), kwargs: Any = None,
                 setup: Function | None = None, *more: Any, **named: Any) -> Any:
        times: list[float] = []

        # In 4.0 its wall time includes `setup`, though its count of instructions does not.
        def timed(*args: Any, **kwargs: Any) -> Any:
            began = clock()
            result = target(*args, **kwargs)
            times.append(clock() - began)
            return result

        assert its_pedantic
        result = its_pedantic(fixture, timed if setup else target, args, kwargs or {}, setup,
                              *more, **named)
        mean, calls = last_figures()
        note(fixture, result, (sum(times[-calls:]) / calls if setup else mean, calls))
        return result

    BenchmarkFixture.__call__ = call
    if its_pedantic:
        BenchmarkFixture.pedantic = pedantic
