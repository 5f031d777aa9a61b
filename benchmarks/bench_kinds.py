"""How true profiles of allocations, waits and lines are, and what they cost beside their peers."""

import shutil
from pathlib import Path
from statistics import median

import kinds_managed
from measuring import ROOT, RUNNER, SUBJECTS, outcome, run, table

CALLS = 10  # in an iteration
WAITS = [("Never waits", 100, 0), ("Works and sleeps 1 ms each", 1000, 1),
         ("Works and sleeps 100 us each", 100, 1), ("Works and sleeps 10 us each", 10, 1)]


def make_project(folder: Path) -> Path:
    (folder / "scenarios").mkdir(parents=True)
    shutil.copy(SUBJECTS / "kinds.c", folder)
    (folder / "scenarios/kinds.lua").write_text("""
        worker { operations = { "allocate", "wait" }, run = { "./worker" },
                 build = "test -x worker || cc -O2 $HOT_PATH_CFLAGS kinds.c -o worker" }
        scenario { name = "plain", operations = { "allocate", "wait" },
                   fixed = { each_us = 0, sleeps = 0 } }""")
    return folder


def allocations(project: Path, trials: int) -> str:
    plain, out = project / "plain", project / "out"
    run("cc", "-O2", "-g", "-falign-functions=64", "-DPLAIN", f"-I{ROOT}/harness/include",
        project / "kinds.c", "-o", plain)
    iterations = run(RUNNER, "allocate", "-o", out, "--json",
                     cwd=project).json["cases"][0]["iterations"]
    loops, ours, recorded, printed = [], [], [], []
    for _ in range(trials):
        loops.append(run(plain, iterations).seconds)
        ours.append(run(RUNNER, "allocate", iterations, "--sample", "allocations", "-o", out,
                        cwd=project).seconds / loops[-1])
        recorded.append(run("heaptrack", "-o", project / "heap", plain, iterations).seconds
                        / loops[-1])
        trace, = project.glob("heap.*")
        printed.append(recorded[-1] + run("heaptrack_print", trace).seconds / loops[-1])
        trace.unlink()
    own = median(ours)
    rows = [["`profile --sample allocations`, with its timed loop and all reports", f"{own:.2f}",
             f"at most 3: {outcome(own <= 3)}"],
            ["`heaptrack`", f"{median(recorded):.2f}", ""],
            ["`heaptrack`, then `heaptrack_print`", f"{median(printed):.2f}",
             f"more than ours: {outcome(own < median(printed))}"]]
    rate = iterations * CALLS / median(loops) / 1e6
    return (f"A loop of about 1 s that allocates {rate:.1f} million times a second, at ten depths."
            f"\n\n{table(['Whole command', 'Loops', 'Target'], rows)}")


def slowing(project: Path, each_us: int, sleeps: int) -> float:
    out = project / "out"
    case = run(RUNNER, "wait", "--set", f"each_us={each_us}", "--set", f"sleeps={sleeps}",
               "--sample", "wall", "-o", out, "--json", cwd=project).json["cases"][0]
    total_us = sum(int(line.rsplit(" ", 1)[1])
                   for line in (out / "stacks.folded").read_text().splitlines())
    return float(total_us * 1000 / case["profile"]["iterations"] / case["ns_per_op"] - 1)


def measure(scratch: Path, full: bool) -> str:
    project = make_project(scratch / "kinds")
    trials = 7 if full else 2
    allocated = allocations(project, trials)
    rows = []
    for name, each_us, sleeps in WAITS:
        slower = median(slowing(project, each_us, sleeps) for _ in range(trials))
        rows.append([name, f"{slower:+.1%}", f"under 5%: {outcome(slower < 0.05)}"])
    return f"""
# Profiles of allocations, waits and lines

## C

The loops are in `benchmarks/subjects/kinds.c`. Medians of {trials}.

{allocated}

The time of an iteration under `--sample wall`, against the same process's just before.

{table(["Loop", "Slower by", "Target"], rows)}

{kinds_managed.measure(scratch, 5 if full else 1)}
"""
