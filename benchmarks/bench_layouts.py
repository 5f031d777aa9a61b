"""Whether the gate tells the linker's luck from a change."""

import functools
import shutil
from pathlib import Path

from measuring import SUBJECTS, compare, interval, share_outcome, table
from trial_log import PRODUCT, Series, Trial, TrialLog, comparison

SOURCE = SUBJECTS / "layouts.c"
CASE = "lua/plain"
PERCENT = 6
TRIALS = 10
LEAST_FOUND = 0.9
DECLARATION = """
    worker {{ operations = {{ "lua" }}, run = {{ "./layouts" }}, build = [[
        cc -O2 -DEXTRA={percent} $HOT_PATH_CFLAGS $(pkg-config --cflags lua5.4) layouts.c \\
            -l:liblua5.4.a -lm -ldl -fuse-ld=lld \\
            '-Wl,--shuffle-sections=.text*={seed}' -o layouts ]] }}
    scenario {{ name = "plain", operations = {{ "lua" }}, {keys} }}"""
# HEAD's slowdown in percent, and the scenario's keys.
ROWS = {"as-built": (0, "layouts = 1"), "unchanged": (0, ""),
        "slowed": (PERCENT, "")}


def take(scratch: Path, row: str, number: int) -> Trial:
    percent, keys = ROWS[row]
    sides = [scratch / f"{row}-{number}" / side for side in ("base", "head")]
    for is_head, side in enumerate(sides):
        (side / "scenarios").mkdir(parents=True)
        shutil.copy(SOURCE, side)
        (side / "scenarios/layouts.lua").write_text(
            DECLARATION.format(percent=percent * is_head, seed=1 + 2 * number + is_head, keys=keys))
    return comparison(compare(*sides, cwd=scratch))


def target_lines(log: TrialLog) -> list[list[str]]:
    def line(claim: str, held: list[bool], least_share: float) -> list[str]:
        return [claim, f"{sum(held)} of {len(held)}",
                f"{least_share:.0%} of {TRIALS}: "
                f"{share_outcome(sum(held), len(held), TRIALS, least_share)}"]

    as_built = [trial["cases"][CASE]["verdict"] in ("slower", "faster")
                for trial in log.of("as-built")]
    return [
        ["No change, with `layouts = 1`: runs that call a change",
         f"{sum(as_built)} of {len(as_built)}", ""],
        line("No change: runs that exit with code 0",
             [trial["code"] == 0 for trial in log.of("unchanged")], 1),
        line(f"+{PERCENT}%: runs that say `slower`",
             [trial["cases"][CASE]["verdict"] == "slower" for trial in log.of("slowed")],
             LEAST_FOUND),
    ]


def order_lines(log: TrialLog) -> list[list[str]]:
    return [[str(number + 1),
             *(f"`{trial['cases'][CASE]['verdict']}` {interval(trial['cases'][CASE])}"
               for trial in trials),
             *(f"{trial['seconds']:.0f} s" for trial in trials[1:])]
            for number, trials in enumerate(zip(*map(log.of, ROWS)))]


def measure(scratch: Path, full: bool) -> str:
    log = TrialLog("layouts", full, *PRODUCT, SOURCE, DECLARATION, str(ROWS))
    log.fill([Series(row, TRIALS if full else 1, functools.partial(take, scratch, row))
              for row in ROWS])
    headings = ["Trial", "No change, one layout", "No change", f"+{PERCENT}%", "Time, no change",
                f"Time, +{PERCENT}%"]
    return f"""
# Code layouts

`compare`, with its defaults, on `benchmarks/subjects/layouts.c`, which runs Lua's interpreter from
its static library. In each trial, lld links BASE and HEAD in two new random orders. With
`layouts = 1`, the same two orders show what the linker alone does. The slowed HEAD runs its script
a second time in {PERCENT} of every 100 iterations. The times include the builds.

{table(["Claim", "Held", "Target"], target_lines(log))}

{table(headings, order_lines(log))}
"""
