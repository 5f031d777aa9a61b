"""Measures the runner beside its peers, and prints a table for each section."""

import argparse
import datetime
import importlib
import sys
import tempfile
from pathlib import Path

import measuring
import trial_log
from measuring import ROOT, machine

SECTIONS = sorted(
    path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
)


def footer(section: str, options: argparse.Namespace) -> str:
    flags = " --full" if options.full else ""
    days = sorted(trial_log.days)
    if days:
        when = f"on {days[0]}" if len(days) == 1 else f"from {days[0]} to {days[-1]}"
        return (f"Measured by one or more runs of `make bench BENCH='{section}{flags}'`, which "
                f"adds to the trials so far, {when}, on {machine()}.")
    flags += f" --most-trials {options.most_trials}" if options.most_trials else ""
    flags += f" --rows {options.rows}" if options.rows else ""
    today = datetime.date.today()
    return f"Measured by `make bench BENCH='{section}{flags}'` on {today}, on {machine()}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument(
        "--full", action="store_true", help="take enough trials to judge each target"
    )
    parser.add_argument("--most-trials", type=int, metavar="N",
                        help="of any row of a gate's section, which saves time; with --full, "
                        "a section that keeps its trials counts those too")
    parser.add_argument("--rows", default="", metavar="START,...",
                        help="in such a section, add trials only to rows whose names start so, "
                        "such as go-busy, idle/ or scale; 'none' prints the trials so far")
    parser.add_argument("--publish", action="store_true", help="write results/SECTION.md")
    options = parser.parse_args()
    for unknown in set(options.sections) - set(SECTIONS):
        parser.error(f"no section {unknown}; there are: {', '.join(SECTIONS)}")

    measuring.most_trials = options.most_trials or measuring.most_trials
    trial_log.picked = options.rows.split(",")
    for name in options.sections or SECTIONS:
        print(f"Measuring {name}", file=sys.stderr)
        trial_log.days.clear()
        with tempfile.TemporaryDirectory(prefix="hot-path-bench-") as scratch:
            page: str = importlib.import_module(f"bench_{name}").measure(
                Path(scratch), options.full
            )
        page = f"{page.strip()}\n\n{footer(name, options)}\n"
        print(page, flush=True)
        if options.publish:
            (ROOT / "results" / f"{name}.md").write_text(page)


if __name__ == "__main__":
    main()
