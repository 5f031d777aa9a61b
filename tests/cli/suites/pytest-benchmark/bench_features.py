"""A suite with one of each feature. An iteration spins for a known time."""

import gc
import time

import pytest

EXTRA_STEPS = 0


def spin(us):
    until = time.perf_counter() + us / 1e6
    while time.perf_counter() < until:
        pass


def prepare(us):
    spin(us)


def planted(steps):
    for _ in range(steps):
        pass


def work(us):
    spin(us)
    planted(EXTRA_STEPS)
    return us


def note(event):
    with open("events", "a") as file:
        print(event, file=file)


@pytest.fixture
def pace():
    note("set-up")
    prepare(20000)
    yield 100
    note("clean-up")


def test_call(benchmark, pace):
    assert benchmark(work, us=pace) == 100
    assert benchmark.stats["mean"] > 0


@pytest.mark.parametrize("us", [100, 200], ids=["small", "a [large] one"])
def test_sizes(benchmark, us):
    benchmark(work, us)


def test_setup(benchmark):
    def fresh():
        prepare(400)
        return ([100],), {}

    assert benchmark.pedantic(lambda left: work(left.pop()), setup=fresh, rounds=3) == 100


def test_single_call(benchmark):
    left = [100]
    benchmark.pedantic(lambda: work(left.pop()), rounds=1, iterations=1)


class TestGroup:
    @pytest.mark.benchmark(disable_gc=True)
    def test_no_collector(self, benchmark):
        benchmark.pedantic(lambda: work(1000 if gc.isenabled() else 100), rounds=5, iterations=10)


@pytest.mark.benchmark(timer=time.process_time)
def test_own_timer(benchmark):
    benchmark(work, 100)


@pytest.mark.skip(reason="this CPU has no warp drive")
def test_skipped(benchmark):
    benchmark(work, 100)


def test_wrong(benchmark):
    assert benchmark(work, 100) == 0, "the sum is wrong"


def test_that_is_no_benchmark():
    raise AssertionError("it must not run")
