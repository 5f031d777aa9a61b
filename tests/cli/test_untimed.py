"""HP_UNTIMED through the runner. test_conformance.py has each binding's side of it."""

import shutil

import pytest

from builds import cached_cc
from driver import WORKERS
from sides import WIDE

pytestmark = pytest.mark.timing


def write_side(folder, flags=""):
    (folder / "scenarios").mkdir(parents=True)
    for name in ("untimed.c", "spin.h"):
        shutil.copy(WORKERS / name, folder)
    (folder / "scenarios/cases.lua").write_text(f"""
        local operations = {{ "paused", "plain" }}
        worker {{ operations = operations, run = {{ "./worker" }},
                  build = "{cached_cc()} -O2 $HOT_PATH_CFLAGS {flags} untimed.c -o worker" }}
        scenario {{ name = "one", operations = operations }}""")
    return folder


def test_a_profile_has_no_sample_fault_or_cpu_time_of_the_untimed_work(project):
    write_side(project.root)
    made = project.profile("paused", 2000)
    assert made.share("prepare") == 0 and made.share("work") > 0.9
    assert made.total("page-faults") < 200
    assert made.case["counters"]["task-clock"] <= 1.01 * made.case["ns_per_op"]
    assert made.case["counter_details"]["cpu-migrations"]["absence"] == "cannot be paused"
    assert made.case["untimed_ns_per_op"] > made.case["counters"]["task-clock"]
    assert made.case["pause_cost_ns_per_op"] > 0


@pytest.mark.slow
def test_time_allocations_and_instructions_are_those_of_the_work_alone(project):
    write_side(project.root)
    cases = project.json("bench", "--relative-to", "plain", "--metric", "instructions",
                         "--budget", "1s")["cases"]
    paused, plain = sorted(cases, key=lambda case: case["operation"])
    assert paused["ratio"] == pytest.approx(1, abs=0.25)
    assert (paused["allocations_per_op"], paused["bytes_per_op"]) == (1, 24)
    assert paused["instructions_per_op"] == pytest.approx(plain["instructions_per_op"], abs=5)


@pytest.mark.slow
def test_the_gate_sees_a_change_in_the_work_and_none_in_its_preparation(project):
    base = write_side(project.root / "base")
    prepared = write_side(project.root / "prepared", "-DPREPARATION=600000")
    slower = write_side(project.root / "slower", "-DSTEPS=40000 -DPREPARATION=0")
    assert project.json("compare", base, prepared, "paused", *WIDE)["cases"][0]["verdict"] == "same"
    case = project.json("compare", base, slower, "paused", *WIDE, code=3)["cases"][0]
    assert case["culprits"][0]["function"] == "work"


@pytest.mark.slow
def test_pauses_that_swamp_the_work_widen_the_interval_and_keep_a_regression(project):
    write_side(project.root / "base", "-DSTEPS=1 -DPREPARATION=0")
    write_side(project.root / "head", "-DSTEPS=50000 -DPREPARATION=0")
    printed = project.run("-C", "base", "bench", "paused", "--budget", "0.1s").stdout
    assert "too short to time well" in printed
    [case] = project.json("compare", "base", "head", "paused", code=3)["cases"]
    assert "many inputs in one untimed" in case["reason"]
    assert 1 + case["high"] > 1.1 * (1 + case["change"]) > 1.2 * (1 + case["low"])
