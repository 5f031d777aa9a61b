"""Spaces and accents in every path, and a locale with a decimal comma, change no result."""

import hashlib
import json
import os
import re
import shutil
import struct

import pytest

from driver import RUNNER, WORKERS, Artifacts, Project
from runtimes import link_tools, needs, slow
from sides import DOUBLE, WIDE, commit, write_side
from test_runtimes import declare

pytestmark = pytest.mark.timing

ODD = "l'été 50% (à)"


@pytest.fixture
def abroad(project, german):
    """A project whose own folder, runner, cache and temporary folder all have odd names."""
    top = project.root / ODD
    made = Project(top / f"project {ODD}")
    (top / "runner").mkdir()
    for path in RUNNER.parent.iterdir():
        if path.name in ("include", "bindings"):
            shutil.copytree(path, top / "runner" / path.name)
        elif "hot-path" in path.name and path.is_file():
            shutil.copy(path, top / "runner")
    made.runner = top / "runner" / RUNNER.name
    (top / "tmp").mkdir()
    link_tools(top / "cache")
    made.env = {"TMPDIR": str(top / "tmp"), "XDG_CACHE_HOME": str(top / "cache"), **german}
    yield made
    assert os.listdir(top / "tmp") == []


def test_a_profile_is_made_packed_and_reported(abroad):
    write_side(abroad.root, scenario='input = "dé jà.txt"', compiler="cc")
    abroad.write("dé jà.txt", "bytes")
    made = abroad.profile("work", 20000, "--output", f"run {ODD}")
    assert made.share("parse_string") > 0.1 and made.case["input_bytes"] == 5
    assert "knobs.c:" in made.text("perf.report.txt")
    abroad.run("pack", made.path)
    abroad.run("report", f"run {ODD}.zip", "--output", f"again {ODD}")
    assert Artifacts(abroad.root / f"again {ODD}").stacks() == made.stacks()


def test_bench_counts_allocations_and_instructions_and_saves_them(abroad):
    write_side(abroad.root, compiler="cc")
    abroad.run("bench", "--budget", "0.05s", "--metric", "instructions", "--save", f"{ODD}/a.json")
    [case] = json.loads((abroad.root / ODD / "a.json").read_text())["cases"]
    assert case["allocations_per_op"] is not None and case["instructions_per_op"] > 1000
    assert abroad.json("history", ODD)["cases"][0]["values"] == [case["ns_per_op"]]


@pytest.mark.slow
def test_revisions_are_compared(abroad):
    commit(write_side(abroad.root, compiler="cc"))
    write_side(abroad.root, DOUBLE, compiler="cc")
    [case] = abroad.json("compare", "main", *WIDE, code=3)["cases"]
    assert case["culprits"][0]["function"] == "parse_string"


@pytest.mark.parametrize("runtime", ["node", slow("jvm"), "python"])
def test_a_managed_worker_is_profiled_with_names(abroad, runtime):
    needs(runtime)
    declare(abroad, runtime)
    made = abroad.profile("split", 100)
    assert made.share(".*[sS]plit.*") > 0.1


def test_numbers_keep_their_point_in_lua_in_a_worker_and_on_the_screen(abroad):
    shutil.copy(WORKERS / "conformance/worker.c", abroad.root)
    abroad.write(
        "localised.c",
        """#include "worker.c"
        #include <locale.h>
        __attribute__((constructor)) static void adopt_the_locale(void) {
            if (!setlocale(LC_ALL, "") || *localeconv()->decimal_point != ',') abort();
        }""",
    )
    abroad.write(
        "scenarios/cases.lua",
        """os.setlocale ""
        worker { operations = { "read-number" }, run = { "./w" }, build = "cc localised.c -o w" }
        scenario { name = "{value}", operations = { "read-number" }, vary = { value = { 1.25 } },
                   threshold = "2.5%" }""",
    )
    printed = abroad.run("bench", "--budget", "0.05s", "--save", "a.json").stdout
    [case] = json.loads((abroad.root / "a.json").read_text())["cases"]
    assert case["params"] == {"value": 1.25} and "read-number/1.25" in printed
    assert case["result_digest"] == hashlib.sha256(struct.pack("<d", 1.25)).hexdigest()[:16]
    assert not re.search(r"\d,\d\d?\b", printed)
