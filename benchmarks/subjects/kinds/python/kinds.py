"""Functions whose lines and allocations have known shares, and a set-up that would swamp them."""

from __future__ import annotations

import time
from itertools import repeat

# An empty `bytes` takes 33.
LARGE, SMALL = 768 - 33, 64 - 33


def set_up() -> None:
    for _ in range(2000):
        bytes(1 << 16)
    began = time.perf_counter()
    while time.perf_counter() < began + 0.05:
        pass


def lines(text: bytes) -> None:
    """Its three lines take 60%, 30% and 10% of the time."""
    text.count(b",", 0, 60_000)
    text.count(b",", 0, 30_000)
    text.count(b",", 0, 10_000)


def step(state: int) -> int:
    return (state * 5 + 1) & 31


def with_calls() -> None:
    state = 1
    for _ in repeat(None, 1000):
        state = step(state)


def without_calls() -> None:
    state = 1
    for _ in repeat(None, 1000):
        state = (state * 5 + 1) & 31


def calls() -> None:
    """Trampolines would slow only the first."""
    with_calls()
    without_calls()


def make_large() -> None:
    bytes(LARGE)


def make_small() -> None:
    bytes(SMALL)


def allocate() -> None:
    """Of the bytes, make_large has 75%. Of the calls, it has 20%. All are freed at once."""
    make_large()
    make_small()
    make_small()
    make_small()
    make_small()
