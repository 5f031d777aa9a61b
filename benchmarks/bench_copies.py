"""Whether two builds of one large program, the same in every byte, are taken for a change."""

import math
from pathlib import Path
from statistics import mean

import peers
from measuring import ROOT, SUBJECTS, compare, outcome, table
from subject import build

THRESHOLD = 0.02
CASES = """
    worker { operations = { "query" }, run = { "./query" } }
    command { operation = "whole", run = { "./query", "500" } }
    scenario { name = "plain", operations = { "query", "whole" } }"""


def make_side(folder: Path) -> Path:
    (folder / "scenarios").mkdir(parents=True)
    (folder / "scenarios/query.lua").write_text(CASES)
    build(folder / "query", f"-I{ROOT}/harness/include", True, "cc", SUBJECTS / "query.c",
          "-l:libsqlite3.a", "-lm")
    return folder


def measure(scratch: Path, full: bool) -> str:
    trials = 20 if full else 2
    sides = [[make_side(scratch / f"{side}-{trial:02}") for side in ("base", "head")]
             for trial in range(trials)]
    rows = []
    for operation, name in (("query", "A worker"), ("whole", "A command")):
        cases = [compare(*pair, operation, cwd=scratch).json["cases"][0] for pair in sides]
        called = sum(case["verdict"] in ("slower", "faster") for case in cases)
        held = sum(case["low"] <= 0 <= case["high"] for case in cases)
        error = math.sqrt(mean(case["change"] ** 2 for case in cases))
        rows.append([name, f"{called} of {trials}", f"{held} of {trials}", f"{error:.2%}",
                     "none called, 90% held: "
                     + outcome(not called and held >= 0.9 * trials, full)])
    called = sum(
        peers.verdict(peers.hyperfine_times(f"{base}/query 500"),
                      peers.hyperfine_times(f"{head}/query 500"), THRESHOLD) != "same"
        for base, head in sides)
    rows.append(["hyperfine, ten runs a side", f"{called} of {trials}", "", "", ""])
    return f"""
# Two builds of one large program

`benchmarks/subjects/query.c` is linked statically with SQLite afresh for each side of each trial,
and compared with the defaults. The files are the same, but lie in other pages of memory.

{table(["", "Called a change", "The interval holds 0", "Error, root mean square", "Target"], rows)}
"""
