import json
import struct
from pathlib import Path

import pytest

from driver import PERF, WORKERS, tool

CYCLES, INSTRUCTIONS, SWITCHES = (0, 0), (0, 1), (1, 3)
# IDENTIFIER, IP, TID, TIME and PERIOD; READ; and a read of a GROUP with each ID.
SAMPLE_TYPE, READ, GROUP_FORMAT = 0x10107, 0x10, 0xC


def record(kind, body, misc=2):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def comm(pid, name):
    return record(3, struct.pack("<II16s", pid, pid, name.encode()))


def sample(event, pid, period, totals=()):
    read = b"".join(struct.pack("<QQ", total, i + 1) for i, total in enumerate(totals))
    read = struct.pack("<Q", len(totals)) + read if totals else b""
    return record(9, struct.pack("<QQIIQQ", event + 1, 0x1000, pid, pid, 0, period) + read)


def write_trace(path, events, records, is_group=False):
    """A perf.data as a machine with hardware counters would give. Event i has the id i + 1."""
    ids_at = 104 + 144 * len(events)
    attrs = b"".join(
        struct.pack(
            "<IIQQQQ88xQQ",
            kind,
            128,
            config,
            1,
            SAMPLE_TYPE | READ * is_group,
            GROUP_FORMAT * is_group,
            ids_at + 8 * i,
            8,
        )
        for i, (kind, config) in enumerate(events)
    )
    ids = b"".join(struct.pack("<Q", i + 1) for i in range(len(events)))
    data = b"".join(records)
    header = struct.pack(
        "<8s6Q48x", b"PERFILE2", 104, 144, 104, len(attrs), ids_at + len(ids), len(data)
    )
    path.write_bytes(header + attrs + ids + data)
    return path


def test_cpi_adds_up_by_name_in_order_without_regard_to_case(project):
    counts = {1: (1000, 600), 2: (200, 300), 3: (500, 250), 4: (30, 20), 5: (7, 0)}
    records = [comm(1, "gzip"), comm(2, "gzip"), comm(3, "Zip"), comm(5, "awk")]
    records += [sample(i, pid, both[i]) for pid, both in counts.items() for i in (0, 1)]
    records.append(record(2, struct.pack("<QQ", 1, 12)))
    trace = write_trace(project.root / "trace", [CYCLES, INSTRUCTIONS], records)
    done = project.run("summary", trace, "--cpi")
    assert done.stdout.splitlines() == [
        "awk: Cycles: 7; Instructions: 0; CPI: -",
        "gzip: Cycles: 1200; Instructions: 900; CPI: 1.3333",
        "Unknown: Cycles: 30; Instructions: 20; CPI: 1.5",
        "Zip: Cycles: 500; Instructions: 250; CPI: 2",
    ]
    assert "12 events were lost" in done.stderr
    assert project.json("summary", trace, "--cpi")["processes"][3]["cpi"] == 2


def test_counts_read_at_each_switch_go_to_the_process_that_ran(project):
    records = [comm(1, "one"), comm(2, "two")] + [
        sample(0, pid, 1, totals)
        for pid, totals in [(1, (1, 100, 50)), (2, (2, 1100, 550)), (1, (3, 1300, 600))]
    ]
    trace = write_trace(project.root / "trace", [SWITCHES, CYCLES, INSTRUCTIONS], records, True)
    one, two = project.json("summary", trace)["processes"]
    assert (one["name"], one["context_switches"], one["cpu_seconds"]) == ("one", 2, None)
    assert (one["counters"]["cycles"], one["counters"]["instructions"]) == (300, 100)
    assert (two["counters"]["cycles"], two["counters"]["instructions"]) == (1000, 500)


@pytest.mark.parametrize("event, missing", [(CYCLES, "instructions"), (INSTRUCTIONS, "cycles")])
def test_cpi_says_which_counter_is_missing(project, event, missing):
    trace = write_trace(project.root / "trace", [event], [sample(0, 1, 100)])
    assert f"has no {missing}," in project.error("summary", trace, "--cpi", code=2)


def test_a_windows_trace_is_refused_by_name(project):
    (project.root / "trace.etl").write_bytes(bytes(4096))
    assert "Windows" in project.error("summary", "trace.etl", code=1)


@pytest.fixture
def accountant(project):
    """A program of two processes, which writes the kernel's account of each to a file."""
    tool("cc", "-O2", WORKERS / "accountant.c", "-o", project.root / "accountant")
    return project.root / "accountant"


def assert_agrees_with_the_kernel(project, trace):
    rows = project.json("summary", trace)["processes"]
    accounts = [json.loads(line) for line in (project.root / "accounts").read_text().splitlines()]
    assert [row["name"] for row in rows] == ["accountant", "a (busy) child"]
    for row in rows:
        [account] = [account for account in accounts if account["pid"] == row["pid"]]
        # The kernel's CPU time leaves out what the hypervisor took, and a trace cannot.
        assert 0.95 * account["cpu"] < row["cpu_seconds"] < 1.05 * account["on_cpu"]
        assert row["context_switches"] == pytest.approx(account["switches"], rel=0.05)
    [busiest] = project.json("summary", trace, "--min-cpu", f"{rows[1]['cpu_seconds'] + 0.001}s")[
        "processes"
    ]
    assert busiest == rows[0]


@pytest.mark.timing
def test_our_recording_agrees_with_the_kernel_for_an_ordinary_user(project, accountant):
    project.become_ordinary_user()
    project.run("record", "--output", "trace", "--", accountant)
    assert_agrees_with_the_kernel(project, "trace")
    assert "a (busy) child" in project.run("summary", "trace", "--min-cpu", "0").stdout


@pytest.mark.timing
def test_stock_perf_s_recording_agrees_with_the_kernel(project, accountant):
    tool(
        PERF,
        "record",
        "-N",
        "-o",
        "perf.data",
        "--switch-events",
        "-e",
        "cpu-clock",
        accountant,
        cwd=project.root,
    )
    assert_agrees_with_the_kernel(project, "perf.data")


@pytest.mark.timing
def test_a_trace_with_no_switches_has_no_false_zero(project, accountant):
    tool(PERF, "record", "-N", "-o", "perf.data", "-e", "cpu-clock", accountant, cwd=project.root)
    row = project.json("summary", "perf.data")["processes"][0]
    assert row["context_switches"] is None
    assert row["cpu_seconds"] == pytest.approx(row["counters"]["cpu-clock"] / 1e9)


@pytest.mark.timing
@pytest.mark.parametrize("flags, warns", [([], True), (["--switch-events"], False)])
def test_cpu_time_that_lacks_the_kernel_brings_a_warning(project, accountant, flags, warns):
    tool(PERF, "record", "-N", "-o", "trace", "-e", "cpu-clock:u", *flags, accountant,
         cwd=project.root)
    assert ("leaves out the kernel" in project.run("summary", "trace").stderr) == warns


@pytest.mark.timing
@pytest.mark.skipif(
    not any(Path("/sys/bus/event_source/devices").glob("cpu*")), reason="this machine has no PMU"
)
def test_cpi_of_a_real_program(project, accountant):
    project.run("record", "--output", "trace", "--", accountant)
    rows = project.json("summary", "trace", "--cpi")["processes"]
    assert all(0.05 < row["cpi"] < 50 for row in rows) and len(rows) == 2
