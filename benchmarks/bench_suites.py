"""Benchmarks of other frameworks, run by `suite` and by their own runners."""

import json
import re
import shutil
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

import measuring
import peers
from measuring import ROOT, RUNNER, SUBJECTS, compare, forge, outcome, run, table

PLANTED = 0.05
THRESHOLD = 0.02
TRIAL_STEPS = 1000
LEVEL_ROUNDS = 7
MOST_DIFFERENCE = 0.05
GOOGLE_BUILD = "c++ -O2 -g -falign-functions=64 bench.cpp -lbenchmark -lpthread -o"


def python() -> Path:
    return forge("bin/pytest-benchmark", "pytest-benchmark=5").with_name("python3")


def google_times(side: Path) -> list[float]:
    if not (side / "own").exists():
        run(*GOOGLE_BUILD.split(), "own", cwd=side)
    return peers.google_times(["./own", "--benchmark_filter=Work"], 1, folder=side)


def go_times(side: Path) -> list[float]:
    printed = run("go", "test", "-bench=Work", f"-count={peers.TIMINGS}", "-benchtime=100ms",
                  cwd=side).stdout
    return [float(figure) for figure in re.findall(r"([\d.]+) ns/op", printed)]


def pytest_times(side: Path) -> list[float]:
    run(python(), "-m", "pytest", "-k", "not steps", "--benchmark-json=own.json", cwd=side)
    rounds = json.loads((side / "own.json").read_text())["benchmarks"][0]["stats"]["data"]
    size = len(rounds) // peers.TIMINGS
    return [1e9 * fmean(rounds[part * size:][:size]) for part in range(peers.TIMINGS)]


def dotnet_times(side: Path) -> list[float]:
    printed = run("dotnet", next(side.glob("bin/Release/*/Benchmarks.dll")), "--filter", "*Work",
                  "--inProcess", "--warmupCount", 20, "--iterationCount", peers.TIMINGS,
                  "--iterationTime", 100, cwd=side).stdout
    return [float(ns) / int(count) for count, ns in
            re.findall(r"WorkloadActual +\d+: (\d+) op, ([\d.]+) ns", printed)]


@dataclass
class Framework:
    name: str
    keys: Callable[[], str]
    work: str
    steps: str
    own_times: Callable[[Path], list[float]]  # in ns an iteration


FRAMEWORKS = [
    Framework("google-benchmark",
              lambda: f'build = "test -x bench || {GOOGLE_BUILD} bench", run = {{ "./bench" }}',
              "Work", "Steps", google_times),
    Framework("go", lambda: 'package = "."', "BenchmarkWork", "BenchmarkSteps", go_times),
    Framework("pytest-benchmark", lambda: f'run = {{ "{python()}", "-m", "pytest" }}',
              "test_work", "test_steps", pytest_times),
    Framework("benchmarkdotnet", lambda: 'project = "Benchmarks.csproj"',
              "Json.Work", "Json.Steps", dotnet_times),
]


def make_side(folder: Path, framework: Framework, steps: int) -> Path:
    shutil.copytree(SUBJECTS / "suites" / framework.name, folder)
    for source in filter(Path.is_file, folder.iterdir()):
        source.write_text(source.read_text().replace("steps = 0", f"steps = {steps}"))
    (folder / "scenarios").mkdir()
    (folder / "scenarios/suite.lua").write_text(
        f'suite {{ framework = "{framework.name}", {framework.keys()} }}')
    return folder


def ns_per_op(side: Path, *operations: str) -> list[float]:
    cases = run(RUNNER, "bench", *operations, "--budget", "1s", "--json", cwd=side).json["cases"]
    return [case["ns_per_op"] for case in cases]


def level_row(framework: Framework, base: Path) -> list[str]:
    """The two alternate, since the machine's speed drifts."""
    rounds = [(ns_per_op(base, framework.work)[0], median(framework.own_times(base)))
              for _ in range(min(LEVEL_ROUNDS, 3 * measuring.most_trials))]
    ratios = sorted(ours / own for ours, own in rounds)
    return [framework.name, *(f"{median(times) / 1000:.2f} us" for times in zip(*rounds)),
            f"{median(ratios):.3f}", f"{ratios[0]:.2f} to {ratios[-1]:.2f}",
            outcome(abs(median(ratios) - 1) <= MOST_DIFFERENCE)]


def tally(verdicts: list[str]) -> str:
    return ", ".join(f"{count} `{verdict}`" for verdict, count in Counter(verdicts).most_common())


def gate_row(framework: Framework, base: Path, head: Path, is_slower: bool,
             trials: int) -> list[str]:
    runs, own = [], []
    for _ in range(min(trials, measuring.most_trials)):
        runs.append(compare(base, head, framework.work, cwd=base))
        own.append(peers.verdict(framework.own_times(base), framework.own_times(head), THRESHOLD))
        last = runs[-1].json["cases"][0]
        print(f"{framework.name}: {last['verdict']}, {last['change']:+.1%} in",
              f"{runs[-1].seconds:.0f} s; its own: {own[-1]}", file=sys.stderr)
    cases = [done.json["cases"][0] for done in runs]
    verdicts = [case["verdict"] for case in cases]
    named = sum(case["verdict"] == "slower" and "checksum" in culprit["function"].lower()
                for case in cases for culprit in case["culprits"][:1])
    is_met = named >= 0.9 * len(runs) if is_slower else not {"slower", "faster"} & set(verdicts)
    return [framework.name, "+5%" if is_slower else "None", tally(verdicts),
            f"{named} of {len(runs)}" if is_slower else "",
            f"{median(case['change'] for case in cases):+.1%}",
            f"{median(done.seconds for done in runs):.0f}", tally(own), outcome(is_met)]


def measure(scratch: Path, full: bool) -> str:
    run(ROOT / "scripts/setup.sh", "frameworks")
    levels, gates = [], []
    for framework in FRAMEWORKS:
        folder = scratch / framework.name
        base, same = (make_side(folder / name, framework, 0) for name in ("base", "same"))
        both, steps = ns_per_op(make_side(folder / "step", framework, TRIAL_STEPS),
                                framework.work, framework.steps)
        slow = make_side(folder / "slow", framework,
                         round(PLANTED * (both - steps) / steps * TRIAL_STEPS))
        levels.append(level_row(framework, base))
        print(levels[-1], file=sys.stderr)
        gates.append(gate_row(framework, base, same, False, 20 if full else 2))
        gates.append(gate_row(framework, base, slow, True, 10 if full else 2))
    return f"""
# Suites of other frameworks

The benchmarks are in `benchmarks/subjects/suites/`, and call each language's standard library. The
machine is idle. Each framework's own runner takes {peers.TIMINGS} timings of about 0.1 s.
BenchmarkDotNet takes them with `--inProcess`, after 2 s of warm-up.

## Time per iteration

`bench` and the framework's own runner alternate, and the figures are medians. The target is a ratio
within {MOST_DIFFERENCE:.0%} of 1.

{table(["Framework", "`bench`", "Its own runner", "Ratio", "Range of ratios", "Target"], levels)}

## The gate

`compare` runs with its defaults, and its seconds include both builds. The change is a checksum,
sized beforehand with `bench` to add about 5%. The framework's own verdict is a Mann-Whitney test of
its timings at 5%, with the same threshold of {THRESHOLD:.0%}.

With no change, the target is never `slower` or `faster`. With one, it is `slower` with the checksum
as the first culprit, in 9 of 10.

{table(["Framework", "Change", "Verdicts", "Culprit named", "Median estimate", "Median s",
        "From its own figures", "Target"], gates)}
"""
