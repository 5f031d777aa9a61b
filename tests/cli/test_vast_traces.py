"""A small recording or result takes little memory and time, whatever it claims."""

import ctypes
import json
import resource
import struct

import pytest

from driver import RUNNER, Artifacts
from saved import measured, shards

MMAP, LOST, FORK, SAMPLE, ATTR, COMPRESSED = 1, 2, 7, 9, 64, 81
# The id, the address, the thread, the period and the call chain.
SAMPLE_TYPE = 1 << 16 | 1 | 2 | 256 | 32
USER = 2**64 - 512
CODE = 0x10000


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    # A sanitizer reserves terabytes.
    if b"__asan_init" not in RUNNER.read_bytes():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def record(kind, body):
    return struct.pack("<IHH", kind, 2, 8 + len(body)) + body


def event(ids=(1,), config=0):
    attr = struct.pack("<IIQQQ32x", 1, 64, config, 1, SAMPLE_TYPE)
    return record(ATTR, attr + struct.pack(f"<{len(ids)}Q", *ids))


def sample(*chain, pid=7, period=1):
    chain = (USER, *(chain or [CODE]))
    return record(SAMPLE, struct.pack(f"<QQIIQQ{len(chain)}Q", 1, chain[1], pid, pid, period,
                                      len(chain), *chain))


def mapping(start, pid=7, path=b"//anon"):
    return record(MMAP, struct.pack("<IIQQQ16s", pid, pid, start, 0x1000, 0, path))


def compressed(records):
    zstd, size = ctypes.CDLL("libzstd.so.1"), ctypes.c_size_t
    packed = ctypes.create_string_buffer(60_000)
    length = zstd.ZSTD_compress(packed, size(len(packed)), records, size(len(records)), 1)
    assert length > 0
    return record(COMPRESSED, packed.raw[:length])


def write(project, *records):
    (project.root / "trace").write_bytes(b"PERFILE2" + struct.pack("<Q", 16) + b"".join(records))


def report(project):
    project.run("report", "trace", "-o", "out", preexec_fn=cap)
    return Artifacts(project.root / "out")


def test_many_forks_of_a_process_with_many_mappings_share_them(project):
    pids = range(100, 10_100)
    write(project, event(), *(mapping(CODE * i, path=b"/absent/lib") for i in range(10_000, 0, -1)),
          *(record(FORK, struct.pack("<IIIIQ", pid, 7, pid, 7, 0)) + mapping(0, pid)
            for pid in pids), sample(pid=pids[-1]))
    assert report(project).share(r"\[lib\]") == 1


def test_ids_that_differ_only_in_their_upper_half_are_quick(project):
    write(project, event(), *(event([(8000 * i + j) << 32 for j in range(8000)])
                              for i in range(1, 50)), sample())
    assert report(project).case["profile"]["samples"] == 1


@pytest.mark.parametrize("size", [8, 0xf8f8])
def test_compressed_records_that_unpack_past_the_limit_are_left_unread(project, size):
    # Records of unknown types, which are skipped. The long one is all the same byte.
    filler = record(99, b"") if size == 8 else b"\xf8" * size
    write(project, event(), sample(), compressed(filler * ((16 << 20) // len(filler))) * 2000)
    profile = report(project).case["profile"]
    assert profile["samples"] == 1
    assert "more than the limit of 16 records or 16.0 KiB for each byte" in profile["partial"]


@pytest.mark.parametrize("vast", [sample(period=2**64 - 1), record(LOST, b"\xff" * 16)],
                         ids=["period", "lost"])
def test_a_count_that_would_wrap_the_sums_is_left_out(project, vast):
    write(project, event(), sample(period=5), vast, sample(period=5))
    profile = report(project).case["profile"]
    assert (profile["samples"], profile["lost"]) == (2, 0) and "2^63" in profile["partial"]
    summary = project.json("summary", "trace", "--min-cpu", "0")
    assert summary["processes"][0]["counters"] == {"cpu-clock": 10} and summary["lost"] == 0


def test_a_summary_of_too_many_events_in_too_many_processes_is_refused(project):
    write(project, *(event([i], i) for i in range(1, 10_001)),
          *(sample(pid=pid) for pid in range(1, 30_000)))
    assert "limit of 20,000,000 figures" in project.error("summary", "trace", code=1,
                                                          preexec_fn=cap)


def test_a_vast_name_in_a_deep_stack_is_refused(project):
    write(project, event(), sample(*[CODE + 1] * 4000))
    project.write("perf-7.map", f"{CODE:x} 10 {'n' * 1_000_000}\n")
    assert "limit of 32.0 KiB an address" in project.error("report", "trace", code=1,
                                                           preexec_fn=cap)


def test_thousands_of_inlined_calls_at_each_address_are_refused(project):
    write(project, event(), mapping(CODE, path=b"/absent/lib"), sample(*[CODE + 1] * 4000))
    path = report(project).path / "symbols.json"
    symbols = json.loads(path.read_text())
    for symbol in symbols["modules"][0]["addresses"].values():
        symbol["frames"] *= 20_000
    path.write_text(json.dumps(symbols))
    assert "limit of 32.0 KiB an address" in project.error("report", "out", code=1, preexec_fn=cap)


@pytest.mark.parametrize("lines, address", [
    ("0 ffffffff wide\n" + "".join(f"{i:x} 1 a\n" for i in range(100_000)), lambda i: 200_000 + i),
    (f"{CODE:x} 10 a\n" * 100_000 + f"{CODE:x} 10 wide\n", lambda i: CODE + 1),
], ids=["one wide entry", "one address used again"])
def test_a_perf_map_of_overlapping_entries_is_quick(project, lines, address):
    write(project, event(), *(sample(*(address(100 * i + j) for j in range(100)))
                              for i in range(2000)))
    project.write("perf-7.map", lines)
    assert report(project).share("wide") == 1


def test_names_that_almost_fit_a_runtimes_form_are_quick(project):
    names = ["JS:" + " /" * 4000, "a [b] " * 600 + "::)" * 1400 + "x", "JS:" + "a " * 4000]
    write(project, event(), sample())
    project.write("perf-7.map", f"{CODE:x} 10 JS:run /a.js:1\n"
                  + "".join(f"1 1 {name}\n" for name in names) * 100)
    assert report(project).share("run") == 1


def test_one_vast_name_among_many_cases_pads_no_other_row(project):
    cases = [measured(f"{name}/s") for name in ["n" * 500_000, *range(2000)]]
    printed = project.run("merge", *shards(project, cases), preexec_fn=cap).stdout
    assert "n" * 500_000 in printed and len(printed) < 1_000_000


def test_the_deepest_folded_stack_is_reported_and_a_deeper_one_refused(project):
    project.write("deeper", "a;b;" * 50_000 + "c 1\n")
    project.write("trace", "a;b;" * 49_999 + "a;b 1\n")
    assert report(project).case["profile"]["samples"] == 1
    assert "limit of 100000 frames" in project.error("report", "deeper", code=1, preexec_fn=cap)


@pytest.mark.parametrize("saved", [
    "\ufeff10000 10 first\r\n20000 10 last\r\n", "10000 10 first \t\n\n20000 10 last",
    "10000 10 first\r20000 10 last\r", "10000 10 first\n\0\0\0\ufeff20000 10 last\n",
])
def test_a_perf_map_gives_the_same_names_however_it_was_saved(project, saved):
    write(project, event(), sample(0x10001, 0x20001))
    project.write("perf-7.map", saved)
    assert [stack[1:] for stack in report(project).stacks()] == [("last", "first")]


@pytest.mark.parametrize("name, text, said", [
    ("perf-7.map", "10000 10 first\n", "perf-7.map is in UTF-16"),
    ("trace", "a;b 1\n\0a;c 1\n", "is not text"),
])
def test_wide_text_that_cannot_be_read_whole_is_refused(project, name, text, said):
    write(project, event(), sample())
    (project.root / name).write_text(text, encoding="utf-16")
    assert said in project.error("report", "trace", code=1)


def test_frames_that_come_after_their_samples_are_joined_to_them(project):
    kernel, deferred, cookie = 2**64 - 128, 2**64 - 640, 99
    attr = struct.pack("<IIQQQQQ16x", 1, 64, 0, 1, SAMPLE_TYPE, 0, 1 << 18)
    trailer = struct.pack("<IIQ", 7, 7, 1)
    in_kernel = record(SAMPLE, struct.pack("<QQIIQQ4Q", 1, 2**64 - 2**30, 7, 7, 1, 4, kernel,
                                           2**64 - 2**30, deferred, cookie))
    write(project, record(ATTR, attr + struct.pack("<Q", 1)), in_kernel, in_kernel,
          record(22, struct.pack("<4Q", cookie, 2, 0x10001, 0x20001) + trailer),
          record(5, struct.pack("<3Q", 0, 1, 1) + trailer))
    project.write("perf-7.map", "10000 10 first\n20000 10 last\n")
    made = report(project)
    assert {stack[1:]: count for stack, count in made.stacks().items()} == {
        ("last", "first", "[kernel]"): 2}
    assert made.case["profile"]["throttled"] == 1
    assert "throttled the sampling" in made.text("perf.report.txt")


@pytest.mark.parametrize("cpus, counted", [((0, 1), 0), ((0, 1, 1, 0, 1), 3)])
def test_the_throttle_at_the_start_of_each_hardware_counter_is_not_counted(project, cpus, counted):
    with_cpu, has_frequency, has_trailers = SAMPLE_TYPE | 128, 1 << 10, 1 << 18
    cycles = struct.pack("<IIQQQQQ16x", 0, 64, 0, 999, with_cpu, 0, has_frequency | has_trailers)
    write(project, record(ATTR, cycles + struct.pack("<Q", 1)),
          record(SAMPLE, struct.pack("<QQII5Q", 1, CODE, 7, 7, 0, 1, 2, USER, CODE)),
          *(record(5, struct.pack("<3QIIQQ", 0, 1, 1, 7, 7, cpu, 1)) for cpu in cpus))
    assert report(project).case["profile"]["throttled"] == counted
