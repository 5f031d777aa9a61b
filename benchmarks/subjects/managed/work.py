"""The standard library's JSON and URLs, and then as many steps of a checksum as asked for."""

import json
import sys
from urllib.parse import urlencode

import hot_path

STEPS = int(sys.argv[1])
PEOPLE = [{"id": number, "name": f"Person {number}"} for number in range(25)]


def add_checksum(steps: int) -> int:
    state = 0
    for step in range(steps):
        state = (state + step) & 127
    return state


@hot_path.operation
def work(c: hot_path.Context) -> None:
    for _ in c.loop():
        [urlencode(one) for one in json.loads(json.dumps(PEOPLE))]
        add_checksum(STEPS)


@hot_path.operation
def checksum(c: hot_path.Context) -> None:
    for _ in c.loop():
        add_checksum(STEPS)


hot_path.main()
