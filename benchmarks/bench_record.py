"""What recording costs a busy process, and what it costs the recorder."""

import contextlib
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles

from measuring import RUNNER, SUBJECTS, folder_mb, outcome, run, table

WINDOW_S = 0.25

Service = subprocess.Popen[str]


def rounds(service: Service) -> int:
    assert service.stdin and service.stdout
    print(file=service.stdin, flush=True)
    return int(service.stdout.readline())


@contextlib.contextmanager
def serving(program: Path, mode: str) -> Iterator[Service]:
    with subprocess.Popen(
        [program, mode], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as service:
        rounds(service)
        yield service


def pace(service: Service) -> float:
    before, start = rounds(service), time.perf_counter()
    time.sleep(WINDOW_S)
    return (rounds(service) - before) / (time.perf_counter() - start)


def slowdown(service: Service, out: Path) -> float:
    before = pace(service)
    with subprocess.Popen(
        [str(RUNNER), "record", "-p", str(service.pid), "--output", str(out)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as runner:
        assert runner.stderr and runner.stderr.readline().startswith("Recording")
        during = pace(service)
        runner.terminate()
    return (before + pace(service)) / 2 / during - 1


def measure(scratch: Path, full: bool) -> str:
    program, out = scratch / "busy", scratch / "out"
    run("cc", "-O2", "-g", "-pthread", SUBJECTS / "busy.c", "-o", program)
    with serving(program, "0") as service:
        shares = [slowdown(service, out) for _ in range(30 if full else 3)]
    low, _, high = quantiles(shares)

    short = 2.0 if full else 0.2
    rows, peaks = [], []
    for name, mode, seconds in [
        ("One busy thread", "0", short),
        ("One busy thread", "0", 10 * short),
        ("Beside 1,000 idle threads", "1000", short),
        ("A new thread every 100 rounds", "churn", short),
    ]:
        with serving(program, mode) as service:
            done = run(
                RUNNER, "record", "-p", service.pid, "-d", f"{seconds}s", "-o", out, "--json"
            )
        profile = done.json["cases"][0]["profile"]
        peaks.append(done.peak_mb)
        counts = [f"{profile[key]:,}" for key in ("samples", "lost")]
        rows.append([name, f"{seconds:g}", *counts, f"{done.peak_mb:.1f}", f"{folder_mb(out):.2f}"])
    return f"""
# The cost of recording

At the default rate, `record` slows a busy thread (`benchmarks/subjects/busy.c`) by
{median(shares):.1%}: the median of {len(shares)} windows of {WINDOW_S} s, each against those before
and after it, with quartiles of {low:.1%} and {high:.1%}.
Under 3%: {outcome(median(shares) < 0.03)}.

{table(["Target", "Seconds", "Samples", "Lost", "Peak memory, MB", "On disk, MB"], rows)}

Ten times the duration in the same memory, to within 5%: {outcome(peaks[1] < 1.05 * peaks[0])}.
"""
