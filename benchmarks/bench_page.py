"""How soon report.html can be used, with 50,000 distinct frames."""

import os
import random
import shutil
from pathlib import Path
from statistics import median

from measuring import ROOT, RUNNER, outcome, run, table

FRAMES = 50_000


def folded_stacks() -> str:
    """A random call tree, in which every frame is a function of its own and has samples."""
    chance = random.Random(1)
    stacks = ["main"]
    for index in range(1, FRAMES):
        stacks.append(f"{chance.choice(stacks)};module_{index % 97}::function_{index}")
    return "".join(f"{stack} {chance.randint(1, 20)}\n" for stack in stacks)


def measure(scratch: Path, full: bool) -> str:
    run(ROOT / "scripts/setup.sh", "browser")
    node = run(ROOT / "scripts/find-runtime.sh", "node").stdout.strip()
    os.environ["CHROMIUM"] = shutil.which(os.environ.get("CHROMIUM", "chromium")) or ""
    (scratch / "large.folded").write_text(folded_stacks())
    run(RUNNER, "report", scratch / "large.folded", "--output", scratch / "out")
    page = scratch / "out/report.html"
    trials = [run(node, ROOT / "tests/page/timing.mjs", page).json for _ in range(5 if full else 1)]
    times = {step: median(trial[step] for trial in trials) for step in trials[0]}
    rows = [[step, f"{ms:.0f}", f"under 1,000: {outcome(ms < 1000)}"] for step, ms in times.items()]
    return f"""
# A large page

`report.html` ({page.stat().st_size / 1e6:.1f} MB) for a random call tree of {FRAMES:,} distinct
functions, in headless Chromium with no GPU. Times include the driver's. Medians of {len(trials)}.

{table(["", "ms", "Target"], rows)}
"""
