"""Node, the JVM and Python, through the runner."""

import re
from pathlib import Path

import pytest

from driver import WORKERS
from runtimes import assert_named, graded_as_if_sampling_were_slow, needs, slow

pytestmark = pytest.mark.timing

# A map names what the JIT inlined after its caller, so the three parts are kept apart.
# The JVM names the operation only while its loop is compiled. With -Xbatch it waits for the
# compiler, which a busy machine can hold up, and does not interpret the loop meanwhile.
DECLARED = {
    "node": ("split.js", 'run = { "node", "--no-turbo-inlining", "split.js" }'),
    "jvm": ("Split.java", """
        build = [[[ -d out ] || javac -d out Split.java "$HOT_PATH_BINDINGS/HotPath.java"]],
        run = { "java", "-Xbatch", "-XX:CompileCommand=dontinline,Split::*", "-cp", "out",
                "Split" }"""),
    "python": ("split.py", 'run = { "python3", "split.py" }'),
}
STEPS = {"node": 2000, "jvm": 2000, "python": 200}
EXCEPTIONS = {"node": "RangeError", "jvm": "ArithmeticException", "python": "ArithmeticError"}
EXAMPLES = {"node": "node-json-parse", "jvm": "jvm-regex-scan", "python": "python-json-loads"}


@pytest.fixture(params=[slow(one) if one == "jvm" else one for one in DECLARED])
def runtime(request):
    needs(request.param)
    return request.param


def declare(project, runtime, folder=".", edit=lambda source: source):
    name, declared = DECLARED[runtime]
    project.write(f"{folder}/{name}", edit((WORKERS / "runtimes" / name).read_text()))
    project.write(f"{folder}/scenarios/cases.lua", f"""
        worker {{ operations = {{ "split", "throw" }}, runtime = "{runtime}", {declared} }}
        scenario {{ name = "plain", operations = {{ "split", "throw" }},
                    fixed = {{ steps = {STEPS[runtime]} }} }}""")


def is_named(frame, method):
    """With its class, its file or its arguments, but not as a part of a file's name."""
    return re.search(rf"(^|[ .:]){method}($|[ (:])", frame)


def share(stacks, holds):
    return sum(count for stack, count in stacks.items() if holds(stack)) / sum(stacks.values())


def measuring_thread(made):
    """Its stacks. The compiler and the collector have threads of their own, with other names."""
    stacks = made.stacks()
    name = max(stacks, key=stacks.get)[0]
    return {stack[1:]: count for stack, count in stacks.items() if stack[0] == name}


def test_a_split_loop_is_reported_under_its_methods_names_and_nothing_is_left(project, runtime):
    declare(project, runtime)
    made = project.profile("split", "plain")
    stacks = measuring_thread(made)
    report = made.text("perf.report.txt")
    for method, expected in (("sixty", 0.6), ("thirty", 0.3), ("ten", 0.1)):
        frames = {frame for stack in stacks for frame in stack if is_named(frame, method)}
        assert len(frames) == 1, f"the tiers of a method have one name\n{report}"
        assert share(stacks, frames.intersection) == pytest.approx(expected, abs=0.07), report
    assert share(stacks, lambda stack: any(is_named(frame, "split") for frame in stack)) >= 0.95
    assert_named(made, 0.02)

    kept = [path.name for path in made.path.glob("perf-*.map")]
    kept += [path.name for path in made.path.glob("jit-*.dump")]
    assert kept or runtime == "python"
    for pid in {re.search(r"\d+", name)[0] for name in kept}:
        for pattern in (f"perf-{pid}.map", f"jit-{pid}.dump", f"hsperfdata_*/{pid}"):
            assert not list(Path("/tmp").glob(pattern))
    assert {path.name for path in project.root.iterdir()} - {"out"} == {
        ".artifacts", "scenarios", DECLARED[runtime][0]}

    assert "with the perf map on" not in graded_as_if_sampling_were_slow(project, made)


def test_an_exception_is_a_failed_run_that_shows_it(project, runtime):
    declare(project, runtime)
    message = project.error("throw", "plain", code=2)
    assert f"{EXCEPTIONS[runtime]}: 100% broken" in message
    assert "explode" in message and DECLARED[runtime][0] in message
    assert project.folders() == ["throw-plain-autoiters.failed"]


@pytest.mark.slow
def test_compare_finds_the_method_that_got_slower(project, runtime):
    declare(project, runtime, "base")
    declare(project, runtime, "head", lambda source: source.replace("3 * steps", "33 * steps"))
    case, = project.json("compare", "base", "head", "split/*", "--budget", "60s",
                         "--threshold", "10%", code=3)["cases"]
    assert case["verdict"] == "slower", case
    assert is_named(case["culprits"][0]["function"], "thirty"), case
    for side in ("base", "head"):
        assert {path.name for path in (project.root / side).iterdir()} - {"out", ".artifacts"} == {
            "scenarios", DECLARED[runtime][0]}


def test_the_bundled_example_passes_its_check_and_is_profiled(project, runtime):
    made = project.profile(EXAMPLES[runtime], 2000, "person-batch-25")
    assert_named(made, 0.02)
    assert (made.case["bytes_per_op"] or 0) > 0 or runtime != "jvm"
    assert [path.name for path in project.root.iterdir()] == [".artifacts"]


def test_only_a_sampled_process_has_a_profiler_s_settings(project, runtime):
    project.write("scenarios/cases.lua", f"""
        command {{ operation = "look", runtime = "{runtime}",
                   run = {{ "sh", "-c", "env >>seen; echo >>seen" }} }}
        scenario {{ name = "plain", operations = {{ "look" }} }}""")
    costly = re.compile("PERFSUPPORT|PerfMapEnabled|XorExec|--perf|FramePointer|-redirect.so")

    def have_them(*arguments):
        project.write("seen", "")
        project.run(*arguments)
        runs = (project.root / "seen").read_text().strip().split("\n\n")
        return {bool(costly.search(run)) for run in runs}

    assert have_them("bench", "--budget", "20ms") == {False}
    assert have_them("compare", ".", ".", "--threshold", "900%", "--budget", "0.1s") == {False}
    if runtime == "python":
        # One process gives the time, and another the samples.
        assert have_them("look", 3, "-F", 9999) == {False, True}
