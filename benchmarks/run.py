"""Measures the runner beside its peers, and prints a table for each section."""

import argparse
import datetime
import importlib
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

import measuring
from measuring import ROOT

SECTIONS = sorted(
    path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
)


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument(
        "--full", action="store_true", help="take enough trials to judge each target"
    )
    parser.add_argument("--most-trials", type=int, metavar="N",
                        help="of any row of a gate's section, which saves time")
    parser.add_argument("--publish", action="store_true", help="write results/SECTION.md")
    options = parser.parse_args()
    for unknown in set(options.sections) - set(SECTIONS):
        parser.error(f"no section {unknown}; there are: {', '.join(SECTIONS)}")

    measuring.most_trials = options.most_trials or measuring.most_trials
    flags = " --full" if options.full else ""
    flags += f" --most-trials {options.most_trials}" if options.most_trials else ""
    for name in options.sections or SECTIONS:
        print(f"Measuring {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="hot-path-bench-") as scratch:
            page: str = importlib.import_module(f"bench_{name}").measure(
                Path(scratch), options.full
            )
        command = f"make bench BENCH='{name}{flags}'"
        today = datetime.date.today()
        page = f"{page.strip()}\n\nMeasured by `{command}` on {today}, on {machine()}.\n"
        print(page, flush=True)
        if options.publish:
            (ROOT / "results" / f"{name}.md").write_text(page)


if __name__ == "__main__":
    main()
