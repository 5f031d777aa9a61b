"""A suite for pytest-codspeed. An iteration spins for a known time."""

import gc

import pytest

from bench_features import prepare, work


def test_fixture(benchmark):
    assert benchmark(work, us=200) == 200
    benchmark.extra_info["rows"] = 7


def test_own_fixture(codspeed_benchmark):
    codspeed_benchmark(lambda: work(2000 if gc.isenabled() else 200))


def test_setup(codspeed_benchmark):
    left = []

    def fresh(us):
        prepare(2000)
        left.append(us)

    assert codspeed_benchmark.pedantic(lambda us: work(left.pop()), (200,), setup=fresh) == 200


@pytest.fixture
def pace():
    prepare(20000)
    return 500


@pytest.mark.benchmark(group="whole", max_time=60)
def test_marked(pace):
    assert work(pace) == 500


@pytest.mark.codspeed_benchmark
def test_wrong():
    assert work(100) == 0, "the sum is wrong"


def test_lazy(codspeed_benchmark):
    codspeed_benchmark(map, work, [100])


def test_that_is_no_benchmark():
    raise AssertionError("it must not run")
