"""What a profile of .NET code costs, and whether it is warm."""

import os
import re
import subprocess
import time
from collections import Counter
from pathlib import Path
from statistics import median

from measuring import PERF, ROOT, RUNNER, outcome, run, table

ITERATIONS = 120000
CASE = ("stj-serialize", str(ITERATIONS), "person-batch-25")
SUITE = ROOT / "build/workers/dotnet/Suite.dll"


def find_sdk() -> list[str]:
    """The start of a command that has the SDK on its PATH."""
    run(ROOT / "scripts/setup.sh", "dotnet")
    root = Path(run(ROOT / "scripts/find-runtime.sh", "dotnet").stdout.strip()).resolve().parent
    return ["env", f"PATH={root}:{os.environ['PATH']}", f"DOTNET_ROOT={root}", "DOTNET_LTTNG=0",
            f"HOT_PATH_BINDINGS={ROOT}/harness/bindings", "HOT_PATH_PIPES=0,1"]


def describe_case(folder: Path) -> str:
    """What the runner would tell the suite's worker, with the input saved in the folder."""
    (folder / "scenarios").mkdir(parents=True)
    (folder / "scenarios/save.lua").write_text("""
        require "hot_path.suite"
        command { operation = "save", run = { "cp", "-f", "{input}", "input.json" } }
        extend { scenario = "person-batch-25", operations = { "save" } }""")
    run(RUNNER, "save", 1, CASE[2], cwd=folder, codes=(0, 2))  # Too short to sample, perhaps.
    return (f"operation {CASE[0]}\nparam shape string person\nparam records integer 25\n"
            "input input.json\nstart\n")


def loop_ns(worker: "subprocess.Popen[str]") -> float:
    assert worker.stdin and worker.stdout
    print(f"run {ITERATIONS}", file=worker.stdin, flush=True)
    for line in worker.stdout:
        if line.startswith("done "):
            return int(line.split()[1]) / ITERATIONS
    raise RuntimeError("the worker that was started by hand failed")


def stock_perf(sdk: list[str], case: str, folder: Path) -> tuple[float, float, float]:
    """Seconds in all, ns per iteration, and the share of generated leaves with no name."""
    (folder / "orders").write_text(f"{case}run {ITERATIONS}\nstop\n")
    program = ("sh", "-c", 'exec dotnet "$0" <orders', str(SUITE))
    steps = [run(*sdk, PERF, "stat", "-o", "perf.stat.txt", *program, cwd=folder),
             run(*sdk, PERF, "record", "-N", "-g", *program, cwd=folder),
             run(PERF, "report", "--stdio", "--no-children", "-g", "none", "-n", "--sort",
                 "dso,sym", cwd=folder)]
    leaves = Counter[bool]()
    for count, module, name in re.findall(r"% +(\d+) +(.*?) +\[\.\] (\S+)", steps[2].stdout):
        if ".so" not in module:
            leaves[name.startswith("0x")] += int(count)
    unnamed = leaves[True] / leaves.total()
    elapsed_ns = int(steps[0].stdout.split("done ")[1].split()[0])
    return sum(step.seconds for step in steps), elapsed_ns / ITERATIONS, unnamed


def unnamed_share(artifacts: Path, all_unnamed: int) -> float:
    """Of the leaves in generated code: the runtime's own libraries are stripped."""
    stacks = (artifacts / "stacks.folded").read_text()

    def leaves(pattern: str) -> int:
        return sum(map(int, re.findall(pattern + r"[^;\n]* (\d+)$", stacks, re.MULTILINE)))
    unnamed = all_unnamed - leaves(r"\.so[.0-9]*\+0x")
    return unnamed / (unnamed + leaves("::"))


def profile_table(sdk: list[str], folder: Path, trials: int, warm_s: int) -> str:
    case = describe_case(folder)
    command = (RUNNER, *CASE, "--output", folder / "out", "--json")
    run(*command)  # Builds it.
    with subprocess.Popen([*sdk, "dotnet", str(SUITE)], cwd=folder, text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        assert worker.stdin
        worker.stdin.write(case)
        until = time.monotonic() + warm_s
        while time.monotonic() < until:
            loop_ns(worker)
        # In turns, so that the machine's drift falls on both.
        pairs = [(run(*command), loop_ns(worker)) for _ in range(trials)]
        worker.communicate("stop\n")
    cases = [done.json["cases"][0] for done, _ in pairs]
    seconds, warm_ns = median(done.seconds for done, _ in pairs), median(ns for _, ns in pairs)
    ns = median(each["ns_per_op"] for each in cases)
    unnamed = unnamed_share(folder / "out", cases[-1]["profile"]["unnamed"])
    limit_s = 2.5 * ns * ITERATIONS / 1e9 + 2
    perf_seconds, perf_ns, perf_unnamed = stock_perf(sdk, case, folder)
    return table(["", "profile-hot-path", "perf", "Target"], [
        ["Whole command, s", f"{seconds:.2f}", f"{perf_seconds:.2f}",
         f"at most 2.5 loops and 2 s, {limit_s:.2f}: {outcome(seconds <= limit_s)}"],
        ["ns per iteration", f"{ns:.0f}", f"{perf_ns:.0f}",
         f"within 10% of the warmed loop's {warm_ns:.0f}: {outcome(abs(ns / warm_ns - 1) <= 0.1)}"],
        ["Unnamed leaves in generated code", f"{unnamed:.1%}", f"{perf_unnamed:.1%}",
         f"under 2%: {outcome(unnamed < 0.02)}"]])


def measure(scratch: Path, full: bool) -> str:
    sdk = find_sdk()
    trials, warm_s = (21, 20) if full else (1, 2)
    profile = profile_table(sdk, scratch / "profile", trials, warm_s)
    version = run(*sdk, "dotnet", "--list-sdks").stdout.splitlines()[-1].split()[0]
    return f"""
# .NET

`{" ".join(CASE)}`, already built, on SDK {version}: medians of {trials}. The warmed loop is the
same worker with the runtime's default settings, after {warm_s} s of running. The perf column is one
run of `perf stat`, `perf record -g` and `perf report` round that worker, with those defaults and no
warm-up.

{profile}
"""
