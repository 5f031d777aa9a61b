"""Why a test has no figure. The worker and pytest-benchmark's own runner must agree on that."""

from __future__ import annotations

import inspect
import io
from collections.abc import AsyncIterator, Awaitable, Iterator, Sized
from typing import Any

NEVER_CALLED = "the test never calls its benchmark fixture"


def skip_reason(report: Any) -> str:
    reason = getattr(report, "wasxfail", None)
    return str(report.longrepr[2].removeprefix("Skipped: ") if reason is None
               else f"it is expected to fail. {reason}".strip())


def failure_text(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    return (f"{crash.message.splitlines()[0]}\n" if crash else "") + str(report.longreprtext)


def is_lazy(result: Any) -> bool:
    kind = type(result)
    if inspect.isgenerator(result):
        return inspect.getgeneratorstate(result) == inspect.GEN_CREATED
    if hasattr(kind, "add_done_callback"):
        return not result.done()
    if hasattr(kind, "_fetch_all"):  # Django's QuerySet
        return result._result_cache is None
    if issubclass(kind, (io.IOBase, Sized)) or hasattr(kind, "fetchone"):
        return False
    # An iterator that knows its length goes over values that already exist.
    return issubclass(kind, (Awaitable, AsyncIterator, Iterator)) and (
        not hasattr(kind, "__length_hint__"))


def reason_to_refuse(result: object) -> str | None:
    """From what the timed function returned."""
    if not is_lazy(result):
        return None
    return (f"the {type(result).__name__} that it returns has not run; "
            "time a function that runs it to its end, as list() or asyncio.run() does")
