"""Whether verdicts agree with each build run alone, on changes of the kinds that fool a gate."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean, median, stdev

import peers
from measuring import ROOT, SUBJECTS, compare, interval, neighbours, run, share_outcome, table
from trial_log import PRODUCT, Series, Trial, TrialLog, comparison

THRESHOLD = 0.02
LARGE = 3 * THRESHOLD
SOURCES = SUBJECTS / "corpus"
TOOLS = ("profile-hot-path", "Google Benchmark", "hyperfine")
PEER_TIMINGS = 5
# The peers' verdicts are taken again only if the horizon has moved by more than this factor.
PEER_HORIZON_FACTOR = 1.5
# The numbers of pairs at which a truth may stop, and Student's t for a 95% interval over them.
# Each is even, so that the two orders are equally common.
TRUTH_LOOKS = {6: 2.571, 10: 2.262, 16: 2.131, 24: 2.069}
TRUTH_REACH = 0.015
# These have several threads or processes, so their truths are not pinned to a CPU.
PARALLEL = ("split-over-two-threads", "helper-does-more", "glib-pool-")

Sides = tuple[Path, Path]


@dataclass
class Result:
    name: str
    gate: Trial
    truth: Trial
    peer_verdicts: list[str]  # empty until they are taken

    @property
    def case(self) -> Trial:
        case: Trial = self.gate["cases"][f"run/{self.name}"]
        return case

    @property
    def verdicts(self) -> list[str]:
        """In the order of TOOLS."""
        return [self.case["verdict"], *self.peer_verdicts]

    def contradicts(self, verdict: str) -> bool:
        low, high = self.truth["low"], self.truth["high"]
        return bool({
            "slower": high < THRESHOLD,
            "faster": low > -THRESHOLD,
            "same": low > THRESHOLD or high < -THRESHOLD,
        }.get(verdict))

    @property
    def due_verdict(self) -> str | None:
        """Of a sure change of three times the threshold or more."""
        if abs(self.truth["change"]) < LARGE or not self.contradicts("same"):
            return None
        return "slower" if self.truth["change"] > 0 else "faster"

    def passes(self, tool: int) -> bool:
        return bool(self.verdicts[tool] != "slower" if tool else self.gate["code"] == 0)

    @property
    def overlaps(self) -> bool:
        low, high = self.case["low"], self.case["high"]
        return None not in (low, high) and low <= self.truth["high"] and self.truth["low"] <= high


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


def time_alone(side: Path, name: str, iterations: int) -> int:
    cpu = max(os.sched_getaffinity(0))
    pinned = [] if name.startswith(PARALLEL) else ["taskset", "-c", str(cpu)]
    return int(run(*pinned, side / "alone", name, iterations, cwd=side).stdout)


def take_truth(sides: Sides, name: str, horizon: int, _: int) -> Trial:
    """The ratio of the means, with its interval by the delta method."""
    base: list[int] = []
    head: list[int] = []
    for pairs, student_t in TRUTH_LOOKS.items():
        while len(base) < pairs:
            for times, side in list(zip((base, head), sides))[::1 if len(base) % 2 else -1]:
                times.append(time_alone(side, name, horizon))
        ratio = mean(head) / mean(base)
        spread = stdev(after - ratio * before for before, after in zip(base, head)) / mean(base)
        change, reach = ratio - 1, student_t * spread / math.sqrt(pairs)
        if reach <= max(TRUTH_REACH, abs(change) / 10):
            break
    return {"change": change, "low": change - reach, "high": change + reach, "horizon": horizon,
            "base_ns": base, "head_ns": head}


def take_gate(sides: Sides, name: str, horizon: int | None, _: int) -> Trial:
    """A busy run is given the idle one's horizon, so that they have one truth."""
    with neighbours(horizon is not None):
        options = [f"--horizon={horizon}"] if horizon else []
        trial = comparison(compare(*sides, f"run/{name}", *options, cwd=sides[0]))
    # A case that failed has no horizon, and must still be judged.
    horizon = horizon or trial["cases"][f"run/{name}"]["horizon"]
    return {**trial, "horizon": int(horizon or 0.5e9 * 1000 / time_alone(sides[0], name, 1000))}


def take_peers(sides: Sides, name: str, truth: Trial, is_busy: bool, _: int) -> Trial:
    seconds = PEER_TIMINGS * mean(truth["base_ns"]) / 1e9
    with neighbours(is_busy):
        google = [peers.google_times([side / "google", name], seconds, PEER_TIMINGS, side)
                  for side in sides]
        hyperfine = [peers.hyperfine_times(f"./alone {name} {truth['horizon']}", PEER_TIMINGS, side)
                     for side in sides]
    return {"horizon": truth["horizon"], "times": [google, hyperfine]}


def peers_row(log: TrialLog, load: str, name: str, horizon: int) -> str:
    start = f"peers-{load}/{name}/"
    near = (trial["row"] for trial in log.trials if trial["row"].startswith(start)
            and abs(math.log(trial["horizon"] / horizon)) <= math.log(PEER_HORIZON_FACTOR))
    return next(near, f"{start}{horizon}")


def take_all(sides: Sides, names: list[str], full: bool) -> dict[str, list[Result]]:
    """Gives the results so far, for "idle" and "busy". Only `ours` depends on the runner."""
    ours = TrialLog("corpus", full, *PRODUCT, SOURCES)
    others = TrialLog("corpus-truths", full, SOURCES)
    ours.fill([Series(f"idle/{name}", 1, partial(take_gate, sides, name, None)) for name in names])
    horizons = {name: trial["horizon"] for name in names for trial in ours.of(f"idle/{name}")}
    others.fill([Series(f"truth/{name}/{horizon}", 1, partial(take_truth, sides, name, horizon))
                 for name, horizon in horizons.items()])
    ours.fill([Series(f"busy/{name}", 1, partial(take_gate, sides, name, horizon))
               for name, horizon in horizons.items()])
    truths = {name: trial for name, horizon in horizons.items()
              for trial in others.of(f"truth/{name}/{horizon}")}
    results = {}
    for load in ("idle", "busy"):
        rows = {name: peers_row(others, load, name, horizons[name]) for name in truths}
        others.fill([Series(rows[name], 1, partial(take_peers, sides, name, truth, load == "busy"))
                     for name, truth in truths.items()])
        results[load] = [
            Result(name, gate, truth, [peers.verdict(base, head, THRESHOLD)
                                       for trial in others.of(rows[name])
                                       for base, head in trial["times"]])
            for name, truth in truths.items() for gate in ours.of(f"{load}/{name}")]
    return results


def totals(label: str, results: list[Result], changes: int, least_found: float) -> list[list[str]]:
    def line(claim: str, among: list[Result], counts: Callable[[Result, int], bool],
             least_share: float = 0, tools: int = len(TOOLS)) -> list[str]:
        """With no `least_share`, the target is a count of 0."""
        cells = [[counts(result, tool) for result in among if tool < len(result.verdicts[:tools])]
                 for tool in range(len(TOOLS))]
        held = cells[0].count(bool(least_share))
        target = share_outcome(held, len(among), len(among) + changes - len(results),
                               least_share or 1)
        return [f"{label}: {claim}",
                *(f"{sum(cell)} of {len(cell)}" if cell else "" for cell in cells),
                f"{least_share:.0%}: {target}" if least_share else f"0: {target}"]

    return [
        line("regressions of 6% or more that pass",
             [result for result in results if result.due_verdict == "slower"], Result.passes),
        line("intervals that overlap the truth's", results, lambda result, _: result.overlaps,
             0.95, tools=1),
        line("verdicts that contradict the truth", results,
             lambda result, tool: result.contradicts(result.verdicts[tool])),
        line("changes of 6% or more that get their verdict",
             [result for result in results if result.due_verdict],
             lambda result, tool: result.verdicts[tool] == result.due_verdict, least_found),
    ]


def bold(text: str, is_wrong: bool) -> str:
    return f"**{text}**" if is_wrong else text


def detail(result: Result) -> list[str]:
    verdicts = [bold(verdict, result.contradicts(verdict)) for verdict in result.verdicts]
    return [result.name, interval(result.truth), bold(interval(result.case), not result.overlaps),
            verdicts[0],
            bold(str(result.gate["code"]), result.due_verdict == "slower" and result.passes(0)),
            result.case["method"] or "", f"{result.gate['seconds']:.0f}",
            *(verdicts[1:] or ["", ""])]


def details(results: list[Result]) -> str:
    if not results:
        return "Not measured yet."
    seconds = median(result.gate["seconds"] for result in results)
    headings = ["Change", "Truth", TOOLS[0], "Verdict", "Exit code", "Schedule", "Seconds",
                *TOOLS[1:]]
    return f"The median comparison took {seconds:.0f} s.\n\n{table(headings, map(detail, results))}"


def measure(scratch: Path, full: bool) -> str:
    sides = scratch / "base", scratch / "head"
    build_side(sides[0], False)
    names = build_side(sides[1], True)
    idle, busy = take_all(sides, names[::1 if full else 8], full).values()
    lines = totals("Idle", idle, len(names), 0.95) + totals("Busy", busy, len(names), 0.85)
    return f"""
# The gate on changes that fool a gate

`compare` on {len(idle)} of the {len(names)} changes in `benchmarks/subjects/corpus/`, once each.
The idle run has the defaults. The busy run is given its horizon, so both have the same truth.

The truth is the ratio of the two builds' mean times over that horizon. They run alone and
alternately on the idle machine, pinned to one CPU unless they have several threads or processes.
Each runs {min(TRUTH_LOOKS)} to {max(TRUTH_LOOKS)} times, until the 95% interval is within
{TRUTH_REACH * 100:g} points or a tenth of the change.

A regression passes if `compare` exits with code 0, whatever its verdict, or if a peer does not call
it slower. A verdict contradicts the truth when no part of the truth's interval would get that
verdict at a threshold of 2%. Each error is in bold.

Google Benchmark and hyperfine get {PEER_TIMINGS} timings a side, each about as long as the horizon.
They call a change when a U test rejects at 5% and the medians differ by the threshold. They cannot
say `inconclusive`. hyperfine's times include set-up.

{table(["", *TOOLS, "Target"], lines)}

## On an idle machine

{details(idle)}

## With a busy neighbour

One on every CPU, copying memory in bursts for two thirds of the time.
{details(busy)}
"""
