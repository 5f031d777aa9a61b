"""How `report` fares on long DWARF recordings, beside `perf script` and samply."""

import os
from pathlib import Path
from statistics import median

from measuring import PERF, ROOT, RUNNER, outcome, run, table
from subject import build_plain

FREQUENCY_HZ = 9999
TRIAL_ITERATIONS = 20_000
SAMPLES = 60_000


def figures(program: Path, iterations: int, scratch: Path, trials: int) -> list[str]:
    data = scratch / "perf.data"
    samply = run(ROOT / "scripts/forge.sh", "samply", "samply").stdout.strip()
    run(PERF, "record", "-N", "-e", "cpu-clock", "-F", FREQUENCY_HZ, "--call-graph", "dwarf",
        "-o", data, program, iterations)
    os.sync()
    rounds = [(run(RUNNER, "report", data, "--output", scratch / "out", "--json"),
               run(PERF, "script", "-i", data, keep=False),
               run(samply, "import", data, "--save-only", "-o", scratch / "samply.json.gz"))
              for _ in range(trials)]
    megabytes = data.stat().st_size / 1e6
    data.unlink()
    ours, perf, theirs = (median(one.seconds for one in runs) for runs in zip(*rounds))
    peak_mb = max(runs[0].peak_mb for runs in rounds)
    return [f"{rounds[0][0].json['cases'][0]['profile']['samples']:,}", f"{megabytes:,.0f}",
            f"{ours:.2f}", f"{perf / ours:.1f}: {outcome(perf >= 3 * ours)}",
            f"{theirs / ours:.2f}: {outcome(theirs >= ours)}",
            f"{peak_mb:.0f}: {outcome(peak_mb < 100)}"]


def measure(scratch: Path, full: bool) -> str:
    program = build_plain(scratch / "plain", "")
    per_sample = TRIAL_ITERATIONS / run(program, TRIAL_ITERATIONS).cpu_seconds / FREQUENCY_HZ
    trials = 5 if full else 1
    rows = [figures(program, int(times * SAMPLES * per_sample), scratch, trials)
            for times in ((1, 10) if full else (1,))]
    headings = ["Samples", "File, MB", "report, s", "`perf script` / report (3 or more)",
                "samply / report (1 or more)", "report's memory, MB (under 100)"]
    return f"""
# Reports from stock recordings

`benchmarks/subjects/work.h` under `perf record --call-graph dwarf`, read from the page cache.
`report` writes all its files, and reads names in a second thread. `perf script` prints to
`/dev/null`. `samply import` saves its profile, and names nothing. Medians of {trials}.

{table(headings, rows)}
"""
