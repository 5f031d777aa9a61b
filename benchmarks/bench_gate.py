"""How often the gate is right about changes of known size, beside its peers."""

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import peers
from measuring import SUBJECTS, compare, neighbours, outcome, share_outcome, table
from subject import build_google, build_plain, make_project
from trial_log import PRODUCT, Series, Trial, TrialLog, comparison

Case = dict[str, Any]
SOURCES = [SUBJECTS / name for name in ("work.h", "worker.c", "plain.c", "google.cpp")]
LEAST_TIMINGS = 5


@dataclass
class Check:
    claim: str
    holds: Callable[[Case], Any]
    least_share: float


@dataclass
class Row:
    key: str  # for --rows, after "idle/" or "busy/"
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
    and case["culprits"][:1] == ["third_stage"],
    0.95,
)
ROWS = [
    Row(
        "unchanged",
        "None",
        "",
        100,
        [
            Check("not called a change", lambda case: not is_called(case), 1),
            verdict_is("same", 0.95),
        ],
        right_verdict="same",
        most_seconds=3,
    ),
    Row(
        "four-percent",
        "+4% in one function of five",
        "-DTHIRD=4",
        20,
        [
            NAMED,
            Check("the interval holds 4%", lambda case: case["low"] <= 0.04 <= case["high"], 0.9),
        ],
        most_seconds=8,
    ),
    Row("one-percent", "+1%, threshold 0.5%", "-DSPREAD=1", 10, [verdict_is("slower")],
        threshold=0.005, is_for_busy=True),
    Row("rare", "+5% in one iteration of 200", "-DRARE=1000", 10, [verdict_is("slower"), SIZED]),
    Row("sleep", "+5% as a sleep", "-DSLEEP=5", 10, [verdict_is("slower"), SIZED],
        base="-DSLEEP=0"),
    Row(
        "moved",
        "Unrelated code before the loop",
        "-DPADDING=32",
        10,
        [verdict_is("same")],
        right_verdict="same",
    ),
    Row(
        "unaligned",
        "The same without `HOT_PATH_CFLAGS`",
        "-DPADDING=32",
        10,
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
        "instructions",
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
        "allocations",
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


def peer_verdicts(builds: Builds, row: Row, ns_per_op: float) -> list[str]:
    side_s = 0.5
    iterations = int(side_s * 1e9 / ns_per_op) // peers.TIMINGS
    google = [peers.google_times([side], side_s) for side in builds.sides(build_google, row)]
    hyperfine = [peers.hyperfine_times(f"{side} {iterations}")
                 for side in builds.sides(build_plain, row)]
    return [peers.verdict(base, head, row.threshold) for base, head in (google, hyperfine)]


def case_of(trial: Trial) -> Case:
    case: Case = trial["cases"]["work/plain"]
    return case


def take_trial(builds: Builds, row: Row, is_idle: bool, number: int) -> Trial:
    with neighbours(not is_idle):
        trial = comparison(compare(*builds.sides(make_project, row), "--metric", row.metric,
                                   "--threshold", f"{row.threshold * 100:g}%", cwd=builds.scratch))
        ns_per_op = case_of(trial)["ns_per_op"]
        if row.right_verdict and ns_per_op and number < max(row.trials // 5, 5):
            trial["peers"] = peer_verdicts(builds, row, ns_per_op)
    return trial


def row_name(row: Row, is_idle: bool) -> str:
    return f"{'idle' if is_idle else 'busy'}/{row.key}"


def lines_of(row: Row, trials: list[Trial], is_idle: bool) -> list[list[str]]:
    measured = [case for case in map(case_of, trials) if case["change"] is not None]
    seconds = median(trial["seconds"] for trial in trials) if trials else 0
    first = [row.name, f"{median(case['change'] for case in measured):+.2%}" if measured else "",
             f"{seconds:.1f} s" if trials else ""]
    said = [trial["peers"] for trial in trials if "peers" in trial]
    others = [f"{verdicts.count(row.right_verdict)} of {len(said)}" for verdicts in zip(*said)]
    lines = []
    for check in row.checks:
        held = sum(map(check.holds, measured))
        share = check.least_share
        wanted = row.trials if share == 1 else round(1 / (1 - share))
        lines.append([*first, check.claim, f"{held} of {len(trials)}",
                      f"{share:.0%}: {share_outcome(held, len(trials), wanted, share)}",
                      *(others or ["", ""])])
        first, others = ["", "", ""], []
    if row.most_seconds and is_idle and trials:
        is_enough = len(trials) >= LEAST_TIMINGS
        late = sum(trial["seconds"] > row.most_seconds for trial in trials)
        is_met = seconds <= row.most_seconds if is_enough else late <= LEAST_TIMINGS // 2
        lines.append([*first, "median time", f"{seconds:.2f} s",
                      f"{row.most_seconds:g} s: {outcome(is_met, is_enough)}", "", ""])
    return lines


def measure(scratch: Path, full: bool) -> str:
    builds = Builds(scratch)
    settings = [(row.key, row.base, row.change, row.threshold, row.metric, row.aligned)
                for row in ROWS]
    log = TrialLog("gate", full, *PRODUCT, *SOURCES, str(settings))
    log.fill([
        Series(row_name(row, is_idle),
               row.trials if full and is_idle != row.is_for_busy else max(row.trials // 10, 1),
               functools.partial(take_trial, builds, row, is_idle))
        for is_idle in (True, False) for row in ROWS
    ])
    headings = ["Change", "Read as", "Took", "Claim", "Held", "Target", "Google Benchmark right",
                "hyperfine right"]
    idle, busy = (
        table(headings, (line for row in ROWS
                         for line in lines_of(row, log.of(row_name(row, is_idle)), is_idle)))
        for is_idle in (True, False))
    return f"""
# The gate on changes of known size

`compare` on two builds of `benchmarks/subjects/work.h`, at a threshold of 2% unless the row says
otherwise. "Read as" and "Took" are medians; the time is the whole command's, with the sampling for
culprits. Google Benchmark and hyperfine get ten timings a side, about 1 s in all, and call a change
when a U test rejects at 5% and the medians differ by the threshold.

A target of 90% needs 10 trials to be met, and one of 95% needs 20. One of 100% needs all that are
planned for its row, and a median time needs {LEAST_TIMINGS}.

## On an idle machine

{idle}

## With a busy neighbour

One on every CPU, copying memory in bursts for two thirds of the time.

{busy}
"""
