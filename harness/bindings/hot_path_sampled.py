# SPDX-License-Identifier: MIT
"""Imported by hot_path.py in a process that profile-hot-path samples, to name its functions.

The runner's library reads the Python stack at each sample, with its lines. Where that cannot work,
CPython 3.12 and later name functions by a trampoline in every call, which slows the calls.
"""

from __future__ import annotations

import contextlib
import os
import resource
import sys
import time
import types

# The CPU time of a loop's own short-lived threads and processes that is too little to matter.
_NEGLIGIBLE_SHARE = 0.02
_NEGLIGIBLE_NS = 200_000


def _read_cpu_ns() -> tuple[int, int]:
    """That of the live threads, and that of the threads and children that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    threads, live = os.listdir("/proc/self/task"), 0
    whole = time.clock_gettime_ns(time.CLOCK_PROCESS_CPUTIME_ID)
    for thread in threads:
        with contextlib.suppress(OSError):
            live += time.clock_gettime_ns(~int(thread) << 3 | 6)  # as pthread_getcpuclockid does
    return live, whole - live + round((children.ru_utime + children.ru_stime) * 1e9)


def _start_library(root: types.CodeType) -> bool:
    try:
        import ctypes
        start = ctypes.PyDLL(None).hot_path_python_start
    except (ImportError, AttributeError):
        return False
    start.restype = ctypes.c_bool
    return bool(start(ctypes.c_void_p(id(root))))


class Names:
    """Make one as the loop begins, and start it before the first batch that is sampled."""

    def __init__(self, root: types.CodeType) -> None:
        with contextlib.suppress(AttributeError):
            getattr(sys, "deactivate_stack_trampoline")()
        self._root = root
        self._cpu_ns = _read_cpu_ns()

    def _starts_tasks(self) -> bool:
        """The kernel tells only a thread that was there from the start when it is sampled."""
        live, ended = (now - then for now, then in zip(_read_cpu_ns(), self._cpu_ns))
        return ended > _NEGLIGIBLE_SHARE * live + _NEGLIGIBLE_NS

    def start(self) -> None:
        kind = os.environ["HOT_PATH_SAMPLE"]
        if kind == "allocations":
            _start_library(self._root)
        elif kind == "wall" or self._starts_tasks() or not _start_library(self._root):
            with contextlib.suppress(AttributeError, ValueError):
                getattr(sys, "activate_stack_trampoline")("perf")
