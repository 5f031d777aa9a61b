"""What scripts/check-hosts.sh checks in its emulated AArch64 machine, beside stock perf.

The emulator counts every instruction, and gives each two cycles. The project in /work/base has
tests/cli/workers/split.c, and that in /work/head does a tenth more, all of it in `ten`.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

GZIP = ["busybox", "gzip", "-c", "/usr/bin/busybox"]
CASES = """
    worker { operations = { "split" }, run = { "./worker" } }
    command { operation = "gzip", run = { %s } }
    scenario { name = "plain", operations = { "split", "gzip" } }""" % json.dumps(GZIP)[1:-1]


def run(*argv, code=0, **options):
    done = subprocess.run(argv, capture_output=True, text=True, errors="replace", **options)
    assert done.returncode == code, (argv, done.returncode, done.stdout, done.stderr)
    return done.stdout


def ours(*argv, **options):
    return json.loads(run("profile-hot-path", *argv, "--json", **options))


def perf_stat(*argv, **options):
    events = ["cycles", "instructions", "instructions:u"]
    run("perf", "stat", "-x,", "-o", "/tmp/stat", "-e", ",".join(events), *argv, **options)
    text = Path("/tmp/stat").read_text()
    return {event: int(re.search(rf"(\d+),,{event},", text)[1]) for event in events}


def perf_stat_of_one_iteration():
    few, many = (perf_stat("./worker", env={**os.environ, "HOT_PATH_PIPES": "0,1"},
                           input=f"operation split\nstart\nrun {count}\nstop\n")
                 for count in (1000, 2000))
    return {event: (many[event] - few[event]) / 1000 for event in few}


def agree(what, figure, expected, tolerance):
    print(f"  {what}: {figure:,.3f}, against {expected:,.3f}", flush=True)
    assert abs(figure / expected - 1) <= tolerance, what


def check_doctor():
    checks = {check["name"]: check["status"] for check in ours("doctor")["checks"]}
    assert checks["perf"] == checks["pmu"] == checks["resolution"] == "ok", checks


def check_profile(stock):
    case, = ours("split", "1000", "-o", "/tmp/profile")["cases"]
    for event in "cycles", "instructions":
        agree(f"profile, {event}", case["counters"][event], stock[event], 0.01)
    assert case["counter_details"]["branches"]["absence"] == "not supported"
    assert case["profile"]["event"] == "cycles" and not case["profile"]["truncated"], case
    stacks = Path("/tmp/profile/stacks.folded").read_text()
    report = run("perf", "report", "-i", "/tmp/profile/perf.data", "--no-children", "-g", "none")
    for name, share in ("sixty", 60), ("thirty", 30), ("ten", 10):
        samples = re.search(rf";_start;.*;main;.*;hp_operation_split;{name} (\d+)", stacks)[1]
        percent = 100 * int(samples) / case["profile"]["samples"]
        agree(f"profile, % in {name}", percent,
              float(re.search(rf"([\d.]+)% .* {name}\b", report)[1]), 0.02)
        assert abs(percent - share) < 4


def check_throttling():
    Path("/proc/sys/kernel/perf_event_max_sample_rate").write_text("4000")
    profile = ours("split", "1000", "-o", "/tmp/profile")["cases"][0]["profile"]
    assert profile["event"] == "cycles" and not profile["throttled"], profile


def check_bench(name, expected, **options):
    case, = ours("bench", f"{name}/*", "--metric", "instructions", "--budget", "100ms",
                 **options)["cases"]
    assert case["instructions_source"] == "pmu"
    agree(f"bench, instructions of {name}", case["instructions_per_op"], expected, 0.001)


def check_cpi(stock):
    run("profile-hot-path", "record", "--frequency", "1999", "-o", "/tmp/record", "--", *GZIP)
    line = run("profile-hot-path", "summary", "--cpi", "/tmp/record")
    found = re.search(r"busybox: Cycles: (\d+); Instructions: (\d+); CPI: (.*)", line)
    expected = stock["cycles"], stock["instructions"], stock["cycles"] / stock["instructions"]
    for what, figure, other in zip(["cycles", "instructions", "CPI"], found.groups(), expected):
        agree(f"summary --cpi, {what}", float(figure), other, 0.05)


def check_compare():
    shutil.copytree(".", "../copy", ignore=shutil.ignore_patterns(".artifacts", "addresses"))
    case, = ours("compare", ".", "../head", "split/*", "--metric", "instructions", code=3)["cases"]
    assert case["method"] == "pmu"
    agree("compare, change in instructions", case["change"], 0.1, 0.005)
    case, = ours("compare", ".", "../head", "split/*", "--horizon", "20ms", code=3)["cases"]
    agree("compare, change in time", case["change"], 0.1, 0.05)
    assert case["culprits"][0]["function"] == "ten", case
    # Both sides get one place for the stack, the heap and libc only if the runner moved them.
    base, head = (set(Path(side, "addresses").read_text().splitlines())
                  for side in (".", "../head"))
    assert len({line.split()[2] for line in base & head}) >= 3, (base, head)
    # This follows the programs' files with a seccomp filter.
    case, = ours("compare", ".", "../copy", "gzip/*", "--changed-only")["cases"]
    assert case["method"] == "unchanged", case


def main():
    for side in "head", "base":
        os.chdir(f"/work/{side}")
        os.mkdir("scenarios")
        Path("scenarios/cases.lua").write_text(CASES)
    split, gzip = perf_stat_of_one_iteration(), perf_stat(*GZIP)
    check_doctor()
    check_profile(split)
    check_bench("split", split["instructions:u"])
    check_bench("gzip", gzip["instructions:u"])
    check_cpi(gzip)
    check_compare()
    check_throttling()

    print("As an ordinary user:")
    Path("/proc/sys/kernel/perf_event_paranoid").write_text("2")
    run("busybox", "chown", "-R", "1000", "/work")
    check_bench("split", split["instructions:u"], user=1000)


main()
