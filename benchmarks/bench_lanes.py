"""How much lanes disturb each other, and how the gate's cost grows with the number of cases."""

import functools
import shutil
from pathlib import Path
from statistics import median

from measuring import RUNNER, SUBJECTS, compare, outcome, run, table
from trial_log import PRODUCT, Series, Trial, TrialLog, comparison

SOURCE = SUBJECTS / "lanes.c"
KINDS = {"compute": "Arithmetic", "chase": "Pointer chase, 8 MB", "table": "Hash table, 32 MB",
         "copy": "Streaming copy, 64 MB"}
PERCENTS = {"unchanged": 0, "slower": 10}
TRIALS = 3
BUDGET = "6s"
SCALE_CASES = (100, 1000)
MOST_GROWTH = 11
# A hungry case follows each measured one. Its threshold keeps it undecided, and so at work.
LANE_CASES = """
    for _, kind in ipairs { "compute", "chase", "table", "copy" } do
      for _, role in ipairs { "unchanged", "slower" } do
        local name = kind .. "-" .. role
        scenario { name = name, operations = { "work" }, fixed = { kind = kind, role = role } }
        scenario { name = name .. "-hungry", operations = { "work" }, threshold = "0.1%",
                   fixed = { kind = kind, role = "hungry" } }
      end
    end"""
SCALE_CASE = """
    scenario {{ name = "case-{}", operations = {{ "work" }}, horizon = "2ms", threshold = "50%",
                fixed = {{ kind = "compute", role = "unchanged" }} }}"""


@functools.cache
def make_sides(folder: Path, scenarios: str) -> tuple[Path, Path]:
    sides = folder / "base", folder / "head"
    for side, percent in zip(sides, PERCENTS.values()):
        (side / "scenarios").mkdir(parents=True)
        shutil.copy(SOURCE, side)
        (side / "scenarios/lanes.lua").write_text(f"""
            worker {{ operations = {{ "work" }}, run = {{ "./lanes" }}, build =
                "test -x lanes || cc -O2 -DEXTRA={percent} $HOT_PATH_CFLAGS lanes.c -o lanes" }}
            {scenarios}""")
        # The compiler's time and memory must not count as the gate's.
        run(RUNNER, "bench", run(RUNNER, "list", cwd=side).stdout.split()[0], "--horizon", 1,
            cwd=side)
    return sides


def take_lanes(scratch: Path, kinds: list[str], _: int) -> Trial:
    sides = make_sides(scratch / "lanes", LANE_CASES)
    alone = [f"work/{kind}-{role}" for kind in kinds for role in PERCENTS]
    beside = [f"{name}*" for name in alone]
    return {"runs": [comparison(compare(*sides, *cases, "--jobs", jobs, "--budget", BUDGET,
                                        cwd=scratch))
                     for jobs, cases in ((1, alone), (2, beside))]}


def take_scale(scratch: Path, counts: list[int], _: int) -> Trial:
    runs = []
    for count in counts:
        scenarios = "".join(map(SCALE_CASE.format, range(count)))
        sides = make_sides(scratch / f"scale-{count}", scenarios)
        runs.append(comparison(compare(*sides, cwd=scratch)))
    return {"runs": runs}


def lane_lines(trials: list[Trial], kind: str, role: str) -> list[list[str]]:
    lines, alone_ns = [], 0.0
    for jobs in (1, 2):
        cases = [trial["runs"][jobs - 1]["cases"][f"work/{kind}-{role}"] for trial in trials]
        first = [KINDS[kind], f"{PERCENTS[role]:+}%"] if jobs == 1 else ["", ""]
        verdicts = ", ".join(f"`{case['verdict']}`" for case in cases)
        cases = [case for case in cases if None not in (case["low"], case["high"])]
        figures = [""] * 6
        if cases:
            level_ns = median(case["base_ns_per_op"] for case in cases)
            held = sum(case["low"] <= PERCENTS[role] / 100 <= case["high"] for case in cases)
            figures = [f"{level_ns / 1000:.2f} us",
                       f"{level_ns / alone_ns - 1:+.1%}" if alone_ns else "",
                       f"{median(case['change'] for case in cases):+.1%}",
                       f"{median(case['high'] - case['low'] for case in cases) * 100:.1f}",
                       f"{median(case['pairs'] for case in cases):.0f}", f"{held} of {len(trials)}"]
            alone_ns = level_ns
        lines.append([*first, str(jobs), *figures, verdicts])
    return lines


def scale_lines(trial: Trial) -> list[list[str]]:
    few, many = trial["runs"]
    # A run that gave up on cases would look cheap.
    is_whole = all(one["is_complete"] and one["code"] == 0 for one in (few, many))
    lines = [["Cases", *(f"{len(one['cases']):,}" for one in (few, many)), "", ""]]
    for name, key, unit in (("Time", "seconds", "s"), ("Peak memory", "peak_mb", "MB")):
        growth = many[key] / few[key]
        target = outcome(is_whole and growth <= MOST_GROWTH, len(many["cases"]) >= SCALE_CASES[1])
        lines.append([name, f"{few[key]:.1f} {unit}", f"{many[key]:.1f} {unit}", f"{growth:.1f}",
                      f"{MOST_GROWTH}: {target}"])
    return lines


def measure(scratch: Path, full: bool) -> str:
    kinds = list(KINDS) if full else ["chase"]
    counts = [count if full else count // 50 for count in SCALE_CASES]
    log = TrialLog("lanes", full, *PRODUCT, SOURCE, LANE_CASES, SCALE_CASE, BUDGET)
    log.fill([Series("lanes", TRIALS if full else 1, functools.partial(take_lanes, scratch, kinds)),
              Series("scale", 1, functools.partial(take_scale, scratch, counts))])
    trials = log.of("lanes")
    lanes = [line for kind in kinds for role in PERCENTS if trials
             for line in lane_lines(trials, kind, role)]
    scale = [line for trial in log.of("scale") for line in scale_lines(trial)]
    return f"""
# Lanes, and large suites

## How much lanes disturb each other

`compare --budget {BUDGET}` on the cases of `benchmarks/subjects/lanes.c`. With `--jobs 1`, they run
one at a time. With `--jobs 2`, each is followed in the suite by a case that copies 64 MB over and
over, and whose threshold of 0.1% keeps it undecided. The runner chooses what runs side by side, so
the other lane is often such a case, but not always.

A slowed case takes a second step in 10 of every 100 iterations. "Level" is BASE's time for one
iteration, and "Width" is the whole interval's, in points. The figures are medians over the runs,
each of which has its verdict in the last column.

{table(["Work", "Change", "Lanes", "Level", "Against one lane", "Estimate", "Width", "Pairs",
        "The interval holds the change", "Verdicts"], lanes)}

## Ten times the cases

Every case is the same arithmetic, with a horizon of 2 ms and a threshold of 50%, so the time is
mostly the runner's own. The memory is that of the largest process. Both runs must be complete, and
exit with code 0.

{table(["", "Few", "Many", "Ratio", "Target"], scale)}
"""
