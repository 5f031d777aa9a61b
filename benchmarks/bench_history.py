"""Finding a commit with bisect, and what a pull request costs with --changed-only."""

import random
import sys
from pathlib import Path
from statistics import median

import measuring
from measuring import ROOT, RUNNER, SUBJECTS, neighbours, compare, outcome, run, table

COMMITS = 64
BROKEN_SHARE = 0.1
MOST_BISECT_SECONDS = 90
CASES = 300
LIBRARIES = 3
MOST_UNCHANGED_SECONDS = 15
MATRIX = f"""
worker {{ operations = {{ "reads" }}, run = {{ "./reader" }}, build = [[
  for source in lib*.c; do cc -O2 $HOT_PATH_CFLAGS -shared -fPIC $source -o ${{source%.c}}.so; done
  cc -O2 $HOT_PATH_CFLAGS reader.c -o reader -ldl ]] }}
for number = 0, {CASES - 1} do
  scenario {{ name = "n" .. number, operations = {{ "reads" }}, fixed = {{
    library = ("./lib%d.so"):format(number % {LIBRARIES}),
    data = ("data/%d.txt"):format(number // 10) }} }}
end
"""


def commit(folder: Path, files: dict[str, str]) -> str:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    run("git", "init", "-q", cwd=folder)
    run("git", "add", "--all", cwd=folder)
    run("git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "commit", "-qm",
        "Change", cwd=folder)
    return run("git", "rev-parse", "HEAD", cwd=folder).stdout.strip()


def make_history(folder: Path, seed: int) -> tuple[list[str], str]:
    """The culprit and its parent always build, since there could be no answer otherwise."""
    chance = random.Random(seed)
    culprit = chance.randrange(1, COMMITS + 1)
    files = {name: (SUBJECTS / name).read_text() for name in ("worker.c", "work.h")}
    files["scenarios/work.lua"] = """
        worker { operations = { "work" }, run = { "./worker" },
                 build = "cc -O2 $HOT_PATH_CFLAGS $(cat flags) worker.c -o worker" }
        scenario { name = "plain", operations = { "work" } }"""
    commits = []
    for number in range(COMMITS + 1):
        is_broken = (chance.random() < BROKEN_SHARE
                     and number not in (0, culprit - 1, culprit, COMMITS))
        flags = "-DTHIRD=5" * (number >= culprit) + " -include missing.h" * is_broken
        commits.append(commit(folder, {**files, "flags": flags, "notes": str(number)}))
    return commits, commits[culprit]


def bisect_row(scratch: Path, trials: int, is_busy: bool) -> list[str]:
    right, wrong, seconds = 0, 0, []
    for trial in range(trials):
        folder = scratch / f"history-{is_busy}-{trial}"
        commits, culprit = make_history(folder, 2 * trial + is_busy)
        with neighbours(is_busy):
            done = run(RUNNER, "bisect", commits[0], commits[-1], "work", "--json", cwd=folder,
                       codes=(0, 2))
        right += done.json["first_bad"] == culprit
        wrong += done.json["first_bad"] not in (culprit, None)
        seconds.append(done.seconds)
        print(f"{right} right of {trial + 1}, in {done.seconds:.0f} s", file=sys.stderr)
    is_met = right >= 0.95 * trials and not wrong and median(seconds) <= MOST_BISECT_SECONDS
    return ["Busy" if is_busy else "Idle", f"{right} of {trials}", str(wrong),
            f"{median(seconds):.0f}", f"{max(seconds):.0f}",
            "too few trials" if is_met and trials < 20 else outcome(is_met)]


def changed_only_rows(folder: Path) -> list[list[str]]:
    files = {f"lib{number}.c": f"int work(int x) {{ return x + {number}; }}"
             for number in range(LIBRARIES)}
    files |= {f"data/{number}.txt": "1" for number in range(CASES // 10)}
    reader = (ROOT / "tests/cli/workers/reader.c").read_text()
    commit(folder, {**files, "reader.c": reader, "scenarios/cases.lua": MATRIX, "README.md": "1"})
    rows = []
    for name, text, numbers in (
        ("README.md", "2", range(0)),
        ("data/7.txt", "2", range(70, 80)),
        ("lib1.c", "int work(int x) { return x + 9; }", range(1, CASES, LIBRARIES)),
    ):
        affected = set(numbers)
        commit(folder, {name: text})
        done = compare("HEAD~", "HEAD", "--changed-only", "--metric", "allocations",
                       "--horizon", 100, cwd=folder)
        measured = {int(case["scenario"][1:]) for case in done.json["cases"]
                    if case["method"] != "unchanged"}
        is_met = affected <= measured and bool(affected or done.seconds <= MOST_UNCHANGED_SECONDS)
        rows.append([f"`{name}`", f"{len(affected & measured)} of {len(affected)}",
                     str(len(measured - affected)), f"{done.seconds:.1f}", outcome(is_met)])
    return rows


def measure(scratch: Path, full: bool) -> str:
    trials = min(20 if full else 1, measuring.most_trials)
    unchanged = changed_only_rows(scratch / "matrix")
    bisected = [bisect_row(scratch, trials, is_busy) for is_busy in (False, True)]
    return f"""
# Finding a commit, and leaving out unchanged cases

Times include the builds.

## `bisect`

One of {COMMITS} commits, at random, makes `benchmarks/subjects/work.h` 5% slower. About
{BROKEN_SHARE:.0%} of the others do not build. A busy machine has another program on every CPU. The
target is the right commit in 19 of 20, never a wrong one, in {MOST_BISECT_SECONDS} s.

{table(["Machine", "Right", "Wrong", "Median s", "Longest s", "Target"], bisected)}

## `--changed-only`

Each of {CASES} native cases loads one of {LIBRARIES} libraries, and reads one of {CASES // 10} data
files. The metric is allocations, so that the cases which are measured take little time. Every
affected case must be measured, and with none the target is {MOST_UNCHANGED_SECONDS} s.

{table(["File changed", "Affected and measured", "Others measured", "Seconds", "Target"],
       unchanged)}
"""
