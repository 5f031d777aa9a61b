"""The part of the section `kinds` for Go and Python."""

import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median
from typing import Any
from unittest import mock

from measuring import ROOT, RUNNER, SUBJECTS, Word, forge, outcome, run, table

DEBIAN_PYTHON = "/usr/bin/python3"
BYTES = {"makeLarge": 0.75, "makeSmall": 0.25}
ALLOCATIONS = ("--sample", "allocations")
# A profile's known and measured shares, and the share of set-up.
Shares = tuple[Mapping[str, float], Mapping[str, float], float]


class Project:
    def __init__(self, folder: Path, language: str, declaration: str) -> None:
        self.root = shutil.copytree(SUBJECTS / "kinds" / language, folder)
        self.out = folder / "out"
        (folder / "scenarios").mkdir()
        (folder / "scenarios/kinds.lua").write_text(declaration)

    def profile(self, *arguments: Word) -> Any:
        return run(RUNNER, *arguments, "-o", self.out, "--json", cwd=self.root).json["cases"][0]

    def weights(self) -> Counter[str]:
        """Of the last profile, by function. "" has the whole."""
        weights: Counter[str] = Counter()
        for line in (self.out / "stacks.folded").read_text().splitlines():
            stack, weight = line.rsplit(" ", 1)
            # The other goroutines of a wall profile have a time of their own.
            if not stack.startswith("goroutines;"):
                for name in {"", *(frame.split(".")[-1] for frame in stack.split(";")[1:])}:
                    weights[name] += int(weight)
        return weights

    def shares(self, known: Mapping[str, float]) -> Shares:
        weights = self.weights()
        set_up = sum(weights[name] for name in ("setUp", "prepare", "set_up"))
        return known, {name: weights[name] / weights[""] for name in known}, set_up / weights[""]


def as_shares(amounts: Mapping[str, float]) -> dict[str, float]:
    return {name: amount / sum(amounts.values()) for name, amount in amounts.items()}


def go_bytes(project: Project, case: str, iterations: int) -> Shares:
    project.profile(case, iterations, *ALLOCATIONS)
    return project.shares(BYTES)


def go_waits(project: Project) -> Shares:
    project.profile("BenchmarkWait", 5, "--sample", "wall")
    steps = map(str.split, Path(os.environ["KINDS_TIMES"]).read_text().splitlines())
    return project.shares(as_shares({name: float(ns) for name, ns in steps}))


def python_bytes(project: Project) -> Shares:
    project.profile("allocate", 500_000, *ALLOCATIONS)
    return project.shares({"make_large": 0.75, "make_small": 0.25})


def python_lines(project: Project) -> Shares:
    project.profile("lines", 2000)
    source = (project.root / "kinds.py").read_text().splitlines()
    known = {str(number): int(found[1]) / 100 for number, line in enumerate(source, 1)
             if (found := re.search(r"count\(.* (\d+)_000\)", line))}
    listed = (project.out / "perf.report.txt").read_text().split("\nSource lines\n")[1]
    measured = {line: float(percent) / 100
                for percent, line in re.findall(r"([\d.]+)% .* kinds\.py:(\d+) ", listed)}
    return known, measured, project.shares({})[2]


def alone(project: Project, command: list[Word], *arguments: Word) -> list[float]:
    printed = run(*command, "kinds_alone.py", *arguments, cwd=project.root, codes=(0, 1)).stdout
    found, = re.findall(r"^seconds (.*)", printed, re.MULTILINE)
    return [float(seconds) for seconds in found.split()]


def python_calls(project: Project, python: Word) -> Shares:
    names = ("with_calls", "without_calls")
    known = as_shares(dict(zip(names, alone(project, [python], 10, 500, *names))))
    project.profile("calls", 2000)
    return project.shares(known)


def share_row(name: str, take: Callable[[], Shares], trials: int) -> list[str]:
    taken = [take() for _ in range(trials)]
    known = {key: median(one[0][key] for one in taken) for key in taken[0][0]}
    measured = {key: median(one[1].get(key, 0) for one in taken) for key in known}
    error = max(abs(measured[key] - known[key]) for key in known)
    set_up = max(one[2] for one in taken)
    return [name, *(", ".join(f"{share * 100:.1f}" for share in shares.values())
                    for shares in (known, measured)),
            f"{error * 100:.1f}", f"{set_up:.1%}", outcome(error <= 0.03 and set_up < 0.01)]


def go_own_slowing(project: Project, case: str, iterations: int, *flags: str) -> float:
    def ns_per_op(*more: str) -> float:
        printed = run("go", "test", "-run=-", f"-bench={case}", f"-benchtime={iterations}x", *more,
                      cwd=project.root).stdout
        return float(re.findall(r"([\d.]+) ns/op", printed)[0])
    return ns_per_op(*flags) / ns_per_op() - 1


def go_allocation_slowing(project: Project) -> float:
    case = project.profile("BenchmarkPace", 2_500_000, *ALLOCATIONS)
    return float(float(Path(os.environ["KINDS_TIMES"]).read_text()) / case["ns_per_op"] - 1)


def python_allocation_slowing(project: Project) -> float:
    case = project.profile("allocate", 2_000_000, *ALLOCATIONS)
    notes, = project.out.glob("jit-*.notes")
    times = [int(ns) for ns in re.findall(r"^stack (\d+)", notes.read_text(), re.MULTILINE)]
    return float((max(times) - min(times)) / case["profile"]["iterations"] / case["ns_per_op"] - 1)


def go_wait_slowing(project: Project, case: str, iterations: int) -> float:
    measured = project.profile(case, iterations, "--sample", "wall")
    sampled_ns = project.weights()[""] * 1000 / measured["profile"]["iterations"]
    return float(sampled_ns / measured["ns_per_op"] - 1)


def python_line_slowing(project: Project) -> float:
    case = project.profile("calls", 10_000)
    profile = case["profile"]
    sampled_ns = profile["samples"] * 1e9 / profile["frequency_hz"] / profile["iterations"]
    return float(sampled_ns / case["counters"]["task-clock"] - 1)


def python_peer_slowing(project: Project, command: list[Word], python: Word, function: str,
                        iterations: int) -> float:
    (watched,), (plain,) = (alone(project, one, iterations, 1, function)
                            for one in (command, [python]))
    return watched / plain - 1


def python_project(folder: Path, python: Word) -> Project:
    return Project(folder, "python", f"""
        local operations = {{ "lines", "calls", "allocate" }}
        worker {{ operations = operations, runtime = "python",
                  run = {{ "{python}", "kinds_worker.py" }} }}
        scenario {{ name = "plain", operations = operations }}""")


def share_rows(go: Project, pythons: Mapping[str, Project], trials: int) -> list[list[str]]:
    rows = [
        share_row("Go: bytes", lambda: go_bytes(go, "BenchmarkAllocate", 2_000_000), trials),
        share_row("Go: bytes, with pauses", lambda: go_bytes(go, "BenchmarkPaused", 20_000),
                  trials),
        share_row("Go: a sleep, a channel, a lock, the network, work", lambda: go_waits(go),
                  trials)]
    for python, project in pythons.items():
        name = run(python, "--version").stdout.rsplit(".", 1)[0]
        rows += [share_row(f"{name}: three lines", lambda: python_lines(project), trials),
                 share_row(f"{name}: a loop with calls, and one without",
                           lambda: python_calls(project, python), trials),
                 share_row(f"{name}: bytes of short-lived objects", lambda: python_bytes(project),
                           trials)]
    return rows


def cost_rows(go: Project, project: Project, python: str, trials: int) -> list[list[str]]:
    spy: list[Word] = [forge("py-spy", "py-spy"), "record", "-o", "spy.svg", "-r", 1000, "--",
                       python]
    memray = forge("memray", "memray")
    traced: list[Word] = [memray, "run", "-f", "-o", "memray.bin", "--trace-python-allocators"]
    rows: list[tuple[str, Callable[[], float], str, Callable[[], float]]] = [
        ("Go: allocations", lambda: go_allocation_slowing(go),
         "`go test -memprofile`, which includes set-up",
         lambda: go_own_slowing(go, "Pace", 2_500_000, "-memprofile=own.out")),
        ("Go: waits, in a loop that waits", lambda: go_wait_slowing(go, "BenchmarkWait", 40),
         "`go test -blockprofile`, which misses sleeps and the network",
         lambda: go_own_slowing(go, "Wait", 40, "-blockprofile=own.out")),
        ("Go: waits, in a loop that allocates",
         lambda: go_wait_slowing(go, "BenchmarkAllocate", 2_000_000), "`go test -blockprofile`",
         lambda: go_own_slowing(go, "Allocate", 2_000_000, "-blockprofile=own.out")),
        ("Python: lines, at about 4,000 Hz", lambda: python_line_slowing(project),
         "`py-spy record`, at 1,000 Hz",
         lambda: python_peer_slowing(project, spy, python, "calls", 10_000)),
        ("Python: allocations", lambda: python_allocation_slowing(project),
         "`memray run --trace-python-allocators`",
         lambda: python_peer_slowing(project, traced, memray.with_name("python3"), "allocate",
                                     200_000))]
    return [[name, f"{median(ours() for _ in range(trials)):+.0%}", peer,
             f"{median(theirs() for _ in range(trials)):+.0%}"]
            for name, ours, peer, theirs in rows]


def measure(scratch: Path, trials: int) -> str:
    newer = run(ROOT / "scripts/find-runtime.sh", "python").stdout.rstrip("\n")
    pythons = {python: python_project(scratch / f"python-{i}", python)
               for i, python in enumerate((DEBIAN_PYTHON, newer))}
    go = Project(scratch / "go", "go", 'suite { framework = "go", package = "." }')
    path = f"{forge('bin/go', 'go-nocgo=1.26').parent}:{os.environ['PATH']}"
    with mock.patch.dict(os.environ, PATH=path, KINDS_TIMES=str(scratch / "times")):
        shares = share_rows(go, pythons, trials)
        costs = cost_rows(go, pythons[newer], newer, trials)
    return f"""## Go and Python

The loops are in `benchmarks/subjects/kinds/`, and each has a large set-up. The waits, and the
loop with calls, are timed step by step for their known shares. Medians of {trials}. The target is
each share within 3 points, and set-up under 1%.

{table(["Shares", "Known, %", "Measured, %", "Worst error", "Set-up", "Target"], shares)}

How much longer an iteration takes while it is sampled. The loops that allocate do little else.

{table(["Profile", "Slower by", "Peer", "Slower by"], costs)}"""
