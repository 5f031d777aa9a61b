"""Handles orders. bench_causes.py edits it."""

import copy
import fractions
import functools
import json
import statistics
import textwrap
from typing import Any
from urllib.parse import urlsplit, quote

ORDERS: list[dict[str, Any]] = [{"id": number, "price": number * 37 % 100, "tags": ["a", "b"]}
                                for number in range(20)]


class Basket:
    def snapshot(self) -> Any:
        return [copy.copy(order) for order in ORDERS]

    def mean_price(self) -> float:
        prices = [order["price"] for order in ORDERS]
        return float(statistics.fmean(prices))


@functools.cache
def tax_rate(region: int) -> fractions.Fraction:
    return fractions.Fraction(f"{region}/100") + fractions.Fraction(1, 50)


def taxes() -> list[fractions.Fraction]:
    return [tax_rate(order["id"]) for order in ORDERS]


def export() -> str:
    return json.dumps(ORDERS)


def describe(order: dict[str, Any]) -> str:
    return textwrap.shorten(f"Order {order['id']} costs {order['price']} in all", 24)


def summary() -> list[str]:
    shown = ORDERS[:2]
    return [describe(order) for order in shown]


def link(order: dict[str, Any]) -> str:
    path = f"/orders/{order['id']} a"
    return urlsplit(path).path


def links() -> str:
    return quote("".join([link(order) for order in ORDERS])[:4])


def test_copy(benchmark: Any) -> None:
    benchmark(Basket().snapshot)


def test_exact(benchmark: Any) -> None:
    benchmark(Basket().mean_price)


def test_cache(benchmark: Any) -> None:
    benchmark(taxes)


def test_option(benchmark: Any) -> None:
    benchmark(export)


def test_more(benchmark: Any) -> None:
    benchmark(summary)


def test_helper(benchmark: Any) -> None:
    benchmark(links)
