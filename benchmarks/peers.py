"""Google Benchmark and hyperfine as a gate: several timings a side, and a U test."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median

from measuring import ROOT, Word, run

TIMINGS = 10
# Of the pairings of so many timings a side, the Mann-Whitney test rejects at 5% from this many on.
CRITICAL_WINS = {5: 23, 10: 77}


def verdict(base: Sequence[float], head: Sequence[float], threshold: float) -> str:
    wins = sum(after > before for before in base for after in head)
    change = median(head) / median(base) - 1
    critical = CRITICAL_WINS[len(base)]
    if wins >= critical and change > threshold:
        return "slower"
    if wins <= len(base) ** 2 - critical and change < -threshold:
        return "faster"
    return "same"


def google_times(
    command: Sequence[Word], seconds: float, timings: int = TIMINGS, folder: Path = ROOT
) -> list[float]:
    done = run(
        *command,
        "--benchmark_format=json",
        f"--benchmark_repetitions={timings}",
        f"--benchmark_min_time={seconds / timings / 1.5:.4f}",
        cwd=folder,
    )
    return [row["real_time"] for row in done.json["benchmarks"] if row["run_type"] == "iteration"]


def hyperfine_times(command: str, timings: int = TIMINGS, folder: Path = ROOT) -> list[float]:
    done = run(
        "hyperfine",
        "--shell=none",
        "--style=none",
        f"--runs={timings}",
        "--export-json=/dev/stdout",
        command,
        cwd=folder,
    )
    times: list[float] = done.json["results"][0]["times"]
    return times
