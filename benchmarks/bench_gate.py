"""How often the gate is right about changes of known size, beside its peers."""

import functools
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import measuring
import peers
from measuring import RUNNER, Run, neighbours, outcome, run, table
from subject import build_google, build_plain, make_project

Case = dict[str, Any]


@dataclass
class Check:
    claim: str
    holds: Callable[[Case], Any]
    least_share: float


@dataclass
class Row:
    name: str
    change: str
    trials: int
    checks: list[Check]
    base: str = ""
    threshold: float = 0.02
    metric: str = "time"
    aligned: bool = True
    most_seconds: float = 0
    # The target is for a busy machine. The other machine gets a tenth of the trials.
    is_for_busy: bool = False
    # What a peer should say; None where it has no way to.
    right_verdict: str | None = "slower"


def verdict_is(verdict: str, least_share: float = 0.9) -> Check:
    return Check(f"`{verdict}`", lambda case: case["verdict"] == verdict, least_share)


def is_called(case: Case) -> bool:
    return case["verdict"] in ("slower", "faster")


SIZED = Check("sized within a point", lambda case: abs(case["change"] - 0.05) <= 0.01, 0.9)
NAMED = Check(
    "`slower`, and it is the first culprit",
    lambda case: case["verdict"] == "slower"
    and [culprit["function"] for culprit in case["culprits"][:1]] == ["third_stage"],
    0.95,
)
ROWS = [
    Row(
        "None",
        "",
        100,
        [
            Check("not called a change", lambda case: not is_called(case), 1),
            verdict_is("same", 0.95),
        ],
        right_verdict="same",
        most_seconds=2.5,
    ),
    Row(
        "+4% in one function of five",
        "-DTHIRD=4",
        20,
        [
            NAMED,
            Check("the interval holds 4%", lambda case: case["low"] <= 0.04 <= case["high"], 0.9),
        ],
        most_seconds=5,
    ),
    Row("+1%, threshold 0.5%", "-DSPREAD=1", 10, [verdict_is("slower")], threshold=0.005,
        is_for_busy=True),
    Row("+5% in one iteration of 200", "-DRARE=1000", 5, [verdict_is("slower"), SIZED]),
    Row("+5% as a sleep", "-DSLEEP=5", 5, [verdict_is("slower"), SIZED], base="-DSLEEP=0"),
    Row(
        "Unrelated code before the loop",
        "-DPADDING=32",
        5,
        [verdict_is("same")],
        right_verdict="same",
    ),
    Row(
        "The same without `HOT_PATH_CFLAGS`",
        "-DPADDING=32",
        5,
        [
            Check(
                "no change, or `reason` says that it only moved",
                lambda case: not is_called(case) or "only moved" in case["reason"],
                0.9,
            )
        ],
        aligned=False,
        right_verdict="same",
    ),
    Row(
        "One more instruction in about 1,000",
        "-DSMALL -DINSTRUCTIONS=1",
        3,
        [verdict_is("slower", 1)],
        base="-DSMALL",
        threshold=0.0005,
        metric="instructions",
        right_verdict=None,
    ),
    Row(
        "One more allocation in 10",
        "-DALLOCATIONS=1",
        10,
        [verdict_is("slower", 1)],
        base="-DALLOCATIONS=0",
        metric="allocations",
        right_verdict=None,
    ),
]


class Builds:
    """Each side of each row, built once. Identical sides are built apart, as two commits are."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch

    @functools.cache
    def get(
        self, build: Callable[[Path, str, bool], Path], side: str, flags: str, aligned: bool
    ) -> Path:
        return build(self.scratch / f"{side}-{len(os.listdir(self.scratch)):03}", flags, aligned)

    def sides(self, build: Callable[[Path, str, bool], Path], row: Row) -> tuple[Path, Path]:
        return self.get(build, "base", row.base, row.aligned), self.get(
            build, "head", row.change, row.aligned
        )


def compare(builds: Builds, row: Row) -> Run:
    return run(
        RUNNER,
        "compare",
        *builds.sides(make_project, row),
        "--json",
        "--threshold",
        f"{row.threshold * 100:g}%",
        "--metric",
        row.metric,
        cwd=builds.scratch,
        codes=(0, 3),
    )


def peer_cells(builds: Builds, row: Row, trials: int, ns_per_op: float) -> list[str]:
    if not row.right_verdict:
        return ["", ""]
    side_s = 0.5
    cells = []
    timings: list[tuple[Callable[[Path, str, bool], Path], Callable[[Path], list[float]]]] = [
        (build_google, lambda program: peers.google_times([program], side_s)),
        (
            build_plain,
            lambda program: peers.hyperfine_times(
                f"{program} {int(side_s * 1e9 / ns_per_op) // peers.TIMINGS}"
            ),
        ),
    ]
    for build, times in timings:
        base, head = builds.sides(build, row)
        right = sum(
            peers.verdict(times(base), times(head), row.threshold) == row.right_verdict
            for _ in range(trials)
        )
        cells.append(f"{right} of {trials}")
    return cells


def measure_row(builds: Builds, row: Row, full: bool, is_idle: bool) -> list[list[str]]:
    trials = row.trials if full and is_idle != row.is_for_busy else max(row.trials // 10, 1)
    runs = [compare(builds, row) for _ in range(min(trials, measuring.most_trials))]
    cases = [done.json["cases"][0] for done in runs]
    seconds = median(done.seconds for done in runs)
    change = median(case["change"] for case in cases)
    others = peer_cells(builds, row, max(len(runs) // 5, min(len(runs), 5)), cases[0]["ns_per_op"])
    lines: list[list[str]] = []
    for check in row.checks:
        held = sum(map(check.holds, cases))
        first = [row.name, f"{change:+.2%}", f"{seconds:.1f} s"] if not lines else ["", "", ""]
        lines.append(
            [
                *first,
                check.claim,
                f"{held} of {len(cases)}",
                f"{check.least_share:.0%}: {outcome(held >= check.least_share * len(cases))}",
                *(others if not lines else ["", ""]),
            ]
        )
    if row.most_seconds and is_idle:
        target = f"{row.most_seconds:g} s: {outcome(seconds <= row.most_seconds)}"
        lines.append(["", "", "", "median time", f"{seconds:.2f} s", target, "", ""])
    print(*lines, sep="\n", file=sys.stderr)
    return lines


def measure_all(builds: Builds, full: bool, is_idle: bool) -> str:
    return table(
        [
            "Change",
            "Read as",
            "Took",
            "Claim",
            "Held",
            "Target",
            "Google Benchmark right",
            "hyperfine right",
        ],
        [line for row in ROWS for line in measure_row(builds, row, full, is_idle)],
    )


def measure(scratch: Path, full: bool) -> str:
    builds = Builds(scratch)
    idle = measure_all(builds, full, True)
    with neighbours():
        busy = measure_all(builds, full, False)
    return f"""
# The gate on changes of known size

`compare` on two builds of `benchmarks/subjects/work.h`, at a threshold of 2% unless the row says
otherwise. "Read as" and "Took" are medians; the time is the whole command's, with the sampling for
culprits. Google Benchmark and hyperfine get ten timings a side, about 1 s in all, and call a change
when a U test rejects at 5% and the medians differ by the threshold.

## On an idle machine

{idle}

## With a busy neighbour

One on every CPU, copying memory in bursts for two thirds of the time.

{busy}
"""
