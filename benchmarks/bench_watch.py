"""What an armed `watch` costs, and how soon it fires."""

import contextlib
import math
import random
import select
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles

from bench_record import WINDOW_S, Service, pace, serving
from measuring import RUNNER, SUBJECTS, outcome, run, table

NEVER = ["--when", "cpu>900%, rss>100G, crash"]
# Full within the shorter duration, so that any later growth is a leak.
SMALL_BUFFER = "16K"


@contextlib.contextmanager
def armed(service: Service, folder: Path, words: list[str]) -> Iterator[Service]:
    with subprocess.Popen(
        [str(RUNNER), "watch", "-p", str(service.pid), *words],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as watcher:
        try:
            assert watcher.stderr and watcher.stderr.readline().startswith("Armed")
            yield watcher
        finally:
            watcher.terminate()


def figure(pid: int, file: str, key: str) -> int:
    lines = Path(f"/proc/{pid}/{file}").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(key))


def cpu_seconds(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def slowdown(service: Service, folder: Path) -> float:
    before = pace(service)
    with armed(service, folder, NEVER):
        during = pace(service)
    return (before + pace(service)) / 2 / during - 1


def upkeep(service: Service, folder: Path, seconds: float) -> tuple[float, float, float, int]:
    """Its MB after that time and after ten times it, its share of a core, and the bytes written."""
    with armed(service, folder, [*NEVER, "--buffer", SMALL_BUFFER]) as watcher:
        pid = watcher.pid
        time.sleep(seconds)
        early, used = figure(pid, "status", "RssAnon"), cpu_seconds(pid)
        time.sleep(9 * seconds)
        share = (cpu_seconds(pid) - used) / (9 * seconds)
        late = figure(pid, "status", "RssAnon")
        return early * 1024 / 1e6, late * 1024 / 1e6, share, figure(pid, "io", "write_bytes")


def delays_ms(service: Service, folder: Path, trials: int) -> list[float]:
    """From the moment that a stopped, busy process is continued, to the watcher's word."""
    delays = []
    service.send_signal(signal.SIGSTOP)
    try:
        with armed(service, folder, ["--when", "cpu>80%", "--skip", str(trials)]) as watcher:
            for _ in range(trials):
                time.sleep(random.uniform(0.55, 0.6))
                start = time.perf_counter()
                service.send_signal(signal.SIGCONT)
                assert watcher.stderr
                # On a crowded machine it may never get that much of a core.
                fired = select.select([watcher.stderr], [], [], 1)[0]
                assert not fired or watcher.stderr.readline().startswith("Event")
                delays.append((time.perf_counter() - start) * 1000 if fired else math.inf)
                service.send_signal(signal.SIGSTOP)
    finally:
        service.send_signal(signal.SIGCONT)
    return delays


def measure(scratch: Path, full: bool) -> str:
    program, folder = scratch / "busy", scratch / "watched"
    folder.mkdir()
    run("cc", "-O2", "-g", "-pthread", SUBJECTS / "busy.c", "-o", program)
    short = 2.0 if full else 0.2
    with serving(program, "0") as service:
        shares = [slowdown(service, folder) for _ in range(50 if full else 3)]
        delays = delays_ms(service, folder, 20 if full else 2)
        costs = {"One busy thread": upkeep(service, folder, short)}
    with serving(program, "churn") as service:
        costs["A new thread every 100 rounds"] = upkeep(service, folder, short)

    low, middle, high = quantiles(shares)
    growth = max(late / early for early, late, _, _ in costs.values())
    written = sum(cost[3] for cost in costs.values()) + len(list(folder.iterdir()))
    targets = [
        [
            "Slows a busy thread by",
            f"{middle:.1%} (quartiles {low:.1%} and {high:.1%})",
            f"under 2%: {outcome(middle < 0.02)}",
        ],
        [
            "From idle to `cpu>80%` firing",
            f"{median(delays):.0f} ms; at most {max(delays):.0f} ms in {len(delays)}",
            f"250 ms or less: {outcome(max(delays) <= 250)}",
        ],
        ["Written to disk while armed", f"{written} bytes", f"none: {outcome(not written)}"],
        [
            "Memory at ten times the duration",
            f"{growth:.2f}x",
            f"1.05 or less: {outcome(growth <= 1.05)}",
        ],
    ]
    rows = [
        [name, f"{early:.2f}", f"{late:.2f}", f"{share:.2%}"]
        for name, (early, late, share, _) in costs.items()
    ]
    return f"""
# The cost of an armed watch

The default settings, on `benchmarks/subjects/busy.c`. The slowdown is the median of {len(shares)}
windows of {WINDOW_S} s, each against those before and after it.
Memory is the watcher's own (`RssAnon`) with `--buffer {SMALL_BUFFER}`, so that the ring is full
from the start. The kernel's rings, of a fixed size up to 32 MiB, are not in it.

{table(["", "Measured", "Target"], targets)}

{table(["Target", f"MB at {short:g} s", f"MB at {10 * short:g} s", "Its share of a core"], rows)}
"""
