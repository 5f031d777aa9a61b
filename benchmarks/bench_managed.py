"""How often the gate is right about code on .NET, the JVM, Node and Python."""

import sys
from collections import Counter
from pathlib import Path
from statistics import median

import measuring
from measuring import ROOT, RUNNER, SUBJECTS, Run, Word, outcome, run, table

TRIALS = 10
SOURCES = SUBJECTS / "managed"
PLANTED = 0.05
TRIAL_STEPS = 1000
MOST_SECONDS = 45
# The build, and the words that start the worker.
PROGRAMS = {
    "dotnet": (f"'{ROOT}/scenarios/json/dotnet/compile.sh' Work.dll '{SOURCES}/Work.cs'",
               ["dotnet", "Work.dll"]),
    "jvm": (f"javac -d . '{SOURCES}/Work.java' \"$HOT_PATH_BINDINGS/HotPath.java\"",
            ["java", "-cp", ".", "Work"]),
    "node": ("true", ["node", f"{SOURCES}/work.cjs"]),
    "python": ("true", ["python3", f"{SOURCES}/work.py"]),
}


def make_side(folder: Path, runtime: str, steps: int) -> Path:
    build, words = PROGRAMS[runtime]
    listed = ", ".join(f"[[{word}]]" for word in (*words, steps))
    (folder / "scenarios").mkdir(parents=True)
    (folder / "scenarios/work.lua").write_text(f"""
        local operations = {{ "work", "checksum" }}
        worker {{ operations = operations, runtime = "{runtime}", run = {{ {listed} }},
                  build = [[test -e built || {{ {build} && touch built; }}]] }}
        scenario {{ name = "plain", operations = operations }}""")
    return folder


def ns_per_op(side: Path, operation: str) -> float:
    figure: float = run(RUNNER, "bench", operation, "--budget", "1s", "--json",
                        cwd=side).json["cases"][0]["ns_per_op"]
    return figure


def make_sides(folder: Path, runtime: str) -> tuple[Path, Path, Path]:
    """The base, a copy of it, and one with enough steps of the checksum to be 5% slower."""
    run(ROOT / "scripts/setup.sh", runtime)
    base, same = (make_side(folder / name, runtime, 0) for name in ("base", "same"))
    step_ns = ns_per_op(make_side(folder / "step", runtime, TRIAL_STEPS), "checksum") / TRIAL_STEPS
    steps = round(PLANTED * ns_per_op(base, "work") / step_ns)
    return base, same, make_side(folder / "slow", runtime, steps)


def compare(trials: int, *operands: Word, folder: Path) -> list[Run]:
    return [measuring.compare(*operands, cwd=folder) for _ in range(trials)]


def row(name: str, runs: list[Run], is_slower: bool) -> list[str]:
    cases = [done.json["cases"][0] for done in runs]
    verdicts = Counter(case["verdict"] for case in cases)
    seconds = median(done.seconds for done in runs)
    named = sum("checksum" in culprit["function"].lower()
                for case in cases for culprit in case["culprits"][:1])
    if is_slower:
        is_met = verdicts["slower"] >= 0.9 * len(runs) and named >= 0.8 * len(runs)
    else:
        is_met = verdicts["same"] >= 0.9 * len(runs) and seconds <= MOST_SECONDS
    cells = [name, "+5%" if is_slower else "None",
             ", ".join(f"{count} `{verdict}`" for verdict, count in verdicts.most_common()),
             f"{named} of {len(runs)}" if is_slower else "",
             f"{median(case['change'] for case in cases):+.1%}", f"{seconds:.0f}",
             outcome(is_met, len(cases) >= TRIALS)]
    print(cells, file=sys.stderr)
    return cells


def measure(scratch: Path, full: bool) -> str:
    trials = min(TRIALS if full else 2, measuring.most_trials)
    rows = []
    for runtime in PROGRAMS:
        base, same, slow = make_sides(scratch / runtime, runtime)
        if runtime == "dotnet":
            for case in ("stj-serialize/person-batch-25", "stj-deserialize/person-batch-25"):
                rows.append(row(f"`{case}`", compare(trials, ROOT, ROOT, case, folder=base), False))
        else:
            rows.append(row(runtime, compare(trials, base, same, "work", folder=base), False))
        rows.append(row(runtime, compare(trials, base, slow, "work", folder=base), True))
    headings = ["Code", "Change", "Verdicts", "Culprit named", "Median estimate", "Median s",
                "Target"]
    return f"""
# The gate on managed code

`compare` with its defaults, on an idle machine. The code is the bundled
suite's, or that in `benchmarks/subjects/managed/`, which calls each runtime's standard library.
The change is a checksum, sized beforehand with `bench` to add about 5%.

With no change, the target is `same` in 9 of 10, in a median of {MOST_SECONDS} s. With one, it is
`slower` in 9 of 10, with the checksum as the first culprit in 8.

{table(headings, rows)}
"""
