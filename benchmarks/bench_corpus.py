"""Whether verdicts agree with each build run alone, on changes of the kinds that fool a gate."""

import functools
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median, stdev

import peers
from measuring import ROOT, RUNNER, SUBJECTS, neighbours, outcome, run, table

THRESHOLD = 0.02
SOURCES = SUBJECTS / "corpus"
TOOLS = ("profile-hot-path", "Google Benchmark", "hyperfine")
PEER_TIMINGS = 5
# Pairs of runs alone, and Student's t for a 95% interval over them.
TRUTH_PAIRS, TRUTH_T = 6, 2.571


@dataclass
class Truth:
    change: float
    low: float
    high: float

    def contradicts(self, verdict: str) -> bool:
        return {
            "slower": self.high < THRESHOLD,
            "faster": self.low > -THRESHOLD,
            "same": self.low > THRESHOLD or self.high < -THRESHOLD,
        }.get(verdict, False)

    @property
    def due_verdict(self) -> str | None:
        """Of a sure change of three times the threshold or more."""
        if abs(self.change) < 3 * THRESHOLD or not self.contradicts("same"):
            return None
        return "slower" if self.change > 0 else "faster"


@dataclass
class Trial:
    truth: Truth
    verdicts: tuple[str, ...]  # in the order of TOOLS
    cell: str
    seconds: float


def build_side(folder: Path, is_head: bool) -> list[str]:
    """Gives the names of the changes."""
    (folder / "scenarios").mkdir(parents=True)
    packages = ("glib-2.0", "sqlite3", "lua5.4")
    flags = run("pkg-config", "--cflags", *packages).stdout.split()
    libraries = [*run("pkg-config", "--libs", *packages).stdout.split(), "-pthread"]
    shared = ("corpus", "late", "surroundings", "libraries")
    options = ("-O2", "-g", "-falign-functions=64", f"-DHEAD={int(is_head)}", *flags,
               f"-I{ROOT}/harness/include")
    run("cc", *options, "-c", *[SOURCES / f"{name}.c" for name in shared], cwd=folder)
    for compiler, source in [("cc", "worker.c"), ("cc", "alone.c"), ("c++", "google.cpp")]:
        more = ["-lbenchmark"] if compiler == "c++" else []
        run(compiler, *options, SOURCES / source, *[f"{name}.o" for name in shared], *more,
            *libraries, "-o", Path(source).stem, cwd=folder)
    names = run(folder / "alone", "list", 0).stdout.split()
    listed = ", ".join(f'"{name}"' for name in names)
    (folder / "scenarios/corpus.lua").write_text(f"""
        worker {{ operations = {{ "run" }}, run = {{ "./worker" }} }}
        scenario {{ name = "{{change}}", operations = {{ "run" }},
                    vary = {{ change = {{ {listed} }} }} }}""")
    return names


@functools.cache
def find_truth(base: Path, head: Path, name: str, horizon: int) -> Truth:
    logs = []
    for pair in range(TRUTH_PAIRS):
        order = (base, head) if pair % 2 else (head, base)
        ns = {side: int(run(side / "alone", name, horizon, cwd=side).stdout) for side in order}
        logs.append(math.log(ns[head] / ns[base]))
    centre, reach = mean(logs), TRUTH_T * stdev(logs) / math.sqrt(TRUTH_PAIRS)
    return Truth(*map(math.expm1, (centre, centre - reach, centre + reach)))


def try_change(base: Path, head: Path, name: str, is_busy: bool) -> Trial:
    with neighbours(is_busy):
        done = run(RUNNER, "compare", base, head, f"run/{name}", "--json", cwd=base, codes=(0, 3))
        [case] = done.json["cases"]
        horizon = int(case["base"]["horizon_iterations"])
        seconds = PEER_TIMINGS * horizon * case["base"]["ns_per_op"] / 1e9
        google = [peers.google_times([side / "google", name], seconds, PEER_TIMINGS, side)
                  for side in (base, head)]
        hyperfine = [peers.hyperfine_times(f"./alone {name} {horizon}", PEER_TIMINGS, side)
                     for side in (base, head)]
    verdicts = (case["verdict"], *(peers.verdict(before, after, THRESHOLD)
                                   for before, after in (google, hyperfine)))
    truth = find_truth(base, head, name, horizon)
    marked = [f"**{verdict}**" if truth.contradicts(verdict) else verdict for verdict in verdicts]
    cell = (f"{truth.change:+.1%} [{truth.low:+.1%}, {truth.high:+.1%}] | "
            f"{marked[0]}, {case['change']:+.1%} | {case['method']} | {done.seconds:.0f} | "
            f"{marked[1]} | {marked[2]}")
    print(name, cell, case["reason"], file=sys.stderr)
    return Trial(truth, verdicts, cell, done.seconds)


def totals(label: str, trials: list[Trial], least_share: float) -> list[list[str]]:
    due = [trial for trial in trials if trial.truth.due_verdict]
    wrong = [sum(trial.truth.contradicts(trial.verdicts[tool]) for trial in trials)
             for tool in range(len(TOOLS))]
    found = [sum(trial.verdicts[tool] == trial.truth.due_verdict for trial in due)
             for tool in range(len(TOOLS))]
    return [
        [f"{label}: verdicts that contradict the truth",
         *(f"{count} of {len(trials)}" for count in wrong), f"0: {outcome(not wrong[0])}"],
        [f"{label}: changes of 6% or more that get their verdict",
         *(f"{count} of {len(due)}" for count in found),
         f"{least_share:.0%}: {outcome(found[0] >= least_share * len(due))}"],
    ]


def details(names: list[str], trials: list[Trial]) -> str:
    headings = ["Change", "Truth", TOOLS[0], "Schedule", "Seconds", *TOOLS[1:]]
    return (f"The median comparison took {median(trial.seconds for trial in trials):.0f} s.\n\n"
            + table(headings, ([name, trial.cell] for name, trial in zip(names, trials))))


def measure(scratch: Path, full: bool) -> str:
    base, head = scratch / "base", scratch / "head"
    build_side(base, False)
    names = build_side(head, True)[::1 if full else 8]
    idle, busy = ([try_change(base, head, name, is_busy) for name in names]
                  for is_busy in (False, True))
    return f"""
# The gate on changes that fool a gate

`compare`, with its defaults, on {len(names)} changes from `benchmarks/subjects/corpus/`, once each.
The truth is the two builds run alone on the idle machine, {TRUTH_PAIRS} times each, over the
horizon that `compare` reported. A verdict contradicts it, and is in bold, when no part of the
truth's 95% interval would get that verdict at a threshold of 2%.

Google Benchmark and hyperfine get {PEER_TIMINGS} timings a side, each as long as the horizon. They
call a change when a U test rejects at 5% and the medians differ by the threshold. They cannot say
`inconclusive`. hyperfine's times include set-up.

{table(["", *TOOLS, "Target"], totals("Idle", idle, 0.95) + totals("Busy", busy, 0.85))}

## On an idle machine

{details(names, idle)}

## With a busy neighbour

One on every CPU, copying memory in bursts for two thirds of the time.
{details(names, busy)}
"""
