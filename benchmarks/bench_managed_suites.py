"""Whole suites in .NET and Python: how long the gate takes, and whether it is right."""

import functools
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench_suites import python
from bench_whole_suites import cases_with, is_whole, run_line
from measuring import (ROOT, RUNNER, SUBJECTS, Word, compare, interval, outcome, run, share_outcome,
                       table)
from trial_log import PRODUCT, Series, Trial, TrialLog, comparison

SOURCES = SUBJECTS / "whole"
TRIALS = 5
LEAST_CASES = 24
LEAST_SAME = 0.85
LEAST_FOUND = 0.8
MOST_SECONDS_FOR_BYTES = 2


@dataclass(frozen=True, eq=False)
class Framework:
    key: str  # its folder, and the start of its rows' names
    name: str
    declaration: Callable[[], str]
    own_build: tuple[Word, ...]
    own_run: Callable[[str], list[Word]]  # of the benchmarks whose names hold that text
    most_ratio: float
    library: str  # the file that is edited
    # Each edit replaces the first text with the second.
    edits: dict[str, tuple[str, str]]
    slowed_case: str
    culprit: str


FRAMEWORKS = [
    Framework(
        "dotnet", "BenchmarkDotNet",
        lambda: 'framework = "benchmarkdotnet", project = "Benchmarks/Benchmarks.csproj"',
        ("dotnet", "build", "-c", "Release", "Benchmarks"),
        lambda text: ["dotnet", "run", "--no-build", "-c", "Release", "--project", "Benchmarks",
                      "--", "--filter", f"*{text}*"],
        0.3, "Library/Directory.cs",
        {"added": ("    public byte[] ToJson()",
                   "    public int Count() => people.Length;\n\n    public byte[] ToJson()"),
         "slowed": ("    public int FromXml()\n    {\n", """    private int calls;

    public int FromXml()
    {
        if (people.Length == 10 && ++calls % 20 == 0)
            _ = XDocument.Parse(xml).Descendants("born").Count(born => ((DateTime)born).Day > 9);
""")},
        "People.FromXml/Size=10", "FromXml"),
    Framework(
        "pytest", "pytest-benchmark",
        lambda: f'framework = "pytest-benchmark", run = {{ "{python()}", "-m", "pytest" }}',
        ("true",), lambda text: [python(), "-m", "pytest", "-k", text], 2, "directory.py",
        {"added": ("    def round_trip(",
                   "    def count(self):\n        return len(self.people)\n\n    def round_trip("),
         "slowed": ("    def from_toml(self) -> Sized:\n", """    calls = 0

    def from_toml(self):
        self.calls += 1
        if len(self.people) == 10 and self.calls % 20 == 0:
            tomllib.loads(self.toml)
""")},
        "test_from_toml/10", "from_toml"),
]


@dataclass(frozen=True)
class Suite:
    """Builds each side when a trial first needs it. The quick form has only one benchmark."""

    framework: Framework
    scratch: Path
    full: bool

    def copy(self, purpose: str, edit: str) -> Path:
        folder = self.scratch / self.framework.key / purpose / edit
        shutil.copytree(SOURCES / self.framework.key, folder)
        if edit in self.framework.edits:
            library = folder / self.framework.library
            before, after = library.read_text().split(self.framework.edits[edit][0])
            library.write_text(before + self.framework.edits[edit][1] + after)
        return folder

    @functools.cache
    def side(self, edit: str) -> Path:
        folder = self.copy("gate", edit)
        (folder / "scenarios").mkdir()
        (folder / "scenarios/suite.lua").write_text(f"suite {{ {self.framework.declaration()} }}")
        run(RUNNER, "list", cwd=folder)
        return folder

    def picked(self) -> str:
        return "" if self.full else self.framework.culprit

    def compare(self, edit: str, options: tuple[str, ...], _: int) -> Trial:
        base = self.side("base")
        return comparison(compare(base, self.side(edit), f"*{self.picked()}*", *options, cwd=base))

    def own_run(self, number: int) -> Trial:
        folder = self.copy("own", ("base", "added")[number])
        run(*self.framework.own_build, cwd=folder)
        return {"seconds": run(*self.framework.own_run(self.picked()), cwd=folder).seconds}

    def series(self) -> list[Series]:
        key, trials = self.framework.key, TRIALS if self.full else 1
        rows = [("idle", trials, "added", ()), ("slowed", trials, "slowed", ()),
                ("bytes", int(key == "dotnet"), "added", ("--metric", "bytes"))]
        return [Series(f"{key}-own", 2, self.own_run),
                *(Series(f"{key}-{row}", wanted, functools.partial(self.compare, edit, options))
                  for row, wanted, edit, options in rows)]


def time_lines(framework: Framework, log: TrialLog) -> list[list[str]]:
    def line(metric: str, trials: list[Trial]) -> list[str]:
        cases, seconds = len(trials[0]["cases"]), trials[0]["seconds"]
        later = [trial["seconds"] for trial in trials[1:]]
        ratio = seconds / own_seconds
        target, is_met = ((f"{framework.most_ratio:g}", ratio <= framework.most_ratio)
                          if metric == "time" else (f"{MOST_SECONDS_FOR_BYTES} s a case",
                                                    seconds <= MOST_SECONDS_FOR_BYTES * cases))
        return [framework.name, metric, str(cases), f"{seconds:.0f} s", f"{seconds / cases:.1f} s",
                f"{median(later):.0f} s" if later else "",
                f"{own_seconds:.0f} s", f"{ratio:.2f}",
                f"{target}: {outcome(is_met and all(map(is_whole, trials)), cases >= LEAST_CASES)}"]

    own = [trial["seconds"] for trial in log.of(f"{framework.key}-own")]
    own_seconds = 2 * median(own) if own else float("nan")
    return [line(metric, trials) for metric, row in (("time", "idle"), ("bytes", "bytes"))
            if own and (trials := log.of(f"{framework.key}-{row}"))]


def is_found(framework: Framework, trial: Trial) -> bool:
    return (cases_with(trial, "slower") == {framework.slowed_case} and
            any(framework.culprit in name
                for name in trial["cases"][framework.slowed_case]["culprits"][:1]))


def target_lines(framework: Framework, idle: list[Trial], slowed: list[Trial]) -> list[list[str]]:
    def line(claim: str, held: list[bool], wanted: int, least_share: float) -> list[str]:
        return [framework.name, claim, f"{sum(held)} of {len(held)}",
                f"{least_share:.0%} of {wanted}: "
                f"{share_outcome(sum(held), len(held), wanted, least_share)}"]

    cases = max([LEAST_CASES, *(len(trial["cases"]) for trial in idle)])
    return [
        line("No change: runs that exit with code 0",
             [trial["code"] == 0 and is_whole(trial) for trial in idle], TRIALS, 1),
        line("No change: cases that are `same`",
             [case["verdict"] == "same" for trial in idle for case in trial["cases"].values()],
             TRIALS * cases, LEAST_SAME),
        line("One slowed: runs in which only it is `slower`, with the edited function as its first "
             "culprit", [is_found(framework, trial) for trial in slowed], TRIALS, LEAST_FOUND),
    ]


def measure(scratch: Path, full: bool) -> str:
    run(ROOT / "scripts/setup.sh", "frameworks")
    log = TrialLog("managed_suites", full, *PRODUCT, RUNNER.with_name("bindings"),
                   *(SOURCES / framework.key for framework in FRAMEWORKS))
    log.fill([series for framework in FRAMEWORKS
              for series in Suite(framework, scratch, full).series()])
    times, targets, runs = [], [], []
    for framework in FRAMEWORKS:
        idle, slowed, counted = (log.of(f"{framework.key}-{row}")
                                 for row in ("idle", "slowed", "bytes"))
        times += time_lines(framework, log)
        targets += target_lines(framework, idle, slowed)
        runs += [[*run_line(trial, {}), ""] for trial in idle + counted]
        runs += [[*run_line(trial, {framework.slowed_case: 5}),
                  interval(trial["cases"][framework.slowed_case])] for trial in slowed]
    return f"""
# The gate on .NET and Python suites

`compare`, with its defaults, on an idle machine. The two suites are in
`benchmarks/subjects/whole/`. Each has 13 benchmarks of its runtime's standard library, in two
sizes. With no change, HEAD has one more method, which no benchmark calls. The slowed case does its
work a second time in one call of 20, which makes it 5% slower.

## Time

The projects were built beforehand. `compare` still has each side built and listed, and its time
includes that. It is the time of the first run with no change. "Later runs" is the median of the
others, which reuse its second opinion and do not count for the target. "Its own runner" is twice
the median time of the framework's default run of one side, in which BenchmarkDotNet builds a
program of its own.

{table(["Framework", "Metric", "Cases", "`compare`", "A case", "Later runs", "Its own runner",
        "Ratio", "Target"], times)}

## Verdicts

{table(["Framework", "Claim", "Held", "Target"], targets)}

## Every run

{table(["Row", "Exit code", "Seconds", "Verdicts", "Resolution",
        "Unchanged cases that were called a change, or failed", "The slowed case"], runs)}
"""
