"""Benchmarks of other frameworks, run by `suite` and by their own runners."""

import json
import os
import re
import shutil
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean, median

import peers
from measuring import ROOT, RUNNER, SUBJECTS, compare, forge, outcome, run, share_outcome, table
from trial_log import PRODUCT, Series, Trial, TrialLog, comparison

THRESHOLD = 0.02
TRIAL_STEPS = 1000
LEVEL_ROUNDS = 7
SLOWED_TRIALS = 10
CRATES = "/usr/share/cargo/registry"
GOOGLE_BUILD = "c++ -O2 -g -falign-functions=64 bench.cpp -lbenchmark -lpthread -o"


def python() -> Path:
    return forge("bin/pytest-benchmark", "pytest-benchmark=5").with_name("python3")


def google_times(side: Path) -> list[float]:
    if not (side / "own").exists():
        run(*GOOGLE_BUILD.split(), "own", cwd=side)
    return peers.google_times(["./own", "--benchmark_filter=Work"], 1, folder=side)


def go_times(side: Path) -> list[float]:
    printed = run(forge("bin/go", "go-nocgo=1.26"), "test", "-bench=Work",
                  f"-count={peers.TIMINGS}", "-benchtime=100ms", cwd=side).stdout
    return [float(figure) for figure in re.findall(r"([\d.]+) ns/op", printed)]


def pytest_times(side: Path) -> list[float]:
    run(python(), "-m", "pytest", "-k", "not steps", "--benchmark-json=own.json", cwd=side)
    rounds = json.loads((side / "own.json").read_text())["benchmarks"][0]["stats"]["data"]
    size = len(rounds) // peers.TIMINGS
    return [1e9 * fmean(rounds[part * size:][:size]) for part in range(peers.TIMINGS)]


def dotnet_times(side: Path) -> list[float]:
    printed = run("dotnet", next(side.glob("bin/Release/*/Benchmarks.dll")), "--filter", "*Work",
                  "--warmupCount", 20, "--iterationCount", peers.TIMINGS, "--iterationTime", 100,
                  cwd=side).stdout
    return [float(ns) / int(count) for count, ns in
            re.findall(r"WorkloadActual +\d+: (\d+) op, ([\d.]+) ns", printed)]


def catch2_build(program: str) -> str:
    prefix = forge("lib/libCatch2.so", "catch2=3").parents[1]
    return (f"c++ -O2 -g -falign-functions=64 -ffunction-sections bench.cpp -o {program} "
            f"-I{prefix}/include -L{prefix}/lib -Wl,-rpath,{prefix}/lib -lCatch2Main -lCatch2")


def catch2_times(side: Path) -> list[float]:
    if not (side / "own").exists():
        run(*catch2_build("own").split(), cwd=side)
    printed = run("./own", "Work", "--reporter=xml", "--benchmark-samples=20000",
                  "--benchmark-no-analysis", cwd=side).stdout
    return [float(ns) for ns in re.findall(r'<mean value="([^"]+)"', printed)]


def criterion_times(side: Path) -> list[float]:
    run("env", "RUSTFLAGS=-C llvm-args=-align-all-functions=6", "cargo", "bench", "--", "Work",
        "--noplot", "--warm-up-time=1", "--measurement-time=1", "--nresamples=1001", cwd=side)
    estimates = json.loads((side / "target/criterion/Work/new/estimates.json").read_text())
    return [estimates["slope"]["point_estimate"]]


def use_system_crates(side: Path) -> None:
    (side / ".cargo").mkdir()
    (side / ".cargo/config.toml").write_text('[source.crates-io]\nreplace-with = "system"\n'
                                             f'[source.system]\ndirectory = "{CRATES}"\n')


def vitest_times(side: Path) -> list[float]:
    run("npx", "vitest", "bench", "--run", "-t", "Work", "--outputJson=own.json", cwd=side)
    groups = json.loads((side / "own.json").read_text())["files"][0]["groups"]
    return [1e6 * groups[0]["benchmarks"][0]["mean"]]


def install_vitest(side: Path) -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    shutil.copytree(cache / "profile-hot-path/tools/vitest-2.1.9", side, symlinks=True,
                    dirs_exist_ok=True)


@dataclass
class Framework:
    name: str
    keys: Callable[[], str]
    work: str
    steps: str
    own_times: Callable[[Path], list[float]]  # in ns an iteration
    margin: float = 0.05  # the change to find, and how far the two times may differ
    idle_trials: int = 20
    has_own_verdict: bool = True  # its runner gives several timings
    prepare: Callable[[Path], None] | None = None


FRAMEWORKS = [
    Framework("google-benchmark",
              lambda: f'build = "test -x bench || {GOOGLE_BUILD} bench", run = {{ "./bench" }}',
              "Work", "Steps", google_times),
    Framework("go", lambda: 'package = "."', "BenchmarkWork", "BenchmarkSteps", go_times),
    Framework("pytest-benchmark", lambda: f'run = {{ "{python()}", "-m", "pytest" }}',
              "test_work", "test_steps", pytest_times),
    Framework("benchmarkdotnet", lambda: 'project = "Benchmarks.csproj"',
              "Json.Work", "Json.Steps", dotnet_times),
    Framework("catch2",
              lambda: f'build = "test -x bench || {catch2_build("bench")}", run = {{ "./bench" }}',
              "Work", "Steps", catch2_times, 0.1, 10, False),
    Framework("criterion", lambda: 'package = "."',
              "Work", "Steps", criterion_times, 0.1, 10, False, use_system_crates),
    Framework("vitest", lambda: 'run = { "npx", "vitest", "bench" }',
              "Work", "Steps", vitest_times, 0.1, 10, False, install_vitest),
]


def make_side(folder: Path, framework: Framework, steps: int) -> Path:
    shutil.copytree(SUBJECTS / "suites" / framework.name, folder)
    for source in filter(Path.is_file, folder.iterdir()):
        source.write_text(source.read_text().replace("steps = 0", f"steps = {steps}"))
    if framework.prepare:
        framework.prepare(folder)
    (folder / "scenarios").mkdir()
    (folder / "scenarios/suite.lua").write_text(
        f'suite {{ framework = "{framework.name}", {framework.keys()} }}')
    return folder


def ns_per_op(side: Path, *operations: str) -> list[float]:
    cases = run(RUNNER, "bench", *operations, "--budget", "1s", "--json", cwd=side).json["cases"]
    return [case["ns_per_op"] for case in cases]


@dataclass
class Sides:
    """Each is made when a trial first needs it."""

    framework: Framework
    folder: Path

    @cached_property
    def base(self) -> Path:
        return make_side(self.folder / "base", self.framework, 0)

    @cached_property
    def same(self) -> Path:
        return make_side(self.folder / "same", self.framework, 0)

    @cached_property
    def slow(self) -> Path:
        both, steps = ns_per_op(make_side(self.folder / "step", self.framework, TRIAL_STEPS),
                                self.framework.work, self.framework.steps)
        return make_side(self.folder / "slow", self.framework,
                         round(self.framework.margin * (both - steps) / steps * TRIAL_STEPS))

    def level(self, _: int) -> Trial:
        return {"ours": ns_per_op(self.base, self.framework.work)[0],
                "own": median(self.framework.own_times(self.base))}

    def gate(self, head: Path) -> Trial:
        trial = comparison(compare(self.base, head, self.framework.work, cwd=self.base))
        if self.framework.has_own_verdict:
            trial["own"] = peers.verdict(self.framework.own_times(self.base),
                                         self.framework.own_times(head), THRESHOLD)
        return trial

    def series(self, full: bool) -> list[Series]:
        name = self.framework.name
        return [Series(f"{name}-time", LEVEL_ROUNDS if full else 2, self.level),
                Series(f"{name}-idle", self.framework.idle_trials if full else 2,
                       lambda _: self.gate(self.same)),
                Series(f"{name}-slowed", SLOWED_TRIALS if full else 2,
                       lambda _: self.gate(self.slow))]


def level_row(framework: Framework, rounds: list[Trial]) -> list[str]:
    ratios = sorted(one["ours"] / one["own"] for one in rounds)
    return [framework.name, str(len(rounds)),
            *(f"{median(one[key] for one in rounds) / 1000:.2f} us" for key in ("ours", "own")),
            f"{median(ratios):.3f}", f"{ratios[0]:.2f} to {ratios[-1]:.2f}",
            f"{framework.margin:.0%}: "
            + outcome(abs(median(ratios) - 1) <= framework.margin, len(rounds) >= LEVEL_ROUNDS)]


def tally(verdicts: list[str]) -> str:
    return ", ".join(f"{count} `{verdict}`" for verdict, count in Counter(verdicts).most_common())


def gate_row(framework: Framework, trials: list[Trial], is_slower: bool) -> list[str]:
    cases = [case for trial in trials for case in trial["cases"].values()]
    verdicts = [case["verdict"] for case in cases]
    named = sum(case["verdict"] == "slower" and "checksum" in culprit.lower()
                for case in cases for culprit in case["culprits"][:1])
    passed = sum(not trial["code"] for trial in trials) - verdicts.count("faster")
    return [framework.name, f"+{framework.margin:.0%}" if is_slower else "None", tally(verdicts),
            f"{named} of {len(trials)}" if is_slower else "",
            f"{median(case['change'] for case in cases):+.1%}",
            f"{median(trial['seconds'] for trial in trials):.0f}",
            tally([trial["own"] for trial in trials if "own" in trial]),
            share_outcome(named, len(trials), SLOWED_TRIALS, 0.9) if is_slower
            else share_outcome(passed, len(trials), framework.idle_trials)]


def measure(scratch: Path, full: bool) -> str:
    run(ROOT / "scripts/setup.sh", "frameworks")
    log = TrialLog("suites", full, *PRODUCT, SUBJECTS / "suites")
    levels, gates = [], []
    for framework in FRAMEWORKS:
        log.fill(Sides(framework, scratch / framework.name).series(full))
        if rounds := log.of(f"{framework.name}-time"):
            levels.append(level_row(framework, rounds))
        gates += [gate_row(framework, trials, row == "slowed") for row in ("idle", "slowed")
                  if (trials := log.of(f"{framework.name}-{row}"))]
    return f"""
# Suites of other frameworks

The benchmarks are in `benchmarks/subjects/suites/`, and call each language's standard library. The
machine is idle. Catch2, criterion and vitest each give one time, over 0.5 to 1 s. The other runners
take {peers.TIMINGS} timings of about 0.1 s. BenchmarkDotNet does so in a process of its own, as it
does by default, after 2 s of warm-up. Their C++ and Rust builds align functions as the gate does.

## Time per iteration

`bench` and the framework's own runner alternate, since the machine's speed drifts. The figures are
medians. The target is how far from 1 the ratio may be, over {LEVEL_ROUNDS} rounds.

{table(["Framework", "Rounds", "`bench`", "Its own runner", "Ratio", "Range of ratios", "Target"],
       levels)}

## The gate

`compare` runs with its defaults, and its seconds include both builds. The change is a checksum,
sized beforehand with `bench`. The framework's own verdict is a Mann-Whitney test of its timings at
5%, with the same threshold of {THRESHOLD:.0%}.

With no change, the target is exit code 0 and never `faster`, in 20 runs; or in 10 for Catch2,
criterion and vitest. With one, it is `slower` with the checksum as the first culprit, in 9 of 10.

{table(["Framework", "Change", "Verdicts", "Culprit named", "Median estimate", "Median s",
        "From its own figures", "Target"], gates)}
"""
