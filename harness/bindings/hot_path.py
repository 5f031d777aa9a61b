# SPDX-License-Identifier: MIT
"""All that a Python worker of profile-hot-path needs. docs/workers.md describes it.

    import hot_path

    @hot_path.operation
    def count_commas(c):                # the operation "count-commas"
        text = c.input()
        for _ in c.loop():              # only this is measured
            commas = text.count(b",")
        c.check(commas == c.integer("records"), "lost a comma")
        c.result(str(commas))

    hot_path.main()
"""

from __future__ import annotations

import contextlib
import functools
import gc
import itertools
import mmap
import os
import re
import resource
import sys
import threading
import time
import traceback
import types
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NoReturn, TypeVar
from urllib.parse import unquote

__all__ = ["Context", "hide", "keep", "main", "operation"]

_Value = TypeVar("_Value")
_Operation = TypeVar("_Operation", bound="Callable[[Context], object]")
_operations: dict[str, Callable[[Context], object]] = {}

# Both keep a line under the protocol's 64 KiB.
_MESSAGE_END_CHARS = 4000
_RESULT_LINE_BYTES = 16384

_TIMED, _UNTIMED = b"01"

_LAZY_TYPES = frozenset({types.GeneratorType, types.CoroutineType, types.AsyncGeneratorType,
                         map, filter})

# A test that freezes time replaces the functions of `time` in every module, but not inside these.
_now_ns = functools.partial(time.clock_gettime_ns, time.CLOCK_MONOTONIC)
_thread_cpu_ns = functools.partial(time.clock_gettime_ns, time.CLOCK_THREAD_CPUTIME_ID)
_process_cpu_ns = functools.partial(time.clock_gettime_ns, time.CLOCK_PROCESS_CPUTIME_ID)


def operation(function: _Operation) -> _Operation:
    """Declares an operation, plain or async. An underscore in its name matches a hyphen."""
    _operations[function.__name__] = function
    return function


def hide(value: _Value) -> _Value:
    """Gives the value back. Stops the compiler folding an expression of constants."""
    return value


def keep(value: object) -> None:
    """Uses the value. CPython deletes no work but that on constants, so few loops need it."""
    if type(value) in _LAZY_TYPES:
        raise TypeError(f"keep() got a {type(value).__name__} object, whose work would never run; "
                        "await it, or take its values as in list(rows())")


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, ValueError):
            stream.flush()


class _Pipes:
    def __init__(self, names: str) -> None:
        incoming, self._outgoing = map(int, names.split(","))
        os.set_inheritable(incoming, False)
        os.set_inheritable(self._outgoing, False)
        self._incoming = open(incoming, "rb", closefd=False)
        self._sending = threading.RLock()

    def receive(self) -> list[str]:
        line = self._incoming.readline()
        if not line.endswith(b"\n"):
            os._exit(1)
        return line[:-1].decode().split(" ")

    def send(self, line: str) -> None:
        left = line.encode(errors="backslashreplace") + b"\n"
        with self._sending:
            try:
                while left:
                    left = left[os.write(self._outgoing, left):]
            except OSError:
                os._exit(1)

    def quit(self, word: str, message: str) -> NoReturn:
        if len(message) > 2 * _MESSAGE_END_CHARS:
            message = f"{message[:_MESSAGE_END_CHARS]}\n...\n{message[-_MESSAGE_END_CHARS:]}"
        _flush()
        self.send(word + " " + re.sub("[%\n\0]", lambda odd: f"%{ord(odd[0]):02X}", message))
        os._exit(1)


def _events(usage: resource.struct_rusage) -> tuple[int, int]:
    return usage.ru_minflt + usage.ru_majflt, usage.ru_nvcsw + usage.ru_nivcsw


def _read_usage() -> dict[str, int]:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    children_us = round((children.ru_utime + children.ru_stime) * 1e6)
    faults, switches = _events(children)
    return {
        "collections": sum([generation["collections"] for generation in gc.get_stats()]),
        "faults": faults,
        "switches": switches,
        "blocked": resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw,
        "thread-cpu": _thread_cpu_ns(),
        "cpu": _process_cpu_ns() + children_us * 1000,
    }


def _map_mark() -> mmap.mmap | bytearray:
    """The byte that tells the runner's allocation counter, if there is one, what to leave out."""
    if not (path := os.environ.get("HOT_PATH_COUNTS")):
        return bytearray(1)
    with open(path, "r+b") as file:
        return mmap.mmap(file.fileno(), 1)


class _Meter:
    """Adds up the timed stretches of a batch."""

    def __init__(self, pipes: _Pipes) -> None:
        self._pipes = pipes
        self._schedstat: int | None = None
        self._is_running = self._is_tracing = False
        self._batch_start_ns = self._start_ns = self._elapsed_ns = self._pauses = self._depth = 0
        self._start: Counter[str] = Counter()
        self._total: Counter[str] = Counter()
        self._mark = _map_mark()
        # Static methods, since `with` would allocate a bound one in the timed code.
        self.untimed: contextlib.AbstractContextManager[None] = type("Untimed", (), {
            "__enter__": staticmethod(self._pause), "__exit__": staticmethod(self._resume)})()

    def open(self) -> None:
        self._mark[0] = _UNTIMED
        with contextlib.suppress(OSError):
            self._schedstat = os.open("/proc/thread-self/schedstat", os.O_RDONLY)

    def close(self) -> None:
        if self._schedstat is not None:
            os.close(self._schedstat)

    def start_batch(self, is_tracing: bool) -> None:
        self._is_running, self._is_tracing = True, is_tracing
        self._total.clear()
        self._elapsed_ns = self._pauses = 0
        self._start_stretch()
        self._batch_start_ns = self._start_ns

    def end_batch(self) -> None:
        self._mark[0] = _UNTIMED
        end_ns = _now_ns()
        self._end_stretch(end_ns)
        self._is_running = False
        figures = " ".join([f"{key}={figure}" for key, figure in self._total.items()])
        untimed_ns = end_ns - self._batch_start_ns - self._elapsed_ns
        self._pipes.send(
            f"done {self._elapsed_ns} {figures} pauses={self._pauses} untimed={untimed_ns}")

    def _pause(self) -> None:
        self._mark[0] = _UNTIMED
        now_ns = _now_ns()
        self._depth += 1
        if self._is_running and self._depth == 1:
            self._pauses += 1
            self._end_stretch(now_ns)

    def _resume(self, kind: object, error: object, stack: object) -> None:
        self._depth -= 1
        if self._is_running and not self._depth:
            self._start_stretch()

    def _read_waits(self) -> dict[str, int]:
        """These are read next to the clock, so that the elapsed time holds all of them."""
        faults, switches = _events(resource.getrusage(resource.RUSAGE_SELF))
        figures = {"faults": faults, "switches": switches}
        if self._schedstat is not None:
            figures["waited"] = int(os.pread(self._schedstat, 96, 0).split()[1])
        return figures

    def _start_stretch(self) -> None:
        self._start = Counter(_read_usage())
        self._start.update(self._read_waits())
        self._start_ns = _now_ns()
        self._mark[0] = _TIMED

    def _end_stretch(self, end_ns: int) -> None:
        spent = Counter(self._read_waits())
        spent.update(_read_usage())
        spent.subtract(self._start)
        elapsed_ns = end_ns - self._start_ns
        if self._pauses:
            # The CPU clocks also hold the time of reading them, which many pauses would add up.
            reading_ns = max(spent["thread-cpu"] - elapsed_ns, 0)
            spent["thread-cpu"] -= reading_ns
            spent["cpu"] = max(spent["cpu"] - reading_ns, 0)
        self._total.update(spent)
        self._elapsed_ns += elapsed_ns
        if self._is_tracing:
            self._pipes.send(f"timed {self._start_ns} {end_ns}")


class Context:
    """The running case. A parameter that is missing, or of another type, fails the run."""

    def __init__(self, pipes: _Pipes, root: types.CodeType, ready: str = "ready") -> None:
        """The stacks of a profile start below the function whose code is `root`."""
        pipes.send("hot-path 1")
        self._pipes = pipes
        self._ready = ready
        self._root = root
        self._meter = _Meter(pipes)
        self._operation = ""
        self._params: dict[str, tuple[str, str]] = {}
        self._input_path: bytes | None = None
        self._input: bytes | None = None
        self._wants_result = self._stays = self._entered = self._running = self._stopped = False
        while (line := pipes.receive()) != ["start"]:
            kind, *words = (unquote(word, errors="surrogateescape") for word in line)
            if kind == "operation":
                self._operation = words[0]
            elif kind == "param":
                self._params[words[0]] = (words[1], words[2])
            elif kind == "input":
                self._input_path = words[0].encode(errors="surrogateescape")
            elif kind == "want-result":
                self._wants_result = True
            elif kind == "stay":
                self._stays = True

    def integer(self, name: str) -> int:
        """A parameter of at most 64 bits. A boolean is 0 or 1."""
        kind, text = self._param(name)
        if kind == "boolean":
            return int(text == "true")
        # Lua's 2^10 is the number 1024.0.
        whole = re.fullmatch(r"(-?\d+)(\.0*)?", text)
        if kind == "string" or not whole or not -2**63 <= int(whole[1]) < 2**63:
            self._refuse(name, "an integer")
        return int(whole[1])

    def number(self, name: str) -> float:
        kind, text = self._param(name)
        if kind not in ("integer", "number"):
            self._refuse(name, "a number")
        return float(text)

    def boolean(self, name: str) -> bool:
        kind, text = self._param(name)
        if kind != "boolean":
            self._refuse(name, "a boolean")
        return text == "true"

    def string(self, name: str) -> str:
        """A parameter of any type, as text."""
        return self._param(name)[1]

    def input(self) -> bytes:
        if self._input_path is None:
            self._fail("the operation asks for an input, and the scenario has none")
        if self._input is None:
            with open(self._input_path, "rb") as file:
                self._input = file.read()
        return self._input

    def loop(self) -> Iterator[None]:
        """The measured loop: `for _ in c.loop():`. Reach it once, and never leave it early."""
        if self._entered:
            self._fail("the loop was reached twice; an operation has one loop")
        self._entered = True
        # Within a batch, none of this file's code runs.
        return itertools.chain.from_iterable(self._batches())

    def untimed(self) -> contextlib.AbstractContextManager[None]:
        """Work inside the loop that is not measured: `with c.untimed():`."""
        return self._meter.untimed

    def check(self, holds: object, message: str) -> None:
        """Fails the run with the message, unless the condition holds."""
        if not holds:
            self._pipes.quit("wrong", message)

    def result(self, answer: bytes | bytearray | memoryview | str) -> None:
        """Adds bytes, or text as UTF-8, to the answer that must agree between builds."""
        if self._running:
            self._fail("a result was given inside the loop; give it after the loop")
        data = answer.encode(errors="surrogateescape") if isinstance(answer, str) else answer
        view = memoryview(data)
        wanted = view.tobytes() if self._wants_result else b""
        for start in range(0, len(wanted) or 1, _RESULT_LINE_BYTES):
            self._pipes.send("result " + wanted[start:start + _RESULT_LINE_BYTES].hex())

    def _fail(self, message: str) -> NoReturn:
        self._pipes.quit("fail", message)

    def _param(self, name: str) -> tuple[str, str]:
        if name not in self._params:
            self._fail(f'the scenario has no parameter "{name}"')
        return self._params[name]

    def _refuse(self, name: str, wanted: str) -> NoReturn:
        kind, text = self._params[name]
        self._fail(f'the parameter "{name}" is the {kind} {text}, not {wanted}')

    def _batches(self) -> Iterator[Iterator[None]]:
        self._meter.open()
        # What set-up printed must reach the log even if the loop crashes.
        _flush()
        names = None
        if "HOT_PATH_SAMPLE" in os.environ:
            from hot_path_sampled import Names
            names = Names(self._root)
        self._pipes.send(self._ready + (" traces=1" if names else ""))
        self._running = True
        while (order := self._pipes.receive())[0] in ("run", "trace", "pause"):
            if names and order[0] == "trace":
                names.start()
                names = None
            batch = itertools.repeat(None, int(order[1]))
            self._meter.start_batch(order[0] == "trace")
            if order[0] == "pause":
                for _ in batch:
                    with self.untimed():
                        pass
            yield batch
            self._meter.end_batch()
        self._running, self._stopped = False, True
        self._meter.close()

    def _report(self, error: BaseException) -> NoReturn:
        summary = "".join(traceback.format_exception_only(type(error), error))[:1000].strip()
        stack = traceback.format_exception(type(error), error, error.__traceback__)
        self._fail(f"{summary}\n{''.join(stack).rstrip()}")

    def _report_thread(self, raised: threading.ExceptHookArgs) -> None:
        if raised.exc_value is not None and raised.exc_type is not SystemExit:
            self._report(raised.exc_value)

    def _refuse_lost_coroutines(self) -> None:
        """Python only warns of one that is dropped. As an error, that reaches this hook."""
        warnings.filterwarnings("error", "coroutine .* was never awaited", RuntimeWarning)
        usual_hook = sys.unraisablehook

        def hook(raised: sys.UnraisableHookArgs) -> None:
            if self._running and str(raised.exc_value).endswith("was never awaited"):
                self._fail(f"{raised.exc_value}, so its work never ran; "
                           "declare the operation with `async def`, and await the call")
            usual_hook(raised)
        sys.unraisablehook = hook

    def _run(self) -> None:
        asked = self._operation.replace("-", "_")
        if asked not in _operations:
            self._fail(f'it has no operation "{self._operation}", only: {", ".join(_operations)}')
        threading.excepthook = self._report_thread
        self._refuse_lost_coroutines()
        try:
            returned = _operations[asked](self)
            if isinstance(returned, types.CoroutineType):
                import asyncio  # Slow to load, and few workers need it.
                asyncio.run(returned)
        except BaseException as error:
            self._report(error)
        if not self._entered:
            self._fail("the operation returned without reaching the loop")
        if not self._stopped:
            self._fail("the operation left the loop early (break, return or a caught exception)")
        _flush()
        self._pipes.send("end")


def _connect() -> _Pipes:
    names = os.environ.get("HOT_PATH_PIPES", "")
    if "," not in names:
        sys.exit("\n  ".join(["This is a worker: profile-hot-path runs it. Its operations are:",
                              *_operations]))
    return _Pipes(names)


def main() -> NoReturn:
    """Runs the operation that the runner asks for, and exits."""
    Context(_connect(), Context._run.__code__)._run()
    sys.exit(0)
