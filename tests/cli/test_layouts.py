"""A suspect is confirmed on relinked programs, so that the linker's luck fails no gate."""

import shutil

import pytest

from driver import WORKERS, Project
from sides import WIDE

pytestmark = pytest.mark.timing

ONE_STEP = "cc -O2 $HOT_PATH_CFLAGS {flags} work.c {order}.c -o worker"
BUILDS = {
    "one step": ONE_STEP,
    "objects with no flags": "cc -O2 -c *.c && cc work.o {order}.o -o new && mv new worker",
    "clang and lld": ONE_STEP.replace("cc ", "clang -fuse-ld=lld "),
    "an archive by name": "cc -O2 -c *.c && ar rc libplaces.a {order}.o && "
                          "cc work.o -L. -lplaces -o worker",
    "a library": "cc -O2 $HOT_PATH_CFLAGS -shared -fPIC {order}.c -o libplaces.so && "
                 "cc -O2 work.c -L. -lplaces -Wl,-rpath,'$ORIGIN' -o worker",
}


def compare(project, build, code, flags="", scenario="", is_reordered=True):
    ending = build.split("{order}")[1][:2]
    for side, names in (("base", ("first", "second")), ("head", ("second", "first"))):
        made = Project(project.root / side)
        shutil.copytree(WORKERS / "layout", made.root, dirs_exist_ok=True)
        line = build.format(order=f"{ending} ".join(names if is_reordered else sorted(names)),
                            flags=flags if side == "head" else "")
        made.write("scenarios/cases.lua", f"""
            worker {{ operations = {{ "work" }}, run = {{ "./worker" }}, build = [[{line}]] }}
            scenario {{ name = "plain", operations = {{ "work" }}, {scenario} }}""")
    case, = project.json("compare", "base", "head", *WIDE, code=code)["cases"]
    return case


@pytest.mark.slow
@pytest.mark.parametrize("build", BUILDS)
def test_the_same_code_in_another_order_passes_and_the_report_says_why(project, build):
    case = compare(project, BUILDS[build], code=0)
    assert case["verdict"] == "same" and case["layouts"] >= 3 and case["layout_only"]
    assert "What depends on the order is the linker's doing" in case["reason"]


def test_a_regression_holds_in_every_layout_and_gets_its_own_size(project):
    case = compare(project, ONE_STEP, code=3, flags="-DSTEPS=3000", scenario="layouts = 4")
    assert case["layouts"] == 4 and 1 < case["change"] < 3.5, "as built, it is six times as slow"
    assert not case["layout_only"]


@pytest.mark.slow
def test_one_layout_keeps_the_builds_own(project):
    case = compare(project, ONE_STEP, code=3, scenario="layouts = 1")
    assert case["layouts"] == 1 and "layout" not in case["reason"]
    assert "The hot functions " in case["reason"] and "differs" not in case["reason"]


@pytest.mark.slow
@pytest.mark.parametrize("build, why", [
    (ONE_STEP + " && strip worker", "the build was not seen to link worker"),
    ("cc -O2 {flags} -c *.c && cc work.o {order}.o -o worker && sleep 0.1 && cc -c work.c",
     "the build changed work.o after it had linked it"),
    (ONE_STEP + " -flto", "worker could not be relinked"),
])
def test_a_program_that_cannot_be_relinked_is_judged_as_built(project, build, why):
    case = compare(project, build, code=3, flags="-DSTEPS=3000", is_reordered=False)
    assert case["layouts"] == 1
    assert "The verdict rests on one layout of the code" in case["reason"] and why in case["reason"]
    assert ("could not be compared" if "strip" in build else " differs.") in case["reason"]


@pytest.mark.parametrize("layouts", ["0", "2", "2.5", '"many"'])
@pytest.mark.quick
def test_a_number_of_layouts_that_gives_no_interval_is_refused(project, layouts):
    project.worker("knobs.c", "work", scenario=f"layouts = {layouts}")
    assert "1, or a number from 3 to 1000" in project.error("list", code=1)


def addresses_of_both(project, flags):
    """Each side's processes, by their addresses. The sides' folders differ in length."""
    sides = [Project(project.root / name) for name in ("base", "a-longer-head")]
    build = f"cc -O2 $HOT_PATH_CFLAGS {flags} *.c -o worker"
    for side in sides:
        shutil.copytree(WORKERS / "layout", side.root, dirs_exist_ok=True)
        shutil.copy(WORKERS / "addresses.c", side.root)
        side.write("scenarios/cases.lua", f"""
            worker {{ operations = {{ "work" }}, run = {{ "env", "./worker" }}, build = "{build}" }}
            scenario {{ name = "plain", operations = {{ "work" }} }}""")
    project.json("compare", *(side.root for side in sides), *WIDE, "--horizon", "100ms")
    return [[tuple(line.split()) for line in (side.root / "addresses").read_text().splitlines()]
            for side in sides]


@pytest.mark.slow
def test_a_pair_shares_its_addresses_and_every_pair_has_others(project):
    base, head = addresses_of_both(project, "")
    shared = set(base) & set(head)
    assert all(len(set(places)) >= 5 for places in zip(*shared)) and shared


@pytest.mark.slow
def test_a_static_program_keeps_the_kernels_random_addresses(project):
    for processes in addresses_of_both(project, "-static"):
        heaps = [heap for _, heap, _ in processes]
        assert len(set(heaps)) >= len(heaps) - 2 >= 5
