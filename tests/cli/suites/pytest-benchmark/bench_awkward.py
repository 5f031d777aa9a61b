"""Tests that are easy to miss, or to time wrongly."""

import time

import pytest


def fetch(request, name):
    return request.getfixturevalue(name)


@pytest.fixture
def frozen_clocks(monkeypatch):
    for name in ("time", "monotonic", "monotonic_ns", "perf_counter", "perf_counter_ns"):
        monkeypatch.setattr(time, name, lambda: 0)


@pytest.mark.parametrize("text", ["a line\n" * 30000, "a line\n" * 30001, "b line\n" * 30000])
def test_by_name(request, frozen_clocks, text):
    benchmark = fetch(request, "benchmark")
    benchmark(time.sleep, 0 if benchmark.disabled else 0.002)


def test_short_single_call(benchmark):
    benchmark.pedantic(abs, args=(1,))


def test_short_after_setup(benchmark):
    benchmark.pedantic(abs, setup=lambda: ((1,), {}), rounds=3)


@pytest.mark.filterwarnings("ignore:coroutine")
def test_coroutine(benchmark):
    async def later():
        time.sleep(0.002)

    benchmark(later)


def test_lazy(benchmark):
    assert list(benchmark.pedantic(map, args=(abs, [-1]))) == [1]
