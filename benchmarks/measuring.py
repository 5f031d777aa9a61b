"""What the sections share: running programs, and laying out their figures."""

import contextlib
import json
import math
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
RUNNER = ROOT / "build/profile-hot-path"
SUBJECTS = Path(__file__).parent / "subjects"
most_trials = 1000
# Ubuntu's perf is a script that wants the running kernel's package.
PERF = next(map(str, Path("/usr/lib/linux-tools").glob("*/perf")), "perf")

Word = str | int | Path


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_mb: float  # of the largest process
    stdout: str
    stderr: str
    code: int

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)


def run(*argv: Word, cwd: Path = ROOT, codes: Sequence[int] = (0,), keep: bool = True) -> Run:
    """Runs a program to its end. Without `keep`, its stdout is thrown away."""
    with (
        tempfile.TemporaryFile("w+") as out,
        tempfile.TemporaryFile("w+") as log,
        tempfile.NamedTemporaryFile("w+") as peak,
    ):
        # A child's peak memory starts from its parent's, so its parent must be a small one.
        timed = ("/usr/bin/time", "--quiet", "--format=%M", f"--output={peak.name}", *argv)
        start = time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in timed],
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=out if keep else subprocess.DEVNULL,
            stderr=log,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        log.seek(0)
        if process.returncode not in codes:
            raise RuntimeError(f"{argv} exited with {process.returncode}:\n{log.read()}")
        peak_mb = int(peak.read()) * 1024 / 1e6
        return Run(seconds, usage.ru_utime + usage.ru_stime, peak_mb, out.read(), log.read(),
                   process.returncode)


def compare(*operands: Word, cwd: Path) -> Run:
    """Exit code 2 is an outcome like any other, as long as there is a report."""
    done = run(RUNNER, "compare", *operands, "--json", cwd=cwd, codes=(0, 2, 3))
    if not done.stdout or not done.json.get("cases"):
        raise RuntimeError(f"compare {operands} gave no report:\n{done.stderr}")
    return done


def forge(path: str, package: str) -> Path:
    return Path(run(ROOT / "scripts/forge.sh", path, package).stdout.rstrip("\n"))


def machine() -> str:
    cpus = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", cpus)
    kind = "virtual machine" if " hypervisor" in cpus else "machine"
    has_pmu = any(Path("/sys/bus/event_source/devices").glob("cpu*"))
    kernel = platform.release().split("-")[0]
    return (
        f"a {os.cpu_count()}-CPU {model.group(1) if model else platform.machine()} {kind} with "
        f"{'' if has_pmu else 'no '}hardware counters, Linux {kernel}, "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}"
    )


def folder_mb(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def outcome(is_met: bool, has_enough_trials: bool = True) -> str:
    return "**missed**" if not is_met else "met" if has_enough_trials else "too few trials"


def share_outcome(held: int, taken: int, wanted: int, least_share: float = 1) -> str:
    """Missed as soon as the trials that are still wanted could not make up the share."""
    total = max(taken, wanted)
    least = math.ceil(round(least_share * total, 6))
    return outcome(held + total - taken >= least, taken >= max(wanted, 1))


def interval(figures: Mapping[str, Any]) -> str:
    """Of anything with a `change`, a `low` and a `high`."""
    if any(figures[key] is None for key in ("change", "low", "high")):
        return "no interval"
    return f"{figures['change']:+.1%} [{figures['low'] * 100:+.1f}, {figures['high'] * 100:+.1f}]"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))


# Works through 32 MB in bursts of up to 20 ms, with rests of up to 10 ms.
NEIGHBOUR = """
import random, time
block = bytearray(32 << 20)
while True:
    until = time.monotonic() + random.uniform(0, 0.02)
    while time.monotonic() < until:
        start = random.randrange(31 << 20)
        block[start:start + (1 << 20)] = block[:1 << 20]
    time.sleep(random.uniform(0, 0.01))
"""


@contextlib.contextmanager
def neighbours(are_wanted: bool = True) -> Iterator[None]:
    """One on every CPU."""
    started = []
    try:
        for cpu in sorted(os.sched_getaffinity(0)) if are_wanted else []:
            started.append(subprocess.Popen([sys.executable, "-c", NEIGHBOUR]))
            os.sched_setaffinity(started[-1].pid, {cpu})
        yield
    finally:
        for process in started:
            process.kill()
            process.wait()
