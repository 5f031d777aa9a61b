"""How `report` fares on long DWARF recordings, beside `perf script`."""

from pathlib import Path
from statistics import median

from measuring import PERF, RUNNER, outcome, run, table
from subject import build_plain

FREQUENCY_HZ = 9999
TRIAL_ITERATIONS = 20_000


def figures(program: Path, iterations: int, scratch: Path,
            trials: int) -> tuple[int, float, float, float, float]:
    """The samples, the runner's seconds and MB, and perf's."""
    data = scratch / "perf.data"
    run(PERF, "record", "-N", "-e", "cpu-clock", "-F", FREQUENCY_HZ, "--call-graph", "dwarf",
        "-o", data, program, iterations)
    pairs = [(run(RUNNER, "report", data, "--output", scratch / "out", "--json"),
              run(PERF, "script", "-i", data, keep=False)) for _ in range(trials)]
    data.unlink()
    ours, theirs = zip(*pairs)
    return (ours[0].json["cases"][0]["profile"]["samples"],
            median(one.seconds for one in ours), max(one.peak_mb for one in ours),
            median(one.seconds for one in theirs), max(one.peak_mb for one in theirs))


def measure(scratch: Path, full: bool) -> str:
    program = build_plain(scratch / "plain", "")
    per_sample = TRIAL_ITERATIONS / run(program, TRIAL_ITERATIONS).cpu_seconds / FREQUENCY_HZ
    most, trials = (100_000, 3) if full else (10_000, 1)
    iterations = int(most / 10 * per_sample)
    small = figures(program, iterations, scratch, trials)
    large = figures(program, int(iterations * most / small[0]), scratch, trials)
    rows = [[f"{row[0]:,}", f"{row[1]:.2f}", f"{row[2]:.0f}", f"{row[3]:.2f}", f"{row[4]:.0f}"]
            for row in (small, large)]
    speed = large[3] / large[1]
    growth = large[1] / small[1] * 10 * small[0] / large[0]
    targets = [["Times as fast as `perf script`", f"{speed:.1f}",
                f"3 or more: {outcome(speed >= 3)}"],
               ["Peak memory, MB", f"{large[2]:.0f}", f"under 300: {outcome(large[2] < 300)}"],
               ["Time for ten times the samples", f"{growth:.1f}x",
                f"12 or less: {outcome(growth <= 12)}"],
               ["Memory for ten times the samples", f"{large[2] / small[2]:.2f}x",
                f"under 2: {outcome(large[2] < 2 * small[2])}"]]
    return f"""
# Reports from stock recordings

`benchmarks/subjects/work.h` under `perf record --call-graph dwarf`, read from the page cache.
`report` writes all its files; `perf script` prints to `/dev/null`. Medians of {trials}.

{table(["Samples", "report, s", "report, MB", "perf script, s", "perf script, MB"], rows)}

{table(["", "Measured", "Target"], targets)}
"""
