"""suite { framework = "benchmarkdotnet" }, against the real package."""

import pytest

from frameworks import (ADAPTER_ONLY, assert_failed, assert_paces, assert_sets_up_once,
                        assert_skipped, by_name, use_dotnet)
from own_runner import listed, own_report
from sides import commit, verdicts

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


def test_jobs_and_arguments_give_the_same_whole_names_on_both_sides(project):
    use_dotnet(project, "newest")
    project.write(".gitignore", "bin\nobj\n")
    commit(project.root)

    def scenarios(*arguments):
        return [case["scenario"] for case in project.json("list", *arguments)["cases"]]

    assert sorted(scenarios("Collectors.Work")) == ["Job=Cold", "Job=New", "Job=Server"]
    texts = scenarios("Scripts.Run")
    assert len(texts) == 8 and not any("#" in text or len(text) > 60 for text in texts)
    assert scenarios("--where", "text=*flow-rec*") == ["text=controlflow-recursive"]
    skips = {name for name, case in listed(project).items() if "skip" in case}
    assert "Collectors.Work(Job=Cold)" in skips and "Collectors.Work(Job=Server)" not in skips

    # The first two are names of the first release.
    former = ["Jobs.Work/Job=ShortRun", "Scripts.Run/text=contr(...)rsive [21]#2"]
    compared = project.json("compare", "HEAD", *former, "Scripts.Run/*input.js", "--accept",
                            former[0], "--metric", "bytes")
    (path,) = [text for text in texts if text.startswith("text=./bin/Release/")]
    assert verdicts(compared) == {"Jobs.Work/default": "same", f"Scripts.Run/{path}": "same",
                                  "Scripts.Run/text=controlflow-recursive": "same"}
    assert "its job for .NET Framework 4.8" in by_name(compared)["Jobs.Work/default"]["head"]["note"]


def test_the_oldest_version_sets_up_once_and_only_the_calls_are_sampled(project):
    use_dotnet(project, "oldest")
    assert assert_sets_up_once(project, "Plain.Allocate/Us=100")[1] == 1
    chosen = ["Kinds.UsesUp/default", f"{SPAN}#2"]
    cases = by_name(project.json("bench", *chosen, *SKIPS, *BRIEF))
    assert_paces(cases, {name: PACES[name] for name in chosen})
    assert_skipped(cases, SKIPS)
    assert all(cases[name]["framework_ns_per_op"] > 900 * PACES[name] for name in chosen)


def test_an_unknown_version_times_its_own_benchmarks(project):
    use_dotnet(project, "unknown")
    project.run("list")
    cases = listed(project)
    assert all("BenchmarkDotNet 0.16" in case["no_loop"] for case in cases.values())
    (bound,) = [name for name in cases if name.startswith("Bound.")]
    report = own_report(project, bound, "Kinds.Streamed()")
    assert report[bound]["ns_per_op"] > 90e3 and report["Kinds.Streamed()"]["ns_per_op"] > 900e3


def test_init_declares_a_project_in_fsharp(project):
    use_dotnet(project, "newest", "fsharp")
    (project.root / "scenarios/suite.lua").unlink()
    assert "Found benchmarks for benchmarkdotnet" in project.run("init").stdout
    assert_paces(by_name(project.json("bench", *BRIEF)),
                 {"Spins.Plain spin/Us=100": 100, "Spins.InTask/Us=100": 100})


def test_a_project_that_does_not_build_or_exist_gets_one_error(project):
    use_dotnet(project, "newest")
    project.write("Broken.cs", "class Broken {")
    message = project.error("list", code=2)
    assert "the build failed" in message and "Broken.cs(1,15): error CS1513" in message
    (project.root / "Benchmarks.csproj").unlink()
    assert "there is no project file Benchmarks.csproj" in project.error("list", code=2)
