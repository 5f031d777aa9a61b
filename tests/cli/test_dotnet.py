"""The .NET binding and the suite's .NET operations, on the real runtime."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest

from driver import PATIENCE_S, ROOT, tool
from runtimes import csharp_program, needs, program

pytestmark = pytest.mark.timing

OPERATIONS = ["split", "split-lambda", "empty", "allocate", "throw", "throw-elsewhere",
              "throw-later", "swallow"]
SUITE = ["build/workers/dotnet/Suite.dll", "build/workers/codec"]
PEERS = {
    "stj-serialize": "serialize",
    "stj-deserialize": "deserialize-bytes",
    "newtonsoft-serialize": "serialize",
    "newtonsoft-deserialize": "deserialize-bytes",
    "utf8jsonreader-scan-bytes": "our-parser-scan-bytes",
}


@pytest.fixture(scope="module", autouse=True)
def sdk():
    """The environment in which dotnet can be run by hand."""
    needs("dotnet")
    root = program("dotnet").resolve().parent
    return {**os.environ, "DOTNET_ROOT": str(root), "PATH": f"{root}:{os.environ['PATH']}",
            "HOT_PATH_BINDINGS": str(ROOT / "harness/bindings")}


@pytest.fixture(scope="module")
def built():
    return csharp_program("Loops.cs").parent


@pytest.fixture
def loops(project, built):
    shutil.copytree(built, project.root / "out")
    names = ", ".join(f'"{name}"' for name in OPERATIONS)
    project.write("scenarios/cases.lua", f"""
        worker {{ operations = {{ {names} }}, runtime = "dotnet",
                  run = {{ "dotnet", "out/Loops.dll" }} }}
        scenario {{ name = "plain", operations = {{ {names} }} }}""")
    return project


def converse(sdk, worker, operation, batches, case=""):
    """What a worker says, as the runner would hear it."""
    orders = "".join(f"run {size}\n" for size in batches)
    argv = [program("dotnet"), worker] if worker.suffix == ".dll" else [worker]
    return subprocess.run(
        argv, input=f"operation {operation}\n{case}start\n{orders}stop\n",
        env={**sdk, "HOT_PATH_PIPES": "0,1"}, capture_output=True, text=True,
        timeout=PATIENCE_S).stdout.splitlines()


def figures(said, key):
    return [int(re.search(f" {key}=([0-9]+)", line)[1]) for line in said if line.startswith("done")]


def share_reaching(made, method):
    """Of the measuring thread's stacks: the runtime names its own threads .NET something."""
    stacks = {stack: count for stack, count in made.stacks().items()
              if not stack[0].startswith(".NET")}
    return sum(count for stack, count in stacks.items()
               if any(re.search(rf"\b{method}\b", frame) for frame in stack)) / sum(stacks.values())


def assert_named(made):
    """Of the leaves in generated code: the runtime's own libraries are stripped."""
    def leaves(pattern):
        return sum(count for stack, count in made.stacks().items() if re.search(pattern, stack[-1]))
    unnamed = made.case["profile"]["unnamed"] - leaves(r"\.so[.0-9]*\+0x")
    assert unnamed < 0.02 * (unnamed + leaves("::"))


@pytest.mark.parametrize("operation, method", [("split", "Split"), ("split-lambda", "SplitLambda")])
def test_a_60_30_10_loop_is_reported_so_under_the_methods_names(loops, operation, method):
    made = loops.profile(operation, 40000)
    for name, share in ("Sixty", 0.6), ("Thirty", 0.3), ("Ten", 0.1):
        assert made.share(rf"Loops\W+{name}\b.*") == pytest.approx(share, abs=0.07)
    assert share_reaching(made, method) >= 0.95
    assert_named(made)


@pytest.mark.parametrize("operation", ["throw", "throw-elsewhere", "throw-later"])
def test_an_exception_is_a_failed_run_that_shows_it(loops, operation):
    message = loops.error(operation, code=2)
    assert "System.InvalidOperationException: 100% broken: größe" in message
    assert "at Loops.Explode()" in message
    assert loops.folders() == [f"{operation}-plain-autoiters.failed"]


def test_a_catch_cannot_hide_a_failed_check(loops):
    assert "the sum is off" in loops.error("swallow", 10, code=2)


def test_an_async_body_is_timed_to_its_end(sdk, built):
    *_, done, result, end = converse(sdk, built / "Loops.dll", "await", [5], "want-result\n")
    assert int(done.split()[1]) >= 5 * 20e6
    assert (result, end) == ("result 0500000000000000", "end")


def test_the_binding_itself_allocates_nothing_and_stops_compiling(sdk, built):
    said = converse(sdk, built / "Loops.dll", "empty", [1000] * 300)
    assert said[-1] == "end"
    assert figures(said, "allocated") == figures(said, "collections") == [0] * 300
    assert figures(said, "compiled")[0] > 0
    # The runtime may be optimising its own start-up in the background.
    assert figures(said, "compiled").count(0) > 250


def test_the_bytes_of_all_threads_are_counted_across_collections(sdk, built):
    said = converse({**sdk, "DOTNET_GCgen0size": "40000"}, built / "Loops.dll", "allocate",
                    [100, 1000])
    # A thread that has to wait allocates a little, once.
    assert figures(said, "allocated")[1] == pytest.approx(2048 * 1000, abs=1000)
    assert figures(said, "collections")[1] > 0


@pytest.mark.slow
@pytest.mark.parametrize("operation, scenario", zip(PEERS, [
    "escaped-articles-20", "person-batch-25-unknown-fields", "telemetry-500", "small-message",
    "decode-flat-objects-400-unknown-fields"]))
def test_a_bundled_operation_passes_its_check_and_is_profiled(project, operation, scenario):
    made = project.profile(operation, 20, scenario)
    assert share_reaching(made, f"(?i:{operation.replace('-', '')})") >= 0.95
    assert_named(made)


@pytest.mark.parametrize("scenario", ["escaped-articles-20", "telemetry-500", "small-message",
                                      "decode-flat-objects-400-unknown-fields"])
def test_the_bundled_operations_give_the_results_of_their_peers_in_c(project, sdk, scenario):
    # Asked directly, since a profile leaves the digest out when set-up is slow.
    tool("make", "-C", ROOT, "-f", "scenarios/json/workers.mk", *SUITE,
         env={**sdk, "MAKEFLAGS": "", "CPATH": "harness/include"})
    project.write("scenarios/save.lua", """
        require "hot_path.suite"
        command { operation = "save", run = { "cp", "-f", "{input}", "input.json" } }
        extend { scenario = "*", operations = { "save" } }""")
    params = project.json("bench", f"save/{scenario}", "--budget", "10ms")["cases"][0]["params"]
    case = (f"param shape string {params['shape']}\nparam records integer {params['records']}\n"
            f"input {quote(str(project.root))}/input.json\nwant-result\n")
    for operation, peer in PEERS.items():
        ours = converse(sdk, ROOT / SUITE[0], operation, [2], case)
        assert ours[-1] == "end" and ours[-2].startswith("result ")
        assert ours[-2:] == converse(sdk, ROOT / SUITE[1], peer, [2], case)[-2:]


def test_the_suites_check_notices_a_lost_record(project):
    project.write("scenarios/cases.lua", """
        require "hot_path.suite"
        scenario { name = "short", operations = { "stj-deserialize" },
                   fixed = { shape = "string", records = 2 },
                   input = function() return '["one"]' end }""")
    assert "wrong number of records" in project.error("stj-deserialize", 1, "short", code=2)


@pytest.mark.slow
def test_an_ordinary_user_profiles_the_suite_and_leaves_nothing_behind(project, sdk):
    # Root's copy of the SDK may be out of another user's reach.
    reachable = project.root.parent / "dotnet"
    if subprocess.run(["cp", "-al", sdk["DOTNET_ROOT"], reachable], capture_output=True).returncode:
        tool("cp", "-aT", "--remove-destination", sdk["DOTNET_ROOT"], reachable)
    scratch = project.root.parent / "tmp"
    scratch.mkdir()
    scratch.chmod(0o1777)
    project.become_ordinary_user()
    project.env.update(PATH=f"{reachable}:/usr/bin:/bin", DOTNET_ROOT=str(reachable),
                       TMPDIR=str(scratch), HOME=str(project.root),
                       XDG_CACHE_HOME=str(project.root / ".cache"))

    made = project.profile("stj-serialize", 20000, "person-batch-25")
    assert share_reaching(made, "StjSerialize") >= 0.95
    assert made.share(r".*System\.Text\.Json.*") > 0.8
    assert made.case["bytes_per_op"] > 0
    assert sorted(os.listdir(project.root)) == [".artifacts", ".cache"]
    assert os.listdir(scratch) == []
    pids = {re.search("[0-9]+", path.name)[0] for path in made.path.glob("*-[0-9]*.*")}
    assert pids
    assert [path for pid in pids for path in Path("/tmp").glob(f"*-{pid}[.-]*")] == []

    [dll] = project.root.glob(".cache/**/Suite.dll")
    built_at = dll.stat().st_mtime_ns
    project.profile("stj-deserialize", 10, "decode-strings-1000")
    assert dll.stat().st_mtime_ns == built_at


@pytest.mark.slow
def test_the_manuals_f_sharp_example_runs_as_a_real_project(project):
    sdk_project = """<Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
          <OutputType>{}</OutputType> <UseAppHost>false</UseAppHost>
          <SatelliteResourceLanguages>en</SatelliteResourceLanguages>
        </PropertyGroup>
        <ItemGroup>{}</ItemGroup></Project>"""
    project.write("Binding/Binding.csproj", sdk_project.format(
        "Library", '<Compile Include="$(HOT_PATH_BINDINGS)/HotPath.cs" />'))
    project.write("Bench/Bench.fsproj", sdk_project.format(
        "Exe", '<Compile Include="Bench.fs" />'
        '<ProjectReference Include="../Binding/Binding.csproj" />'))
    manual = (ROOT / "docs/dotnet.md").read_text()
    project.write("Bench/Bench.fs", manual.split("```fsharp\n")[1].split("```")[0])
    project.write("nuget.config",
                  "<configuration><packageSources><clear/></packageSources></configuration>")
    project.write("scenarios/cases.lua", manual.split("```lua\n")[1].split("```")[0] + """
        scenario { name = "plain", operations = { "count-commas" }, fixed = { records = 500 },
                   input = function(params) return ("word,"):rep(params.records) end }""")
    home = project.write("home/tmp/.keep", "").parents[1]
    made = project.profile("count-commas", 100000, env={
        "HOME": str(home), "TMPDIR": str(home / "tmp"),
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
        "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "true"})
    assert made.case["bytes_per_op"] == 0
    assert made.share(r".*(countCommas|main@).*") >= 0.9
