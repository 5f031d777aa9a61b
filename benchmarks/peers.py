"""Google Benchmark and hyperfine as a gate: ten timings a side, and a U test."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median

from measuring import run

REPETITIONS = 10
# Of the 100 pairings of 10 against 10, the Mann-Whitney test rejects at 5% from this many on.
CRITICAL_WINS = 77


def verdict(base: Sequence[float], head: Sequence[float], threshold: float) -> str:
    wins = sum(after > before for before in base for after in head)
    change = median(head) / median(base) - 1
    if wins >= CRITICAL_WINS and change > threshold:
        return "slower"
    if wins <= REPETITIONS**2 - CRITICAL_WINS and change < -threshold:
        return "faster"
    return "same"


def google_times(program: Path, seconds: float) -> list[float]:
    done = run(
        program,
        "--benchmark_format=json",
        f"--benchmark_repetitions={REPETITIONS}",
        f"--benchmark_min_time={seconds / REPETITIONS / 1.5:.4f}",
    )
    return [row["real_time"] for row in done.json["benchmarks"] if row["run_type"] == "iteration"]


def hyperfine_times(program: Path, iterations: int) -> list[float]:
    done = run(
        "hyperfine",
        "--shell=none",
        "--style=none",
        "--warmup=1",
        f"--runs={REPETITIONS}",
        "--export-json=/dev/stdout",
        f"{program} {iterations // REPETITIONS}",
    )
    times: list[float] = done.json["results"][0]["times"]
    return times
