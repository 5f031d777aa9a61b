"""Picks the tests that pytest-benchmark or pytest-codspeed times, and reports the figures."""

from __future__ import annotations

import functools
import json
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from . import codspeed
from .finder import Finder, asked_for, own_name
from .outcome import NEVER_CALLED, failure_text, reason_to_refuse, skip_reason
from .reported import reported_by

# A `pedantic` may time less than this in all. That is mostly noise, so the test is repeated.
SHORTEST_S = 200e-6
# A mark's settings that say for how long to measure.
DURATIONS = ("max_time", "min_time", "min_rounds", "max_rounds", "cprofile")


class OwnRunner(Finder):
    def __init__(self, path: str) -> None:
        """The file holds the wrapper's arguments, and the report replaces them."""
        super().__init__()
        self.path = Path(path)
        seconds, *self.names = map(os.fsdecode, self.path.read_bytes().split(b"\0")[:-1])
        self.seconds = float(seconds)
        # Kept here, since a test may freeze the clocks of every module.
        self.clock = time.perf_counter
        self.figures: list[tuple[float, int]] = []  # The mean and the calls, of each run of a test.
        self.problem: dict[str, str] = {}
        self.fixture: Any = None

    def pytest_cmdline_main(self, config: Any) -> None:
        vars(config.option).update(codspeed_max_time=self.seconds, codspeed_max_rounds=None,
                                   codspeed_warmup_time=self.seconds / 4)

    pytest.hookimpl(tryfirst=True)(pytest_cmdline_main)

    def pytest_configure(self, config: Any) -> None:
        if plugin := codspeed.plugin_of(config):
            codspeed.watch_fixture(plugin, self.note)
        if not hasattr(config.option, "benchmark_max_time"):
            return
        from pytest_benchmark.fixture import BenchmarkFixture
        vars(config.option).update(benchmark_max_time=str(self.seconds), benchmark_min_rounds=1)
        # Most versions would spend a second on finding this out.
        getattr(BenchmarkFixture, "_precisions", {})[time.perf_counter] = 1e-7
        for name in ("__call__", "pedantic"):
            setattr(BenchmarkFixture, name, self.watched(getattr(BenchmarkFixture, name)))

    def watched(self, method: Callable[..., Any]) -> Callable[..., Any]:
        """Adds nothing to what is timed."""
        @functools.wraps(method)
        def call(fixture: Any, /, *args: Any, **kwargs: Any) -> Any:
            result = method(fixture, *args, **kwargs)
            timed = fixture.stats
            self.note(fixture, result,
                      (timed.stats.mean, timed.stats.rounds * timed.iterations) if timed else None)
            return result
        return call

    def note(self, fixture: Any, result: Any, figures: tuple[float, int] | None) -> None:
        self.fixture = fixture
        if reason := reason_to_refuse(result):
            self.problem = {"skip": reason}
        elif figures:
            self.figures.append(figures)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.skipped and not self.problem:
            self.problem = {"skip": skip_reason(report)}
        if report.failed and not self.problem:
            self.problem = {"failure": failure_text(report)}

    def measure(self, item: Any, following: Any) -> dict[str, Any]:
        for mark in [found for name in codspeed.MARKS if (found := item.get_closest_marker(name))]:
            kept = {key: value for key, value in mark.kwargs.items() if key not in DURATIONS}
            item.add_marker(getattr(pytest.mark, mark.name)(**kept), append=False)
        self.figures, self.problem = [], {}
        run = functools.partial(item.config.hook.pytest_runtest_protocol, item=item)
        run(nextitem=following)
        if self.figures and not self.problem and (
                self.figures[0][0] * self.figures[0][1] < SHORTEST_S):
            until = self.clock() + self.seconds
            while self.clock() < until and not self.problem:
                # With its parent as the next item, wider fixtures are kept.
                run(nextitem=item.parent)
            run(nextitem=following)
        if self.problem or not self.figures:
            return self.problem or {"skip": NEVER_CALLED}
        return {"ns_per_op": statistics.median(mean for mean, _ in self.figures) * 1e9,
                "iterations": sum(calls for _, calls in self.figures),
                "reported": reported_by(self.fixture)}

    def pytest_runtestloop(self, session: Any) -> bool:
        listed, names = set(self.benchmarks(session)), set(self.names)
        # The listing can only guess what a test will ask for by name, and this checks the guess.
        items = [item for item in session.items
                 if (own_name(item) in names if names else item in listed or asked_for(item))]
        report = [{"name": name, "skip": why} for name, why in self.skipped_tests(session).items()]
        for item, following in zip(items, [*items[1:], None]):
            entry = self.measure(item, following)
            if item in listed or self.figures:
                report.append({"name": own_name(item), **entry})
        self.path.write_text(json.dumps(report))
        return True
