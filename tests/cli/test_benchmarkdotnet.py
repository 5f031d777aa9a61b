"""suite { framework = "benchmarkdotnet" }, against the real package."""

import json
import os
from pathlib import Path

import pytest

from frameworks import (ADAPTER_ONLY, assert_failed, assert_paces, assert_sets_up_once,
                        assert_skipped, by_name, use_dotnet)
from own_runner import listed, own_report
from sides import commit

pytestmark = [pytest.mark.timing, ADAPTER_ONLY]

BRIEF = ("--budget", "0.03s")
SPAN = "Given.Span/Pace=pace,text=Byte[40],more=10"
BOUND = "Bound.Both/First=Func<Int64>,times=1,second=Func<Int64>"
PACES = {
    "Plain.Allocate/Us=200": 200, f"{SPAN}#2": 200, "Kinds.Seven/default": 100,
    "Kinds.Arguments/us=60,text=forty letters, to make up a hundred us..": 100,
    "Kinds.UsesUp/default": 100, "Elsewhere.Work/default": 100,
    "Jobs.Work/default": 100, "Generic<Int32>.Work/default": 100, "Ratio.Twice/default": 200,
    BOUND: 100, "Kinds.Boxed/default": 100,
}
SKIPS = {"Kinds.Deferred/default": "may not have run yet",
         "Collectors.Work/Job=Cold": "its job measures a cold start"}
UNRUN = {f"Kinds.{name}/default": "may not have run yet"
         for name in ("Sorted", "Hidden", "Configured", "Streamed")}


@pytest.mark.slow
def test_each_feature_is_timed_as_the_framework_means_it_or_skipped(project):
    use_dotnet(project, "newest")
    cases = by_name(project.json("bench", *PACES, *SKIPS, *UNRUN, "Kinds.ValueLater", "Kinds.Wrong",
                                 *BRIEF, code=2))
    assert_paces(cases, PACES)
    assert_skipped(cases, {**SKIPS, **UNRUN})
    assert_failed(cases, "Kinds.Wrong/default", "the sum is wrong")
    assert cases["Kinds.ValueLater/default"]["ns_per_op"] > 500_000
    assert cases["Kinds.Seven/default"]["iterations"] % 7 == 0
    allocating, twice = cases["Plain.Allocate/Us=200"], cases["Ratio.Twice/default"]
    assert allocating["params"] == {"Us": 200} and 1024 <= allocating["bytes_per_op"] < 1500
    assert twice["relative_to"] == "Ratio.Once" and twice["ratio"] > 1.2
    assert cases[BOUND]["framework_ns_per_op"] > 90e3
    assert "its jobs for .NET 6.0, .NET Framework 4.8" in cases["Elsewhere.Work/default"]["note"]


@pytest.mark.slow
def test_jobs_and_arguments_give_the_same_whole_names_on_both_sides(project):
    use_dotnet(project, "newest")
    project.write(".gitignore", "bin\nobj\n")
    commit(project.root)
    former = "Scripts.Run/text=contr(...)rsive [[]21]*"
    chosen = project.json("list", former, "--where", "text=*flow-rec*")
    assert list(by_name(chosen)) == ["Scripts.Run/text=controlflow-recursive"]
    cases = listed(project)
    texts = [case["scenario"] for name, case in cases.items() if name.startswith("Scripts.")]
    assert len(set(texts)) == 8 and all(text.isprintable() and len(text) < 60 for text in texts)
    assert {name: "skip" in case for name, case in cases.items() if "Collectors" in name} == {
        f"Collectors.Work(Job={job})": job == "Cold" for job in ("Cold", "New", "Server")}

    (hook,) = project.root.glob(".artifacts/build/*/HotPath.Adapter.dll")

    def compilations():
        kept = Path(os.environ["XDG_CACHE_HOME"]).glob(f"profile-hot-path/adapters/*/{hook.name}")
        return [path.stat().st_mtime_ns for path in kept if path.read_bytes() == hook.read_bytes()]

    before = compilations()
    former = "Scripts.Run/*(...)*.js *"
    compared = project.json("compare", "HEAD", former, "--accept", former, "--metric", "bytes")
    (case,) = compared["cases"]
    assert case["scenario"].startswith("text=./bin/Release/") and case["verdict"] == "same"
    assert "its job for .NET Framework 4.8" in json.dumps(case)
    assert len(before) == 1 and compilations() == before


@pytest.mark.slow
def test_the_oldest_version_sets_up_once_and_only_the_calls_are_sampled(project):
    use_dotnet(project, "oldest")
    assert assert_sets_up_once(project, "Plain.Allocate/Us=100")[1] == 1
    chosen = ["Kinds.UsesUp/default", f"{SPAN}#2"]
    cases = by_name(project.json("bench", *chosen, *SKIPS, *BRIEF))
    assert_paces(cases, {name: PACES[name] for name in chosen})
    assert_skipped(cases, SKIPS)
    assert all(cases[name]["framework_ns_per_op"] > 900 * PACES[name] for name in chosen)


@pytest.mark.slow
def test_an_unknown_version_times_its_own_benchmarks(project):
    use_dotnet(project, "unknown")
    project.run("list")
    cases = listed(project)
    assert all("BenchmarkDotNet 0.16" in case["no_loop"] for case in cases.values())
    (bound,) = [name for name in cases if name.startswith("Bound.")]
    for name, least_ns in ((bound, 90e3), ("Kinds.Streamed()", 900e3)):
        assert own_report(project, name, process_of=name)[name]["ns_per_op"] > least_ns


@pytest.mark.slow
def test_the_second_opinion_is_kept_for_each_case_and_starts_no_other(project):
    use_dotnet(project, "newest")
    log = project.root.parent / "runs"
    project.write("Logged.cs", f"""using System; using BenchmarkDotNet.Attributes;
        public class Logged {{
          [Params(1, 2, 3)] public int Number;
          [GlobalSetup] public void Log() {{
            Console.WriteLine("not part of the report");
            if (Environment.StackTrace.Contains("BenchmarkDotNet.Engines"))
              System.IO.File.AppendAllText("{log}", $"{{Number}} ");
          }}
          [Benchmark] public void Nap() => System.Threading.Thread.Sleep(20);
        }}""")
    for numbers, started in (("2", {"2"}), ("[23]", {"3"})):
        log.write_text("")
        cases = project.json("bench", f"Logged.Nap/Number={numbers}", *BRIEF)["cases"]
        assert all(case["framework_ns_per_op"] > 19e6 for case in cases)
        assert set(log.read_text().split()) == started


@pytest.mark.slow
def test_init_declares_a_project_in_fsharp(project):
    use_dotnet(project, "newest", "fsharp")
    (project.root / "scenarios/suite.lua").unlink()
    assert "Found benchmarks for benchmarkdotnet" in project.run("init").stdout
    assert_paces(by_name(project.json("bench", *BRIEF)),
                 {"Spins.Plain spin/Us=100": 100, "Spins.InTask/Us=100": 100})


def test_init_declares_benchmarks_in_a_library_and_no_project_without_any(project):
    use_dotnet(project, "newest")
    template = (project.root / "Benchmarks.csproj").read_text()
    for path in [*project.root.glob("*.cs*"), project.root / "scenarios/suite.lua"]:
        path.unlink()
    project.write("Idle/Idle.csproj", template)
    project.write("Idle/Main.cs", "class Broken {")
    project.write("Speed/Speed.csproj", template.replace(">Exe<", ">Library<"))
    project.write("Speed/Sums.cs", """using BenchmarkDotNet.Attributes;
        public class Sums { [Benchmark] public void Nap() => System.Threading.Thread.Sleep(1); }""")
    assert "benchmarkdotnet, and listed 1 case." in project.run("init").stdout
    assert "Idle" not in (project.root / "scenarios/suites.lua").read_text()
    case, = project.json("bench", *BRIEF)["cases"]
    assert min(case["ns_per_op"], case["framework_ns_per_op"]) > 900_000


@pytest.mark.slow
def test_a_project_that_does_not_build_or_exist_gets_one_error(project):
    use_dotnet(project, "newest")
    project.write("Broken.cs", "class Broken {")
    message = project.error("list", code=2)
    assert "the build failed" in message and "Broken.cs(1,15): error CS1513" in message
    (project.root / "Benchmarks.csproj").unlink()
    assert "there is no project file Benchmarks.csproj" in project.error("list", code=2)
