"""Each limit of docs/limits.md: input at it passes, and input just past it is refused cheaply."""

import os
import resource
import struct
import zipfile

import pytest

from driver import ROOT, RUNNER
from runtimes import slow
from saved import measured, shards

MIB = 1 << 20
WORKER = 'command { operation = "op", run = { "true" } }\n'
UPTO = "local function upto(n) local all = {} for i = 1, n do all[i] = i end return all end\n"
BUNDLE = ROOT / "tests/fixtures/format-1/bundle.zip"
IS_SANITIZED = b"__asan_init" in RUNNER.read_bytes()


def caps(memory_mib=200, cpu_s=10):
    """Options of a run that dies if it takes more. Only these caps may stop its Lua."""

    def apply():
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_s * (8 if IS_SANITIZED else 1),) * 2)
        # The sanitizer reserves terabytes.
        if not IS_SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (memory_mib * MIB,) * 2)

    return {"preexec_fn": apply, "env": {"HOT_PATH_PROJECT_LUA_TIMEOUT": "10m"}}


def declare(project, text):
    return project.write("scenarios/cases.lua", WORKER + UPTO + text)


def scenario(keys):
    return f'scenario {{ name = "s", operations = {{ "op" }}, {keys} }}'


def matrix(count):
    return f'scenario {{ name = "s{{n}}", operations = {{"op"}}, vary = {{ n = upto({count}) }} }}'


def calls(count):
    return f'for n = 1, {count} do scenario {{ name = "s" .. n, operations = {{ "op" }} }} end'


@pytest.mark.parametrize("cases", [matrix, slow(calls)])
def test_a_project_may_have_250_000_cases_and_no_more(project, cases):
    declare(project, cases(250_000))
    assert project.run("list", **caps(600, 20)).stdout.count("\n") == 250_000
    declare(project, cases(250_001))
    said = project.error("list", code=1, **caps(600, 20))
    assert "cases.lua:3" in said and "250001" in said and "the limit is 250000" in said


def test_a_vast_matrix_is_refused_before_it_is_expanded(project):
    declare(
        project,
        """scenario { name = "{a}{b}{c}{d}", operations = { "op" },
           vary = { a = upto(999), b = upto(999), c = upto(999), d = upto(999) } }""",
    )
    assert "996005996001 combinations" in project.error("list", code=1, **caps())


def test_naming_many_cases_of_a_large_project_is_not_quadratic(project):
    declare(project, matrix(100_000))
    names = [f"op/s{n}" for n in range(70_001, 100_001)]
    assert project.run("list", *names, **caps(400)).stdout.split() == names
    quick = ("--budget", "1ms", "--set", "n=1", "--shard", "1/30000")
    for command in (["bench"], ["compare", ".", "."]):
        shard = project.json(*command, *names, *quick, **caps(600))["shard"]
        assert shard["matrix_cases"] == len(names)


@pytest.mark.slow
def test_large_results_are_merged_compared_and_followed(project):
    cases = [measured(f"op/s{n}", process_ns_per_op=[99, 100, 101]) for n in range(10_000)]
    project.run("merge", *shards(project, cases, 4), "--save", "all/1.json", **caps(800, 20))
    printed = project.run("compare", "all/1.json", "all/1.json", **caps(800, 20)).stdout
    assert "op/s9999 " in printed
    assert len(project.json("history", "all", **caps(800, 20))["cases"]) == 10_000


def nested(levels):
    return f"local t = {{}} for _ = 2, {levels} do t = {{ t }} end\n"


@pytest.mark.parametrize(
    "text, most, said",
    [
        (
            lambda size: f'scenario {{ name = ("n"):rep({size}), operations = {{ "op" }} }}',
            65536,
            "has 65537 bytes, and the limit is 65536",
        ),
        (
            lambda size: f'alias {{ [("n"):rep({size})] = "op" }}',
            65536,
            "has 65537 bytes, and the limit is 65536",
        ),
        (
            lambda levels: nested(levels) + 'require("hot_path").json.encode(t)',
            1000,
            "the limit of 1000 levels",
        ),
        (
            lambda cpus: f'command {{ operation = "c", run = {{ "true" }}, cpus = {cpus} }}',
            1024,
            "from 1 to 1024, not 1025",
        ),
        (lambda count: scenario(f"iterations = {count}"), 10**12, "limit is 1,000,000,000,000"),
    ],
    ids=["scenario-name", "operation-name", "json-nesting", "cpus", "iterations"],
)
def test_a_declaration_passes_at_its_limit_and_not_beyond(project, text, most, said):
    declare(project, text(most))
    project.run("list", **caps())
    declare(project, text(most + 1))
    assert said in project.error("list", code=1, **caps())


def test_nesting_in_the_source_ends_at_luas_limit(project):
    declare(project, "local t = " + "{" * 180 + "}" * 180)
    project.run("list", **caps())
    declare(project, "local t = " + "{" * 200 + "}" * 200)
    said = project.error("list", code=1, **caps())
    assert "cases.lua" in said and "limit of about 190 levels" in said


def test_a_chain_of_require_ends_at_1000_files(project):
    for link in range(2, 1002):
        project.write(f"lib/m{link}.lua", f"require 'm{link + 1}'" if link < 1001 else "")
    declare(project, "require 'm3'")
    project.run("list", **caps())
    declare(project, "require 'm2'")
    said = project.error("list", code=1, **caps())
    assert "file 1001 in a chain of require, and the limit is 1000" in said


def test_lua_may_keep_most_of_its_memory_and_no_more(project):
    hoard = 'local t = {{}} for i = 1, {} do t[i] = ("x"):rep(1 << 10):rep(1 << 10) end'
    declare(project, hoard.format(450))
    project.run("list", **caps(1300, 20))
    declare(project, hoard.format(1025))
    assert "cases.lua:3: Lua needs more than its limit of 1.0 GiB" in project.error(
        "list", code=1, **caps(1300, 20)
    )


def test_an_endless_loop_ends_at_the_time_limit(project):
    declare(project, "while true do end")
    limited = {**caps(), "env": {"HOT_PATH_PROJECT_LUA_TIMEOUT": "200ms"}}
    assert "the limit of 200.0 ms" in project.error("list", code=1, **limited)


@pytest.mark.slow
def test_a_generated_input_may_have_256_mib_and_no_more(project):
    made = 'input = function() return ("x"):rep(1 << 14):rep(1 << 14) .. "{}" end'
    declare(project, scenario(made.format("")))
    [case] = project.json("bench", "--budget", "1ms", **caps(1300, 30))["cases"]
    assert case["input_bytes"] == 256 * MIB
    declare(project, scenario(made.format("x")))
    said = project.error("bench", code=1, **caps(1300, 20))
    assert "268435457 bytes, and the limit is 268435456" in said


FILES = [
    ("scenarios/more.lua", 64, ["list"]),
    ("hot-path.ini", 1, ["list"]),
    ("data", 256, ["bench"]),
    ("saved/a.json", 256, ["compare", "saved/a.json", "."]),
    ("saved/a.json", 256, ["merge", "saved/a.json"]),
    ("saved/a.json", 256, ["history", "saved"]),
    ("stacks.folded", 1024, ["report", "stacks.folded", "--output", "out"]),
]


@pytest.mark.parametrize("name, mib, arguments", FILES)
def test_a_file_one_byte_too_large_is_refused_unread(project, name, mib, arguments):
    declare(project, scenario('input = "data"'))
    os.truncate(project.write(name, "main 1\n" * 99), mib * MIB + 1)
    said = project.error(*arguments, code=1, **caps())
    assert f"{name} is larger than the limit of" in said and f"{mib * MIB + 1:,} bytes" in said


@pytest.mark.parametrize("name, mib", [("symbols", 256), ("sources", 16), ("timeline", 16)])
def test_an_artifact_one_byte_too_large_is_refused_unread(project, name, mib):
    zipfile.ZipFile(BUNDLE).extractall(project.root / "run")
    os.truncate(project.write(f"run/{name}.json", ""), mib * MIB + 1)
    said = project.error("report", "run", "--output", "out", code=1, **caps())
    assert f"{name}.json is larger than the limit of {mib}.0 MiB" in said


def test_files_of_exactly_the_limit_are_read(project):
    last = "\n[project]\nlua_timeout = 1h"
    project.write("hot-path.ini", "\n\u00a0" * 300_000 + last)
    with open(project.root / "hot-path.ini", "a") as file:
        file.write(" " * (MIB - file.tell()))
    with open(declare(project, scenario("") + "--"), "a") as file:
        file.write("x" * (64 * MIB - file.tell()))
    assert project.run("list", **caps(900, 20)).stdout == "op/s\n"


def link_to_device(path):
    path.symlink_to("/dev/zero")


@pytest.mark.parametrize(
    "make, name, arguments",
    [
        (make, name, arguments)
        for make in (os.mkfifo, os.mkdir, link_to_device)
        for name, _, arguments in FILES
        # A folder is a side that compare takes.
        if (make, arguments[0]) != (os.mkdir, "compare")
    ],
)
def test_a_pipe_a_folder_or_a_device_in_place_of_a_file_is_named(project, make, name, arguments):
    declare(project, scenario('input = "data"'))
    (project.root / name).parent.mkdir(exist_ok=True)
    make(project.root / name)
    said = project.error(*arguments, code=1, **caps())
    assert name in said or "zero is a device" in said


def test_a_saved_result_may_come_through_a_pipe(project):
    [name] = shards(project, [measured("op/s", 123.0)])
    slowly = ["sh", "-c", f'(sleep 0.2; cat {name}) | "$@"', "sh"]
    assert project.json("merge", "/dev/stdin", prefix=slowly)["cases"][0]["ns_per_op"] == 123


def test_json_may_nest_2048_levels_and_no_more(project):
    [name] = shards(project, [measured("op/s")], notes="NOTES")
    text = (project.root / name).read_text()
    project.write(name, text.replace('"NOTES"', "[" * 2047 + "]" * 2047))
    project.run("merge", name, **caps())
    project.write(name, text.replace('"NOTES"', "[" * 2048 + "]" * 2048))
    assert "the limit of 2048 levels" in project.error("merge", name, code=1, **caps())


def test_a_line_of_the_protocol_ends_at_64_kib(project):
    endless = "echo hot-path 1 >&4; tr -d '\\\\n' </dev/zero >&4"
    project.write(
        "scenarios/cases.lua",
        f'worker {{ operations = {{ "op" }}, run = {{ "sh", "-c", "{endless}" }} }}' + scenario(""),
    )
    assert "65536 bytes" in project.run("bench", code=2, **caps()).stdout


def extend_bundle(project, entries):
    path = project.root / "run.zip"
    path.write_bytes(BUNDLE.read_bytes())
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as bundle:
        for name, data in entries(len(bundle.namelist())):
            bundle.writestr(name, data)
    return path


@pytest.mark.slow
def test_a_bundle_may_have_20_000_entries_and_no_more(project):
    extend_bundle(project, lambda has: ((f"note-{n}", "") for n in range(has, 20_000)))
    project.run("summary", "run.zip", **caps())
    extend_bundle(project, lambda has: ((f"note-{n}", "") for n in range(has, 20_001)))
    said = project.error("summary", "run.zip", code=1, **caps())
    assert "20001 entries, and the limit is 20000" in said


@pytest.mark.parametrize(
    "packed, unpacked, said",
    [
        (None, 256 * MIB, "limit for its size is 256.0 MiB"),
        (1 << 30, 1 << 30, "would unpack to 1.0 GiB, and the limit for its size is 256.0 MiB"),
        (None, 10, "its perf-1.map is damaged"),
    ],
    ids=["large", "false-packed-size", "false-unpacked-size"],
)
def test_a_bundle_cannot_fill_the_disk(project, packed, unpacked, said):
    path = extend_bundle(project, lambda _: [("perf-1.map", bytes(8 * MIB))])
    data = bytearray(path.read_bytes())
    sizes_at = data.rindex(b"PK\1\2") + 20
    packed = packed or struct.unpack_from("<I", data, sizes_at)[0]
    struct.pack_into("<II", data, sizes_at, packed, unpacked)
    path.write_bytes(data)
    assert said in project.error("summary", "run.zip", code=1, **caps())


def test_pack_refuses_a_folder_whose_bundle_could_not_be_opened(project):
    zipfile.ZipFile(BUNDLE).extractall(project.root / "run")
    os.truncate(project.root / "run/perf.data", 8 << 30)
    said = project.error("pack", "run", code=1, **caps())
    assert "limit for its size is 8.0 GiB" in said and not (project.root / "run.zip").exists()
