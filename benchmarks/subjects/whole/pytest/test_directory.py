import pytest

from directory import Directory


@pytest.fixture(params=[10, 200])
def people(request):
    return Directory(request.param)


def test_round_trip(benchmark, people):
    benchmark(people.round_trip)


def test_to_csv(benchmark, people):
    benchmark(people.to_csv)


def test_from_toml(benchmark, people):
    benchmark(people.from_toml)


def test_from_html(benchmark, people):
    benchmark(people.from_html)


def test_forward(benchmark, people):
    benchmark(people.forward)


def test_reformat(benchmark, people):
    benchmark(people.reformat)


def test_show(benchmark, people):
    benchmark(people.show)


def test_wrap(benchmark, people):
    benchmark(people.wrap)


def test_redact(benchmark, people):
    benchmark(people.redact)


def test_differences(benchmark, people):
    benchmark(people.differences)


def test_duplicate(benchmark, people):
    benchmark(people.duplicate)


def test_shares(benchmark, people):
    benchmark(people.shares)


def test_networks(benchmark, people):
    benchmark(people.networks)
