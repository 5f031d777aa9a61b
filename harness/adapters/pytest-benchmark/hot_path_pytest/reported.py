"""The part of a test's `extra_info` that can go in a report."""

from __future__ import annotations

import itertools
import math
import numbers
import os
import re
from collections.abc import Iterator

# The runner has closer limits. These keep the report small.
MOST_VALUES = 100
SHORT_TEXT = re.compile("[^\0\ud800-\udfff]{0,400}")


def plain_items(extra_info: dict[object, object]) -> Iterator[tuple[str, object]]:
    for key, value in extra_info.items():
        if not isinstance(key, (str, int)) or not SHORT_TEXT.fullmatch(name := str(key)):
            continue
        if isinstance(value, bool):
            yield name, str(value).lower()
        elif isinstance(value, numbers.Integral) and abs(whole := int(value)) > 2**53:
            # A float would lose its last digits.
            if abs(whole) < 10**100:
                yield name, str(whole)
        elif isinstance(value, numbers.Real):
            yield name, float(value) if math.isfinite(value) else None
        # Each side of a comparison has its own folder.
        elif isinstance(value, str) and SHORT_TEXT.fullmatch(
                text := value.replace(os.getcwd(), ".")):
            yield name, text


def reported_by(fixture: object) -> dict[str, object]:
    extra_info = getattr(fixture, "extra_info", None)
    items = plain_items(extra_info if isinstance(extra_info, dict) else {})
    return dict(itertools.islice(items, MOST_VALUES))
