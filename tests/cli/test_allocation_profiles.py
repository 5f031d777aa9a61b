"""Profiles of what allocates."""

import re

import pytest

import causes
from driver import Artifacts, tool
from runtimes import go, needs, slow

pytestmark = pytest.mark.timing

ALLOCATIONS = ("--sample", "allocations")


def pprof_total(made, *options):
    text = go("tool", "pprof", "-top", *options, made.path / "profile.pb.gz")
    return float(re.search(r"of ([\d.]+)\w* total", text)[1])


@pytest.mark.quick
@pytest.mark.parametrize("iterations", [500, 400_000])
def test_native_bytes_calls_and_leaks_are_split_by_site(project, iterations):
    causes.declare(project, "c")
    project.become_ordinary_user()
    made = project.profile("allocate", iterations, *ALLOCATIONS, "--set", "leak_every=10")
    profile = made.case["profile"]
    assert made.path.name.endswith(f"-{iterations}iters-allocations")
    assert (profile["kind"], profile["unit"]) == ("allocations", "bytes")
    assert (made.case["bytes_per_op"], made.case["allocations_per_op"]) == (400, 6)
    assert profile["unfreed_bytes"] == 30 * iterations
    is_exact = profile["samples"] == 6 * iterations
    assert is_exact == (iterations == 500)
    assert made.share("make_large") == pytest.approx(0.75, abs=0 if is_exact else 0.03)
    assert made.share("make_small") == pytest.approx(0.25, abs=0 if is_exact else 0.03)
    assert made.share("main") == 1 and not made.share("malloc")
    assert sum(made.stacks().values()) == pytest.approx(400 * iterations, rel=0.05)

    large, small = causes.site_rows(made)["make_large"], causes.site_rows(made)["make_small"]
    assert float(large[2]) == pytest.approx(1, rel=0.1) and float(large[3]) == 30
    # strdup calls malloc, but is not the user's to change; and nothing of it is left.
    assert small[3:] == [f"causes.c:{causes.line_of(causes.text_of('c'), 'strdup')}", "make_small"]
    before = made.text("perf.report.txt")
    (project.root / "worker").unlink()
    project.run("report", made.path)
    assert made.text("perf.report.txt") == before


@pytest.mark.parametrize("language, large, small", [
    ("csharp", r"System\.Byte\[\]", r"System\.Int64\[\]"),
    slow("java", r"byte\[\]", r"long\[\]"), ("javascript", "makeLarge", "makeSmall")])
def test_managed_bytes_are_split_by_stack_and_type(project, language, large, small):
    causes.declare(project, language)
    made = project.profile("allocate", 2_000_000, *ALLOCATIONS)
    report = made.text("perf.report.txt")
    assert made.share(large) == pytest.approx(0.75, abs=0.03), report
    assert made.share(small) == pytest.approx(0.25, abs=0.03), report
    assert made.share(r".*[aA]llocate\b.*") > 0.99, report
    stacks = made.stacks()
    assert re.fullmatch(large, max(stacks, key=stacks.get)[-1])
    per_op = sum(stacks.values()) / made.case["profile"]["iterations"]
    assert per_op == pytest.approx(1600, rel=0.06), report


@pytest.mark.parametrize("language", [slow("csharp"), slow("java"), "javascript"])
def test_a_cpu_profile_has_the_share_of_the_collector_and_the_allocator(project, language):
    causes.declare(project, language)
    made = project.profile("allocate", 2_000_000, env={"JAVA_TOOL_OPTIONS": "-Xmn4m"})
    report = made.text("perf.report.txt")
    collecting, allocating = map(float, re.search(
        r"runtime +([\d.]+)% collecting garbage, ([\d.]+)% in the allocator", report).groups())
    assert collecting > 0 and (allocating > 30 or language != "csharp"), report
    assert "libcoreclr.so+0x" not in made.text("stacks.folded")


@pytest.mark.slow
@pytest.mark.quick
def test_a_regression_in_allocations_or_bytes_names_its_line(project):
    edited = causes.declare_sides(project, "c", "i < 5", "i < 6")
    arguments = ("compare", "base", "head", "allocate/*", "--metric", "allocations,bytes")
    case, = project.json(*arguments, "--shard", "1/1", "--save", "saved.json")["cases"]
    line = causes.line_of(edited, "i < 6")
    common = {"function": "make_small", "file": "src/causes.c", "line": line, "in_diff": True,
              "wait": None, "ns_per_op": None, "type": None, "through": [],
              "definition_file": None, "definition_line": None}
    assert case["culprits"] == [
        {**common, "allocations_per_op": pytest.approx(1), "bytes_per_op": None},
        {**common, "allocations_per_op": None, "bytes_per_op": pytest.approx(20)}]
    assert Artifacts(project.root / case["stacks_folder"] / "head").share("make_small") > 0.25
    printed = " ".join(project.run("merge", "saved.json", code=3).stdout.split())
    assert f"1 allocation more in make_small (causes.c:{line}, changed here)" in printed
    assert f"20 bytes more in make_small (causes.c:{line}, changed here)" in printed


@pytest.mark.quick
def test_a_first_allocation_names_its_culprit(project):
    causes.declare_sides(project, "c", "SPIN(500);", "SPIN(500); HP_KEEP(calloc(1, 8));")
    case, = project.json("compare", "base", "head", "lines/*", "--metric", "bytes", code=3)["cases"]
    assert [(one["function"], one["bytes_per_op"]) for one in case["culprits"]] == [("stir", 8)]


@pytest.mark.slow
def test_a_managed_regression_in_bytes_names_its_line(project):
    edited = causes.declare_sides(project, "java", "long[48]", "long[448]")
    case, = project.json("compare", "base", "head", "allocate/*", "--metric", "bytes",
                         code=3)["cases"]
    first = case["culprits"][0]
    assert (first["function"], first["line"], first["in_diff"]) == (
        "causes.Causes.makeSmall()", causes.line_of(edited, "long[448]"), True)
    assert first["bytes_per_op"] == pytest.approx(3200, rel=0.1)
    assert first["type"] == "long[]"


@pytest.mark.quick
def test_record_follows_a_command_and_its_children(project):
    project.write("leak.c", """
        #include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        void *volatile kept;
        __attribute__((noinline)) void lose(void) { kept = realloc(malloc(10), 70000); kept = 0; }
        int main(void) {
            void *inherited = malloc(500);
            if (!fork()) lose();
            wait(0);
            free(inherited);
        }""")
    tool("cc", "-g", "leak.c", "-o", "leak", cwd=project.root)
    made = project.profile("record", *ALLOCATIONS, "--", "./leak")
    profile = made.case["profile"]
    assert (profile["allocation_calls"], profile["allocated_bytes"], profile["unfreed_bytes"]) == (
        3, 70510, 70000)
    assert made.share("lose") == 70010 / 70510


def test_record_samples_a_managed_command(project):
    needs("node")
    project.write("grow.js", """
        function grow() { return new Array(5000).fill(1.5); }
        for (let i = 0; i < 2000; i++) { globalThis.kept = grow(); }""")
    assert project.profile("record", *ALLOCATIONS, "--", "node", "grow.js").share("grow") > 0.9


@pytest.mark.quick
@pytest.mark.parametrize("flags, cause", [("-static", "linked statically"),
                                          ("-fsanitize=address", "a sanitizer replaces malloc")])
def test_a_program_that_passes_the_counter_by_is_refused(project, flags, cause):
    causes.declare(project, "c")
    assert cause in project.error("allocate", 10, *ALLOCATIONS, env={"FLAGS": flags}, code=2)


@pytest.mark.quick
def test_a_runtime_or_a_target_that_cannot_give_a_kind_is_refused(project):
    project.write("scenarios/cases.lua", """
        worker { operations = { "gopher" }, runtime = "go", run = { "true" } }
        scenario { name = "plain", operations = { "gopher" } }""")
    assert "allocations in Go" in project.error("gopher", *ALLOCATIONS, code=2)
    assert "waits in Go" in project.error("gopher", "--sample", "wall", code=2)
    assert "running already" in project.error("record", "-a", *ALLOCATIONS, code=2)
    assert "does not go with" in project.error("record", "-a", "--nettrace", *ALLOCATIONS, code=1)


@pytest.mark.parametrize("operation, kind, unit", [
    ("lines", "cpu", ()), ("waits", "wall", ("-unit=us",)),
    ("allocate", "allocations", ("-unit=B",))])
def test_pprof_opens_every_kind_with_the_same_total(project, operation, kind, unit):
    causes.declare(project, "c")
    made = project.profile(operation, 100, "--sample", kind, "--set", "leak_every=2")
    assert pprof_total(made, *unit) == sum(made.stacks().values()) > 0
    if kind == "allocations":
        assert pprof_total(made, "-sample_index=alloc_objects") == 600
        assert pprof_total(made, "-sample_index=inuse_space", *unit) == 50 * 300


@pytest.mark.slow
def test_a_dotnet_allocation_is_not_put_in_the_method_inlined_before_it(project):
    text = causes.text_of("csharp").replace(
        "static void MakeLarge() => kept = new byte[1176];", """static object? spare;
    static object? Reuse()
    {
        var found = spare;
        spare = null;
        return found;
    }
    static void Fill() => kept = Reuse() ?? new byte[1176];
    static void MakeLarge() => Fill();""")
    causes.declare(project, "csharp", text=text)
    made = project.profile("allocate", 200_000, *ALLOCATIONS)
    assert causes.site_rows(made)["Causes::Fill()"][2:4] == [
        "Byte[]", f"Causes.cs:{causes.line_of(text, 'new byte')}"]
    assert made.share(r"Causes::MakeLarge\(\)") > 0.5, "a tail call hides it"
