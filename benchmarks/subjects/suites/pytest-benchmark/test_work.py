"""The standard library's JSON and URLs, and then some steps of a checksum."""

import json
from typing import Any
from urllib.parse import urlencode

PEOPLE = [{"id": number, "name": f"Person {number}"} for number in range(25)]


def checksum() -> int:
    steps = 0
    state = 0
    for step in range(steps):
        state = (state + step) & 127
    return state


def work() -> None:
    [urlencode(one) for one in json.loads(json.dumps(PEOPLE))]
    checksum()


def test_work(benchmark: Any) -> None:
    benchmark(work)


def test_steps(benchmark: Any) -> None:
    benchmark(checksum)
