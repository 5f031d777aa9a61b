"""The cases of a suite are screened one after another, in processes that they share."""

from collections import Counter, defaultdict

import pytest

from frameworks import ADAPTER_ONLY, AGES, by_name, python_for, use_dotnet
from sides import commit, verdicts

pytestmark = pytest.mark.timing

WIDE = ("--threshold", "100%", "--horizon", "20ms")
LIBRARY = """
import os, time

seen = set()

def note(event):
    with open(os.environ["EVENTS"], "a") as events:
        print(os.getpid(), hash("text"), event, file=events)

def spin(us):
    until = time.perf_counter() + us / 1e6
    while time.perf_counter() < until:
        pass

def look_up():
    spin(100 if len(seen) > 1 else COLD_US)

COLD_US = 100
"""
FIXTURES = """
import pytest, mine

@pytest.fixture(scope="session", autouse=True)
def server():
    mine.note("session")
    yield
    mine.note("-session")

@pytest.fixture(scope="module", autouse=True)
def table():
    mine.note("module")
    yield
    mine.note("-module")

@pytest.fixture(autouse=True)
def note(request):
    mine.seen.add(request.node.name)
    mine.note(request.node.name)
"""
TESTS = """
import mine

def test_{0}_one(benchmark):
    benchmark(mine.spin, 100)

def test_{0}_two(benchmark):
    benchmark(mine.spin, 100)
"""


def write_suite(project, age, more=""):
    project.write("scenarios/suite.lua", f"""suite {{ framework = "pytest-benchmark",
        driver = "loop", run = {{ "{python_for(age)}", "-m", "pytest" }} }}""")
    project.write("mine.py", LIBRARY)
    project.write("conftest.py", FIXTURES)
    project.write("test_a.py", TESTS.format("a"))
    project.write("test_b.py", TESTS.format("b") + more)
    project.env["EVENTS"] = str(project.root.parent / "events")
    commit(project.root)


def read_events(project):
    """For each process, and its seed."""
    events = defaultdict(list)
    for line in (project.root.parent / "events").read_text().splitlines():
        pid, seed, event = line.split()
        events[pid, seed].append(event)
    return events


@pytest.mark.slow
@ADAPTER_ONLY
@pytest.mark.parametrize("age", AGES)
def test_tests_of_several_files_share_processes_that_clear_up(project, age):
    write_suite(project, age)
    compared = project.json("compare", "HEAD", *WIDE)
    assert set(verdicts(compared).values()) == {"same"}
    assert not any("its own" in (case["reason"] or "") for case in compared["cases"])
    events = read_events(project)
    for seen in map(Counter, events.values()):
        assert seen["session"] == seen["-session"] == 1 and seen["module"] == seen["-module"]
        assert all(count == 1 for event, count in seen.items() if event.startswith("test_"))
    # The two sides of a pair have one seed, which the framework's own runner does not.
    pairs = Counter(seed for (_, seed), seen in events.items()
                    if {"test_a", "test_b"} <= {event[:6] for event in seen})
    assert list(pairs.values()).count(2) >= 3


@pytest.mark.slow
def test_a_case_that_others_would_hide_or_break_gets_processes_of_its_own(project):
    write_suite(project, "oldest", """
def test_hidden(benchmark):
    benchmark(mine.look_up)

def test_warmed(benchmark):
    benchmark(mine.spin, 100 if len(mine.seen) > 1 else 1000)

def test_fussy(benchmark):
    assert len(mine.seen) == 1, "it came too late"
    benchmark(mine.spin, 100)
""")
    project.write("mine.py", LIBRARY.replace("COLD_US = 100", "COLD_US = 1000"))
    cases = by_name(project.json("compare", "HEAD", *WIDE, code=3))
    hidden, fussy = cases.pop("test_hidden/default"), cases["test_fussy/default"]
    assert hidden["verdict"] == "slower" and hidden["change"] > 3
    assert "reads differently after other cases" in cases["test_warmed/default"]["reason"]
    assert "it came too late" in fussy["reason"] and "was given its own" in fussy["reason"]
    assert {case["verdict"] for case in cases.values()} == {"same"}


@pytest.mark.slow
@ADAPTER_ONLY
def test_dotnet_counts_bytes_in_shared_processes_and_confirms_them_alone(project):
    use_dotnet(project, "newest")
    project.write(".gitignore", "bin\nobj\n")
    library = "public static class Blocks { public static object Make(int n) => new byte[n]; }"
    project.write("Blocks.cs", library)
    project.write("Sized.cs", """
        using BenchmarkDotNet.Attributes;
        public class Sized {
            [Params(1000, 2000, 3000, 4000)] public int N { get; set; }
            [GlobalSetup] public void Note() => System.IO.File.AppendAllText(
                System.Environment.GetEnvironmentVariable("EVENTS")!,
                $"{System.Environment.ProcessId} - {N}\\n");
            [Benchmark] public object Make() => Blocks.Make(N);
        }""")
    project.env["EVENTS"] = str(project.root.parent / "events")
    commit(project.root)
    project.write("Blocks.cs", library.replace("[n]", "[n == 3000 ? 6000 : n]"))
    cases = by_name(project.json("compare", "HEAD", "Sized.*", "--metric", "bytes", code=3))
    assert {name: (round(case["base"]["bytes_per_op"], -2), round(case["bytes_per_op"], -2))
            for name, case in cases.items()} == {
        f"Sized.Make/N={size}": (size, 6000 if size == 3000 else size)
        for size in (1000, 2000, 3000, 4000)}
    assert [name for name, case in cases.items() if case["verdict"] != "same"] == [
        "Sized.Make/N=3000"]
    assert max(len(set(seen)) for seen in read_events(project).values()) > 1
