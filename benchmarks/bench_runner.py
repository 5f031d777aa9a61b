"""The runner's own costs: listing a large project, and an iteration of an empty loop."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from measuring import RUNNER, SUBJECTS, Word, outcome, run, table
from peers import google_times
from subject import ALIGNED

SIZES = (10_000, 100_000)
LUA = shutil.which("lua5.4") or "lua"
WORKER = 'worker { operations = { "work" }, run = { "./worker" } }\n'
SHAPES = {
    "one `vary`": """
        local function upto(n) local all = {} for i = 1, n do all[i] = i end return all end
        scenario { name = "case-{x}-{y}", operations = { "work" },
                   vary = { x = upto(COUNT // 100), y = upto(100) } }""",
    "a `scenario` each": """
        for n = 1, COUNT do
          scenario { name = "case-" .. n, operations = { "work" }, fixed = { size = n } }
        end""",
}
# The flags of each form, and what it prints once for a case.
FORMS: list[tuple[list[str], str]] = [([], "work/"), (["--json"], '"scenario"')]
# The least that any runner could do with the second shape: keep each table, and print its name.
STOCK_LUA = """
    local all = {}
    local function scenario(spec) all[#all + 1] = spec end
    DECLARATIONS
    for _, spec in ipairs(all) do io.write(spec.operations[1], "/", spec.name, "\\n") end"""


def median_seconds(
    commands: Sequence[Sequence[Word]], mark: str, trials: int
) -> tuple[float, float]:
    """For the command of each size, taking turns. Its output must have a mark for each case."""
    times: list[list[float]] = [[] for _ in SIZES]
    for _ in range(trials):
        for size, command, seconds in zip(SIZES, commands, times):
            done = run(*command)
            if done.stdout.count(mark) != size:
                raise RuntimeError(f"{command} did not print {size} cases")
            seconds.append(done.seconds)
    return median(times[0]), median(times[1])


def project(folder: Path, text: str) -> Path:
    (folder / "scenarios").mkdir(parents=True)
    (folder / "scenarios/cases.lua").write_text(text)
    return folder


def cells(small: float, large: float) -> list[str]:
    return [f"{small:.3f}", f"{large:.3f}", f"{large / small:.1f}x"]


def list_rows(scratch: Path, trials: int) -> list[list[str]]:
    rows = []
    for number, (shape, text) in enumerate(SHAPES.items()):
        roots = [
            project(scratch / f"{number}-{size}", WORKER + text.replace("COUNT", str(size)))
            for size in SIZES
        ]
        for flags, mark in FORMS:
            commands: list[list[Word]] = [[RUNNER, "list", "-C", root, *flags] for root in roots]
            small, large = median_seconds(commands, mark, trials)
            is_met = small < 0.3 and large <= 12 * small
            name = f"`{' '.join(['list', *flags])}`, {shape}"
            rows.append([name, *cells(small, large), outcome(is_met)])
    script = STOCK_LUA.replace("DECLARATIONS", SHAPES["a `scenario` each"])
    stock = [[LUA, "-e", script.replace("COUNT", str(size))] for size in SIZES]
    version = run(LUA, "-e", "io.write(_VERSION)").stdout
    name = f"Stock {version}, a `scenario` each, with no checks"
    small, large = median_seconds(stock, "work/", trials)
    return [*rows, [name, *cells(small, large), ""]]


def loop_rows(scratch: Path) -> list[list[str]]:
    root = project(
        scratch / "empty",
        """worker { operations = { "empty" }, run = { "./worker" },
                    build = "cc -O2 $HOT_PATH_CFLAGS empty_worker.c -o worker" }
           scenario { name = "plain", operations = { "empty" } }""",
    )
    shutil.copy(SUBJECTS / "empty_worker.c", root)
    ours = run(RUNNER, "bench", "-C", root, "--json").json["cases"][0]["ns_per_op"]
    google = scratch / "google"
    source = SUBJECTS / "empty_google.cpp"
    run("c++", "-O2", *ALIGNED.split(), source, "-o", google, "-lbenchmark", "-lpthread")
    return [
        ["`HP_MEASURE`", f"{ours:.2f}", outcome(ours < 1)],
        ["Google Benchmark", f"{median(google_times([google], 1)):.2f}", ""],
    ]


def measure(scratch: Path, full: bool) -> str:
    trials = 7 if full else 1
    headings = ["", *(f"{size:,} cases, s" for size in SIZES), "Growth", "Under 0.3 s, and 12x"]
    return f"""
# The runner's own costs

Elapsed time, with stdout in a file. Medians of {trials}.

{table(headings, list_rows(scratch, trials))}

A measured loop whose body is only a compiler barrier, built with `-O2`:

{table(["", "ns an iteration", "Under 1 ns"], loop_rows(scratch))}
"""
