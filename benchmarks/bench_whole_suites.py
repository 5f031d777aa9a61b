"""Whole suites of real library code: how long the gate takes, and whether it is right."""

import functools
import os
import re
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from unittest import mock

from measuring import (RUNNER, SUBJECTS, compare, forge, interval, neighbours, outcome, run,
                       share_outcome, table)
from subject import ALIGNED
from trial_log import PRODUCT, Series, Trial, TrialLog, comparison

SOURCES = SUBJECTS / "whole"
# An edit adds the file whose name starts so. The base has neither.
EDITS = ("added", "slowed")
LEAST_CASES = 120
LEAST_SAME = 0.95
PACKAGES = "glib-2.0 jansson libzstd lua5.4 sqlite3 zlib"


def google_build(flags: str, program: str) -> str:
    return (f"cc -O2 {flags} $(pkg-config --cflags {PACKAGES}) -c libraries.c && "
            f"c++ -O2 {flags} *.cpp libraries.o $(pkg-config --libs {PACKAGES}) "
            f"-lbenchmark -lpthread -o {program}")


@dataclass(frozen=True)
class Framework:
    key: str  # its folder, and the start of its rows' names
    name: str
    declaration: str
    prefix: str  # of its cases' names
    own_build: str
    own_filter: str
    most_ratio: float
    unchanged_trials: int  # idle, and as many busy
    slowed_trials: int

    def planted(self) -> dict[str, int]:
        """The slowed cases, with their percentages."""
        [source] = (SOURCES / self.key).glob("slowed*")
        return {self.prefix + name: int(percent)
                for name, percent in re.findall(r'"(\w+/\d+)", (\d+)', source.read_text())}


FRAMEWORKS = [
    Framework("google", "Google Benchmark",
              'framework = "google-benchmark", run = { "./bench" }, build = '
              f'"test -x bench || {{ {google_build("$HOT_PATH_CFLAGS", "bench")}; }}"',
              "", google_build(ALIGNED, "own"), "--benchmark_filter", 1, 5, 5),
    Framework("go", "Go", 'framework = "go", package = "."', "BenchmarkLibrary/",
              "go test -c -o own", "-test.bench", 1.5, 2, 3),
]


@dataclass(frozen=True)
class Suite:
    """Builds each side when a trial first needs it. The quick form has only the slowed cases."""

    framework: Framework
    scratch: Path
    full: bool

    def copy(self, purpose: str, edit: str) -> Path:
        folder = self.scratch / self.framework.key / purpose / edit
        others = shutil.ignore_patterns(*(f"{other}*" for other in EDITS if other != edit))
        shutil.copytree(SOURCES / self.framework.key, folder, ignore=others)
        return folder

    @functools.cache
    def side(self, edit: str) -> tuple[Path, float]:
        """Gives its folder, and the seconds that building it took."""
        folder = self.copy("gate", edit)
        (folder / "scenarios").mkdir()
        (folder / "scenarios/suite.lua").write_text(f"suite {{ {self.framework.declaration} }}")
        return folder, run(RUNNER, "list", cwd=folder).seconds

    def own_seconds(self, edit: str) -> float:
        folder = self.copy("own", edit)
        run("sh", "-c", self.framework.own_build, cwd=folder)
        # Go runs no benchmark unless it is given a pattern.
        cases = "." if self.full else "|".join(f"^{name}$" for name in self.framework.planted())
        return run("./own", f"{self.framework.own_filter}={cases}", cwd=folder).seconds

    def take(self, edit: str, is_busy: bool, number: int) -> Trial:
        (base, base_seconds), (head, head_seconds) = self.side("base"), self.side(edit)
        with neighbours(is_busy):
            trial = comparison(compare(base, head, *(() if self.full else self.framework.planted()),
                                       cwd=base))
        if edit == "added" and not is_busy and number == 0:
            trial["build_seconds"] = base_seconds + head_seconds
            trial["list_seconds"] = sum(run(RUNNER, "list", cwd=side).seconds
                                        for side in (base, head))
            trial["own_seconds"] = self.own_seconds("base") + self.own_seconds(edit)
        return trial

    def series(self) -> list[Series]:
        framework = self.framework
        return [Series(f"{framework.key}-{row}", wanted if self.full else 1,
                       functools.partial(self.take, edit, row == "busy"))
                for row, edit, wanted in [("idle", "added", framework.unchanged_trials),
                                          ("slowed", "slowed", framework.slowed_trials),
                                          ("busy", "added", framework.unchanged_trials)]]


def cases_with(trial: Trial, *verdicts: str) -> set[str]:
    return {name for name, case in trial["cases"].items() if case["verdict"] in verdicts}


def is_whole(trial: Trial) -> bool:
    return bool(trial["is_complete"]) and not cases_with(trial, "failed", "skipped")


def time_line(framework: Framework, trial: Trial) -> list[str]:
    ratio = trial["seconds"] / trial["own_seconds"]
    target = outcome(ratio <= framework.most_ratio and is_whole(trial),
                     len(trial["cases"]) >= LEAST_CASES)
    return [framework.name, str(len(trial["cases"])),
            *(f"{trial[key]:.1f} s"
              for key in ("build_seconds", "list_seconds", "seconds", "own_seconds")),
            f"{ratio:.2f}", f"{framework.most_ratio:g}: {target}"]


def target_lines(framework: Framework, idle: list[Trial], slowed: list[Trial],
                 busy: list[Trial]) -> list[list[str]]:
    def line(claim: str, held: list[bool], wanted: int, least_share: float = 1) -> list[str]:
        return [framework.name, claim, f"{sum(held)} of {len(held)}",
                f"{least_share:.0%} of {wanted}: "
                f"{share_outcome(sum(held), len(held), wanted, least_share)}"]

    wanted = framework.unchanged_trials
    cases = max([LEAST_CASES, *(len(trial["cases"]) for trial in idle)])
    return [
        *(line(f"No change, {load}: runs that exit with code 0",
               [trial["code"] == 0 and is_whole(trial) for trial in trials], wanted)
          for load, trials in (("idle", idle), ("busy", busy))),
        line("No change, idle: cases that are `same`",
             [case["verdict"] == "same" for trial in idle for case in trial["cases"].values()],
             wanted * cases, LEAST_SAME),
        line("Three slowed: runs in which those and no others are `slower`",
             [cases_with(trial, "slower") == set(framework.planted()) and is_whole(trial)
              for trial in slowed], framework.slowed_trials),
    ]


def run_line(trial: Trial, planted: dict[str, int]) -> list[str]:
    verdicts = Counter(case["verdict"] for case in trial["cases"].values())
    wrong = sorted(cases_with(trial, "slower", "faster", "failed") - set(planted))
    return [trial["row"], str(trial["code"]), f"{trial['seconds']:.0f}",
            ", ".join(f"{count} `{verdict}`" for verdict, count in verdicts.most_common()),
            "" if trial["resolution"] is None else f"{trial['resolution']:.1%}",
            "; ".join(f"`{name}` {interval(trial['cases'][name])}" for name in wrong)]


def planted_lines(framework: Framework, slowed: list[Trial]) -> list[list[str]]:
    lines = []
    for name, percent in framework.planted().items() if slowed else ():
        cases = [trial["cases"][name] for trial in slowed]
        level_ns = median(case["base_ns_per_op"] or 0 for case in cases)
        lines.append([f"`{name}`", f"{level_ns / 1000:.1f} us", f"+{percent}%",
                      "; ".join(f"`{case['verdict']}` {interval(case)}" for case in cases)])
    return lines


def measure(scratch: Path, full: bool) -> str:
    go = forge("bin/go", "go-nocgo=1.26")
    log = TrialLog("whole_suites", full, *PRODUCT, SOURCES, run(go, "version").stdout,
                   *(framework.declaration for framework in FRAMEWORKS))
    with mock.patch.dict(os.environ, PATH=f"{go.parent}:{os.environ['PATH']}"):
        log.fill([series for framework in FRAMEWORKS
                  for series in Suite(framework, scratch, full).series()])
    times, targets, sizes, runs = [], [], [], []
    for framework in FRAMEWORKS:
        idle, slowed, busy = (log.of(f"{framework.key}-{row}")
                              for row in ("idle", "slowed", "busy"))
        times += [time_line(framework, trial) for trial in idle[:1]]
        targets += target_lines(framework, idle, slowed, busy)
        sizes += planted_lines(framework, slowed)
        runs += [run_line(trial, {}) for trial in idle + busy]
        runs += [run_line(trial, framework.planted()) for trial in slowed]
    return f"""
# The gate on whole suites

`compare`, with its defaults, on the two suites of `benchmarks/subjects/whole/`. The Google
Benchmark suite calls libstdc++, glibc, zlib, zstd, SQLite, GLib, Jansson and Lua. The Go suite
calls the standard library. Each benchmark has three sizes.

## Time

This is the first idle run with no change. Right after it, the framework's own runner ran once on
each side, with its defaults.

Both tools' programs were built beforehand, and nothing is subtracted from either time. "Builds" is
the first `list` of both sides, one after the other; Go's cache was not emptied for it. "Listing" is
a second `list` of both. `compare` does that work again, and its time includes it.

{table(["Framework", "Cases", "Builds", "Listing", "`compare`", "Its own runner", "Ratio",
        "Target"], times)}

## Verdicts

With no change, HEAD has one more function, which no benchmark calls. A busy run has a neighbour on
every CPU, which copies memory in bursts for two thirds of the time. The slowed runs are idle.

{table(["Framework", "Claim", "Held", "Target"], targets)}

A slowed case runs its body a second time in 6, 10 or 30 of every 100 iterations.

{table(["Case", "Base", "Planted", "Read as, in each run"], sizes)}

## Every run

{table(["Row", "Exit code", "Seconds", "Verdicts", "Resolution",
        "Unchanged cases that were called a change, or failed"], runs)}
"""
