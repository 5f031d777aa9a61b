"""What one profile costs, beside the perf commands that it replaces."""

from pathlib import Path
from statistics import median

from measuring import PERF, RUNNER, folder_mb, outcome, run, table
from subject import build_plain, make_project


def ours(
    case: tuple[str, str], root: Path, iterations: int, out: Path
) -> tuple[float, float, float]:
    done = run(RUNNER, case[0], iterations, case[1], "--output", out, "--json", cwd=root)
    loop_s = done.json["cases"][0]["ns_per_op"] * iterations / 1e9
    return done.seconds / loop_s, done.peak_mb, folder_mb(out)


def stock(program: Path, iterations: int, out: Path) -> tuple[float, float, float]:
    out.mkdir(exist_ok=True)
    data = out / "perf.data"
    data.unlink(missing_ok=True)
    steps = [
        run(PERF, "stat", "-o", out / "perf.stat.txt", program, iterations),
        run(PERF, "record", "-N", "--call-graph", "dwarf", "-o", data, program, iterations),
        run(PERF, "report", "--stdio", "-i", data),
    ]
    loop_s = run(program, iterations).seconds
    return (
        sum(step.seconds for step in steps) / loop_s,
        max(step.peak_mb for step in steps),
        folder_mb(out),
    )


def one_second_of(case: tuple[str, str], root: Path, out: Path) -> int:
    return int(
        run(RUNNER, *case, "--output", out, "--json", cwd=root).json["cases"][0]["iterations"]
    )


def measure(scratch: Path, full: bool) -> str:
    trials = range(5 if full else 2)
    out = scratch / "out"
    project = make_project(scratch / "subject", "")
    plain = build_plain(scratch / "plain", "")
    subject, suite = ("work", "plain"), ("serialize", "person-batch-25")
    iterations = one_second_of(subject, project, out)
    suite_iterations = one_second_of(suite, RUNNER.parents[1], out)

    figures = [
        (
            ours(subject, project, iterations, out),
            stock(plain, iterations, scratch / "perf"),
            ours(suite, RUNNER.parents[1], suite_iterations, out),
        )
        for _ in trials
    ]
    rows = []
    for index, (name, limit) in enumerate(
        [("Whole command, in loops", 1.5), ("Peak memory, MB", 100), ("Left on disk, MB", 2)]
    ):
        own, perf, serialize = (
            median(trial[column][index] for trial in figures) for column in range(3)
        )
        rows.append(
            [
                name,
                f"{own:.2f}",
                f"{perf:.2f}",
                f"{serialize:.2f}",
                f"under {limit}: {outcome(max(own, serialize) < limit)}",
            ]
        )
    return f"""
# The cost of a profile

A loop of about 1 s (`benchmarks/subjects/work.h`), already built, profiled by the runner and by
`perf stat`, `perf record --call-graph dwarf` and `perf report` in turn. The last figure is the
runner on 1 s of `serialize/person-batch-25`. Medians of {len(trials)}.

{table(["", "profile-hot-path", "perf", "profile-hot-path, serialize", "Target"], rows)}
"""
