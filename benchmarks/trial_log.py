"""Keeps trials in the user's cache, so that a long section can be measured in pieces."""

import datetime
import fnmatch
import hashlib
import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import measuring
from measuring import RUNNER, Run

Trial = dict[str, Any]
# The runner, and what it compiles into a subject.
PRODUCT = (RUNNER, RUNNER.with_name("adapters"), RUNNER.with_name("include"))
CASE_KEYS = ("verdict", "change", "low", "high", "method", "pairs", "reason", "ns_per_op")

# The starts of the names of the rows that may get new trials.
picked = [""]
# The days of the stored trials that the current page was made from.
days: set[str] = set()


@dataclass
class Series:
    """The trials of one row. `take` is given the number of those before."""

    row: str
    wanted: int
    take: Callable[[int], Trial]


def digest(inputs: Sequence[Path | str]) -> str:
    settings = sorted(item for item in os.environ.items() if item[0].startswith("HOT_PATH_"))
    hashed = hashlib.sha256(f"{measuring.machine()} {settings}".encode())
    for one in inputs:
        if isinstance(one, str):
            hashed.update(one.encode())
            continue
        for path in [one, *sorted(one.rglob("*"))]:
            if path.is_file() and path.suffix != ".pyc":
                hashed.update(path.name.encode() + path.read_bytes())
    return hashed.hexdigest()[:16]


class TrialLog:
    """The trials that this machine has taken with these files and settings.

    Those of a quick form are not kept, since they measure less.
    """

    def __init__(self, name: str, is_kept: bool, *inputs: Path | str) -> None:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self.path = cache / f"profile-hot-path/trials/{name}-{digest(inputs)}.jsonl"
        self.is_kept = is_kept
        self.trials: list[Trial] = []
        if is_kept:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch()
            # A run that was killed may have left part of a line.
            whole = self.path.read_bytes().rpartition(b"\n")
            os.truncate(self.path, len(whole[0] + whole[1]))
            self.trials = [json.loads(line) for line in whole[0].splitlines()]
            print(f"{len(self.trials)} trials so far in {self.path}", file=sys.stderr)

    def of(self, row: str) -> list[Trial]:
        found = [trial for trial in self.trials if trial["row"] == row]
        if self.is_kept:
            days.update(trial["day"] for trial in found)
        return found

    def fill(self, all_series: Sequence[Series]) -> None:
        """Takes what is missing. Every row gets its first trial before any gets its second."""
        chosen = [series for series in all_series
                  if any(fnmatch.fnmatchcase(series.row, f"{start}*") for start in picked)]
        for number in range(measuring.most_trials):
            for series in chosen:
                if len(self.of(series.row)) == number < series.wanted:
                    self.take(series, number)

    def take(self, series: Series, number: int) -> None:
        print(f"{series.row}, trial {number + 1} of {series.wanted}: ", end="", file=sys.stderr,
              flush=True)
        start = time.monotonic()
        trial = {"row": series.row, "day": str(datetime.date.today()), **series.take(number)}
        print(f"{time.monotonic() - start:.0f} s", file=sys.stderr)
        self.trials.append(trial)
        if self.is_kept:
            with self.path.open("a") as file:
                file.write(json.dumps(trial) + "\n")


def comparison(done: Run) -> Trial:
    """What is kept of a run of `compare`."""
    report = done.json
    cases = {
        f"{case['operation']}/{case['scenario']}": {
            **{key: case.get(key) for key in CASE_KEYS},
            "culprits": [culprit["function"] for culprit in case.get("culprits") or []],
            "base_ns_per_op": (case.get("base") or {}).get("ns_per_op"),
            "horizon": (case.get("base") or {}).get("horizon_iterations"),
        }
        for case in report["cases"]
    }
    return {"code": done.code, "seconds": done.seconds, "peak_mb": done.peak_mb, "cases": cases,
            "is_complete": report.get("is_complete", True), "resolution": report.get("resolution")}
