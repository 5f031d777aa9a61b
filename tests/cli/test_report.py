"""`report` on what stock perf records, on artifact folders and on folded stacks."""

import json
import os
import platform
import re
import shutil
import struct
from collections import Counter

import jsonschema
import pytest

from driver import PERF, Artifacts, contents, tool
from runtimes import npm_package

pytestmark = pytest.mark.timing

DWARF = ["--call-graph", "dwarf"]
CLOCK = ["-e", "cpu-clock"]
KINDS = {
    "no stacks": CLOCK,
    "frame pointers": [*CLOCK, "-g"],
    "dwarf": [*CLOCK, *DWARF],
    "compressed": [*CLOCK, *DWARF, "-z"],
    "several events": ["-e", "dummy,cpu-clock,page-faults", "-g"],
    "group": ["-e", "{cpu-clock,page-faults}"],
    "build ids in mappings": [*CLOCK, "--buildid-mmap"],
    "whole machine": [*CLOCK, "-a", "-g"],
}
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root may sample the kernel")


def build(project, *flags):
    project.copy("stock.c")
    tool("cc", "-O0", "-g", "-pthread", *flags, "stock.c", "-o", "stock", cwd=project.root)


def record(project, *options, output="perf.data"):
    build(project)
    tool("sh", "-c", '"$@" >piped.data', "sh", PERF, "record", "-N", "--no-bpf-event", "-F", "4999",
         "-o", output, *options, "./stock", cwd=project.root)
    return project.root / ("piped.data" if output == "-" else output)


def perf_view(data, event="cpu-clock"):
    """One event's samples, and the share in points of each function of the program."""
    text = tool(PERF, "report", "-i", data, "--stdio", "--no-children", "--no-group", "-n",
                "-g", "none", "--sort", "dso,sym")
    [table] = [part for part in text.split("# Samples: ")[1:] if f"'{event}" in part.split("\n")[0]]
    rows = re.findall(r"^ +([\d.]+)% +(\d+) +(\S+).*\[.\] (\S+)", table, re.M)
    return (sum(int(row[1]) for row in rows),
            {name: float(share) for share, _, module, name in rows if module == "stock"})


def assert_agrees_with_perf(project, data, *options, event="cpu-clock"):
    made = project.profile("report", data, *options)
    samples, shares = perf_view(data, event)
    assert made.case["profile"]["samples"] == samples == sum(made.stacks().values())
    assert made.case["profile"]["partial"] is None
    table = made.text("perf.report.txt").split("\nFunctions\n")[1]
    top = {name: share for name, share in shares.items() if share > 2}
    assert top
    for name, share in top.items():
        assert abs(float(re.search(rf"([\d.]+)% +[\d.]+% +stock +{name}\n", table)[1]) - share) <= 1
    return made


def records(data):
    """The offset, type and size of each record in a file that is not a pipe's."""
    at, size = struct.unpack_from("QQ", data, 40)
    end = at + size
    while at < end:
        kind, _, length = struct.unpack_from("IHH", data, at)
        yield at, kind, length
        at += length


def replace_records(data, new):
    """The file with other records, and its table of features moved to follow them."""
    start, size = struct.unpack_from("QQ", data, 40)
    tail = bytearray(data[start + size:])
    for entry in range(bin(int.from_bytes(data[72:104], "little")).count("1")):
        [offset] = struct.unpack_from("Q", tail, 16 * entry)
        struct.pack_into("Q", tail, 16 * entry, offset + len(new) - size)
    return data[:48] + struct.pack("Q", len(new)) + data[56:start] + new + tail


# A recording of the whole machine would take in the other tests' programs of the same name.
@pytest.mark.parametrize("kind", [
    pytest.param(kind, marks=[pytest.mark.alone] * ("-a" in KINDS[kind])) for kind in KINDS])
def test_a_stock_recording_reads_as_it_does_in_perf(project, kind):
    if kind == "whole machine" and os.geteuid() != 0:
        pytest.skip("only root may record the whole machine")
    made = assert_agrees_with_perf(project, record(project, *KINDS[kind]))
    assert json.loads(made.text("result.json"))["host"]["kernel"] == platform.release()
    if kind in ("frame pointers", "dwarf", "compressed"):
        assert made.share("spin") >= made.share("sixty") * 0.95 > 0


@pytest.mark.parametrize("options", [["-g"], [*DWARF, "-z"]])
def test_what_perf_wrote_to_a_pipe_is_read(project, options):
    assert_agrees_with_perf(project, record(project, *CLOCK, *options, output="-"))


def test_a_leader_that_reads_its_group_gives_samples_of_each_member(project):
    data = record(project, "-e", "{cpu-clock,page-faults}:S")
    assert_agrees_with_perf(project, data)
    assert_agrees_with_perf(project, data, "--event", "page-faults", event="page-faults")


def test_other_events_are_listed_and_can_be_chosen_without_the_binary(project):
    data = record(project, "-e", "cpu-clock,page-faults/period=1/")
    made = project.profile("report", data)
    assert re.search(r"also has +page-faults", made.text("perf.report.txt"))
    assert "one of: cpu-clock" in project.error("report", data, "--event", "cycles", code=1)
    samples, _ = perf_view(data, "page-faults")
    (project.root / "stock").unlink()
    project.run("report", made.path, "--event", "page-faults")
    assert made.case["profile"]["samples"] == samples
    assert made.share("touch_pages") > 0


def test_the_two_kinds_of_core_of_a_hybrid_cpu_add_up(project):
    data = record(project, "-e", "cpu-clock/name=first/,task-clock/name=other/")
    both = perf_view(data, "first")[0] + perf_view(data, "other")[0]
    for old, new in (b"first", b"cpu_core/cycles/"), (b"other", b"cpu_atom/cycles/"):
        data.write_bytes(data.read_bytes().replace(old.ljust(24, b"\0"), new.ljust(24, b"\0")))
    profile = project.profile("report", data).case["profile"]
    assert (profile["event"], profile["samples"]) == ("cycles", both)


def test_the_aligned_kind_of_compressed_record_is_read(project):
    path = record(project, *CLOCK, "-g", "-z")
    expected = project.profile("report", path).stacks()
    data, new = path.read_bytes(), b""
    for at, kind, length in records(data):
        body = data[at + 8:at + length]
        padded = body + bytes(-len(body) % 8)
        new += (struct.pack("IHHQ", 83, 0, 16 + len(padded), len(body)) + padded if kind == 81
                else data[at:at + length])
    path.write_bytes(replace_records(data, new))
    assert project.profile("report", path).stacks() == expected


def test_records_are_put_in_order_and_lost_samples_count_once(project):
    path = record(project, *CLOCK, "-g")
    expected = project.profile("report", path)
    stacks, lost = expected.stacks(), expected.case["profile"]["lost"]
    data = path.read_bytes()
    kernels = [data[at:at + length] for at, kind, length in records(data) if kind < 64]
    samples = [one for one in kernels if one[0] == 9]
    others = [one for one in kernels if one[0] != 9]
    told = struct.pack("IHHQQQQ", 2, 0, 40, 0, 7, 0, 1)
    total = struct.pack("IHHQQQ", 13, 0, 32, 9, 0, 0)
    end_of_round = struct.pack("IHH", 68, 0, 8)
    disordered = [*samples, end_of_round, *others, told, total]
    path.write_bytes(replace_records(data, b"".join(disordered)))
    made = project.profile("report", path)
    assert made.stacks() == stacks
    assert made.case["profile"]["lost"] == lost + 9


@pytest.mark.parametrize("harm, said", [
    (lambda data: data[:len(data) // 2], "cut short"),
    (lambda data: data[:48] + bytes(8) + data[56:len(data) // 2], "never finished"),
    (lambda data: data[:len(data) // 2].ljust(len(data), b"\0"), "damaged"),
], ids=["cut short", "never finished", "zeroed"])
def test_what_is_left_of_a_recording_is_reported_as_partial(project, harm, said):
    data = record(project, *CLOCK, *DWARF)
    whole, _ = perf_view(data)
    data.write_bytes(harm(data.read_bytes()))
    made = project.profile("report", data)
    for _ in range(2):
        assert 0 < made.case["profile"]["samples"] < whole
        assert said in made.case["profile"]["partial"]
        assert re.search(r"Grade: poor\n.*partial", made.text("perf.report.txt"))
        assert "partial" in project.run("report", made.path).stdout


@pytest.mark.quick
@pytest.mark.parametrize("name, data, said", [
    ("notes.txt", b"Dear reader,\n", "notes.txt:1: neither a perf.data nor folded stacks"),
    ("perf.data", b"", "is empty"),
    ("perf.data", b"\x7fELF" + bytes(200), "an ELF program"),
    ("Trace.ETL", b"main 1\n", "Windows ETW trace"),
    ("perf.data", b"2ELIFREP" + bytes(200), "other byte order"),
    ("perf.data", b"PERFILE2" + struct.pack("Q", 104), "cut short"),
    ("perf.data", b"PERFILE2" + struct.pack("4Q", 104, 144, 104, 1 << 60) + bytes(200), "damaged"),
    ("threads/data", b"PERFILE2" + bytes(200), "directory format"),
    ("bad.folded", b"a;b 1\r\n\r\na;c\r\n", "bad.folded:3: no count"),
    ("diff.folded", b"a;b 1 2\na;c 3 4\n", "two counts"),
])
def test_a_foreign_file_is_refused_for_what_it_is(project, name, data, said):
    project.write(name, "").write_bytes(data)
    assert said in project.error("report", name.split("/")[0], code=1)
    assert not project.folders()


def test_an_empty_feature_section_is_no_damage(project):
    path = record(project, *CLOCK)
    data = bytearray(path.read_bytes())
    features = int.from_bytes(data[72:104], "little")
    cpu_description = 8
    entry = bin(features % (1 << cpu_description)).count("1")
    assert features >> cpu_description & 1
    struct.pack_into("Q", data, sum(struct.unpack_from("QQ", data, 40)) + 16 * entry + 8, 0)
    path.write_bytes(data)
    assert project.profile("report", path).case["profile"]["partial"] is None


def test_copied_stacks_of_another_architecture_are_refused(project):
    data = record(project, *CLOCK, *DWARF)
    ours = platform.machine().encode().ljust(16, b"\0")
    data.write_bytes(data.read_bytes().replace(ours, b"s390x".ljust(16, b"\0")))
    assert "DWARF stacks of s390x" in project.error("report", data, code=1)


@pytest.mark.parametrize("options", [[], ["-z"]], ids=["build ids", "none"])
def test_a_rebuilt_program_lends_no_names(project, options):
    data = record(project, *CLOCK, *options)
    build(project, "-DHOTTEST=impostor")
    os.utime(project.root / "stock", (0, data.stat().st_mtime + 2))
    made = project.profile("report", data)
    assert made.share("impostor|sixty") == 0 < made.share(r"\[stock\]")


@needs_root
def test_only_this_kernel_lends_its_names(project):
    data = record(project, *CLOCK, "-g")
    assert project.profile("report", data).share(".*_fault") > 0
    release = platform.release().encode()
    data.write_bytes(data.read_bytes().replace(release, b"0" + release[1:]))
    made = project.profile("report", data)
    assert made.share(".*_fault") == 0 < made.share(r"\[kernel\]")


@needs_root
def test_a_perf_map_is_copied_unless_it_is_another_users(project):
    data = record(project, *CLOCK)
    name = f"perf-{tool(PERF, 'script', '-i', data, '-F', 'pid').split()[0]}.map"
    beside = project.write(name, "1000 10 generated\n")
    assert project.profile("report", data).text(name) == beside.read_text()
    os.chown(beside, 65534, 65534)
    assert not (project.profile("report", data).path / name).exists()


def test_a_folder_gives_the_same_reports_with_its_program_gone(project):
    project.worker("split.c", "split", flags="-DINLINED", compiler="cc")
    made = project.profile("split", "2000", "plain")
    before = contents(made.path)
    (project.root / "worker").unlink()
    moved = shutil.move(made.path, project.root / "moved")
    for name in ("perf.report.txt", "stacks.folded", "flamegraph.svg", "perf.stat.txt",
                 "report.html"):
        (moved / name).unlink()
    assert project.json("report", moved) == json.loads(before["result.json"])
    project.run("report", moved, "--output", "copy")
    for folder in (moved, project.root / "copy"):
        after = contents(folder)
        assert [name for name in before if after[name] != before[name]] == []


def test_the_output_of_a_stock_recording_is_an_artifact_folder(project):
    data = record(project, *CLOCK, *DWARF)
    made = project.profile("report", "perf.data")
    assert made.path == project.root / ".artifacts/profiling/perf.data-report"
    before = contents(made.path)
    (project.root / "stock").unlink()
    project.run("report", made.path)
    assert contents(made.path) == before
    assert perf_view(made.path / "perf.data")[0] == perf_view(data)[0]
    inside = made.path / "perf.data"
    assert "replace the input" in project.error("report", inside, "-o", made.path, code=1)


@pytest.mark.quick
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_folded_stacks_are_read_as_people_save_them(project, encoding):
    text = ("main;operator new(unsigned long) 3\r\n\r\n# note\r\n"
            "main;</script>\t4 \r\nmain;</script> 1")
    (project.root / "in.folded").write_bytes(text.encode(encoding))
    made = project.profile("report", "in.folded")
    project.run("report", made.path)
    assert made.stacks() == {("main", "operator new(unsigned long)"): 3, ("main", "</script>"): 5}
    assert made.case["profile"]["lost"] is None


def test_the_speedscope_file_fits_its_schema(project):
    schema = npm_package("speedscope") / "dist/release/file-format-schema.json"
    made = project.profile("report", record(project, *CLOCK, "-g"))
    jsonschema.validate(json.loads(made.text("speedscope.json")), json.loads(schema.read_text()))


def test_the_speedscope_file_has_each_thread(project):
    made = project.profile("report", record(project, *CLOCK, "-g"))
    document = json.loads(made.text("speedscope.json"))
    assert len([one for one in document["profiles"] if one["name"].startswith("stock ")]) == 2
    weights = Counter()
    for profile in document["profiles"]:
        assert sum(profile["weights"]) == profile["endValue"]
        for stack, weight in zip(profile["samples"], profile["weights"], strict=True):
            names = [document["shared"]["frames"][frame]["name"] for frame in stack]
            weights["sixty" in names] += weight
    assert weights[True] / weights.total() == pytest.approx(made.share("sixty"), abs=0.01)


@pytest.mark.slow
def test_two_folders_give_culprits_and_still_compare_without_a_profile(project):
    project.worker("split.c", "split", compiler="cc")
    base = project.profile("split", "5000", "plain", "--output", "base")
    source = project.root / "split.c"
    source.write_text(source.read_text().replace("SPIN(2000)", "SPIN(400000)"))
    head = Artifacts(project.root / "head")
    project.run("split", "500", "plain", "--output", head.path)
    [case] = project.json("compare", base.path, head.path, code=2)["cases"]
    assert case["culprits"][0]["function"] == "ten"
    (head.path / "perf.data").unlink()
    [case] = project.json("compare", base.path, head.path, code=2)["cases"]
    assert case["change"] > 0 and not case["culprits"]
    assert "has no perf.data" in case["reason"]
